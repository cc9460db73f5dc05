"""A private copy of just the files that a test needs, with forge's cache beside it."""

import json
import shutil
from collections.abc import Mapping, Sequence
from enum import Enum
from pathlib import Path
from typing import Any

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.foundry.build import diagnostics
from tui_fuzzer.foundry.config import generated_config
from tui_fuzzer.foundry.confined import run_confined
from tui_fuzzer.foundry.forge_json import TestResult, parse_results
from tui_fuzzer.foundry.imports import Remapping, is_relative
from tui_fuzzer.foundry.project import Project
from tui_fuzzer.limits import MAX_COMPILE_SECONDS
from tui_fuzzer.results import Diagnostic
from tui_fuzzer.solidity.syntax import imported_paths
from tui_fuzzer.text import printable, shorten
from tui_fuzzer.toolchain.forge import find_forge
from tui_fuzzer.toolchain.process import Completed
from tui_fuzzer.toolchain.sandbox import EVERYTHING

_ENTRIES = "tui-fuzzer-entries"


class Verbosity(Enum):
    QUIET = ""
    LOGS = "-vv"
    TRACES = "-vvvv"


class Scratch:
    def __init__(self, project: Project, folder: Path, cancel: CancelToken, timeout: float) -> None:
        self._project = project
        self._folder = folder
        self._cancel = cancel
        self._timeout = timeout
        # All that forge may write to. Its sources, settings and compilers lie beside it, out of a contract's reach.
        self._output = folder / "output"
        self._unfinished = folder / "compiling"
        # As deep as the real root, so that a path that climbs out of it still lands in the copy.
        self._root = folder.joinpath("copy", *["_"] * len(project.root.parents))

    def compile(
        self, entries: Sequence[str], sources: Mapping[str, str], compilers: Mapping[str, Path]
    ) -> list[Diagnostic]:
        if self._unfinished.exists():
            shutil.rmtree(self._folder)  # A killed compile may have left half an artifact.
        changed = self._stage(entries, sources)
        changed |= self._install(compilers)
        if not changed:
            return []
        self._unfinished.touch()
        done = self._forge(["build", "--json"], {}, MAX_COMPILE_SECONDS, EVERYTHING)
        is_answer = done.stdout.startswith("{") and done.stdout.rstrip().endswith("}")
        errors = diagnostics(json.loads(done.stdout), sources) if is_answer else []
        # From 1.8 on, forge also exits with 1 when it has listed solc's errors.
        if not errors and (done.returncode or not is_answer):
            return [Diagnostic("", 0, _complaint(done))]
        self._unfinished.unlink()
        if errors:
            (self._root / "foundry.toml").unlink()  # So that the same files never count as compiled.
        return errors

    def test(
        self,
        contract: str | None,
        *,
        only: Sequence[str] = (),
        verbosity: Verbosity = Verbosity.LOGS,
        env: Mapping[str, str] = {},
        seed: int = 0,
        fuzz_runs: int = 256,
    ) -> list[TestResult]:
        """Run the tests of one contract that was compiled here, or `only` those with the given names."""
        # Forge would replay a stored failure first, even against a changed test.
        shutil.rmtree(self._output / "failures", ignore_errors=True)
        arguments = ["test", "--json", *(["--match-contract", f"^{_pattern(contract)}$"] if contract else [])]
        arguments += ["--fuzz-seed", str(seed), "--fuzz-runs", str(fuzz_runs)]
        arguments += ["--match-test", rf"^({'|'.join(map(_pattern, only))})\("] if only else []
        done = self._forge([*arguments, *verbosity.value.split()], env, self._timeout, self._needed_by_tests())
        results = parse_results(done.stdout)
        if results is None:
            self._unfinished.touch()  # A contract may have spoilt the artifacts, so the next compile starts afresh.
        if results is None and done.returncode:
            raise FuzzerError(f"forge failed: {_complaint(done)}", "`tui-fuzzer doctor` checks the toolchain.")
        return results or []

    def artifact(self, path: str, name: str) -> dict[str, Any]:
        """Forge's output for one contract, with its bytecode."""
        return dict(json.loads((self._output / "out" / self._cached(path, name)["path"]).read_bytes()))

    def source_paths(self, path: str, name: str) -> dict[int, str]:
        """The files that the source maps of this contract's artifact number."""
        build = self._cached(path, name)["build_id"]
        info = json.loads((self._output / "out" / "build-info" / f"{build}.json").read_bytes())
        return {int(number): file for number, file in info["source_id_to_path"].items()}

    def _cached(self, path: str, name: str) -> dict[str, str]:
        cache = json.loads((self._output / "cache" / "solidity-files-cache.json").read_bytes())
        return dict(next(iter(cache["files"][path]["artifacts"][name].values()))["default"])

    def _stage(self, entries: Sequence[str], sources: Mapping[str, str]) -> bool:
        # Forge compiles its source folder and what that imports, so the entries are all that it holds.
        # With a test filter it drops any source that declares nothing, and `getCode` would miss what that imports.
        stubs = {
            f"{_ENTRIES}/Entry{index}.sol": f"import {json.dumps(f'../{entry}')};\ninterface FuzzEntry{index} {{}}\n"
            for index, entry in enumerate(entries)
        }
        config = generated_config(self._project.config, self._library_imports(sources), _ENTRIES, self._output)
        self._root.mkdir(parents=True, exist_ok=True)
        self._output.mkdir(exist_ok=True)
        # A comment can change forge's settings for a test. The same length keeps solc's offsets.
        inert = {path: text.replace("forge-config", "forge_config") for path, text in sources.items()}
        texts = {**inert, **stubs, "foundry.toml": config}
        wanted = {(self._root / path).resolve(): text.encode() for path, text in texts.items()}
        stale = [file for file in (self._folder / "copy").rglob("*") if file.is_file() and file not in wanted]
        fresh = {file: data for file, data in wanted.items() if not file.exists() or file.read_bytes() != data}
        if stale or fresh:
            self._unfinished.touch()
        for file in stale:
            file.unlink()
        for file, data in fresh.items():
            if not file.is_relative_to(self._folder):
                raise FuzzerError(f"An import climbs out of the file system: {file.name}.")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
        return bool(stale or fresh)

    def _library_imports(self, sources: Mapping[str, str]) -> list[Remapping]:
        """Forge leaves an import with no remapping for solc to look up, and the WebAssembly solc reads no files."""
        prefixes = tuple(remapping.prefix for remapping in self._project.config.remappings)
        found = {
            imported: self._project.resolve_import(importer, imported, sources)
            for importer, text in sources.items()
            for imported in imported_paths(text)
            if not (is_relative(imported) or imported.startswith(prefixes) or imported in sources)
        }
        return [Remapping("", imported, path) for imported, path in sorted(found.items())]

    def _install(self, compilers: Mapping[str, Path]) -> bool:
        """Offline, forge picks among the compilers in its home, so leave only the wanted ones there."""
        home = self._folder / ".svm"
        before = {folder.name for folder in home.glob("[0-9]*")}
        shutil.rmtree(home, ignore_errors=True)
        for version, executable in compilers.items():
            (home / version).mkdir(parents=True)
            (home / version / f"solc-{version}").symlink_to(executable.resolve())
        return before != compilers.keys()

    def _needed_by_tests(self) -> list[Path]:
        """Cheatcodes read files and open sockets without asking, so contracts get to see nothing else."""
        forge = find_forge().resolve()
        shared_libraries = forge.parent.parent / "lib"  # Where conda and Homebrew keep them.
        compilers = [link.resolve().parent for link in self._folder.glob(".svm/*/solc-*")]
        linked = [file for folder in compilers for file in folder.iterdir() if file.is_symlink()]
        return [self._folder, forge, shared_libraries, *compilers, *linked]

    def _forge(
        self, arguments: list[str], env: Mapping[str, str], timeout: float, readable: Sequence[Path]
    ) -> Completed:
        command, env = [str(find_forge().resolve()), *arguments], {**env, "HOME": str(self._folder)}
        return run_confined(command, self._root, self._output, env, timeout, self._cancel, readable)


def _pattern(name: str) -> str:
    return name.replace("$", r"\$")


def _complaint(done: Completed) -> str:
    return shorten(printable(done.stderr + done.stdout).strip(), 1500) or f"it ended with code {done.returncode}"
