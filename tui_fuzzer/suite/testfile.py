"""The one file that the model writes, and its only writer."""

import codecs
import itertools
import re
from collections.abc import Callable, Collection, Iterator

from filelock import FileLock

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.files import write_atomically
from tui_fuzzer.foundry.project import Project
from tui_fuzzer.foundry.root import split_target, state_folder
from tui_fuzzer.harness.model import Harness
from tui_fuzzer.solidity.members import Member, parts_of
from tui_fuzzer.suite.ledger import Ledger, Provenance
from tui_fuzzer.templates import render
from tui_fuzzer.text import as_comment

_MARK = re.compile(r"// tui-fuzzer target: (.*\S)")


class Stale(Exception):
    """The user changed the file after the text that a write was based on."""


def ledger_path(project: Project, name: str) -> str:
    return f"{project.test_dir}/fuzz/{name}/ledger.json"


def claim_harness(project: Project, name: str, label: str) -> None:
    """Two contracts of one name would overwrite each other's harness."""
    owner = Ledger.load(project.writable(ledger_path(project, name)), label).target
    if owner != label and (project.root / split_target(owner)[0]).is_file():
        folder = f"{project.test_dir}/fuzz/{name}"
        raise FuzzerError(
            f"{folder} is the harness of {owner}.", "Move it and its test file away, or rename one contract."
        )


class TestFile:
    __test__ = False

    def __init__(self, project: Project, harness: Harness) -> None:
        """Continues from our file for this target if there is one, and otherwise writes the skeleton."""
        target = harness.deployment.target
        self._project = project
        self._ledger_file = project.writable(ledger_path(project, target.name))
        self.ledger = Ledger.load(self._ledger_file, target.label)
        labels, self.ledger.target = {as_comment(each) for each in (target.label, self.ledger.target)}, target.label
        handler = project.import_path(f"{project.test_dir}/Fuzz.t.sol", harness.handler_path)
        self._skeleton = render("Fuzz.t.sol.j2", name=target.name, label=target.label, handler=handler)
        self.text = ""
        """As we last saw it, with plain line ends."""
        # Two runs on different targets may both want Fuzz.t.sol.
        with FileLock(state_folder(project.root, "cache") / "test-files"):
            paths = list(itertools.islice(_candidates(project, target.name), 20))
            own = [path for path in paths if self._owner(path) in labels]
            self.path = next(iter(own), None) or next(path for path in paths if self._owner(path) is None)
            self.is_new, self.is_displaced = not own, self.path != paths[0]
            self.refresh()

    def refresh(self) -> bool:
        """Take in what is on disk. Returns whether it differs from what we last saw."""
        found = self._on_disk()
        if found is None:
            self.text = ""
            self.ledger.held, self.ledger.lost = [], sorted({*self.ledger.lost, *self.ledger.held})
            self.note(self._skeleton, lambda _: Provenance())
            self.land(self._skeleton)
            return True
        is_changed, self.text = found != self.text, found
        return is_changed

    @property
    def is_stale(self) -> bool:
        return (self._on_disk() or "") != self.text

    def note(self, text: str, provenance_of: Callable[[Member], Provenance]) -> None:
        """Enter what is new in `text` in the ledger, as ours."""
        before = parts_of(self.text)
        texts = {member.text_digest for member in before}
        users_code = {member.code_digest for member in before if not self.ledger.is_ours(member)}
        for member in parts_of(text):
            if member.text_digest not in texts and not (member.is_test and member.code_digest in users_code):
                self.ledger.record(member, provenance_of(member))

    def note_held(self, present: Collection[str], holding: Collection[str]) -> None:
        """Both are names of tests. Only the user can take one that held out of the file, so that needs no consent."""
        ledger = self.ledger
        held = sorted({*holding, *(name for name in (*ledger.held, *ledger.lost) if name in present)})
        lost = [name for name in ledger.lost if name not in present]
        if (held, lost) != (ledger.held, ledger.lost):
            ledger.held, ledger.lost = held, lost
            self.reload_decisions()
            self.save_ledger()

    def land(self, text: str) -> None:
        """The ledger goes first and covers older versions too, so neither a crash nor git confuses who wrote what."""
        self.reload_decisions()
        self.save_ledger()
        if self.is_stale:
            raise Stale
        self.put(text)

    def put(self, text: str) -> None:
        """Write it with the file's own line ends and byte order mark, and leave the ledger alone."""
        file = self._project.writable(self.path)
        old = file.read_bytes() if file.exists() else b""
        mark, line_end = "\ufeff" if old.startswith(codecs.BOM_UTF8) else "", "\r\n" if b"\r\n" in old else "\n"
        write_atomically(file, mark + text.replace("\n", line_end))
        self.text = text

    def reload_decisions(self) -> None:
        """The user may edit the dismissals and waivers by hand while we run."""
        saved = Ledger.load(self._ledger_file, self.ledger.target)
        self.ledger.dismissed, self.ledger.confirmed = saved.dismissed, saved.confirmed
        self.ledger.waived = saved.waived

    def save_ledger(self) -> None:
        self.ledger.save(self._ledger_file)

    def _on_disk(self) -> str | None:
        if not (self._project.root / self.path).exists():
            return None
        return self._project.read(self.path).removeprefix("\ufeff").replace("\r\n", "\n")

    def _owner(self, path: str) -> str | None:
        """The target that a file is for: empty if it is not ours, None if there is no file."""
        file = self._project.root / path
        if not file.is_file():
            return "" if file.is_symlink() or file.exists() else None
        found = _MARK.search(file.read_bytes()[:20_000].decode(errors="replace"))
        return found[1] if found else ""


def _candidates(project: Project, name: str) -> Iterator[str]:
    stems = itertools.chain(["Fuzz", f"Fuzz{name}"], (f"Fuzz{name}{number}" for number in itertools.count(2)))
    return (f"{project.test_dir}/{stem}.t.sol" for stem in stems)
