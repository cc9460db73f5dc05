"""Reading and writing text without ever leaving half a file."""

import hashlib
import os
import secrets
import shutil
from pathlib import Path

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.limits import MAX_SOURCE_BYTES

DEPENDENCY_FOLDERS = frozenset({"lib", "node_modules", "dependencies"})


def read_source(path: Path) -> str:
    """The file's text with its own line endings, so that solc's byte offsets fit it."""
    try:
        if path.stat().st_size > MAX_SOURCE_BYTES:
            raise FuzzerError(f"{path} is larger than the limit of {MAX_SOURCE_BYTES:,} bytes.", "Split the file.")
        return path.read_bytes().decode()
    except UnicodeDecodeError as error:
        raise FuzzerError(f"{path} is not UTF-8 (byte {error.start}).", "Save it as UTF-8.") from error
    except OSError as error:
        raise FuzzerError(f"Cannot read {path}: {error.strerror}.") from error


def write_atomically(path: Path, text: str) -> None:
    """After a crash or on a full disk, `path` holds either its old text or the new one."""
    # No .sol suffix: forge must ignore a leftover.
    partial = path.with_name(f".{path.stem}.{secrets.token_hex(4)}.partial")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with partial.open("xb") as file:
                file.write(text.encode())
                file.flush()
                os.fsync(file.fileno())
            if path.exists():
                shutil.copymode(path, partial)
            partial.replace(path)
        finally:
            partial.unlink(missing_ok=True)
    except OSError as error:
        remedy = "The file is unchanged. Check the free space and the permissions, then run again."
        raise FuzzerError(f"Cannot write {path}: {error.strerror}.", remedy) from error


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
