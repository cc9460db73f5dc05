"""The one way in which forge and solc are run."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.toolchain.process import Completed, run_process
from tui_fuzzer.toolchain.sandbox import active_sandbox


class TimedOut(FuzzerError):
    pass


def run_confined(
    command: Sequence[str], cwd: Path, home: Path, env: Mapping[str, str], timeout: float, cancel: CancelToken
) -> Completed:
    """Run in the sandbox, able to write only under `home`, with nothing of the user's environment.

    The private home hides ~/.foundry, and the empty PATH keeps forge from running git.
    """
    scrubbed = {"HOME": str(home), "TMPDIR": str(home), "PATH": "", "NO_COLOR": "1", **env}
    confined = active_sandbox().confine(command, home)
    done = run_process(confined, cwd=cwd, env=scrubbed, timeout=timeout, cancel=cancel)
    if done.timed_out:
        raise TimedOut(f"forge did not finish within {timeout:g} s.", "Raise --timeout or lower --fuzz-runs.")
    return done
