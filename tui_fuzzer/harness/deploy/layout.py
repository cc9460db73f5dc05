"""Where the generated files go, and how they refer to other files."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache

from tui_fuzzer.foundry.project import Project
from tui_fuzzer.solidity.syntax import imported_paths
from tui_fuzzer.templates import SKELETONS, render, skeleton

_SHARED = ("Vm.sol", "Assertions.sol", "Base.sol", "Actors.sol", "Values.sol", "Actions.sol", "Receiver.sol")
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

    @property
    def setup(self) -> str:
        return self.own("Setup")

    def shared(self, stem: str) -> str:
        return f"{self.project.test_dir}/fuzz/{stem}.sol"

    def own(self, stem: str) -> str:
        return self.shared(f"{self.name}/{stem}")

    def stand_in(self, name: str) -> str:
        return self.shared(f"stand-ins/{name}")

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
        shared = {self.shared(name.removesuffix(".sol")): skeleton(name) for name in _SHARED}
        return shared | {self.stand_in(name): stand_in_source(name) for name in stand_ins}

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


def stand_in_source(name: str) -> str:
    return skeleton(f"{_STAND_INS}/{name}.sol")


@cache
def reserved_names() -> frozenset[str]:
    """What a variable of the setup cannot be called: keywords, and the members that it inherits."""
    inherited = "".join(map(skeleton, _SHARED[1:]))
    members = re.findall(r"function (\w+)|(?:internal|private|public)(?: constant| immutable)? (\w+) *[=;]", inherited)
    return frozenset(_TAKEN.split()) | {function or variable for function, variable in members}
