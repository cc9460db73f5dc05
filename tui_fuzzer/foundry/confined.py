"""The one way in which forge and solc are run."""

import re
from collections.abc import Mapping, Sequence
from pathlib import Path

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.toolchain.process import Completed
from tui_fuzzer.toolchain.sandbox import EVERYTHING, active_sandbox, is_permitted, no_sandbox_error

_NO_ROOM = re.compile(r"(No space left on device|quota exceeded) \(os error \d+\)")


class TimedOut(FuzzerError):
    pass


def run_confined(
    command: Sequence[str],
    cwd: Path,
    writable: Path,
    env: Mapping[str, str],
    timeout: float,
    cancel: CancelToken,
    readable: Sequence[Path] = EVERYTHING,
) -> Completed:
    """Run in the sandbox, with nothing of the user's environment.

    The private home hides ~/.foundry, and the empty PATH keeps forge from running git.
    """
    scrubbed = {"HOME": str(writable), "TMPDIR": str(writable), "PATH": "", "NO_COLOR": "1", **env}
    sandbox = active_sandbox()
    if not is_permitted(sandbox):
        raise no_sandbox_error()
    done = sandbox.run(
        command, cwd=cwd, writable=writable, readable=readable, env=scrubbed, timeout=timeout, cancel=cancel
    )
    if done.timed_out:
        raise TimedOut(f"forge did not finish within {timeout:g} s.", "Raise --timeout or lower --fuzz-runs.")
    if done.returncode and _NO_ROOM.search(done.stderr):
        raise FuzzerError(f"There is no room to write in {writable}.", "Free some disk space, then run again.")
    return done
