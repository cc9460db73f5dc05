"""Slips that small models make, and ordinary tests that look risky, through the guard, solc and forge."""

import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.projects import CORPUS, case_project, make_project
from tests.support.running import run
from tests.support.scripted_ollama import ScriptedOllama, write
from tui_fuzzer.events import ToolAnswered
from tui_fuzzer.solidity.syntax import parse
from tui_fuzzer.suite.repairs_syntax import with_syntax_mended

TESTS = Path(__file__).parents[1]
ORDINARY = TESTS / "faults/guard-refuses-ordinary-tests"
BOOK = """pragma solidity ^0.8.20;
contract Book {
    struct Entry { uint256 size; bool open; }
    error Big();
    function due(uint64 time) external pure returns (uint256) { return time; }
    function due(uint64 time, bool) external pure returns (uint256) { return time; }
    uint256 public total;
    mapping(address => uint256) public debtOf;
    mapping(address => mapping(address => uint256)) public owed;
    mapping(address => Entry) public entries;
    function borrow(uint256 amount) external {
        if (amount > 1e30) revert Big();
        require(amount < 1e30, "big");
        (total, debtOf[msg.sender]) = (total + amount, debtOf[msg.sender] + amount);
        owed[msg.sender][msg.sender] += amount;
        entries[msg.sender] = Entry(amount, true);
    }
}"""
SLIPS = {
    "index": "assertEq(target.debtOf[alice], 5);",
    "twoKeys": "assertEq(target.owed[alice][alice], 5);",
    "inside": "assertEq(debtOf[alice], total);",
    "words": "assertTrue(target.total() == 5 and not (target.total() == 4) or False);",
    "ether": "target.borrow{value: 2}();\n assertEq(target.total(), 7);",
    "balance": "assertEq(target.balance + type(Book).creationCode.length, type(Book).creationCode.length);",
    "field": "assertEq(target.entries(alice).size, 5);",
    "placeholder": "...\n assertEq(target.total(), vm.bound(5, 1, 9))",
    "shortMessage": 'vm.expectRevert("big");\n target.borrow(1e30);',
    "inventedError": 'vm.expectRevert(abi.encodeError("Big"));\n target.borrow(1e31);',
}


def played(root, target, *proposals, **changes):
    with ScriptedOllama(*map(write, proposals)) as ollama:
        ran = run(root, target, ollama, **{"builtins": False, "fuzz_runs": 16, "mode": "tools", **changes})
    return ran, [each.text for each in ran.of(ToolAnswered)], (root / ran.report.test_file).read_text()


def borrowing(name, rest):
    return f"function test_{name}() public {{\n vm.prank(alice);\n target.borrow(5);\n {rest}\n}}\n"


def test_slips_are_mended_and_a_bad_function_spares_its_siblings(tmp_path):
    bad = borrowing("invented", "vm.warpTime(5);") + borrowing("files", 'vm.writeFile("note", "");')
    bad += borrowing("fakes", 'vm.mockCall(address(target), "", ""); assertEq(target.total(), 5);')
    bad += borrowing("overload", "assertEq(target.due(block.timestamp), 5);")
    own_deployment = """import "forge-std/Test.sol";
    import "./IMissing.sol";
    contract BookTest is Test {
        Book book;
        address alice;
        address user;
        constructor(address[] memory people) { (alice, user) = people; book = new Book(IERC20(0)); }
        function test_moved() public { vm.prank(user); book.borrow(3); assertEq(book.debtOf(user), 3); }
    }"""
    slips = "".join(borrowing(name, rest) for name, rest in SLIPS.items())
    ran, answers, text = played(
        make_project(tmp_path, {"src/Book.sol": BOOK}), "src/Book.sol", slips + bad, own_deployment
    )
    assert ran.statuses == {
        **{f"test_{name}": "holds" for name in (*SLIPS, "moved")},
        **{f"test_{name}": "invalid" for name in ("invented", "files", "fakes", "overload")},
    }, answers
    assert "must fit due(uint64" in answers[0]
    assert "The nearest is vm.warp." in answers[0]
    assert not any(word in text for word in ("warpTime", "writeFile", "mockCall", "constructor", "IMissing"))


def test_a_recorded_whole_contract_loses_its_constructor_and_is_judged_on_the_harness(tmp_path):
    recorded = (TESTS / "recordings/granite-write-2.sol.txt").read_text()
    ran, answers, text = played(tmp_path, case_project(tmp_path, CORPUS / "credit-line", "sound"), recorded)
    # It borrows with no collateral, so it compiles and runs, but accuses nobody.
    assert "constructor and setUp dropped" in answers[0]
    assert ran["testFuzz_name"].status == "invalid"
    assert "compile" not in ran["testFuzz_name"].evidence
    assert "constructor" not in text


def test_mocking_a_dependency_and_numbered_accounts_are_ordinary(tmp_path):
    root = shutil.copytree(ORDINARY, tmp_path / "project")
    files = [file.read_text() for file in sorted(ORDINARY.glob("*.sol.txt"))]
    ran, answers, text = played(root, "src/Vault.sol", *files)
    held = ("Value", "Stake", "Delegate", "ManyUsers", "Zero", "Balance")
    assert ran.statuses == {"testFuzz_Unstake": "invalid"} | {f"testFuzz_{name}": "holds" for name in held}, answers
    assert "such as mint" in answers[0]
    assert "stdstore" not in text


@pytest.mark.parametrize("name", ["and", "or", "not", "True"])
def test_text_that_parses_is_left_alone(name):
    source = f"contract T {{ function f(bool {name}) public {{ g({name}); }} }}"
    assert with_syntax_mended(source) == source


@given(
    st.recursive(
        st.sampled_from([("a", "a"), ("f(x)", "f(x)"), ("True", "true"), ('s == "x and y"', 's == "x and y"')]),
        lambda inner: st.one_of(
            st.tuples(inner, st.sampled_from([("and", "&&"), ("or", "||")]), inner).map(
                lambda parts: tuple(" ".join(side) for side in zip(*parts, strict=True))
            ),
            inner.map(lambda pair: (f"not ({pair[0]})", f"! ({pair[1]})")),
        ),
    )
)
def test_pythons_operators_become_soliditys(pair):
    python, solidity = (
        f"contract T {{ function f() public {{ /* a or b */ g(a {word} {each}); }} }}"
        for word, each in zip(("and", "&&"), pair, strict=True)
    )
    assert with_syntax_mended(python) == solidity
    assert not parse(solidity).has_error
