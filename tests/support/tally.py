"""A tiny target, and a way to see what a run changed around it."""

import sys

HEAD = "// SPDX-License-Identifier: MIT\npragma solidity ^0.8.20;\n"
TALLY = (
    HEAD
    + """
contract Tally {
    uint256 public count;
    address public owner = msg.sender;

    function reset() external {
        require(msg.sender == owner);
        count = 0;
    }

    function add(uint8 step) external {
        count += step;
    }
}
"""
)
COMMAND = [sys.executable, "-m", "tui_fuzzer"]


def others_files(root):
    """Every file outside the places where a run may write."""
    files = {file.relative_to(root).as_posix(): file for file in root.rglob("*") if file.is_file()}
    ours = (".tui-fuzzer/", "test/fuzz/", "test/Fuzz", "test/.Fuzz")
    return {path: file.read_bytes() for path, file in files.items() if not path.startswith(ours)}
