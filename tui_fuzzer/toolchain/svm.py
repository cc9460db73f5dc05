"""Native solc, in the folders where forge keeps it."""

import os
import re
import tempfile
from pathlib import Path

import platformdirs

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.toolchain.forge import find_forge
from tui_fuzzer.toolchain.process import run_process

_DOWNLOAD_SECONDS = 180


def svm_folders() -> list[Path]:
    return [Path.home() / ".svm", platformdirs.user_data_path("svm")]


def native_compilers() -> dict[str, Path]:
    return {
        path.parent.name: path.resolve()
        for folder in svm_folders()
        for path in folder.glob("*/solc-*")
        if re.fullmatch(r"solc-\d+\.\d+\.\d+", path.name) and os.access(path, os.X_OK)
    }


def download_native(version: str, cancel: CancelToken) -> Path | None:
    """Let forge fetch solc. This needs the network, so it happens in an empty project and not in the user's."""
    with tempfile.TemporaryDirectory() as name:
        project = Path(name)
        (project / "foundry.toml").write_text('[profile.default]\nsrc = "src"\n')
        (project / "src").mkdir()
        (project / "src/Empty.sol").write_text("contract Empty {}\n")
        environment = {key: value for key, value in os.environ.items() if not key.startswith(("FOUNDRY_", "DAPP_"))}
        command = [str(find_forge()), "build", "--use", version]
        run_process(command, cwd=project, env=environment, timeout=_DOWNLOAD_SECONDS, cancel=cancel)
    return native_compilers().get(version)
