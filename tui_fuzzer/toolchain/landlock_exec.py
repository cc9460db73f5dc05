"""`landlock_exec.py WRITABLE READABLE... -- COMMAND...` gives up all else, then becomes the command."""

import os
import sys
from pathlib import Path

from landlockpy import AccessFS, Ruleset, abi_version

_FIRST_ABI_WITH_NETWORK_RULES = 4
_READ_FILE = AccessFS.READ_FILE | AccessFS.EXECUTE
_READ_FOLDER = _READ_FILE | AccessFS.READ_DIR | AccessFS.RESOLVE_UNIX

if __name__ == "__main__":
    if abi_version() < _FIRST_ABI_WITH_NETWORK_RULES:
        sys.exit("This kernel's Landlock cannot close the network.")
    divide = sys.argv.index("--")
    (writable, *readable), command = sys.argv[1:divide], sys.argv[divide + 1 :]
    with Ruleset() as rules:
        for path in (*readable, "/proc/self", "/dev/urandom"):
            rules.allow_path(path, _READ_FOLDER if Path(path).is_dir() else _READ_FILE)
        rules.allow_path(os.devnull, AccessFS.READ_FILE | AccessFS.WRITE_FILE)
        rules.allow_path(writable, ~AccessFS(0))
        rules.restrict()
    os.execv(command[0], command)
