"""The user's cache, where fetched programs live."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import filelock
import platformdirs

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError


def cache_folder() -> Path:
    chosen = os.environ.get("TUI_FUZZER_CACHE")
    return Path(chosen).expanduser().resolve() if chosen else platformdirs.user_cache_path("tui-fuzzer").resolve()


@contextmanager
def exclusively(folder: Path, cancel: CancelToken) -> Iterator[None]:
    """Wait until no other process is working on `folder`."""
    lock = filelock.FileLock(f"{folder}.lock")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        while not try_lock(lock):
            cancel.sleep(0.1)
        yield
    except OSError as error:
        remedy = "Check the free space and the permissions, or set TUI_FUZZER_CACHE to another folder."
        raise FuzzerError(f"Cannot write to {folder}: {error.strerror or error}.", remedy) from error
    finally:
        lock.release()


def try_lock(lock: filelock.BaseFileLock) -> bool:
    try:
        lock.acquire(blocking=False)
    except filelock.Timeout:
        return False
    return True


def install_once(folder: Path, fill: Callable[[Path], object], cancel: CancelToken) -> Path:
    """Unless `folder` exists, let `fill` prepare it elsewhere, so that it appears whole or not at all."""
    if folder.exists():
        return folder
    with exclusively(folder, cancel):
        if not folder.exists():
            partial = Path(f"{folder}.partial")
            shutil.rmtree(partial, ignore_errors=True)
            partial.mkdir()
            try:
                fill(partial)
                partial.rename(folder)
            finally:
                shutil.rmtree(partial, ignore_errors=True)
    return folder
