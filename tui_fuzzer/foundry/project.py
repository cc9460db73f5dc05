"""The user's project: its layout, and confined access to its Solidity."""

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.files import read_source
from tui_fuzzer.foundry.config import ProjectConfig, read_config
from tui_fuzzer.foundry.imports import candidates, relative_import
from tui_fuzzer.foundry.root import STATE_FOLDER, project_root
from tui_fuzzer.limits import MAX_IMPORTED_FILES
from tui_fuzzer.solidity.syntax import imported_paths


class SourceError(FuzzerError):
    """A file that solc could not even start on."""

    def __init__(self, file: str, line: int, cause: str, remedy: str) -> None:
        super().__init__(cause, remedy)
        self.file = file
        self.line = line


class Project:
    def __init__(self, root: Path, config: ProjectConfig) -> None:
        self.root = root
        self.config = config
        self.source_dir = config.source_dir
        self.test_dir = config.test_dir

    @classmethod
    def containing(cls, path: Path, cancel: CancelToken) -> "Project":
        root = project_root(path)
        return cls(root, read_config(root, cancel))

    def read(self, path: str) -> str:
        """One Solidity file of the project or its libraries. Anything else is refused, wherever links lead."""
        try:
            real = (self.root / path).resolve()
            inside = real.suffix == ".sol" and any(real.is_relative_to(folder) for folder in self._readable_folders)
            found = inside and real.is_file()
        except (OSError, ValueError, RuntimeError) as error:
            raise FuzzerError(f"{path!r} is not a usable path.") from error
        if not inside:
            raise FuzzerError(f"{path} is not a Solidity file of this project or its libraries.")
        if not found:
            raise FuzzerError(f"There is no file {path}.")
        return read_source(real)

    def writable(self, path: str) -> Path:
        """Where to write a test file. A link, which may have come with a clone, must not lead us elsewhere."""
        real, root = (self.root / path).resolve(), self.root.resolve()
        tests = (root / self.test_dir).resolve()
        if not (tests.is_relative_to(root) and real.is_relative_to(tests)):
            raise FuzzerError(
                f"{path} is behind a link that leaves the test folder.", "Remove the link, then run again."
            )
        return real

    def own_sources(self) -> list[str]:
        files = (self.root / self.source_dir).rglob("*.sol")
        paths = (file.relative_to(self.root).as_posix() for file in files if file.is_file())
        others = tuple(f"{folder}/" for folder in (STATE_FOLDER, self.test_dir, *self.config.libraries))
        return sorted(path for path in paths if not path.startswith(others) and not path.endswith((".t.sol", ".s.sol")))

    def resolve_import(self, importer: str, imported: str, overlay: Mapping[str, str] = {}) -> str:
        """The path that `importer` means. The file may not exist."""
        paths = candidates(importer, imported, self.config.remappings, self.config.libraries)
        return next((path for path in paths if path in overlay or os.path.isfile(self.root / path)), paths[0])  # noqa: PTH113

    def import_path(self, importer: str, path: str) -> str:
        """How `importer` should spell an import of `path`: a library's through its remapping."""
        if not path.startswith((f"{self.source_dir}/", f"{self.test_dir}/")):
            for remapping in sorted(self.config.remappings, key=lambda remapping: -len(remapping.target)):
                spelled = remapping.prefix + path.removeprefix(remapping.target)
                if path.startswith(remapping.target) and self.resolve_import(importer, spelled) == path:
                    return spelled
        return relative_import(importer, path)

    def closure(self, entries: Iterable[str], overlay: Mapping[str, str] = {}) -> dict[str, str]:
        """The text of the entries and of all that they import. `overlay` stands in for files on disk."""
        sources = {entry: overlay[entry] if entry in overlay else self.read(entry) for entry in entries}
        waiting = list(sources)
        while waiting:
            importer = waiting.pop()
            if sources[importer].startswith("\ufeff"):
                cause = f"{importer} starts with a byte order mark (BOM), which solc refuses."
                raise SourceError(importer, 1, cause, "Save it as UTF-8 without a BOM.")
            for imported in imported_paths(sources[importer]):
                path = self.resolve_import(importer, imported, overlay)
                if path not in sources:
                    sources[path] = overlay.get(path) or self._read_import(importer, sources[importer], imported, path)
                    waiting.append(path)
            if len(sources) > MAX_IMPORTED_FILES:
                raise FuzzerError(f"The imports reach more than the limit of {MAX_IMPORTED_FILES:,} files.")
        return sources

    def _read_import(self, importer: str, text: str, imported: str, path: str) -> str:
        line = text.count("\n", 0, text.find(imported)) + 1
        if Path(imported).is_absolute():
            cause = f'Cannot import "{imported}": the path is absolute.'
            raise SourceError(importer, line, cause, "Import it by a relative path or a remapping.")
        try:
            return self.read(path)
        except FuzzerError as error:
            remedy = error.remedy or "Check the path and the remappings, and that the dependencies are installed."
            raise SourceError(importer, line, f'Cannot import "{imported}": {error.cause}', remedy) from error

    @cached_property
    def _readable_folders(self) -> list[Path]:
        """The root, and where its dependencies really are: pnpm and monorepos link to them."""
        libraries = [self.root / library for library in self.config.libraries]
        packages = [package for library in libraries for name in ("*", "@*/*") for package in library.glob(name)]
        remapped = [self.root / remapping.target for remapping in self.config.remappings]
        folders = {folder.resolve() for folder in (*libraries, *packages, *remapped) if folder.is_dir()}
        # A folder that holds the project or the user's home is no dependency: it would open everything beside them.
        root, home = self.root.resolve(), Path.home().resolve()
        return [
            root,
            *(folder for folder in folders if not (root.is_relative_to(folder) or home.is_relative_to(folder))),
        ]
