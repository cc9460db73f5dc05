"""Who wrote each part of the test file, and which tests held, and what the user decided. It can be committed."""

from pathlib import Path

import msgspec

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.files import read_source, write_atomically
from tui_fuzzer.judge.backing import Standing
from tui_fuzzer.results import Origin
from tui_fuzzer.solidity.members import Member

FORMAT = 2
"""2 added `waived`, `held` and `lost`, which an older release would drop."""


class Provenance(msgspec.Struct, frozen=True, omit_defaults=True):
    origin: Origin = Origin.MODEL
    standing: Standing = Standing.PROPOSED
    source: str = ""
    """The sentence of documentation, or the user's rule, that it came from."""


USERS_OWN = Provenance(Origin.USER, Standing.CERTAIN)


class Dismissal(msgspec.Struct, frozen=True):
    reason: str
    code: str = ""
    """The digest of the code that was dismissed. Empty for a built-in property, whose name is enough."""


class Ledger(msgspec.Struct, kw_only=True):
    format: int = FORMAT
    target: str
    dismissed: dict[str, Dismissal] = {}
    confirmed: dict[str, str] = {}
    """By name, the digest of the code that the user accepted."""
    waived: list[str] = []
    """Signatures of the functions that are not expected to succeed."""
    held: list[str] = []
    """Names of the tests in the file that have held."""
    lost: list[str] = []
    """Those that went missing with the whole file, until they are back or the user accepts that."""
    proposed: dict[str, Provenance] = {}
    """By digest of its code. A test that is not here is the user's."""
    written: list[str] = []
    """Digests of text, comments included. A part that is not here was written or edited by the user."""

    @classmethod
    def load(cls, path: Path, target: str) -> "Ledger":
        if not path.exists():
            return cls(target=target)
        try:
            ledger = msgspec.json.decode(read_source(path).removeprefix("\ufeff"), type=cls)
        except msgspec.DecodeError as error:
            raise FuzzerError(f"{path} cannot be read: {error}.", "Correct it, or restore it from git.") from error
        if ledger.format > FORMAT:
            raise FuzzerError(f"{path} was written by a newer tui-fuzzer.", "Upgrade, then run again.")
        ledger.format = FORMAT
        return ledger

    def save(self, path: Path) -> None:
        write_atomically(path, msgspec.json.format(msgspec.json.encode(self, order="deterministic")).decode() + "\n")

    def is_ours(self, member: Member) -> bool:
        return member.text_digest in self.written

    def record(self, member: Member, provenance: Provenance) -> None:
        if not self.is_ours(member):
            self.written.append(member.text_digest)
        if member.is_function:
            self.proposed[member.code_digest] = provenance
