import pytest
from hypothesis import given
from hypothesis import strategies as st

from tui_fuzzer.solidity.members import members_of, parts_of
from tui_fuzzer.solidity.syntax import parse
from tui_fuzzer.suite.merge import as_file, merge
from tui_fuzzer.suite.protection import Protection, locked_by

CURRENT = """// SPDX-License-Identifier: MIT
pragma solidity ^0.8.0;

import {VaultHandler} from "./fuzz/Vault/Handler.sol";

uint256 constant CAP = 100;

contract Mock {
    function price() external pure returns (uint256) { return 1; }
}

contract FuzzTest is VaultHandler {
    Mock mock;

    function setUp() public override { super.setUp(); mock = new Mock(); }

    function expected() internal view returns (uint256) { return mock.price() * CAP; }

    function test_locked(uint256 x) public { assertEq(target.f(x), expected()); }

    function test_plain() public { assertEq(target.g(), 2); }

    /// USER: naïve
    function test_users() public { assertEq(target.h(), 3); } // USER too
    // USER: more to come
}
// USER: the end
"""
USERS = [part for part in parts_of(CURRENT) if "USER" in part.head]
LOCKED = locked_by(CURRENT, [each for each in members_of(CURRENT) if each.name == "test_locked"])
PROTECTION = Protection({each.text_digest for each in USERS}, {each.text_digest for each in LOCKED})

WEAKENINGS = {
    "narrow": "function test_locked(uint256 x) public { vm.assume(x < 2); assertEq(target.f(x), expected()); }",
    "rename": "function test_other(uint256 x) public { assertEq(target.f(x), expected()); }",
    "helper": "function expected() internal view returns (uint256) { return 0; }",
    "setup": "function setUp() public override { super.setUp(); }",
    "variable": "Mock mock = Mock(address(1));",
    "shadow": "uint256 constant CAP = 1;",
    "overload": "function assertEq(uint8 a, uint8 b) internal {}",
    "override": "function inner() internal override {}",
    "constructor": "constructor() { vm.warp(5); }",
    "initializer": "uint256 early = target.f(1);",
    "receive": "receive() external payable {}",
}
HELPERS = [
    "contract Mock { function price() external pure returns (uint256) { return 0; } }",
    "contract Extra { uint256 public x; }",
    "uint256 constant CAP = 5;",
    "struct Pair { uint256 a; }",
    'import "forge-std/Test.sol";',
]
ORDINARY = [
    "function test_new() public { assertEq(target.k(), 1); } // é",
    "function test_users() public { assertEq(1, 1); }",
    "function test_plain() public { assertEq(target.g(), 4); }",
    "/// Says something.\nfunction invariant_more() public view { assertGe(target.k(), 0); }",
    "// Just a remark.",
]


def merged(proposal, current=CURRENT, protection=PROTECTION):
    return merge(current, as_file(proposal), protection)


def whole(*members, head="FuzzTest is VaultHandler"):
    return f"contract {head} {{\n" + "\n".join(members) + "\n}\n"


@st.composite
def proposals(draw):
    members = draw(st.lists(st.sampled_from([*WEAKENINGS.values(), *ORDINARY]), unique=True, max_size=5))
    head = draw(st.sampled_from(["", "FuzzTest is VaultHandler", "Other is VaultHandler", "FuzzTest is Test", "Mock"]))
    if not head:
        return "\n".join(members)
    helpers = draw(st.lists(st.sampled_from(HELPERS), unique=True, max_size=2))
    return "\n".join([*helpers, whole(*members, head=head)])


def test_a_lock_covers_what_the_property_uses_and_no_more():
    assert {each.name for each in LOCKED} == {
        *("test_locked", "expected", "setUp", "mock", "Mock", "price", "CAP", "FuzzTest")
    }


@given(st.lists(proposals(), min_size=1, max_size=3))
def test_no_proposals_alter_or_lose_what_is_the_users_or_locked(sequence):
    text = CURRENT
    for proposal in sequence:
        text = merged(proposal, text).text
        assert not parse(text).has_error
        kept = {(part.contract, part.head) for part in parts_of(text)}
        assert {(part.contract, part.head) for part in (*USERS, *LOCKED)} <= kept


@pytest.mark.parametrize("way", WEAKENINGS)
@pytest.mark.parametrize("wrap", [str, whole])
def test_weakening_is_refused(way, wrap):
    result = merged(wrap(WEAKENINGS[way]))
    assert result.text == CURRENT
    assert result.refused


@pytest.mark.parametrize(
    "proposal", [whole(WEAKENINGS["narrow"], head="FuzzTest is Test"), HELPERS[0], HELPERS[2] + whole(), whole()]
)
def test_changing_a_base_or_a_mock_or_dropping_is_refused(proposal):
    result = merged(proposal)
    assert result.text == CURRENT
    assert result.refused


def test_new_tests_with_another_setup_get_a_contract_of_their_own():
    text = merged(whole(WEAKENINGS["setup"], WEAKENINGS["narrow"], ORDINARY[0])).text
    assert [each.name for each in members_of(text) if each.contract == "FuzzTest2"] == ["setUp", "test_new"]


def test_a_failing_handler_locks_the_invariant_that_drives_it():
    source = "contract H { function act() public { assert(false); } }\n" + whole(
        "function setUp() public { targetContract(address(new H())); }", "function invariant_any() public {}"
    )
    assert {"act", "setUp", "invariant_any"} <= {each.name for each in locked_by(source, members_of(source)[:1])}


def test_a_lone_function_joins_the_contract_whose_names_it_uses():
    current = whole("Vault one;", "function test_a() public {}", head="A is Test")
    current += whole("Vault two;", "function test_b() public {}", head="B is Test")
    text = merged("function test_c() public { one.f(); }", current, Protection()).text
    assert [each.contract for each in members_of(text) if each.name == "test_c"] == ["A"]
