"""Asks solc for errors, ABIs and ASTs, and keeps its answers."""

import json
import posixpath
import re
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

from semantic_version import Version

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.files import digest, write_atomically
from tui_fuzzer.foundry.build import Analysis, diagnostics
from tui_fuzzer.foundry.confined import run_confined
from tui_fuzzer.foundry.imports import Remapping, is_relative
from tui_fuzzer.foundry.project import Project
from tui_fuzzer.limits import MAX_COMPILE_SECONDS
from tui_fuzzer.solidity.syntax import imported_paths
from tui_fuzzer.solidity.versions import evm_version_for
from tui_fuzzer.text import printable, shorten
from tui_fuzzer.toolchain.solc import Compilers

_KEPT_ANSWERS = 24
_WANTED = {"": ["ast"], "*": ["abi"]}
_LAST = "~last/"
# Such a path sorts before that, and needs no escaping in JSON or in a remapping.
_PLAIN_PATH = re.compile(r"(?!\.\./)[\w ./@+-]+", re.ASCII)
# Older ones number `msg` and its like after the last node of the last file.
_FIRST_WITH_STABLE_IDS = Version("0.8.0")


class Analyser:
    def __init__(self, project: Project, folder: Path, compilers: Compilers, cancel: CancelToken) -> None:
        self._project = project
        self._folder = folder
        self._compilers = compilers
        self._cancel = cancel
        self._parsed = lru_cache(maxsize=2)(lambda version, request: json.loads(self._answer(version, request)))

    def analyse(self, version: str, sources: Mapping[str, str], entries: Sequence[str]) -> Analysis:
        """Writing out ASTs takes solc far longer than checking them, so those of what a lone entry imports are reused.

        It numbers the nodes file by file, in the order of the names. With the entry last, the others' numbers stay put.
        """
        entry = entries[0]
        is_lone = len(entries) == 1 and len(sources) > 1
        can_reuse = is_lone and Version(version) >= _FIRST_WITH_STABLE_IDS and self._can_come_last(entry, sources)
        output = self._reusing_imports(version, sources, entry) if can_reuse else None
        return Analysis(version, sources, output or self._parsed(version, self._request(version, sources)))

    def _reusing_imports(self, version: str, sources: Mapping[str, str], entry: str) -> dict[str, Any] | None:
        """None if another file fails: those that import each other may compile only in the order of a full build."""
        answer = self._answer(version, self._request(version, sources, last=entry))
        output: dict[str, Any] = json.loads(answer.replace(f'"{_LAST}{entry}"', f'"{entry}"'))
        if errors := diagnostics(output, sources):
            return output if all(error.file == entry for error in errors) else None
        others = {path: text for path, text in sources.items() if path != entry}
        imported = self._parsed(version, self._request(version, others))
        if diagnostics(imported, others):
            return None
        output["sources"] |= imported["sources"]
        output["contracts"] = imported.get("contracts", {}) | output.get("contracts", {})
        return output

    def _can_come_last(self, entry: str, sources: Mapping[str, str]) -> bool:
        is_imported = any(target == entry for _, _, target in self._imports(sources))
        return not is_imported and all(map(_PLAIN_PATH.fullmatch, sources))

    def _imports(self, sources: Mapping[str, str]) -> list[tuple[str, str, str]]:
        """Each importer, what it spells, and the file that it means."""
        pairs = ((importer, imported) for importer, text in sources.items() for imported in imported_paths(text))
        return [(*pair, self._project.resolve_import(*pair, sources)) for pair in pairs]

    def _request(self, version: str, sources: Mapping[str, str], last: str = "") -> str:
        """With `last`, that file is renamed so that it sorts last, and only its output is asked for."""
        names = {path: _LAST + path if path == last else path for path in sources}
        # One remapping per import, so that solc finds exactly the files that we found.
        remappings = set()
        for importer, imported, target in self._imports(sources):
            if not is_relative(imported):
                remappings.add(Remapping(names[importer], imported, target))
            elif importer == last:
                beside = posixpath.normpath(posixpath.join(posixpath.dirname(names[last]), imported))
                remappings.add(Remapping(names[last], beside, target))
        settings = {
            "remappings": sorted(map(str, remappings)),
            "evmVersion": evm_version_for(version, self._project.config.inherited["evm_version"]),
            "outputSelection": {names.get(last, "*"): _WANTED},
        }
        contents = {names[path]: {"content": text} for path, text in sources.items()}
        return json.dumps({"language": "Solidity", "sources": contents, "settings": settings}, sort_keys=True)

    def _answer(self, version: str, request: str) -> str:
        answer = self._folder / f"{digest(version + request)}.json"
        if not answer.exists():
            write_atomically(answer, self._solc(version, request))
        answer.touch()
        for old in sorted(self._folder.glob("*.json"), key=lambda file: file.stat().st_mtime)[:-_KEPT_ANSWERS]:
            old.unlink()
        return answer.read_text(encoding="utf-8")

    def _solc(self, version: str, request: str) -> str:
        if warm := self._compilers.warm(version):
            output = warm.answer(request) or "it ended"
            self._cancel.check()
        else:
            write_atomically(self._folder / "request", request)
            command = ["/bin/sh", "-c", 'exec "$0" --standard-json <request', str(self._compilers.executable(version))]
            done = run_confined(command, self._folder, self._folder, {}, MAX_COMPILE_SECONDS, self._cancel)
            output = done.complaint if done.returncode else done.stdout
        if not output.startswith("{"):
            detail = shorten(printable(output).strip(), 600)
            raise FuzzerError(f"solc {version} failed: {detail}", "`tui-fuzzer doctor` checks the toolchain.")
        return output
