"""Earlier runs, as `runs` and `report` show them."""

import sys
import time
from pathlib import Path

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.events import RunEnded
from tui_fuzzer.headless import give_up_on
from tui_fuzzer.journal import is_being_written
from tui_fuzzer.reports.formats import FORMATS
from tui_fuzzer.reports.replay import replayed_report
from tui_fuzzer.reports.wording import tally
from tui_fuzzer.runs import find_run, journal_path, recorded_entries, run_numbers
from tui_fuzzer.text import one_line

_HEADS = ("RUN", "STARTED", "TARGET", "OUTCOME", "PROPERTIES")


def listing(root: Path) -> str:
    rows = [row for number in run_numbers(root) if (row := _row(root, number))]
    if not rows:
        return "There are no runs yet. Start one with `tui-fuzzer src/YourContract.sol`."
    widths = [max(map(len, column)) for column in zip(_HEADS, *rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in (_HEADS, *rows))


def print_report(root: Path, number: int | None, format_name: str) -> None:
    """In UTF-8 whatever the locale, because other programs read it."""
    entries = recorded_entries(root, find_run(root, number, "fuzz", "mutate"))
    try:
        sys.stdout.buffer.write(FORMATS[format_name](replayed_report(entries)).encode())
        sys.stdout.buffer.flush()
    except OSError as error:
        give_up_on(sys.stdout)
        if not isinstance(error, BrokenPipeError):
            raise FuzzerError(f"Cannot write the report: {error.strerror}.") from error


def _row(root: Path, number: int) -> tuple[str, ...] | None:
    try:
        entries = recorded_entries(root, number)
    except FuzzerError as error:
        return str(number), "", "", "unreadable", one_line(str(error))
    if not entries:
        return None
    report, last = replayed_report(entries), entries[-1]
    state = report.outcome if last.task == "fuzz" else f"{report.outcome} ({last.task})"
    if is_being_written(journal_path(root, number)):
        state = "running"
    elif not isinstance(last.event, RunEnded):
        state = f"{report.outcome} (killed)"
    started = time.strftime("%Y-%m-%d %H:%M", time.localtime(entries[0].at))
    return str(number), started, one_line(report.target), state, tally(report)
