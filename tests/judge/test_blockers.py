"""A function that never succeeds is reported with its commonest error and the line that raises it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.projects import make_project
from tests.judge.judging import judged_builtins, judging
from tui_fuzzer.solidity.source_map import Origin, instruction_offsets, origins

BASE = """// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;
// Größen → 量
library Checks {
    function never(uint256 x) internal pure {
        require(keccak256(abi.encode(x)) == 0, "library"); // viaLibrary
    }
}
abstract contract Gated {
    error NotListed();
    mapping(address => bool) internal listed;
    modifier onlyListed() {
        if (!listed[msg.sender]) {
            revert NotListed(); // viaModifier
        }
        _;
    }
}
"""
POOL = """// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;
import {Checks, Gated} from "./Gated.sol";
interface IERC20 {
    function transfer(address, uint256) external returns (bool);
    function balanceOf(address) external view returns (uint256);
}
contract Pool is Gated {
    error Closed(uint256 opensAt);
    IERC20 internal token;
    uint256 internal count;
    uint256 internal zero;
    constructor(IERC20 token_) { token = token_; }
    function works() external { count++; }
    function viaModifier() external onlyListed { count++; }
    function viaLibrary(uint256 x) external { Checks.never(x); count++; }
    function viaInternal() external { _open(); count++; }
    function sameErrorElsewhere() external {
        if (count > 1e30) revert NotListed();
        if (zero == 0) revert NotListed(); // sameErrorElsewhere
        count++;
    }
    function bare() external {
        require(zero == 0);
        require(zero == 1); // bare
        require(zero == 2);
        count++;
    }
    function underflows() external {
        require(count < 1e30, "many");
        count += 1;
        zero -= 1; // underflows
    }
    function mostlySecond(uint256 x) external {
        require(uint256(keccak256(abi.encode(x, msg.sender, count))) % 8 != 0, "rare");
        require(zero == 1, "common"); // mostlySecond
        count++;
    }
    function inAStandIn() external {
        count++;
        token.transfer(msg.sender, type(uint256).max - 1); // inAStandIn
    }
    function _open() internal view {
        if (zero == 0) revert Closed(7); // viaInternal
    }
}
"""
SOURCES = {"src/Gated.sol": BASE, "src/Pool.sol": POOL}
ERRORS = {
    "viaModifier": "NotListed()",
    "viaLibrary": "library",
    "viaInternal": "Closed(7)",
    "sameErrorElsewhere": "NotListed()",
    "bare": "no reason given",
    "underflows": "panic: overflow or underflow",
    "mostlySecond": "common",
}


def marked(name):
    lines = ((path, *line) for path, text in SOURCES.items() for line in enumerate(text.splitlines(), 1))
    return next((path, number) for path, number, line in lines if line.endswith(f"// {name}"))


@pytest.mark.parametrize(
    "config",
    [
        "",
        pytest.param("optimizer = true\n", marks=pytest.mark.slow),
        pytest.param("optimizer = true\nvia_ir = true\n", marks=pytest.mark.slow),
    ],
    ids=["plain", "optimizer", "via_ir"],
)
def test_each_guard_is_named_with_its_line(tmp_path, compilers, config):
    make_project(tmp_path, {path: text.replace("\n", "\r\n") for path, text in SOURCES.items()}, config)
    with judging(tmp_path, "src/Pool.sol", compilers) as judge:
        blockers = {name.partition("(")[0]: each.blocker for name, each in judged_builtins(judge).calls.items()}
    assert blockers.pop("works") is None
    assert {name: (each.file, each.line) for name, each in blockers.items()} == {
        name: marked(name) for name in (*ERRORS, "inAStandIn")
    }
    assert {name: blockers[name].error for name in ERRORS} == ERRORS


@given(st.lists(st.tuples(*[st.integers(-1, 3)] * 3), min_size=1))
def test_a_source_map_repeats_the_fields_that_it_leaves_out(entries):
    def compressed(previous, entry):
        return ":".join("" if old == new else str(new) for old, new in zip(previous, entry, strict=True)).rstrip(":")

    text = ";".join(map(compressed, [(None,) * 3, *entries], entries))
    assert list(origins(text)) == [Origin(*each) for each in entries]


@given(st.lists(st.binary(max_size=32)))
def test_what_is_pushed_is_no_instruction(pushes):
    instructions = [bytes([0x5F + len(each)]) + each for each in pushes]
    code = b"".join(instructions)
    assert [code[offset] for offset in instruction_offsets(code)] == [each[0] for each in instructions]
