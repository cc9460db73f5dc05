"""The command line. It imports little at the top, because the first paint waits for all of that."""

import signal
import sys
from typing import NoReturn

import click

from tui_fuzzer.cli.commands import commands
from tui_fuzzer.cli.json_file import record_usage_error
from tui_fuzzer.cli.running import crash_log
from tui_fuzzer.failures import explained
from tui_fuzzer.headless import say
from tui_fuzzer.results import Outcome


def main() -> NoReturn:
    try:
        code = commands.main(prog_name="tui-fuzzer", standalone_mode=False)
    except click.UsageError as error:
        error.show()
        record_usage_error(sys.argv[1:], error.format_message())
        code = Outcome.ERROR.exit_code
    except click.Abort:
        code = 128 + signal.SIGINT
    except Exception as error:
        say(f"error: {explained(error, crash_log())}", error=True)
        code = Outcome.ERROR.exit_code
    sys.exit(code)
