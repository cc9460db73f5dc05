"""The file that --json names. However a command ends, it holds that ending and never an earlier one."""

import itertools
import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.files import write_atomically
from tui_fuzzer.results import Report, blank_report


def clear(path: Path) -> None:
    """Refuse a bad path before the run, and remove an old report, which would outlive a kill -9."""
    # `tui-fuzzer --json src/Vault.sol` lacks a word, and must not cost the user a contract.
    if path.name.partition(":")[0].lower().endswith((".sol", ".toml")) or path.is_dir():
        raise FuzzerError(f"--json will not overwrite {path}.", "Name the report's file, such as --json report.json.")
    if _is_stream(path):
        return
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)
        if not os.access(path.parent, os.W_OK):
            raise FuzzerError(f"Cannot write to {path.parent}.", "Give --json another path.")
    except OSError as error:
        raise FuzzerError(f"Cannot write {path}: {error.strerror}.", "Give --json another path.") from error


def save(path: Path, report: Report) -> None:
    from tui_fuzzer.reports.formats import as_json

    if _is_stream(path):
        with suppress(BrokenPipeError), path.open("a", encoding="utf-8") as stream:
            stream.write(as_json(report))
    else:
        write_atomically(path, as_json(report))


def record_usage_error(arguments: Sequence[str], message: str) -> None:
    """For a command line that could not be parsed."""
    words = (word for each in arguments for word in (each.split("=", 1) if each.startswith("--json=") else [each]))
    for flag, value in itertools.pairwise(words):
        if flag == "--json" and value.endswith(".json"):
            with suppress(FuzzerError):
                save(Path(value), blank_report("").as_error(message))


def _is_stream(path: Path) -> bool:
    """Such as /dev/stdout, which a rename would replace."""
    return str(path).startswith(("/dev/std", "/dev/fd/")) or (path.exists() and not path.is_file())
