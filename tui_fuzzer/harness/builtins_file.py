"""The built-in properties that a project keeps. A run only adds to them, unless the user accepts a change."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.files import digest, read_source, write_atomically
from tui_fuzzer.harness.model import RESTATEMENT_MARK
from tui_fuzzer.harness.properties import Properties
from tui_fuzzer.harness.stamps import code_digest, content_digest, is_pristine, restamped
from tui_fuzzer.solidity.members import Member
from tui_fuzzer.solidity.syntax import text_of

FORMAT = 1


class Record(msgspec.Struct, frozen=True, kw_only=True):
    """What cannot be read from the file itself once the user has edited it."""

    format: int = FORMAT
    written: frozenset[str] = frozenset()
    """Digests of members as we wrote them. Any other is the user's."""
    offered: frozenset[str] = frozenset()
    """The claims that were added once, so that one which the user deletes or rewords does not come back."""
    held: frozenset[str] = frozenset()
    """The names of those that have held."""
    unjudged: frozenset[str] = frozenset()
    """The names of those that were saved before they had run, as by `skeleton`."""
    left_out: dict[str, str] = {}
    """By claim, the names of those that misread the code."""
    code: str = ""
    """The version of the contract and of the generator that the last two are about."""

    @classmethod
    def load(cls, path: Path) -> "Record | None":
        if not path.exists():
            return None
        try:
            record = msgspec.json.decode(read_source(path).removeprefix("\ufeff"), type=cls)
        except msgspec.DecodeError as error:
            raise FuzzerError(f"{path} cannot be read: {error}.", "Restore it from git, or delete it.") from error
        if record.format > FORMAT:
            raise FuzzerError(f"{path} was written by a newer tui-fuzzer.", "Upgrade, then run again.")
        return record

    def save(self, path: Path) -> None:
        if self != Record.load(path):
            write_atomically(
                path, msgspec.json.format(msgspec.json.encode(self, order="deterministic")).decode() + "\n"
            )


