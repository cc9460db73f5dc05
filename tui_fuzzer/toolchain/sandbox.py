"""The operating system's sandbox: no network, writes to one folder only, and on Linux reads of only what is named."""

import sys
import tempfile
import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.toolchain.bubblewrap import bubblewrap_prefix, installed_bubblewrap
from tui_fuzzer.toolchain.process import Completed, run_process

_SEATBELT_PROFILE = """(version 1) (allow default)
(deny network*) (allow network* (remote unix-socket (path-regex #"/solc\\.sock$")))
(deny file-write*) (allow file-write* (subpath (param "WRITABLE")) (literal "/dev/null"))"""

_SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc", "/sys", "/nix/store")
"""What any program needs in order to start."""

EVERYTHING = (Path("/"),)

_no_sandbox_is_permitted = threading.Event()


@dataclass(frozen=True)
class Sandbox:
    """`prefix` and `restrict` are given the folder that a command may write to and the paths that it may read."""

    name: str
    prefix: Callable[[str, Sequence[str]], list[str]] = lambda *_: []
    """What goes before the command."""
    restrict: Callable[[str, Sequence[str]], None] | None = None
    """What the thread that starts the command does first."""
    gap: str = ""
    """What a contract can still do."""

    def run(
        self,
        command: Sequence[str],
        *,
        cwd: Path,
        writable: Path,
        readable: Sequence[Path],
        env: Mapping[str, str],
        timeout: float,
        cancel: CancelToken,
    ) -> Completed:
        paths = ["/"] if readable == EVERYTHING else [*_SYSTEM, *(str(path.resolve()) for path in readable)]
        places = (str(writable.resolve()), [path for path in paths if Path(path).exists()])
        restrict = partial(self.restrict, *places) if self.restrict else None
        confined = [*self.prefix(*places), *command]
        return run_process(confined, cwd=cwd, env=env, timeout=timeout, cancel=cancel, restrict=restrict)

    def works(self) -> bool:
        """Installed is not enough: containers and some distributions forbid what a sandbox needs."""
        with tempfile.TemporaryDirectory() as name:
            folder, command = Path(name), ["/bin/sh", "-c", ":"]
            try:
                done = self.run(
                    command,
                    cwd=folder,
                    writable=folder,
                    readable=(),
                    env={"PATH": ""},
                    timeout=60,
                    cancel=CancelToken(),
                )
            except FuzzerError:
                return False
        return done.returncode == 0


def _landlocks() -> list[Sandbox]:
    if sys.platform != "linux":
        return []
    from tui_fuzzer.toolchain import landlock

    try:
        is_whole = landlock.has_rules_for_unix_sockets()
    except OSError:
        return []
    name, gap = ("Landlock", "") if is_whole else ("Landlock (IPC open)", "reach this machine's Unix sockets")
    return [
        Sandbox(name, restrict=landlock.restrict_files_and_network, gap=gap),
        Sandbox("Landlock (net open)", restrict=landlock.restrict_files, gap="reach the network and Unix sockets"),
    ]


def _seatbelt(writable: str, _readable: Sequence[str]) -> list[str]:
    return ["/usr/bin/sandbox-exec", "-D", f"WRITABLE={writable}", "-p", _SEATBELT_PROFILE]


def known_sandboxes() -> list[Sandbox]:
    """The best first."""
    seatbelt = Sandbox("Seatbelt", _seatbelt, gap="read any file that you can")
    return [Sandbox("bubblewrap", bubblewrap_prefix), *_landlocks(), seatbelt]


NO_SANDBOX = Sandbox("none", gap="read and overwrite your files, and reach the network")


@cache
def active_sandbox() -> Sandbox:
    return next((sandbox for sandbox in known_sandboxes() if sandbox.works()), NO_SANDBOX)


def bubblewrap_may_help() -> bool:
    return sys.platform == "linux" and bool(active_sandbox().gap) and not installed_bubblewrap()


def permit_no_sandbox() -> None:
    """The user's own word, for this process only. It is no setting, so that no file can give it."""
    _no_sandbox_is_permitted.set()


def is_permitted(sandbox: Sandbox) -> bool:
    return sandbox is not NO_SANDBOX or _no_sandbox_is_permitted.is_set()


def no_sandbox_error() -> FuzzerError:
    remedy = "Run `tui-fuzzer setup` to fetch bubblewrap"
    if not bubblewrap_may_help():
        remedy = "Use a system that allows user namespaces or Landlock"
    return FuzzerError(
        f"No sandbox works here, so a contract could {NO_SANDBOX.gap}.",
        f"{remedy}, or pass --no-sandbox if you trust the project.",
    )
