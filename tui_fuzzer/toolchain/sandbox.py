"""The operating system's sandbox: no network, and writes to one folder only."""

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


@dataclass(frozen=True)
class Sandbox:
    name: str
    prefix: Callable[[str], list[str]]
    """What goes before a command, given the folder that it may write to."""

    def confine(self, command: Sequence[str], writable: Path) -> list[str]:
        return [*self.prefix(str(writable.resolve())), *command]

    def works(self) -> bool:
        """Installed is not enough: containers and some distributions forbid what a sandbox needs."""
        with tempfile.TemporaryDirectory() as folder:
            command = self.confine(["/bin/sh", "-c", ":"], Path(folder))
            return bool(shutil.which(command[0])) and subprocess.run(command, capture_output=True).returncode == 0


def _bubblewrap(writable: str) -> list[str]:
    mounts = ["--ro-bind", "/", "/", "--dev", "/dev", "--bind", writable, writable]
    return [shutil.which("bwrap") or "bwrap", *mounts, "--unshare-net", "--unshare-ipc", "--die-with-parent", "--"]


def _landlock(writable: str) -> list[str]:
    return [sys.executable, "-I", str(Path(__file__).with_name("landlock_exec.py")), writable]


def _seatbelt(writable: str) -> list[str]:
    return ["/usr/bin/sandbox-exec", "-D", f"WRITABLE={writable}", "-p", _SEATBELT_PROFILE]


SANDBOXES = (Sandbox("bubblewrap", _bubblewrap), Sandbox("Landlock", _landlock), Sandbox("Seatbelt", _seatbelt))
NO_SANDBOX = Sandbox("none", lambda _: [])


@cache
def active_sandbox() -> Sandbox:
    return next((sandbox for sandbox in SANDBOXES if sandbox.works()), NO_SANDBOX)
