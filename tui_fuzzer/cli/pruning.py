"""Removes old build caches. Runs, with their journals and findings, are never touched."""

import re
import shutil
import time
from contextlib import suppress
from pathlib import Path

from filelock import FileLock

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.foundry.root import state_folder

KEPT_CACHES = 8
KEPT_SECONDS = 30 * 24 * 3600


def prune_caches(root: Path) -> None:
    """Keep the few that were used last, and any that a run holds. What cannot be removed now can wait."""
    with suppress(OSError, FuzzerError):
        folders = [each for each in state_folder(root, "cache").iterdir() if re.fullmatch("[0-9a-f]{16}", each.name)]
        # Each run rewrites a stamp in its cache, which sets the folder's time.
        used = {folder: folder.lstat().st_mtime for folder in folders}
        for rank, folder in enumerate(sorted(used, key=used.__getitem__, reverse=True)):
            if rank >= KEPT_CACHES or time.time() - used[folder] > KEPT_SECONDS:
                with suppress(OSError), FileLock(folder.with_suffix(".lock"), blocking=False):
                    shutil.rmtree(folder)
