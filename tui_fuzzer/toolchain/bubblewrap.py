"""Finding and fetching bubblewrap."""

import shutil
from collections.abc import Sequence

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.toolchain.cache import cache_folder
from tui_fuzzer.toolchain.fetching import OnProgress, quietly
from tui_fuzzer.toolchain.pins import BUBBLEWRAP_SPEC


def installed_bubblewrap() -> str | None:
    return shutil.which("bwrap") or shutil.which(str(cache_folder() / "bubblewrap/bin/bwrap"))


def fetch_bubblewrap(cancel: CancelToken, on_progress: OnProgress = quietly) -> None:
    from tui_fuzzer.toolchain import conda  # Slow to import, and every run looks for a sandbox.

    conda.install("bubblewrap", [BUBBLEWRAP_SPEC], cache_folder() / "bubblewrap", cancel, on_progress)


def bubblewrap_prefix(writable: str, readable: Sequence[str]) -> list[str]:
    mounts = [word for path in readable for word in ("--ro-bind", path, path)]
    # A /proc of its own: in ours, /proc/PID/root leads root back to the writable file system.
    mounts += ["--dev", "/dev", "--proc", "/proc", "--bind", writable, writable, "--remount-ro", "/"]
    isolation = ["--unshare-net", "--unshare-ipc", "--unshare-pid", "--cap-drop", "ALL", "--die-with-parent"]
    return [installed_bubblewrap() or "bwrap", *mounts, *isolation, "--"]
