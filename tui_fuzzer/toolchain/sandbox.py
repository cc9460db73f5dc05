"""The operating system's sandbox: no network, writes to one folder only, and on Linux reads of only what is named."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

_SEATBELT_PROFILE = """(version 1) (allow default)
(deny network*) (allow network* (remote unix-socket (path-regex #"/solc\\.sock$")))
(deny file-write*) (allow file-write* (subpath (param "WRITABLE")) (literal "/dev/null"))"""

_SYSTEM = ("/usr", "/bin", "/lib", "/lib64", "/etc", "/sys", "/nix/store")
"""What any program needs in order to start."""

EVERYTHING = (Path("/"),)


@dataclass(frozen=True)
class Sandbox:
    name: str
    prefix: Callable[[str, Sequence[str]], list[str]]
    """What goes before a command, given the folder that it may write to and the paths that it may read."""

    def confine(self, command: Sequence[str], writable: Path, readable: Sequence[Path] = EVERYTHING) -> list[str]:
        paths = ["/"] if readable == EVERYTHING else [*_SYSTEM, *(str(path.resolve()) for path in readable)]
        return [*self.prefix(str(writable.resolve()), [path for path in paths if Path(path).exists()]), *command]

    def works(self) -> bool:
        """Installed is not enough: containers and some distributions forbid what a sandbox needs."""
        with tempfile.TemporaryDirectory() as folder:
            command = self.confine(["/bin/sh", "-c", ":"], Path(folder), readable=())
            return bool(shutil.which(command[0])) and subprocess.run(command, capture_output=True).returncode == 0


def _bubblewrap(writable: str, readable: Sequence[str]) -> list[str]:
    mounts = [word for path in readable for word in ("--ro-bind", path, path)]
    # A /proc of its own: in ours, /proc/PID/root leads root back to the writable file system.
    mounts += ["--dev", "/dev", "--proc", "/proc", "--bind", writable, writable, "--remount-ro", "/"]
    isolation = ["--unshare-net", "--unshare-ipc", "--unshare-pid", "--cap-drop", "ALL", "--die-with-parent"]
    return [shutil.which("bwrap") or "bwrap", *mounts, *isolation, "--"]


def _landlock(writable: str, readable: Sequence[str]) -> list[str]:
    return [sys.executable, "-I", str(Path(__file__).with_name("landlock_exec.py")), writable, *readable, "--"]


def _seatbelt(writable: str, _readable: Sequence[str]) -> list[str]:
    return ["/usr/bin/sandbox-exec", "-D", f"WRITABLE={writable}", "-p", _SEATBELT_PROFILE]


SANDBOXES = (Sandbox("bubblewrap", _bubblewrap), Sandbox("Landlock", _landlock), Sandbox("Seatbelt", _seatbelt))
NO_SANDBOX = Sandbox("none", lambda *_: [])


@cache
def active_sandbox() -> Sandbox:
    return next((sandbox for sandbox in SANDBOXES if sandbox.works()), NO_SANDBOX)
