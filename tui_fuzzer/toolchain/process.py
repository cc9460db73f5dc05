"""Child processes that are bounded, can be cancelled, and never outlive us."""

import os
import selectors
import signal
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.limits import MAX_FORGE_MEMORY_BYTES, MAX_FORGE_OUTPUT_BYTES

Command = Sequence[str | Path]

# The shell's input is a pipe that only we hold. However we end, even by kill -9, the pipe closes,
# the background `read` returns, and the whole process group is killed.
_LIFELINE = 'exec 3<&0 </dev/null; (read _ <&3; kill -s KILL 0) >/dev/null 2>&1 & exec "$@" 3<&-'
_POLL_SECONDS = 0.1


@dataclass(frozen=True)
class Completed:
    returncode: int
    stdout: str
    stderr: str
    timed_out: bool

    @property
    def complaint(self) -> str:
        """The last lines of what a failed program said."""
        if self.timed_out:
            return "it timed out"
        return "\n".join((self.stderr or self.stdout).strip().splitlines()[-4:]) or f"exit code {self.returncode}"


@contextmanager
def tethered(
    command: Command,
    *,
    cwd: Path,
    env: Mapping[str, str],
    output: int | IO[bytes],
    max_memory: int | None = None,
    restrict: Callable[[], None] | None = None,
) -> Iterator[subprocess.Popen[bytes]]:
    """Start `command` with no input and no terminal. It and its children end with the block, or with us.

    It inherits what `restrict` gives up. That runs in a thread that does nothing else, so we give up nothing.
    """
    limit = f"ulimit -d {max_memory // 1024} 2>/dev/null; " if max_memory else ""

    def start() -> subprocess.Popen[bytes]:
        if restrict:
            restrict()
        return subprocess.Popen(
            ["/bin/sh", "-c", limit + _LIFELINE, "sh", *command],
            cwd=cwd,
            env=env,
            stdin=subprocess.PIPE,
            stdout=output,
            stderr=output,
            start_new_session=True,
        )

    try:
        # Not always in a thread: bubblewrap's --die-with-parent goes by the thread that started it.
        with ThreadPoolExecutor(1) as thread:
            process = thread.submit(start).result() if restrict else start()
    except OSError as error:
        raise FuzzerError(f"Cannot start {command[0]} in {cwd}: {error.strerror}.") from error
    with process:
        try:
            yield process
        finally:
            kill_group(process)


def kill_group(process: subprocess.Popen[bytes]) -> None:
    # macOS answers PermissionError when only zombies are left.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)


def run_process(
    command: Command,
    *,
    cwd: Path,
    env: Mapping[str, str],
    timeout: float,
    cancel: CancelToken,
    max_output: int = MAX_FORGE_OUTPUT_BYTES,
    max_memory: int | None = MAX_FORGE_MEMORY_BYTES,
    while_waiting: Callable[[], object] = lambda: None,
    restrict: Callable[[], None] | None = None,
) -> Completed:
    cancel.check()
    deadline = time.monotonic() + timeout
    with (
        tethered(
            command, cwd=cwd, env=env, output=subprocess.PIPE, max_memory=max_memory, restrict=restrict
        ) as process,
        cancel.interrupting(lambda: kill_group(process)),
        selectors.DefaultSelector() as pipes,
    ):
        assert process.stdout and process.stderr
        stdout, stderr = bytearray(), bytearray()
        pipes.register(process.stdout, selectors.EVENT_READ, stdout)
        pipes.register(process.stderr, selectors.EVENT_READ, stderr)
        while pipes.get_map() and time.monotonic() < deadline:
            for pipe, _ in pipes.select(_POLL_SECONDS):
                if chunk := os.read(pipe.fd, 1 << 20):
                    pipe.data.extend(chunk)
                else:
                    pipes.unregister(pipe.fileobj)
            if len(stdout) + len(stderr) > max_output:
                raise FuzzerError(
                    f"A program printed more than the limit of {max_output:,} bytes.",
                    "Remove logging from the contract and its tests, or narrow the run with --function.",
                )
            if process.poll() is not None:
                kill_group(process)  # A leftover child would keep the pipes open.
            while_waiting()
        with suppress(subprocess.TimeoutExpired):
            process.wait(max(0, deadline - time.monotonic()))
        timed_out = process.returncode is None
    cancel.check()
    return Completed(process.returncode, stdout.decode(errors="replace"), stderr.decode(errors="replace"), timed_out)