@dataclass(frozen=True)
class BuiltinsFile:
    properties: Properties
    record: Record
    added: frozenset[str] = frozenset()
    """The tests that this run has added."""
    retired: frozenset[str] = frozenset()
    """Those that it has taken out, as the user accepted a change."""

    @classmethod
    def new(cls, properties: Properties, record: Record) -> "BuiltinsFile":
        return replace(cls.saved(properties, record), added=frozenset(properties.tests))

    @classmethod
    def saved(cls, properties: Properties, record: Record) -> "BuiltinsFile":
        """The stamp outranks the record, which git may have left at another version."""
        if is_pristine(properties.text):
            written, offered = _digests(properties.members.values()), frozenset(map(_claim, properties.tests.values()))
            record = msgspec.structs.replace(record, written=written, offered=offered)
        return cls(properties, record)

    @classmethod
    def unrecorded(cls, properties: Properties, fresh: Properties, known: Callable[[str], bool]) -> "BuiltinsFile":
        """An edited file with no record. What it lacks about a function that was `known`, the user may have deleted."""
        snapshots = properties.needs(name for name, each in properties.tests.items() if is_snapshot(each))
        written = _digests(properties.members.values()) & _digests(fresh.members.values())
        written |= _digests([properties.members[name] for name in snapshots])
        offered = frozenset(_claim(each) for each in fresh.tests.values() if known(about(each)))
        return cls(properties, Record(written=written, offered=offered))

    @property
    def text(self) -> str:
        return self.properties.text

    @property
    def names(self) -> frozenset[str]:
        return frozenset(self.properties.tests)

    @property
    def earlier(self) -> frozenset[str]:
        """The tests that were in the project before this run."""
        return self.names - self.added

    @property
    def snapshots(self) -> frozenset[str]:
        return frozenset(name for name, each in self.properties.tests.items() if is_snapshot(each))

    @property
    def untouched(self) -> frozenset[str]:
        """The members that are as we wrote them."""
        members = self.properties.members.items()
        return frozenset(name for name, each in members if content_digest(each.text) in self.record.written)

    def for_code(self, code: str) -> "BuiltinsFile":
        """On the same code, what has never run is still new. On other code, what was left out gets another try."""
        if code == self.record.code:
            return replace(self, added=self.record.unjudged & self.untouched)
        return replace(self, record=msgspec.structs.replace(self.record, code=code, left_out={}))

    def before_judging(self) -> "BuiltinsFile":
        """What may be saved already. A snapshot is kept only once it is known to hold."""
        rest = self.without(self.added & self.snapshots)
        return replace(rest, record=msgspec.structs.replace(rest.record, unjudged=rest.added))

    def judged(self, holding: Collection[str]) -> "BuiltinsFile":
        held = self.record.held.union(holding) & self.names
        return replace(self, record=msgspec.structs.replace(self.record, held=held, unjudged=frozenset()))

    def lacks(self, fresh: Properties) -> list[str]:
        """The tests of `fresh` that check something which none here does."""
        tests = self.properties.tests.values()
        claims, bodies = set(map(_claim, tests)), set(map(_body_digest, tests))
        return [n for n, each in fresh.tests.items() if _claim(each) not in claims and _body_digest(each) not in bodies]

    def declines(self, test: Member) -> bool:
        return _claim(test) in self.record.offered or _claim(test) in self.record.left_out

    def with_new(self, fresh: Properties, focus: str | None = None) -> "BuiltinsFile":
        lacking = (fresh.tests[name] for name in self.lacks(fresh))
        wanted = [each.name for each in lacking if not self.declines(each) and is_in_focus(about(each), focus)]
        properties = self.properties.with_members(fresh, wanted)
        new = [each for name, each in properties.members.items() if name not in self.properties.members]
        record = msgspec.structs.replace(
            self.record,
            written=self.record.written | _digests(new),
            offered=self.record.offered | {_claim(fresh.tests[name]) for name in wanted},
        )
        return replace(
            self._holding(properties), record=record, added=self.added | (properties.tests.keys() - self.names)
        )

    def without(self, names: Collection[str]) -> "BuiltinsFile":
        """They may be added again."""
        if not names:
            return self
        properties = self.properties.without(names, self.untouched)
        record = msgspec.structs.replace(
            self.record,
            written=self.record.written & _digests(properties.members.values()),
            held=self.record.held.difference(names),
            offered=self.record.offered - {_claim(self.properties.tests[name]) for name in names},
        )
        return replace(self._holding(properties), record=record, added=self.added.difference(names))

    def leaving_out(self, names: Collection[str]) -> "BuiltinsFile":
        """They are not tried again on this code."""
        rest, left_out = self.without(names), {_claim(self.properties.tests[name]): name for name in names}
        return replace(rest, record=msgspec.structs.replace(rest.record, left_out=self.record.left_out | left_out))

    def retiring(self, names: Collection[str]) -> "BuiltinsFile":
        """What this run added goes too, so that it can come back under the names that are now free."""
        return replace(self.without({*names, *self.added}), retired=self.retired.union(names))

    def _holding(self, properties: Properties) -> "BuiltinsFile":
        if properties.text != self.text and is_pristine(self.text):
            properties = properties.with_text(restamped(properties.text))
        return replace(self, properties=properties)


def is_snapshot(test: Member) -> bool:
    return _squeezed(RESTATEMENT_MARK) in _comment(test)


def about(test: Member) -> str:
    """The signature of the function that it is about. Empty for any."""
    found = re.search(r"""\b(?:nextCall|canSucceed)\([^;"']*["']([^"']+)""", text_of(test.node))
    return found[1] if found else ""


def is_in_focus(signature: str, focus: str | None) -> bool:
    return not (focus and signature) or signature.startswith(f"{focus}(")


def family(name: str) -> str:
    """A name without the number that sets it apart from its namesakes."""
    return name.rstrip("0123456789")


def _claim(test: Member) -> str:
    """What it says that it checks. Its code, and how sure we are of it, may differ from one release to the next."""
    statement = _comment(test).partition("@dev")[0]
    return digest(f"{family(test.name)} {about(test)} {is_snapshot(test)} {statement}")


def _comment(test: Member) -> str:
    return _squeezed(test.text.encode()[: test.node.start_byte - test.start].decode())


def _squeezed(comment: str) -> str:
    return re.sub(r"[\s/*]", "", comment)


def _body_digest(test: Member) -> str:
    return code_digest(text_of(test.node.child_by_field_name("body")))


def _digests(members: Collection[Member]) -> frozenset[str]:
    return frozenset(content_digest(each.text) for each in members)
