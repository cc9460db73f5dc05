"""Model files from Hugging Face."""

import os
import sys
from collections.abc import Callable
from pathlib import Path

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.text import one_line, shorten
from tui_fuzzer.toolchain.fetching import OnProgress, Progress, bytes_in
from tui_fuzzer.toolchain.process import run_process

_TIMEOUT_SECONDS = 24 * 3600


def download_config(repository: str, folder: Path, cancel: CancelToken) -> Path | None:
    """Where config.json is, if the repository has one. None if the model comes as a GGUF file, which needs none."""
    is_packed = _download(repository, folder, "config", cancel).strip() == "gguf"
    return None if is_packed else folder / "files" / "config.json"


def download_repository(repository: str, folder: Path, cancel: CancelToken, on_progress: OnProgress) -> Path:
    """Returns the folder of the files. Those that an earlier attempt left in `folder` are not fetched again."""
    files, size = folder / "files", folder / "size"

    def report() -> None:
        total = int(size.read_text() or 0) if size.exists() else 0
        on_progress(Progress(f"Downloading {repository}", min(bytes_in(files), total), total or None))

    _download(repository, folder, "all", cancel, report)
    return files


def _download(
    repository: str, folder: Path, part: str, cancel: CancelToken, report: Callable[[], object] = lambda: None
) -> str:
    folder.mkdir(parents=True, exist_ok=True)
    result = run_process(
        # -P keeps the script's neighbours from hiding libraries of the same name.
        [sys.executable, "-P", Path(__file__).with_name("hub_download.py"), repository, folder, part],
        cwd=folder,
        env={
            **os.environ,
            "HF_XET_CACHE": str(folder / "xet"),
            "HF_HUB_DISABLE_PROGRESS_BARS": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "HF_HUB_VERBOSITY": "error",
        },
        timeout=_TIMEOUT_SECONDS,
        cancel=cancel,
        max_memory=None,
        while_waiting=report,
    )
    if result.returncode:
        raise FuzzerError(
            f"Cannot download {repository} from Hugging Face: {shorten(one_line(result.complaint), 300)}",
            "Check the name, the network and the free space. A gated model needs HF_TOKEN.",
        )
    return result.stdout
