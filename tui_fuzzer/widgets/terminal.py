"""Sharing the terminal with an editor, and outliving it."""

import io
import os
import shlex
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from _typeshed import ReadableBuffer

_GOTO_EDITORS = {"code", "code-insiders", "codium", "cursor", "windsurf"}
_COLON_EDITORS = {"hx", "helix", "subl", "zed"}


def editor_command(file: Path, line: int) -> list[str]:
    """`file` is absolute, so that no editor takes it for an option."""
    editor = shlex.split(os.environ.get("VISUAL") or os.environ.get("EDITOR") or "") or ["vi"]
    name = Path(editor[0]).name
    if name in _GOTO_EDITORS:
        return [*editor, "--goto", f"{file}:{line}"]
    return [*editor, f"{file}:{line}"] if name in _COLON_EDITORS else [*editor, f"+{line}", str(file)]


def run_editor(file: Path, line: int) -> str | None:
    """Returns the problem, if any: after an exception, Textual would not take the terminal back."""
    try:
        subprocess.run(editor_command(file, line), check=False)
    except (OSError, ValueError) as error:
        return f"Cannot start the editor: {error}. Set $VISUAL or $EDITOR to its command."
    return None


class _Forgiving(io.FileIO):
    def write(self, data: "ReadableBuffer", /) -> int:
        try:
            return super().write(data)
        except OSError:
            return memoryview(data).nbytes


@contextmanager
def surviving_hang_up() -> Iterator[None]:
    """Textual draws on sys.__stderr__ from a thread. If a write fails, that thread dies and the app blocks for ever."""
    original = sys.__stderr__
    with io.TextIOWrapper(io.BufferedWriter(_Forgiving(2, "w", closefd=False)), encoding="utf-8") as forgiving:
        sys.__stderr__ = forgiving  # type: ignore[misc]
        try:
            with redirect_stderr(forgiving):
                yield
        finally:
            sys.__stderr__ = original  # type: ignore[misc]
