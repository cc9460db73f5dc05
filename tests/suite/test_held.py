"""What exit 0 promises."""

import json

import pytest

from benchmarks.projects import make_project
from tests.support.faults import fault_project
from tests.support.live import live, notices
from tests.support.running import run
from tui_fuzzer import commands
from tui_fuzzer.results import WAIVED, Status
from tui_fuzzer.runs import new_run
from tui_fuzzer.settings import Settings
from tui_fuzzer.suite.unreachable import ALWAYS_REVERTS, SPENT

HALF, DEPOSIT, WITHDRAW = "src/Half.sol", "deposit(bytes32)", "withdraw(uint256)"
CLOSED = """// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

abstract contract Movable {
    uint256 public moved;
    function move(uint256 amount) external { _move(amount); }
    function _move(uint256 amount) internal virtual { moved += amount; }
}

contract Closed is Movable {
    error Never();
    address public owner = msg.sender;
    uint256 public fee;
    bool public ready;
    bool public bound = true;
    bool public finished;
    bool public swept;
    modifier retired() { require(false, "retired"); _; }

    function initialize(uint256 first) external { require(!ready, "again"); ready = true; fee = first; }
    function setFee(uint256 next) external { require(msg.sender == owner, "owner"); fee = next; }
    function doubled(uint128 amount) external pure returns (uint256) { return 2 * uint256(amount); }

    function _move(uint256) internal pure override { revert Never(); }
    function renounce(bool now_) external { fee = 0; if (now_) revert Never(); else revert("later"); }
    function legacy() external retired { fee = 1; }
    function bind() external { require(!bound, "bound"); bound = true; }

    function finish() external { require(!finished, "done"); require(block.chainid == 7, "chain"); finished = true; }
    function sweep() external { require(!swept); require(block.chainid == 7); swept = true; }
    function escape() external { if (block.chainid == 7) { fee = 2; return; } revert Never(); }
    function locked(address) external { require(block.chainid == 7, "locked"); require(msg.sender == owner); fee = 3; }
}
"""


@pytest.fixture(scope="module")
def half(tmp_path_factory):
    root = fault_project(tmp_path_factory.mktemp("half"), "half-never-succeed")
    return root, run(root, HALF)


def test_each_function_that_never_succeeded_is_named_with_its_guard(half):
    _, ran = half
    assert ran.report.outcome == "inconclusive"
    assert f'{DEPOSIT} never succeeded: stopped by "ticket" at {HALF}:8.' in ran.report.summary
    assert f'{WITHDRAW} never succeeded: stopped by "low" at {HALF}:10.' in ran.report.summary
    about_them = [each for each in ran.report.properties if each.name.endswith(("_deposit", "_withdraw"))]
    assert about_them
    assert {each.status for each in about_them} == {Status.UNEXERCISED}


def test_a_waiver_is_recorded_and_can_be_taken_back(half):
    root, _ = half
    ledger = root / "test/fuzz/Half/ledger.json"
    unknown = run(root, HALF, waive=("deposit", "fee")).report
    assert unknown.outcome == "error"
    assert "'fee'" in unknown.summary and WITHDRAW in unknown.summary
    assert json.loads(ledger.read_text())["waived"] == []

    run(root, HALF, task="skeleton", waive=("deposit",))
    assert json.loads(ledger.read_text())["waived"] == [DEPOSIT]
    with live(new_run(Settings(target=str(root / HALF), model="none", seed=1, fuzz_runs=32))) as driven:
        one = driven.ended().report
        assert (one.outcome, one.calls[DEPOSIT].excuse, DEPOSIT in one.summary) == ("inconclusive", WAIVED, False)
        both = driven.ended(commands.Waive(WITHDRAW)).report
        assert (both.outcome, "2 functions waived" in both.summary) == ("held", True)
        assert driven.ended(commands.Waive(WITHDRAW, waived=False)).report.outcome == "inconclusive"
        assert "Cannot waive" in notices(driven.idle(commands.Waive("nope")))
    assert json.loads(ledger.read_text())["waived"] == [DEPOSIT]


def test_only_the_code_itself_excuses_a_function(tmp_path):
    ran = run(make_project(tmp_path, {"src/Closed.sol": CLOSED}), "src/Closed.sol:Closed")

    excuses = {name.partition("(")[0]: count.excuse for name, count in ran.report.calls.items() if not count.ok}
    assert excuses == {
        **dict.fromkeys(["initialize", "bind"], SPENT),
        **dict.fromkeys(["move", "renounce", "legacy"], ALWAYS_REVERTS),
        **dict.fromkeys(["finish", "sweep", "escape", "locked"], ""),
    }
    assert ran.report.calls["setFee(uint256)"].ok
    assert list(ran.report.calculations) == ["doubled(uint128)"]
    assert "doubled(uint128)" not in ran.report.calls
    assert ran["testFuzz_access_locked"].status is Status.HOLDS


@pytest.mark.parametrize("name", ["Only", *(pytest.param(each, marks=pytest.mark.slow) for each in ("Open", "Shop"))])
def test_restatements_of_a_bug_are_not_held(tmp_path, name):
    report = run(fault_project(tmp_path, "only-restatements"), f"src/{name}.sol").report

    assert report.outcome not in ("held", "error"), report
    assert {each.snapshot for each in report.properties if "_books_" in each.name} == {True}
    assert report.outcome != "inconclusive" or "Only snapshots hold" in report.summary


def test_a_snapshot_that_a_change_breaks_is_suspect_until_accepted(tmp_path):
    root = fault_project(tmp_path, "bug-deletes-its-property")
    target = root / "src/Bank.sol"

    def store(old, new):
        target.write_text(target.read_text().replace(f"limit = {old};", f"limit = {new};"))
        return commands.FileSaved("src/Bank.sol")

    with live(new_run(Settings(target=str(target), model="none", seed=1, fuzz_runs=16))) as driven:
        assert driven.ended().report.outcome == "held"
        changed = driven.ended(store("l", "l / 2")).report
        assert changed.outcome == "suspect"
        assert {each.snapshot for each in changed.properties if each.is_finding} == {True}
        assert "--accept-changes" in changed.summary
        assert driven.ended(commands.AcceptChanges()).report.outcome == "held"
        assert driven.ended(store("l / 2", "l / 3")).report.outcome == "suspect"
