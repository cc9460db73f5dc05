"""Where one target is compiled and run, without touching the project's own out/ or cache/."""

import re
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.files import digest, write_atomically
from tui_fuzzer.foundry.analyser import Analyser
from tui_fuzzer.foundry.build import Build, diagnostics
from tui_fuzzer.foundry.project import Project, SourceError
from tui_fuzzer.foundry.root import state_folder
from tui_fuzzer.foundry.scratch import Scratch
from tui_fuzzer.results import Diagnostic
from tui_fuzzer.solidity.syntax import version_pragmas
from tui_fuzzer.toolchain.solc import Compilers, choose_compiler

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
        self._analyser = Analyser(project, self.folder / "analyses", compilers, cancel)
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
        analyses = [self._analyser.analyse(version, sources, entries) for version, sources in groups.items()]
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
