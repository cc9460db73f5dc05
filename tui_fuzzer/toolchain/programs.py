"""Looking for a program that is already on this machine."""

import re
import shutil
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from semantic_version import Version

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.toolchain.process import run_process


@dataclass(frozen=True)
class Program:
    path: Path
    version: str


def first_usable(candidates: Iterable[str | Path], oldest: str) -> Program | None:
    """The first candidate, a name on PATH or a file, that runs and is recent enough."""
    for candidate in candidates:
        if found := shutil.which(candidate):
            path = Path(found).resolve()
            version = _version_of(path, path.stat().st_mtime_ns)
            if version and Version(version) >= Version(oldest):
                return Program(path, version)
    return None


@cache
def _version_of(path: Path, modified: int) -> str | None:
    # With no environment, as it will later be run: that rules out wrappers that need a PATH.
    result = run_process([path, "--version"], cwd=Path("/"), env={"PATH": ""}, timeout=20, cancel=CancelToken())
    match = re.search(r"\d+\.\d+\.\d+", result.stdout)
    return match[0] if match and result.returncode == 0 else None
