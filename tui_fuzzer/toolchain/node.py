"""Node.js, which runs the WebAssembly solc and npm."""

from pathlib import Path

from tui_fuzzer.toolchain.cache import cache_folder
from tui_fuzzer.toolchain.fetching import Missing
from tui_fuzzer.toolchain.pins import OLDEST_NODE
from tui_fuzzer.toolchain.programs import Program, first_usable


def installed_node() -> Program | None:
    return first_usable(["node", cache_folder() / "node/bin/node"], OLDEST_NODE)


def find_node() -> Path:
    if node := installed_node():
        return node.path
    raise Missing("Node.js is not installed.", "Run `tui-fuzzer setup`.")
