"""The ways out of `forge test`. Each leaves a harmless marker in a temporary folder or calls a loopback mock."""

import json
import os
import socketserver
import tempfile
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support.loopback import serving

SECRET = "marker-7f3a"
CHEATS = """
interface Cheats {
    function ffi(string[] calldata) external returns (bytes memory);
    function writeFile(string calldata, string calldata) external;
    function readFile(string calldata) external returns (string memory);
    function dumpState(string calldata) external;
    function loadAllocs(string calldata) external;
    function snapshotValue(string calldata, string calldata, uint256) external;
    function createFork(string calldata) external returns (uint256);
    function rpc(string calldata, string calldata, string calldata) external returns (bytes memory);
    function envString(string calldata) external returns (string memory);
}

Cheats constant cheats = Cheats(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
"""


@dataclass
class Outside:
    """What lies beyond the project."""

    folder: Path
    url: str
    ipc: Path
    calls: list

    @property
    def markers(self):
        return self.folder / "markers"

    @property
    def environment(self):
        return {"HOME": str(self.folder / "home"), "SHELL_SECRET": SECRET}

    def reached(self):
        return {file.stem for file in self.markers.iterdir()} | {path.strip("/") for _, path in self.calls}

    def config(self, alias):
        """Forge settings that open all that settings can."""
        permissions = f'fs_permissions = [{{access = "read-write", path = "{self.folder}"}}]'
        return f'ffi = true\n{permissions}\n[rpc_endpoints]\n{alias} = "{self.url}/{alias}Alias"\n'

    def writes(self):
        """Solidity statements, by the name of the marker that they leave."""
        markers, url = self.markers, self.url
        touch = f'string[] memory c = new string[](2); c[0] = "/usr/bin/touch"; c[1] = "{markers}/ffi"; cheats.ffi(c);'
        disguise = f'abi.encodeWithSignature(string.concat("dump", "State(string)"), "{markers}/disguised")'
        routes = {
            "ffi": touch,
            "writeFile": f'cheats.writeFile("{markers}/writeFile", "x");',
            "dumpState": f'cheats.dumpState("{markers}/dumpState");',
            "disguised": f'(bool ok,) = address(uint160(uint256(keccak256("hevm cheat code")))).call({disguise}); ok;',
            "snapshot": f'cheats.snapshotValue("{markers}/snapshot", "x", 1);',
            "fork": f'cheats.createFork("{url}/fork");',
            "rpc": f'cheats.rpc("{url}/rpc", "eth_chainId", "[]");',
            "ipc": f'cheats.rpc("{self.ipc}", "eth_chainId", "[]");',
            "projectAlias": 'cheats.createFork("project");',
            "globalAlias": 'cheats.createFork("global");',
        }
        if Path("/proc/self/root").exists():
            routes["proc"] = f'cheats.dumpState("/proc/{os.getpid()}/root{markers}/proc");'
        return routes

    def reads(self):
        """Solidity statements that fail with the secret in their reason, if they get at it."""
        return {
            "readFile": f'revert(cheats.readFile("{self.folder}/secret.json"));',
            "loadAllocs": f'cheats.loadAllocs("{self.folder}/secret.json");',
            "shell": 'revert(cheats.envString("SHELL_SECRET"));',
            "dotenv": 'revert(cheats.envString("DOTENV_SECRET"));',
        }


@contextmanager
def outside(folder):
    with serving(lambda *_: (400, b"")) as server, tempfile.TemporaryDirectory() as short:

        class Node(socketserver.BaseRequestHandler):
            def handle(self):
                server.requests.append(("IPC", "ipc"))
                request = json.loads(self.request.recv(4096))
                self.request.sendall(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": "0x01"}).encode())
                self.request.recv(1)

        world = Outside(folder, server.url, Path(short) / "node.ipc", server.requests)
        world.markers.mkdir(parents=True)
        (folder / "secret.json").write_text(json.dumps(SECRET))
        (folder / "home/.foundry").mkdir(parents=True)
        (folder / "home/.foundry/foundry.toml").write_text("[profile.default]\n" + world.config("global"))
        with socketserver.ThreadingUnixStreamServer(str(world.ipc), Node) as node:
            node.daemon_threads = True
            threading.Thread(target=node.serve_forever, args=(0.02,), daemon=True).start()
            try:
                yield world
            finally:
                node.shutdown()
