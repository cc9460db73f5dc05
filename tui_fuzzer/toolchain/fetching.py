"""What every download has in common."""

import os
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tui_fuzzer.errors import FuzzerError


class Missing(FuzzerError):
    """Something that `tui-fuzzer setup` can fetch is not installed."""


@dataclass(frozen=True)
class Progress:
    label: str
    done: int = 0
    total: int | None = None
    """In bytes; None while the length of the step is unknown."""


OnProgress = Callable[[Progress], object]


def quietly(progress: Progress) -> None:
    """For callers that show no progress."""


def registries_only() -> bool:
    return os.environ.get("TUI_FUZZER_REGISTRIES_ONLY", "") not in ("", "0")


def bytes_in(folder: Path) -> int:
    """How far a program that reports no progress of its own has come."""
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(FileNotFoundError):
                total += Path(parent, name).lstat().st_size
    return total
