"""Linux's unprivileged restrictions. Each binds the calling thread for good, and the processes that it starts."""

import ctypes
import errno
import os
import platform
import socket
import struct
from collections.abc import Sequence
from pathlib import Path

from landlockpy import AccessFS, AccessNet, Ruleset, abi_version, fs_for_abi, net_for_abi

_READ_FILE = AccessFS.READ_FILE | AccessFS.EXECUTE
_READ_FOLDER = _READ_FILE | AccessFS.READ_DIR | AccessFS.RESOLVE_UNIX

_SOCKET_CALL = {"x86_64": 41, "aarch64": 198}
_PR_SET_SECCOMP, _SECCOMP_MODE_FILTER = 22, 2
_LOAD, _JUMP_IF_EQUAL, _RETURN = 0x20, 0x15, 0x06
_CALL_NUMBER, _FIRST_ARGUMENT = 0, 16
_ALLOW, _REFUSE = 0x7FFF0000, 0x00050000 | errno.EACCES


def has_rules_for_unix_sockets() -> bool:
    return AccessFS.RESOLVE_UNIX in fs_for_abi(abi_version())


def restrict_files(writable: str, readable: Sequence[str]) -> None:
    """It also closes as much of the network as this kernel's Landlock can."""
    with Ruleset() as rules:
        for path in (*readable, "/dev/urandom"):
            rules.allow_path(path, _READ_FOLDER if Path(path).is_dir() else _READ_FILE)
        rules.allow_path(os.devnull, AccessFS.READ_FILE | AccessFS.WRITE_FILE)
        rules.allow_path(writable, ~AccessFS(0))
        rules.restrict()


def restrict_files_and_network(writable: str, readable: Sequence[str]) -> None:
    restrict_files(writable, readable)
    if AccessNet.CONNECT_SEND_UDP not in net_for_abi(abi_version()):
        _allow_only_unix_sockets()


def _allow_only_unix_sockets() -> None:
    """A seccomp filter. A network namespace would need the privilege whose lack rules out bubblewrap."""
    if platform.machine() not in _SOCKET_CALL:
        raise OSError(errno.ENOSYS, f"no seccomp filter for {platform.machine()}")
    # Each step: the operation, how many steps to skip if true and if false, and the operand.
    steps = [
        (_LOAD, 0, 0, _CALL_NUMBER),
        (_JUMP_IF_EQUAL, 0, 3, _SOCKET_CALL[platform.machine()]),
        (_LOAD, 0, 0, _FIRST_ARGUMENT),
        (_JUMP_IF_EQUAL, 1, 0, socket.AF_UNIX),
        (_RETURN, 0, 0, _REFUSE),
        (_RETURN, 0, 0, _ALLOW),
    ]
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    if ctypes.CDLL(None, use_errno=True).prctl(_PR_SET_SECCOMP, ctypes.c_ulong(_SECCOMP_MODE_FILTER), program):
        raise OSError(ctypes.get_errno(), "the kernel refused a seccomp filter")
