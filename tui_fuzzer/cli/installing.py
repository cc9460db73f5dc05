"""Fetching what is missing, and the example project, with the user's consent."""

import shutil
import sys
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import NoReturn

import click
from rich import filesize
from rich.progress import BarColumn, DownloadColumn, TaskID, TextColumn, TimeElapsedColumn
from rich.progress import Progress as Bars

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError, Stopped
from tui_fuzzer.headless import say
from tui_fuzzer.settings import DEFAULT_MODEL
from tui_fuzzer.templates import SKELETONS
from tui_fuzzer.text import one_line
from tui_fuzzer.toolchain.cache import cache_folder
from tui_fuzzer.toolchain.fetching import Progress
from tui_fuzzer.toolchain.sandbox import active_sandbox, is_permitted, no_sandbox_error
from tui_fuzzer.toolchain.setup import FALLBACK_MODEL, CannotPull, Part, demo_model, missing_parts, sandbox_parts

EXAMPLE = SKELETONS / "example"
EXAMPLE_TARGET = "src/Escrow.sol"


def set_up(model: str | None, host: str | None, yes: bool, cancel: CancelToken) -> str:
    """Returns the model that is now ready. Only a user who named no model gets the fallback."""
    if model:
        return _fetch_missing(model, host, yes, cancel)
    reason = f"Cannot pull {DEFAULT_MODEL} on this machine."
    if demo_model(host, cancel) == DEFAULT_MODEL:
        try:
            return _fetch_missing(DEFAULT_MODEL, host, yes, cancel)
        except CannotPull as error:
            reason = error.cause
    say(f"{reason}\nUsing the smaller {FALLBACK_MODEL} instead.")
    return _fetch_missing(FALLBACK_MODEL, host, yes, cancel)


def copy_example() -> Path:
    """A fresh copy each time, so that edits to an earlier one are kept."""
    demos = cache_folder() / "demos"
    try:
        demos.mkdir(parents=True, exist_ok=True)
        folder = Path(tempfile.mkdtemp(prefix="example-", dir=demos))
        shutil.copytree(EXAMPLE, folder, copy_function=shutil.copyfile, dirs_exist_ok=True)
    except OSError as error:
        remedy = "Check the free space and the permissions, or set TUI_FUZZER_CACHE to another folder."
        raise FuzzerError(f"Cannot copy the example to {demos}: {error.strerror or error}.", remedy) from error
    return folder


def _fetch_missing(model: str, host: str | None, yes: bool, cancel: CancelToken) -> str:
    needed, helpful = missing_parts(model, host, cancel), sandbox_parts()
    if needed or helpful:
        _announce([*helpful, *needed])
        if yes or _agrees(cancel):
            _fetch_all(needed, helpful, cancel)
        elif needed:
            raise FuzzerError("Nothing was fetched.", "Answer yes, or pass --yes.")
    if not is_permitted(active_sandbox()):
        say(f"warning: {no_sandbox_error()}", error=True)
    return model


def _fetch_all(needed: Sequence[Part], helpful: Sequence[Part], cancel: CancelToken) -> None:
    for part in helpful:
        try:
            _fetch(part, cancel)
        except FuzzerError as error:
            say(f"warning: {error}", error=True)
    for part in needed:
        _fetch(part, cancel)


def _announce(parts: Sequence[Part]) -> None:
    say(f"Missing, and to be fetched (programs go to {cache_folder()}):")
    width = max(len(part.name) for part in parts)
    for part in parts:
        say(f"  {part.name:<{width}}  {f'about {filesize.decimal(part.size)}' if part.size else 'size unknown'}")


def _agrees(cancel: CancelToken) -> bool:
    def stop() -> NoReturn:
        raise Stopped  # From the signal handler: Python would otherwise go back to waiting for the answer.

    with cancel.interrupting(stop), suppress(click.Abort):
        return click.confirm("Fetch now?", default=True)
    return False


def _fetch(part: Part, cancel: CancelToken) -> None:
    say(f"Fetching {part.name}")
    label = TextColumn("  {task.description}", markup=False)
    columns = (label, BarColumn(), DownloadColumn(), TimeElapsedColumn())
    with Bars(*columns, transient=True, refresh_per_second=4, disable=not sys.stdout.isatty()) as bars:
        steps: dict[tuple[str, bool], TaskID] = {}

        def show(progress: Progress) -> None:
            step = (progress.label, progress.total is None)
            if step not in steps:
                for earlier in bars.task_ids:
                    bars.remove_task(earlier)
                steps.clear()
                steps[step] = bars.add_task(one_line(progress.label), total=progress.total)
            bars.update(steps[step], completed=progress.done, total=progress.total)

        part.fetch(cancel, show)
