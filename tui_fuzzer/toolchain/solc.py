"""Choosing a version of solc, and getting something that runs it."""

import re
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self

from semantic_version import NpmSpec, Version

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.toolchain.cache import cache_folder, install_once
from tui_fuzzer.toolchain.fetching import OnProgress, Progress, quietly, registries_only
from tui_fuzzer.toolchain.npm import unpack_package
from tui_fuzzer.toolchain.pins import SOLC_BYTES, SOLC_INTEGRITY, SOLC_RELEASES, SOLC_VERSION, NpmPackage
from tui_fuzzer.toolchain.svm import download_native, native_compilers
from tui_fuzzer.toolchain.wasm import WarmCompiler, warm_compiler


def installed_compilers() -> dict[str, str]:
    """Whether each version is `native` or `WebAssembly`."""
    folders = (file.parent.name for file in (cache_folder() / "solc").glob("*[0-9]/soljson.js"))
    return dict.fromkeys(folders, "WebAssembly") | dict.fromkeys(native_compilers(), "native")


def choose_compiler(ranges: Sequence[str]) -> str | None:
    """A version that meets every pragma: the default, else one that is installed, else the newest."""
    try:
        # Solidity allows `>= 0.8.0<0.9.0`, where npm needs `>=0.8.0 <0.9.0`.
        specs = [NpmSpec(" ".join(re.findall(r"\|\||-|[<>=^~]*[\d.x*]+", _joined(text)))) for text in ranges]
    except ValueError:
        return SOLC_VERSION  # It will say what is wrong with the pragma.
    installed = sorted(installed_compilers(), key=Version, reverse=True)
    native = [version for version in installed if version in native_compilers()]
    exact = [text for text in ranges if re.fullmatch(r"\d+\.\d+\.\d+", text)]
    candidates = [*native, SOLC_VERSION, *installed, *reversed(SOLC_RELEASES), *exact]
    return next((version for version in candidates if all(spec.match(Version(version)) for spec in specs)), None)


def _joined(text: str) -> str:
    return re.sub(r"([<>=^~])\s+", r"\1", text)


class Compilers:
    """Fetches what is missing, outside the sandbox. Closing it ends the compilers that it keeps warm."""

    def __init__(self, cancel: CancelToken, on_progress: OnProgress = quietly) -> None:
        self._cancel = cancel
        self._on_progress = on_progress
        self._running = ExitStack()
        self._warm: dict[str, WarmCompiler] = {}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._running.close()

    def fetch(self, version: str) -> Path:
        """The native program if forge can download it, and otherwise soljson.js."""
        folder = cache_folder() / "solc" / version
        native = native_compilers().get(version)
        if not (native or folder.exists() or registries_only()):
            self._on_progress(Progress(f"solc {version}"))
            native = download_native(version, self._cancel)
        package = NpmPackage("solc", version, SOLC_INTEGRITY.get(version), SOLC_BYTES)

        def fill(partial: Path) -> None:
            unpack_package(package, partial, self._cancel, self._on_progress)

        return native or install_once(folder, fill, self._cancel) / "soljson.js"

    def executable(self, version: str) -> Path:
        warm = self.warm(version)
        return warm.executable if warm else self.fetch(version)

    def warm(self, version: str) -> WarmCompiler | None:
        """None for a native compiler."""
        found = self.fetch(version)
        if found.suffix != ".js":
            return None
        # A stop ends the compiler, since it may be in the middle of a long job.
        if version not in self._warm or self._warm[version].process.poll() is not None:
            self._warm[version] = self._running.enter_context(warm_compiler(found, self._cancel))
        return self._warm[version]
