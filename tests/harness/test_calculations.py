import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.projects import make_project
from tests.support.running import run
from tui_fuzzer.harness.builtins.calculations import Quotient, quotient_in
from tui_fuzzer.solidity.abi import AbiFunction, Parameter
from tui_fuzzer.solidity.contract import Function
from tui_fuzzer.solidity.syntax import parse

X, Y = (Parameter(name, "uint256", "uint256") for name in "xy")
LIBRARY = """pragma solidity ^0.8.20;
library Maths {
    uint256 constant UNIT = 1e6;
    /// Returns `x * y / UNIT`, rounded down.
    function mul(uint256 x, uint256 y) internal pure returns (uint256) { return x * y / UNIT; }
    /// Returns `x * y / UNIT`, rounded up.
    function mulUp(uint256 x, uint256 y) internal pure returns (uint256) { return x * y / UNIT + 1; }
    /// Returns `x / y`, rounded down.
    function ratio(uint256 x, uint256 y) internal pure returns (uint256) { return x * UNIT / y; }
    function halfRoundDown(uint64 x) internal pure returns (uint64) { return x / 2; }
    function halfRoundUp(uint64 x) internal pure returns (uint64) { return x - x / 2; }
    /// Returns `x / y`.
    function units(uint256 x, uint256 y) internal pure returns (uint256) { return x * 1 ether / y; }
    /// Returns `x * y / UNIT`, rounded down.
    function wraps(uint256 x, uint256 y) internal pure returns (uint256) { unchecked { return x * y / UNIT; } }
    /// Returns `(x + y) / 2`, rounded down.
    function mean(uint256 x, uint256 y) internal pure returns (uint256) { return (x & y) + (x ^ y) / 2; }
    /// Returns `(x + y) / 2`, rounded down.
    function middle(uint256 x, uint256 y) internal pure returns (uint256) { unchecked { return (x + y) / 2; } }
    /// Returns `x * 3 / 7`, rounded up.
    function part(uint256 x) internal pure returns (uint256) { return x / 7 * 3 + (x % 7 * 3 + 6) / 7; }
    function lotRoundDown(uint256 x) internal pure returns (uint256) { uint256 lots = x / 50; return lots * 50; }
    function lotRoundUp(uint256 x) internal pure returns (uint256) { return (x + 49) / 50 * 50; }
    function scaleDown(uint256 x) internal pure returns (uint256) { return x / UNIT; }
    function scaleUp(uint256 x) internal pure returns (uint256) { return x * UNIT; }
}
"""


def read(doc):
    return quotient_in(Function(AbiFunction("f", (X, Y), (X,), "pure"), None, doc), {"WAD": 10**18})


@pytest.mark.parametrize(
    ("doc", "reading"),
    [
        ("@dev Equivalent to `(x * y) / WAD` rounded down.", ("productOver(x, y, 1e18)", "down")),
        ("Returns `ceil(x / y)`.\nReverts if `y` is zero.", ("sumOver(x, 0, y)", "up")),
        ("@notice (`x` + 1) / (2 * WAD)\n@param x Any number.", ("sumOver(x, 1, (uint256(2) * 1e18))", "")),
    ],
)
def test_a_documented_quotient_is_read(doc, reading):
    found = read(doc)
    assert (found.division, found.rounding) == reading


@pytest.mark.parametrize(
    "doc",
    [
        "Returns `x * y / WAD`. The result is capped at the pool's balance.",
        "Returns `x * y / WAD`, or zero for dust.",
        "Calculates `floor(x * y / WAD)`, rounded up.",
        "Returns `x * y / totalSupply`.",
        "Returns `x / y * WAD`.",
        "Returns `x * y`.",
        "Returns `x / y`. Never zero.",
        "Returns `x / y`. Minimum 5.",
        "Returns `x * y / WAD`.\n@return The product, capped at type(uint128).max.",
        "Returns `x / y`.\n@param y The supply.\nWhen there is none, the result is x.",
        "Returns `x / 0`.",
    ],
)
def test_a_formula_that_might_be_misread_is_not_read(doc):
    assert not isinstance(read(doc), Quotient)


PIECES = ["x", "y", "WAD", "1e18", "1e99", "0", "007", "1_0", "*", "**", "+", "-", "/", "//", "(", ")", "ceil(", "é"]


@given(st.lists(st.sampled_from(PIECES), max_size=9).map(" ".join), st.sampled_from(["", " / y", " / WAD"]))
def test_any_formula_gives_whole_expressions_or_nothing(formula, ending):
    found = read(f"Returns `(x + {formula}){ending}`, rounded up.") or read("Returns `x / y`.")
    assert not parse(f"function f() {{ return {found.division}; }}").has_error


def test_a_library_is_held_to_its_documentation_and_to_nothing_else(tmp_path, forge):
    ran = run(make_project(tmp_path, {"src/Maths.sol": LIBRARY}), "src/Maths.sol")
    assert ran.statuses == {
        "testFuzz_formula_mul": "holds",
        "testFuzz_formula_mulUp": "broken",
        "testFuzz_formula_wraps": "broken",
        "testFuzz_formula_mean": "holds",
        "testFuzz_formula_middle": "broken",
        "testFuzz_formula_part": "holds",
        "testFuzz_rounding_halfRoundUp": "holds",
        "testFuzz_rounding_lotRoundUp": "holds",
    }


def test_an_override_is_not_held_to_the_formula_that_it_replaces(tmp_path, forge):
    source = """pragma solidity ^0.8.20;
    abstract contract Base {
        /// Returns `amount / 3`.
        function fee(uint256 amount) public pure virtual returns (uint256) { return amount / 3; }
        /// Returns `amount / 4`.
        function tax(uint256 amount) public pure virtual returns (uint256);
    }
    contract Fees is Base {
        function fee(uint256 amount) public pure override returns (uint256) { return super.fee(amount) / 2; }
        function tax(uint256 amount) public pure override returns (uint256) { return amount / 4; }
    }"""
    ran = run(make_project(tmp_path, {"src/Fees.sol": source}), "src/Fees.sol")
    assert ran.statuses == {"testFuzz_formula_tax": "holds"}
