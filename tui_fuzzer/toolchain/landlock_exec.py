"""`landlock_exec.py WRITABLE COMMAND...` gives up the network and all other writes, then becomes the command."""

import os
import sys

from landlockpy import AccessFS, Ruleset, abi_version

_FIRST_ABI_WITH_NETWORK_RULES = 4

if __name__ == "__main__":
    if abi_version() < _FIRST_ABI_WITH_NETWORK_RULES:
        sys.exit("This kernel's Landlock cannot close the network.")
    writable, *command = sys.argv[1:]
    with Ruleset() as rules:
        rules.allow_path("/", AccessFS.READ_FILE | AccessFS.READ_DIR | AccessFS.EXECUTE | AccessFS.RESOLVE_UNIX)
        rules.allow_path(os.devnull, AccessFS.READ_FILE | AccessFS.WRITE_FILE)
        rules.allow_path(writable, ~AccessFS(0))
        rules.restrict()
    os.execv(command[0], command)
