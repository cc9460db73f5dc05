"""Finding and fetching forge."""

import os
import platform
import sys
from pathlib import Path

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.toolchain.cache import cache_folder, install_once
from tui_fuzzer.toolchain.fetching import Missing, OnProgress, quietly
from tui_fuzzer.toolchain.npm import unpack_package
from tui_fuzzer.toolchain.pins import FORGE_BYTES, FORGE_INTEGRITY, FORGE_VERSION, OLDEST_FORGE, NpmPackage
from tui_fuzzer.toolchain.programs import Program, first_usable

_ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


def installed_forge() -> Program | None:
    if chosen := os.environ.get("TUI_FUZZER_FORGE"):
        if forge := first_usable([chosen], OLDEST_FORGE):
            return forge
        raise FuzzerError(
            f"TUI_FUZZER_FORGE is {chosen}, which is not forge {OLDEST_FORGE} or newer.", "Correct it or unset it."
        )
    candidates = [Path.home() / ".foundry/bin/forge", _folder(FORGE_VERSION) / "bin/forge"]
    return first_usable(["forge", *candidates], OLDEST_FORGE)


def find_forge() -> Path:
    if forge := installed_forge():
        return forge.path
    raise Missing(f"forge {OLDEST_FORGE} or newer is not installed.", "Run `tui-fuzzer setup`, or `foundryup`.")


def fetch_forge(cancel: CancelToken, on_progress: OnProgress = quietly, version: str = FORGE_VERSION) -> Path:
    """Foundry's own build, which it publishes on npm."""
    system = f"{sys.platform}-{_ARCHITECTURES.get(platform.machine(), platform.machine())}"
    if system not in FORGE_INTEGRITY:
        raise FuzzerError(f"Foundry publishes no forge for {system}.", "Build it from source and put it on PATH.")
    integrity = FORGE_INTEGRITY[system] if version == FORGE_VERSION else None
    package = NpmPackage(f"@foundry-rs/forge-{system}", version, integrity, FORGE_BYTES)

    def fill(folder: Path) -> None:
        unpack_package(package, folder, cancel, on_progress)
        (folder / "bin/forge").chmod(0o755)

    return install_once(_folder(version), fill, cancel) / "bin/forge"


def _folder(version: str) -> Path:
    return cache_folder() / "forge" / version
