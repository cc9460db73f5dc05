"""Carries a run from the command line to its report and exit code, however it ends."""

import gc
import sys
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.cli import json_file
from tui_fuzzer.commands import Quit
from tui_fuzzer.errors import FuzzerError, Stopped
from tui_fuzzer.failures import explained
from tui_fuzzer.foundry.root import project_root
from tui_fuzzer.headless import Log, say
from tui_fuzzer.reports.replay import replayed_report
from tui_fuzzer.reports.summary import summary
from tui_fuzzer.results import Outcome, Report, StopReason, blank_report
from tui_fuzzer.runs import Run, recorded_entries
from tui_fuzzer.settings import Settings, Task
from tui_fuzzer.signals import on_ending_signals

Prepare = Callable[[CancelToken], Run | Settings]
"""Gives the run, or only its settings where the user has yet to pick a target."""


@dataclass(frozen=True)
class Request:
    target: str
    headless: bool
    json_path: Path | None
    task: Task = "fuzz"


def carry_out(request: Request, prepare: Prepare) -> int:
    cancel = CancelToken()
    with on_ending_signals(cancel.cancel) as received:
        if request.json_path:
            json_file.clear(request.json_path)
        run, signalled = None, None
        try:
            prepared = prepare(cancel)
            if isinstance(prepared, Run):
                prepared.claim_target()
                run = prepared
            cancel.check()
            report, signalled = _drive(request, prepared, cancel)
        except Stopped:
            report = blank_report(request.target)
        except Exception as error:
            report = _found_so_far(request, run).as_error(explained(error, crash_log()))
        code = _conclude(request, report, run)
    number = received.number or signalled
    return 128 + number if number else code


def crash_log() -> Path:
    from tui_fuzzer.toolchain.cache import cache_folder

    return cache_folder() / "last-crash.txt"


def surrounding_project(path: Path) -> Path | None:
    with suppress(FuzzerError):
        return project_root(path)
    return None


def _drive(request: Request, prepared: Run | Settings, cancel: CancelToken) -> tuple[Report, int | None]:
    if not request.headless and sys.stdout.isatty() and sys.stdin.isatty():
        gc.disable()  # Imports make little garbage. The app turns it back on after its first paint.
        from tui_fuzzer.app import run_app

        report, signalled = run_app(prepared.settings, prepared) if isinstance(prepared, Run) else run_app(prepared)
        return report or blank_report(request.target), signalled
    if not isinstance(prepared, Run):
        raise FuzzerError("No target was given.", "Name one contract's file, as in `tui-fuzzer src/Vault.sol`.")
    session = prepared.open(Log(), interactive=False, task=request.task)
    with cancel.interrupting(lambda: session.send(Quit())):
        report = session.run()
    say()
    return report, None


def _found_so_far(request: Request, run: Run | None) -> Report:
    with suppress(FuzzerError):
        if run and (entries := recorded_entries(run.root, run.number)):
            return replayed_report(entries)
    return blank_report(request.target)


def _conclude(request: Request, report: Report, run: Run | None) -> int:
    from tui_fuzzer.cli.pruning import prune_caches

    root = run.root if run else surrounding_project(Path())
    failed = report.outcome == Outcome.ERROR
    skeleton_written = request.task == "skeleton" and not failed and report.stop_reason != StopReason.STOPPED
    try:
        # First, because a terminal that has hung may never take the summary.
        if request.json_path:
            json_file.save(request.json_path, report)
    finally:
        say(summary(report, root or Path(), judged=not skeleton_written), error=failed)
    if run and report.properties:
        say(f"Run {run.number}: `tui-fuzzer report {run.number}` has the details, and `resume` continues it.")
    if root and report.test_file:
        prune_caches(root)
    return 0 if skeleton_written else report.outcome.exit_code
