"""What models really send, through the guard, solc and forge, into the file."""

import pytest

from benchmarks.projects import install_forge_std, plain_forge
from tests.support.live import TALLY, TARGET, TEST_FILE, adds, tally
from tests.support.running import run
from tests.support.scripted_ollama import ScriptedOllama, write
from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.events import ToolAnswered
from tui_fuzzer.foundry.formatting import formatted
from tui_fuzzer.results import Origin, Status


def own_file(variable, *tests, name="TallyTest", bases="Test", before=""):
    return f"""// SPDX-License-Identifier: UNLICENSED
pragma solidity ^0.8.13;
import {{Test, console}} from "forge-std/Test.sol";
import {{StdInvariant}} from "forge-std/StdInvariant.sol";
import "../Tally.sol";
{before}
contract {name} is {bases} {{
  Tally {variable};
  address alice = makeAddr("alice");
  function setUp() public {{ {variable} = new Tally(); }}
{"".join(tests)}}}"""


WITH_HANDLER = """import "forge-std/Test.sol";
import "../src/Tally.sol";
contract TallyHandler is Test {
  Tally tally; uint256 public sum;
  constructor(Tally t) { tally = t; }
  function add(uint256 x) public { x = bound(x, 1, 1000); tally.add(x); sum += x; }
}
contract Invariants is StdInvariant, Test {
  Tally tally; TallyHandler handler;
  function setUp() public { tally = new Tally(); handler = new TallyHandler(tally); targetContract(address(handler)); }
  function invariant_sum() public view { assertEq(tally.total(), handler.sum()); }
}"""


def played(root, *proposals, **changes):
    with ScriptedOllama(*map(write, proposals)) as ollama:
        ran = run(root, TARGET, ollama, **{"builtins": False, "fuzz_runs": 16, "mode": "tools", **changes})
    return ran, [each.text for each in ran.of(ToolAnswered)], (root / TEST_FILE).read_text()


@pytest.mark.parametrize("has_forge_std", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_successive_files_of_every_shape_add_up(tmp_path, compilers, has_forge_std):
    tally(tmp_path)
    if has_forge_std:
        install_forge_std(tmp_path)
    ran, answers, text = played(
        tmp_path,
        own_file("tally", adds("testFuzz_a", on="tally")),
        own_file("counter", adds("testFuzz_b", "999", on="counter"), name="Renamed", bases="Test, StdInvariant"),
        adds("testFuzz_c", "998") + "function test_typo() public { target.ad(1); }",
        WITH_HANDLER,
    )
    expected = dict.fromkeys(["testFuzz_a", "testFuzz_b", "testFuzz_c", "invariant_sum"], Status.HOLDS)
    assert ran.statuses == {**expected, "test_typo": Status.INVALID}, (answers, text)
    assert all(ran[name].file for name in expected)
    assert "The nearest is target.add(uint256 amount)" in answers[2]
    assert formatted([text], CancelToken()) == [text]
    quick = {"FOUNDRY_INVARIANT_RUNS": "2", "FOUNDRY_INVARIANT_DEPTH": "10", "FOUNDRY_FUZZ_RUNS": "16"}
    assert "4 tests passed, 0 failed" in plain_forge(tmp_path, compilers, "test", env=quick).stdout


@pytest.mark.slow
def test_mechanical_mistakes_cost_no_turn(tmp_path):
    ran, answers, text = played(
        tally(tmp_path),
        "contract Mine is Test, TallyHandler {\naddress alice = address(1);\nfunction setUp() public { vm.warp(9); }\n"
        "function test_a() view { vm.prank(0xd8da6bf26964af9d7eed9e03e53415d37aa96045); add(2);\n"
        'console.log("x");\nassertEq(tally.total(), 2); }\n}',
        "contract Giver { function give(Tally to) public { to.add(3); } }\n"
        "function test_b() public { new Giver().give(target); assertEq(target.total(), 3); }",
        TALLY + own_file("copy", adds("testFuzz_c", on="copy")).partition('"../Tally.sol";')[2],
    )
    assert ran.statuses == dict.fromkeys(["test_a", "test_b", "testFuzz_c"], Status.HOLDS), (answers, text)
    assert "contract Tally " not in text


def test_invalid_tests_never_land_and_a_finding_stays_locked(tmp_path):
    ran, answers, text = played(
        tally(tmp_path),
        adds("testFuzz_small") + "function test_guard() public { target.add(1e31); assertEq(target.total(), 0); }",
        "function setUp() public { target.add(1e31); }\nfunction test_x() public { assertEq(target.total(), 0); }",
        adds("testFuzz_all", "1e30"),
        adds("testFuzz_all", "5"),
        'function test_env() public { assertEq(target.total(), vm.envUint("HARMLESS")); }',
        keep_going=True,
    )
    assert ran["test_guard"].status is Status.INVALID
    assert ran["testFuzz_small"].status is Status.HOLDS
    assert ran["testFuzz_all"].status.failed
    assert ran["testFuzz_all"].origin is Origin.MODEL
    assert "1e30" in text
    assert not any(word in text for word in ("test_guard", "setUp", "test_x", "test_env"))
    assert "nothing was written" in answers[1].lower()
    assert "is locked" in answers[3]
    assert "guard refused" in answers[4]
    assert all(len(each) <= 3000 and "Suite result" in each for each in answers)
    assert all("[FAIL" in each for each in answers[2:])


@pytest.mark.slow
def test_a_timeout_costs_only_the_new_test(tmp_path):
    slow = "function testFuzz_slow(uint256 x) public { for (uint i; i < 2e5; i++) target.add(1); assertGe(x, 0); }"
    ran, answers, text = played(tally(tmp_path), adds("testFuzz_a"), "uint256 spare;\n" + slow, timeout=4, fuzz_runs=64)
    assert ran.statuses == {"testFuzz_a": Status.HOLDS, "testFuzz_slow": Status.INVALID}, answers
    assert "testFuzz_slow" not in text
    assert ran.report.outcome == "inconclusive"
    assert "timed out" in ran.report.summary
