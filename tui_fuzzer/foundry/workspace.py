"""Where one target is compiled and run, without touching the project's own out/ or cache/."""

import json
import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from filelock import FileLock, Timeout

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.files import digest, write_atomically
from tui_fuzzer.foundry.build import Analysis, Build, diagnostics
from tui_fuzzer.foundry.confined import run_confined
from tui_fuzzer.foundry.imports import Remapping, is_relative
from tui_fuzzer.foundry.project import Project, SourceError
from tui_fuzzer.foundry.root import state_folder
from tui_fuzzer.foundry.scratch import Scratch
from tui_fuzzer.limits import MAX_COMPILE_SECONDS
from tui_fuzzer.results import Diagnostic
from tui_fuzzer.solidity.syntax import imported_paths, version_pragmas
from tui_fuzzer.solidity.versions import evm_version_for
from tui_fuzzer.text import printable, shorten
from tui_fuzzer.toolchain.solc import Compilers, choose_compiler

_KEPT_ANALYSES = 12
# Code that is deployed from its artifact is compiled without being imported.
_ARTIFACT = re.compile(r'\bcheatcodes\(\)\s*\.getCode\(\s*"([^"]+\.sol):[\w$]+"')


class Workspace:
    """`name` says what is being tested, and only one run at a time may hold it."""

    def __init__(self, project: Project, name: str, compilers: Compilers, cancel: CancelToken, timeout: float) -> None:
        self.project = project
        self.cancel = cancel
        self._name = name
        self._compilers = compilers
        self._timeout = timeout
        self.folder = state_folder(project.root, "cache") / digest(name)
        self._lock = FileLock(self.folder.with_suffix(".lock"), blocking=False, thread_local=False)

    def __enter__(self) -> Self:
        if Path(self._lock.lock_file).is_symlink():
            raise FuzzerError(f"{self._lock.lock_file} is a symbolic link.", "Remove the link, then run again.")
        try:
            self._lock.acquire()
        except Timeout as error:
            raise FuzzerError(f"Another run is working on {self._name}.", "Wait for it to end, or stop it.") from error
        self._discard_foreign_cache()
        return self

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def analyse(self, entries: Sequence[str], overlay: Mapping[str, str] = {}) -> Build:
        """Errors, ABIs and ASTs, straight from solc. It generates no code, so it is quick, and nothing runs."""
        try:
            groups = self._by_compiler(entries, overlay)
        except SourceError as error:
            return Build((Diagnostic(error.file, error.line, f"{error.cause} {error.remedy}"),))
        analyses = [Analysis(version, sources, self._solc(version, sources)) for version, sources in groups.items()]
        return Build(tuple(error for each in analyses for error in diagnostics(each.output, each.sources)), analyses)

    def compile(
        self, purpose: str, entries: Sequence[str], overlay: Mapping[str, str] = {}
    ) -> tuple[Scratch, list[Diagnostic]]:
        """Have forge compile the entries. Each purpose keeps a build cache of its own."""
        scratch = Scratch(self.project, self.folder / purpose, self.cancel, self._timeout)
        try:
            texts = self.project.closure(entries, overlay).values()
            entries = [*entries, *sorted({path for text in texts for path in _ARTIFACT.findall(text)})]
            groups = self._by_compiler(entries, overlay)
        except SourceError as error:
            return scratch, [Diagnostic(error.file, error.line, f"{error.cause} {error.remedy}")]
        sources = {path: text for group in groups.values() for path, text in group.items()}
        compilers = {version: self._compilers.executable(version) for version in groups}
        return scratch, scratch.compile(entries, sources, compilers)

    def _by_compiler(self, entries: Sequence[str], overlay: Mapping[str, str]) -> dict[str, dict[str, str]]:
        groups: dict[str, dict[str, str]] = {}
        for entry in entries:
            sources = self.project.closure([entry], overlay)
            ranges = sorted({found for text in sources.values() for found in version_pragmas(text)})
            preferred = [version for version in (self.project.config.solc, *groups) if version]
            choices = (choose_compiler([*ranges, *extra]) for extra in (*([v] for v in preferred), []))
            version = next(filter(None, choices), None)
            if not version:
                cause = f"No version of solc meets all the pragmas of {entry} and its imports: {', '.join(ranges)}."
                raise SourceError(entry, 1, cause, "Loosen one of them.")
            groups.setdefault(version, {}).update(sources)
        return groups

    def _solc(self, version: str, sources: Mapping[str, str]) -> dict[str, Any]:
        request = json.dumps(self._request(version, sources), sort_keys=True)
        folder = self.folder / "analyses"
        answer = folder / f"{digest(version + request)}.json"
        if not answer.exists():
            write_atomically(folder / "request", request)
            command = ["/bin/sh", "-c", 'exec "$0" --standard-json <request', str(self._compilers.executable(version))]
            done = run_confined(command, folder, folder, {}, MAX_COMPILE_SECONDS, self.cancel)
            if done.returncode:
                detail = shorten(printable(done.stderr).strip(), 600)
                raise FuzzerError(f"solc {version} failed: {detail}", "`tui-fuzzer doctor` checks the toolchain.")
            write_atomically(answer, done.stdout)
        answer.touch()
        for old in sorted(folder.glob("*.json"), key=lambda file: file.stat().st_mtime)[:-_KEPT_ANALYSES]:
            old.unlink()
        return dict(json.loads(answer.read_bytes()))

    def _request(self, version: str, sources: Mapping[str, str]) -> dict[str, Any]:
        # One remapping per import, so that solc finds exactly the files that we found.
        remappings = {
            str(Remapping(importer, imported, self.project.resolve_import(importer, imported, sources)))
            for importer, text in sources.items()
            for imported in imported_paths(text)
            if not is_relative(imported)
        }
        settings = {
            "remappings": sorted(remappings),
            "evmVersion": evm_version_for(version, self.project.config.inherited["evm_version"]),
            "outputSelection": {"*": {"": ["ast"], "*": ["abi"]}},
        }
        contents = {path: {"content": text} for path, text in sources.items()}
        return {"language": "Solidity", "sources": contents, "settings": settings}

    def _discard_foreign_cache(self) -> None:
        """A cache that was moved, or that came with a clone, holds stale paths or links to anywhere."""
        if self.folder.is_symlink():
            self.folder.unlink()
        self.folder.mkdir(exist_ok=True)
        stamp = self.folder / "stamp"
        if not stamp.is_file() or stamp.read_bytes() != self._identity().encode():
            shutil.rmtree(self.folder)
            self.folder.mkdir()
        write_atomically(stamp, self._identity())

    def _identity(self) -> str:
        return f"{self.folder} {self.folder.stat().st_ino}"
