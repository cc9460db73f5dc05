"""The Solidity team's WebAssembly build of solc, made to look like the native one."""

import shlex
import socket
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.limits import MAX_COMPILE_SECONDS, MAX_FORGE_MEMORY_BYTES
from tui_fuzzer.toolchain.node import find_node
from tui_fuzzer.toolchain.process import kill_group, tethered

_SCRIPTS = Path(__file__).parent


@dataclass(frozen=True)
class WarmCompiler:
    executable: Path
    process: subprocess.Popen[bytes]
    address: Path

    def answer(self, request: str) -> str:
        """What `executable` would print, without the cost of starting it."""
        return _exchange(self.address, request)


@contextmanager
def warm_compiler(soljson: Path, cancel: CancelToken) -> Iterator[WarmCompiler]:
    """Loading and warming up solc costs more than most compiles, so one process serves them all."""
    node = find_node()
    with tempfile.TemporaryDirectory(prefix="tui-fuzzer-") as name:
        folder = Path(name)
        address = folder / "solc.sock"
        command: list[str | Path] = [node, "--stack-size=7000", _SCRIPTS / "soljson.cjs", soljson, address]
        with (
            tethered(
                command, cwd=folder, env={}, output=subprocess.DEVNULL, max_memory=MAX_FORGE_MEMORY_BYTES
            ) as server,
            cancel.interrupting(lambda: kill_group(server)),
        ):
            version = _ask_version(address, server, cancel)
            # The sandbox lets a compiler read its own folder and what that links to.
            needed = [node.resolve(), _SCRIPTS.resolve() / "client.cjs"]
            for file in needed:
                (folder / file.name).symlink_to(file)
            client = shlex.join(map(str, [*needed, address.resolve()]))
            executable = folder / "solc"
            executable.write_text(f'#!/bin/sh\n[ "$1" = --version ] || exec {client}\necho {shlex.quote(version)}\n')
            executable.chmod(0o700)
            yield WarmCompiler(executable, server, address)


def _exchange(address: Path, request: str) -> str:
    """Empty if the compiler is not there, or has ended."""
    with suppress(OSError), socket.socket(socket.AF_UNIX) as connection:
        connection.settimeout(MAX_COMPILE_SECONDS)
        connection.connect(str(address))
        connection.sendall(request.encode())
        connection.shutdown(socket.SHUT_WR)
        return connection.makefile(encoding="utf-8").read()
    return ""


def _ask_version(address: Path, server: subprocess.Popen[bytes], cancel: CancelToken) -> str:
    while server.poll() is None:
        if version := _exchange(address, "").strip():
            return version
        cancel.sleep(0.01)
    cancel.check()
    raise FuzzerError("Node.js could not load the WebAssembly solc.", "`tui-fuzzer doctor` checks the toolchain.")
