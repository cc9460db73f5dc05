"""Where the generated files go, and how they refer to other files."""

import posixpath
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path

from tui_fuzzer.foundry.project import Project
from tui_fuzzer.harness.source import with_import_paths
from tui_fuzzer.harness.stamps import has_stamp
from tui_fuzzer.solidity.syntax import imported_paths
from tui_fuzzer.templates import SKELETONS, render, skeleton

_SHARED = tuple(file.stem for file in sorted(SKELETONS.glob("*.sol")))
_STAND_INS = "deploy/stand-ins"
_TAKEN = """target handler actor i n share implementation arguments code owner holder funds fixture
    address after alias apply auto bool byte bytes case constant contract copyof
    default define delete error event final from function in inline interface is let library macro mapping match
    modifier mutable new null of override partial promise public reference relocatable return sealed sizeof static
    string struct super supports switch this type typedef typeof var virtual block msg tx abi now days weeks hours
    minutes seconds years ether wei gwei storage memory calldata payable receive fallback"""


@dataclass(frozen=True)
class Layout:
    project: Project
    name: str
    """Of the target."""
    _places: dict[str, str] = field(default_factory=dict, compare=False)

    @property
    def folder(self) -> str:
        return f"{self._shared_folder}/{self.name}"

    @property
    def setup(self) -> str:
        return self.own("Setup")

    @property
    def calls(self) -> str:
        return self.own("Calls")

    @property
    def handler(self) -> str:
        return self.own("Handler")

    @property
    def builtins(self) -> str:
        return self.own("Builtins.t")

    @property
    def record(self) -> Path:
        return self.project.writable(f"{self.folder}/builtins.json")

    def dependants(self) -> list[str]:
        """The tests outside the target's folder that import from it."""
        root, found = self.project.root, []
        for file in sorted((root / self.project.test_dir).rglob("*.sol")):
            path = file.relative_to(root).as_posix()
            text = "" if path.startswith(f"{self.folder}/") else self._text(path)
            spelled = imported_paths(text) if f"{self.name}/" in text else []
            if any(self.project.resolve_import(path, each).startswith(f"{self.folder}/") for each in spelled):
                found.append(path)
        return found

    def shared(self, stem: str) -> str:
        return self._place(f"{self._shared_folder}/{stem}.sol")

    def own(self, stem: str) -> str:
        return self._place(f"{self.folder}/{stem}.sol")

    def stand_in(self, name: str) -> str:
        return self.shared(f"stand-ins/{name}")

    def relocated(self, path: str, text: str) -> str:
        """A skeleton imports the harness's other files by their usual names, which may be taken."""
        spellings = {}
        for imported in imported_paths(text):
            usual = self.project.resolve_import(path, imported)
            if posixpath.dirname(usual) in (self.folder, self._shared_folder, f"{self._shared_folder}/stand-ins"):
                spellings[imported] = self.project.import_path(path, self._place(usual))
        return with_import_paths(text, spellings)

    def render(self, template: str, path: str, imports: Mapping[str, str], /, **values: object) -> str:
        """The text of the file at `path`. `imports` gives the file of each name that it uses."""
        by_file: dict[str, list[str]] = {}
        for name, source in sorted(imports.items()):
            if source != path:
                by_file.setdefault(self.project.import_path(path, source), []).append(name)
        return render(f"deploy/{template}.sol.j2", imports=sorted(by_file.items()), **values)

    def copies(self) -> dict[str, str]:
        """Every file that is the same for all targets."""
        stand_ins = (file.stem for file in sorted((SKELETONS / _STAND_INS).glob("*.sol")))
        texts = {self.shared(stem): skeleton(f"{stem}.sol") for stem in _SHARED}
        texts |= {self.stand_in(name): stand_in_source(name) for name in stand_ins}
        return {path: self.relocated(path, text) for path, text in texts.items()}

    def with_copies(self, files: Mapping[str, str], kept: Mapping[str, str]) -> dict[str, str]:
        """The files, and the copies that they or the user's edits of them import."""
        copies, found = self.copies(), dict(files)
        waiting = [*files.items(), *kept.items()]
        while waiting:
            importer, text = waiting.pop()
            for imported in imported_paths(text):
                path = self.project.resolve_import(importer, imported, copies)
                if path in copies and path not in found:
                    found[path] = copies[path]
                    waiting.append((path, copies[path]))
        return found

    @property
    def _shared_folder(self) -> str:
        return f"{self.project.test_dir}/fuzz"

    def _place(self, usual: str) -> str:
        """Where the user has a file of their own by that name, ours gets a prefix, and keeps it from then on."""
        if usual not in self._places:
            folder, name = posixpath.split(usual)
            other = f"{folder}/Fuzz{name}"
            is_displaced = has_stamp(self._text(other)) or self._is_foreign(usual)
            if is_displaced and self._is_foreign(other):
                other = f"{folder}/TuiFuzzer{name}"
            self._places[usual] = other if is_displaced else usual
        return self._places[usual]

    def _is_foreign(self, path: str) -> bool:
        """The user may have deleted the stamp of a file of ours, or written the file anew."""
        text, root = self._text(path), self.project.root
        if not (root / path).exists() or has_stamp(text):
            return False
        stem = posixpath.basename(path).partition(".")[0].removeprefix("Fuzz")
        prefix = "" if stem == "Vm" else f"(Fuzz|{re.escape(self.name)}(Fuzz)?)"
        declares_ours = re.search(rf"\b(contract|library|interface)\s+{prefix}{re.escape(stem)}\b", text)
        folder = root / posixpath.dirname(path).removesuffix("/stand-ins")
        was_used = any(folder.glob("ledger.json")) or any(folder.glob("*/ledger.json"))
        # A failed deployment asks for edits to the setup or the wrapper before there is a ledger.
        return not (declares_ours and (was_used or "FuzzActors" in text or stem == "Wrapper"))

    def _text(self, path: str) -> str:
        file = self.project.root / path
        return file.read_bytes().decode(errors="replace") if file.is_file() else ""


def stand_in_source(name: str) -> str:
    return skeleton(f"{_STAND_INS}/{name}.sol")


@cache
def reserved_names() -> frozenset[str]:
    """What a variable of the setup cannot be called: keywords, and the members that it inherits."""
    inherited = "".join(skeleton(f"{stem}.sol") for stem in _SHARED if stem != "Vm")
    members = re.findall(r"function (\w+)|(?:internal|private|public)(?: constant| immutable)? (\w+) *[=;]", inherited)
    return frozenset(_TAKEN.split()) | {function or variable for function, variable in members}
