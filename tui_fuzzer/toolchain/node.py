"""Node.js, which runs the WebAssembly solc and npm."""

from pathlib import Path

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.toolchain.cache import cache_folder
from tui_fuzzer.toolchain.fetching import Missing, OnProgress, quietly
from tui_fuzzer.toolchain.pins import NODE_SPEC, OLDEST_NODE
from tui_fuzzer.toolchain.programs import Program, first_usable


def installed_node() -> Program | None:
    return first_usable(["node", cache_folder() / "node/bin/node"], OLDEST_NODE)


def find_node() -> Path:
    if node := installed_node():
        return node.path
    raise Missing("Node.js is not installed.", "Run `tui-fuzzer setup`.")


def fetch_node(cancel: CancelToken, on_progress: OnProgress = quietly) -> Path:
    from tui_fuzzer.toolchain import conda  # Slow to load, and every run imports this module.

    return conda.install("Node.js", [NODE_SPEC], cache_folder() / "node", cancel, on_progress) / "bin/node"
