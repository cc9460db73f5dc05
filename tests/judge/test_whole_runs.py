"""Whole runs on inputs that once got a wrong verdict, or none."""

import re

import pytest

from benchmarks.projects import install_forge_std, make_project
from tests.judge.judging import judged, judging
from tests.support.faults import fault_project
from tests.support.running import run
from tui_fuzzer.judge.backing import Standing
from tui_fuzzer.judge.driver import Driver
from tui_fuzzer.judge.steps import Step
from tui_fuzzer.results import Outcome, Status

TWO_ASSERTS = """pragma solidity ^0.8.20;
contract Twice {
    uint256 public count;
    function step(uint96 x) external {
        assert(x % 2 == 0);
        count++;
        assert(count < 4);
    }
}"""
TWICE_TEST = """pragma solidity ^0.8.20;
import {TwiceHandler} from "./fuzz/Twice/Handler.sol";
contract FuzzTest is TwiceHandler {
    function testFuzz_noAssert(uint256 seed) public rule {
        assertTrue(perform(nextCall(seed, "step(uint96)")) || !isFailedAssert(lastResult));
    }
    function takes(bytes memory data) public pure { require(data.length == 200_000); }
}"""


def test_one_failed_assert_does_not_hide_another(tmp_path):
    report = run(fault_project(tmp_path, "keep-going"), "src/TillBook.sol", keep_going=True).report
    broken = [each for each in report.properties if each.status is Status.BROKEN]
    last_calls = [re.findall(r"TillBook\.(\w+)\(", " ".join(each.story))[-1] for each in broken]
    assert set(last_calls) == {"setFee", "topUp", "split", "takeVoucher"}
    assert {"src/TillBook.sol:38.", "src/TillBook.sol:45."} <= {each.evidence.split()[-1] for each in broken}


@pytest.fixture(scope="module")
def twice(tmp_path_factory, compilers):
    root = make_project(tmp_path_factory.mktemp("twice"), {"src/Twice.sol": TWO_ASSERTS})
    with judging(root, "src/Twice.sol", compilers) as judge:
        yield judge


def test_two_asserts_in_one_function_are_both_named(twice):
    (found,) = judged(twice, "test/Fuzz.t.sol", TWICE_TEST, lambda _: Standing.CERTAIN)
    assert found.verdict.evidence.endswith("Asserts fail at src/Twice.sol:5 and src/Twice.sol:7.")


def test_a_job_may_be_larger_than_a_variable_of_the_environment(twice):
    survey = twice.survey("test/Fuzz.t.sol", TWICE_TEST)
    driver = Driver.of(twice.compile(survey)[0], survey.test_contracts[0])
    data = b"".join(number.to_bytes(4) for number in range(50_000))
    replays = driver.replay([[Step.on_subject("takes(bytes)", each)] for each in (data, data[1:], data[::-1])])
    assert [each.passed for each in replays] == [True, False, True]


def test_a_fee_cap_is_no_bug_however_the_model_catches_its_revert(tmp_path, compilers):
    install_forge_std(fault_project(tmp_path, "model-false-counterexample"))
    with judging(tmp_path, "src/Vault.sol", compilers) as judge:
        found = judged(judge, "test/Fuzz.t.sol", (tmp_path / "reply.sol.txt").read_text())
    assert [each.verdict.status for each in found] == [Status.INVALID] * 4
    assert len({each.verdict.evidence for each in found[:3]}) == 1


def test_the_hint_names_the_enum(tmp_path):
    install_forge_std(fault_project(tmp_path, "enum-argument"))
    found = run(tmp_path, "src/Tiers.sol", keep_going=True)["testFuzz_weight"]
    assert "enum Tiers.Tier" in found.evidence
    assert "ether" not in found.evidence


def test_a_long_expression_that_solc_refuses_gets_its_error(tmp_path):
    report = run(fault_project(tmp_path, "long-expression"), "src/Nest.sol").report
    assert report.outcome is Outcome.ERROR
    assert re.search(r"src/Nest.sol:2: .*Stack too deep", report.summary)


def test_a_long_expression_that_compiles_gets_a_verdict(tmp_path):
    source = fault_project(tmp_path, "long-expression") / "src/Nest.sol"
    # A state variable need not be reached on the stack.
    source.write_text(source.read_text().replace("a+", "x+"))
    report = run(tmp_path, "src/Nest.sol").report
    assert report.outcome is not Outcome.ERROR, report.summary
    assert report.calls["f(uint256)"].ok


@pytest.mark.slow
@pytest.mark.parametrize("size", [90, 150])
def test_many_functions_get_a_verdict(tmp_path, size):
    report = run(fault_project(tmp_path, "big-argument-list"), f"src/Big{size}.sol").report
    assert report.outcome in (Outcome.HELD, Outcome.INCONCLUSIVE), report.summary
    assert len(report.calls) == size
    assert any(each.status is Status.HOLDS for each in report.properties)
