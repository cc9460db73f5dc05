"""Transient storage lasts for one call, in the campaign, in reproductions and under plain forge."""

import json
import shutil

import pytest

from benchmarks.projects import case_project, make_project, plain_forge
from tests.judge.judging import judged, judging
from tests.support.faults import FAULTS
from tests.support.running import run
from tui_fuzzer.judge.backing import Standing
from tui_fuzzer.results import Outcome, Status
from tui_fuzzer.solidity.transient import uses_transient_storage
from tui_fuzzer.templates import SKELETONS

CASE = FAULTS / "transient-guard"

FACTORY = """pragma solidity ^0.8.28;
contract Child { uint256 public seed; constructor(uint256 given) payable { seed = given; } }
contract Factory {
    bool transient used;
    Child[] public children;
    uint256 public undone;
    function make(uint256 seed) external payable {
        require(!used, "same transaction");
        used = true;
        children.push(new Child{value: msg.value / 2}(seed));
        try this.spoil() {} catch {}
    }
    function spoil() external { undone = 1; new Child(0); revert(); }
}"""
FACTORY_TEST = """pragma solidity ^0.8.28;
import {Factory} from "../src/Factory.sol";
import {FuzzTransactions} from "./Transactions.sol";
contract FactoryTest is FuzzTransactions {
    function test_allElseLasts() public {
        Factory factory = new Factory();
        setUpActors();
        setUpActions(address(factory));
        for (uint256 i = 1; i <= 2; i++) {
            assertTrue(perform(Call(alice, 10 * i, "make(uint256)", abi.encode(i), "")), "refused");
            assertEq(factory.children(i - 1).seed(), i);
            assertEq(address(factory.children(i - 1)).balance, 5 * i);
        }
        assertEq(factory.children(0).seed(), 1);
        assertEq(factory.undone(), 0);
        assertEq(address(factory).balance, 15);
        assertEq(alice.balance, ETHER_EACH - 30);
    }
}"""
OWN_TESTS = """pragma solidity ^0.8.24;
import {SameTxVault} from "../src/SameTxVault.sol";
import {FuzzBase} from "./fuzz/Base.sol";
contract Saver {
    SameTxVault public vault = new SameTxVault();
    constructor() payable {}
    function save() public { vault.deposit{value: 1000}(); }
    function draw() public { vault.withdraw(1); }
    receive() external payable {}
}
contract OwnHandler is FuzzBase {
    Saver saver = new Saver{value: 1 ether}();
    function setUp() public { targetContract(address(saver)); }
    function invariant_sum() public view {
        assertEq(saver.vault().totalDeposits(), saver.vault().depositOf(address(saver)));
    }
}
contract AfterSetUp is FuzzBase {
    Saver saver = new Saver{value: 1 ether}();
    function setUp() public { saver.save(); }
    function test_draw() public { saver.draw(); assertEq(saver.vault().depositOf(address(saver)), 999); }
}"""


def statuses(root, compilers, *arguments):
    done = plain_forge(root, compilers, "test", "--json", *arguments)
    assert done.stdout.startswith("{"), done.stdout + done.stderr
    suites = json.loads(done.stdout).values()
    return [(result["status"], result["reason"]) for suite in suites for result in suite["test_results"].values()]


def test_all_but_transient_storage_lasts(tmp_path, compilers):
    shared = {f"test/{file.name}": file.read_text() for file in SKELETONS.glob("*.sol")}
    make_project(tmp_path, {**shared, "src/Factory.sol": FACTORY, "test/Factory.t.sol": FACTORY_TEST})
    assert statuses(tmp_path, compilers) == [("Success", None)]


def test_a_handlers_calls_and_setup_are_transactions_of_their_own(tmp_path, compilers):
    with judging(tmp_path, case_project(tmp_path, CASE, "flawed"), compilers) as judge:
        found = judged(judge, "test/Own.t.sol", OWN_TESTS, lambda _: Standing.CERTAIN)
    assert [each.verdict.status for each in found] == [Status.BROKEN, Status.BROKEN]
    for each in found:
        shutil.copy(tmp_path / each.reproduction, tmp_path / "test")
    assert [status for status, _ in statuses(tmp_path, compilers, "--mt", "test_reproduction")] == ["Failure"] * 2


def test_the_flaw_behind_the_guard_is_found_and_plain_forge_agrees(tmp_path, compilers):
    ran = run(tmp_path, case_project(tmp_path, CASE, "flawed"))
    finding = ran["testFuzz_sum_totalDeposits"]
    assert finding.status is Status.BROKEN
    shutil.copy(tmp_path / finding.reproduction, tmp_path / "test")
    selection = ("--mt", "test_reproduction|testFuzz_sum_totalDeposits", "--fuzz-seed", "1", "--fuzz-runs", "32")
    assert [status for status, _ in statuses(tmp_path, compilers, *selection)] == ["Failure"] * 2
    case_project(tmp_path, CASE, "sound")
    assert [status for status, _ in statuses(tmp_path, compilers, *selection)] == ["Success"] * 2


@pytest.mark.slow
def test_the_sound_twin_holds(tmp_path):
    report = run(tmp_path, case_project(tmp_path, CASE, "sound")).report
    assert report.outcome is Outcome.HELD, report.summary
    assert report.calls["withdraw(uint256)"].ok


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("function f() external { assembly { tstore (0, 1) } }", True),
        ("uint256 public transient\r\n  lock;", True),
        ("/// Uses no transient storage, and no tstore(a, b).\nuint256 transient;", False),
    ],
)
def test_transient_storage_is_recognised(code, expected):
    assert uses_transient_storage([f"contract C {{ {code}\n}}"]) is expected
