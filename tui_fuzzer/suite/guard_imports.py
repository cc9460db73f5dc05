"""What a model's test may import, and which of the imported names it may use."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import PurePosixPath

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.foundry.project import Project
from tui_fuzzer.foundry.root import STATE_FOLDER
from tui_fuzzer.solidity.syntax import name_of
from tui_fuzzer.solidity.tokens import function_spans
from tui_fuzzer.suite.guard_cheatcodes import REFUSED_HELPERS, REFUSED_NAMES, VM_ADDRESS, VM_NAMES, complaint
from tui_fuzzer.suite.guard_code import Code, Objection
from tui_fuzzer.suite.guard_declarations import disguised_cheatcodes
from tui_fuzzer.suite.guard_library import TestLibrary
from tui_fuzzer.text import one_line, shorten

INLINE_CONFIG = re.compile(r"forge[\s/*]*[-_\u2010-\u2015\u2212][\s/*]*config", re.IGNORECASE)
_TEST_LIBRARY = re.compile(r"(?:^|/)(?:forge-std|ds-test)[^/]*/")


@lru_cache(maxsize=256)
def _code(source: str) -> Code:
    return Code(source)


class Imports:
    def __init__(self, code: Code, path: str, project: Project, harness_paths: Collection[str]) -> None:
        self._code = code
        self._path = path
        self._project = project
        self._harness_paths = harness_paths
        # The harness brings the target and the fixture, which the user chose.
        self._chosen = self._reach(harness_paths)
        self._direct = {token: project.resolve_import(path, token.text[1:-1]) for token in code.imports}
        self._sources = self._reach(self._direct.values())
        self.types = {
            name: node for each in (*map(_code, self._sources.values()), code) for name, node in each.types.items()
        }

    @cached_property
    def project_words(self) -> frozenset[str]:
        texts = (text for path, text in (self._chosen | self._sources).items() if self._is_ordinary(path))
        return frozenset(word for text in texts for word in _code(text).words)

    def objections(self) -> Iterator[Objection]:
        for token, path in self._direct.items():
            shown = shorten(one_line(token.text), 80)
            if "\\" in token.text or self._is_outside(token.text[1:-1], path):
                yield Objection(token, f"Remove the import of {shown}: only files of this project may be imported.")
            elif self._is_unsafe(path):
                yield Objection(token, f"Remove the import of {shown}: it uses cheatcodes that a test may not.")
        yield from self._refused_names()
        library = TestLibrary(_code(text) for path, text in self._sources.items() if _TEST_LIBRARY.search(path))
        for token in (self._code.tokens[index] for index in library.refused_in(self._code)):
            yield Objection(token, complaint(token.text, token.text))

    def _refused_names(self) -> Iterator[Objection]:
        code, ordinary = self._code, [_code(text) for path, text in self._sources.items() if self._is_ordinary(path)]
        wrappers = _wrappers(ordinary) | {name for each in ordinary for name in _aliases_of_vm(each)}
        disguised = {name_of(node) for each in ordinary for node, _ in disguised_cheatcodes(each, self.types)}
        # The target may well have a `store` or a `getChain` of its own.
        innocent = {word for each in ordinary for word in each.words} - disguised
        innocent |= {code.at(index + 1) for index in code.find("function")}
        for index, token in enumerate(code.tokens):
            name, is_member = token.text, code.at(index - 1) == "."
            if is_member and code.at(index - 2) == "vm":
                continue
            inherited = not is_member or code.at(index - 2) == "super" or code.at(index - 2)[:1].isupper()
            if name in wrappers or (is_member and name in disguised):
                yield Objection(token, f"Remove {name}: it uses cheatcodes that a test may not.")
            elif (name in REFUSED_HELPERS and (inherited or name not in innocent)) or (
                name in REFUSED_NAMES
                and is_member
                and code.at(index + 1) in ("(", "{", ",", ")")
                and name not in innocent
            ):
                yield Objection(token, complaint(name, name))

    def _is_outside(self, imported: str, path: str) -> bool:
        if imported.startswith(("/", "~")) or ":" in imported or STATE_FOLDER in PurePosixPath(path).parts:
            return True
        if path in self._sources or path in self._harness_paths or path == self._path:
            return False
        # A file that is merely missing is the compiler's to report.
        return path.startswith(("../", "/")) or not path.endswith(".sol") or os.path.lexists(self._project.root / path)

    def _is_unsafe(self, path: str) -> bool:
        if _TEST_LIBRARY.search(path) and PurePosixPath(path).name in ("Script.sol", "StdJson.sol", "StdToml.sol"):
            return True
        added = (
            text for each, text in self._reach([path]).items() if self._is_ordinary(each) and each not in self._chosen
        )
        return any(INLINE_CONFIG.search(text) or any(_hazards(_code(text))) for text in added)

    def _is_ordinary(self, path: str) -> bool:
        return path not in self._harness_paths and not _TEST_LIBRARY.search(path)

    def _reach(self, entries: Iterable[str]) -> dict[str, str]:
        """The text of every file that can be read, from the entries on."""
        sources: dict[str, str] = {}
        waiting, seen = list(entries), {self._path}
        while waiting:
            if (path := waiting.pop()) not in seen:
                seen.add(path)
                with suppress(FuzzerError):
                    sources[path] = self._project.read(path)
                    imported = (token.text[1:-1] for token in _code(sources[path]).imports)
                    waiting += [self._project.resolve_import(path, each) for each in imported]
        return sources


def _hazards(code: Code) -> Iterator[int]:
    """Where a file of the project uses a refused cheatcode, itself or through forge-std."""
    knows_vm = code.words & VM_NAMES or any(f"{VM_ADDRESS:x}" in text.lower() or "hevm" in text for text in code.texts)
    is_test = (
        knows_vm
        or code.words & {"Test", "StdCheats"}
        or any(_TEST_LIBRARY.search(f"/{each.text[1:]}") for each in code.imports)
    )
    for index, text in enumerate(code.texts if is_test else ()):
        is_member = code.at(index - 1) == "."
        if (text in REFUSED_HELPERS and not is_member) or (knows_vm and is_member and text in REFUSED_NAMES):
            yield index


def _aliases_of_vm(code: Code) -> Iterator[str]:
    """Such as `cheats` in a fixture's `Vm internal cheats = ...`, or `V` in `import {Vm as V}`."""
    for index in code.find("Vm", "VmSafe"):
        end = next((at for at in range(index, len(code.tokens)) if code.tokens[at].kind != "word"), index + 1)
        if code.at(end - 1) not in VM_NAMES and (code.at(end) in ("=", ";") or code.at(index + 1) == "as"):
            yield code.at(end - 1)


def _wrappers(files: Iterable[Code]) -> set[str]:
    """The functions, such as a fixture's, through which a test could use a refused cheatcode with its own arguments."""
    found: set[str] = set()
    calls: list[tuple[str, set[str]]] = []
    for code in files:
        hazards = set(_hazards(code))
        for span in function_spans(code.tokens):
            if code.at(span.start + 3) != ")":
                name = code.at(span.start + 1)
                found |= {name} if hazards.intersection(span) else set()
                calls.append((name, {code.at(at) for at in span if code.at(at + 1) == "(" and code.at(at - 1) != "."}))
    while callers := {name for name, called in calls if name not in found and called & found}:
        found |= callers
    return found
