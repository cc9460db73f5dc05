"""What the user reads when something goes wrong."""

import traceback
from contextlib import suppress
from pathlib import Path

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.files import write_atomically
from tui_fuzzer.text import one_line, printable, shorten


def explained(error: Exception, log: Path) -> str:
    """The cause and the remedy. The traceback of an unexpected exception goes to `log`."""
    if isinstance(error, FuzzerError):
        return str(error)
    cause = f"Unexpected {type(error).__name__}: {shorten(one_line(str(error)), 300)}"
    with suppress(FuzzerError):
        write_atomically(log, printable("".join(traceback.format_exception(error))))
        return f"{cause}\nThis is a bug in tui-fuzzer. Please report it, with {log}."
    return cause
