from benchmarks.projects import make_project
from tests.support.projects import opened
from tests.support.running import run
from tests.support.scripted_ollama import ScriptedOllama, write
from tui_fuzzer.mutation.measure import Mutation
from tui_fuzzer.mutation.scoring import Kept
from tui_fuzzer.settings import Settings
from tui_fuzzer.suite.builtins import builtins_survey
from tui_fuzzer.suite.opening import Opener

METER = """pragma solidity ^0.8.20;
contract Meter {
    uint256 public total;
    function add(uint8 step) external {
        total += step;
    }
    function cost(uint8 units) external pure returns (uint256) {
        return uint256(units) * 3;
    }
}
"""
COST = "function testFuzz_cost(uint8 units) public view { assertEq(target.cost(units), 3 * uint256(units)); }"


def test_survivors_are_shown_to_the_model_and_its_answer_kills_them(tmp_path, forge):
    root = make_project(tmp_path, {"src/Meter.sol": METER})
    unaided = run(root, "src/Meter.sol", task="mutate").report.mutants
    assert 0 < unaided.killed < unaided.total
    assert 8 in {each.line for each in unaided.survivors}
    assert {each.line for each in unaided.kills["testFuzz_books_add"]} == {5}

    with ScriptedOllama(write(COST)) as ollama:
        aided = run(root, "src/Meter.sol", ollama, task="mutate").report.mutants
    assert "No property notices this change on line 8" in ollama.prompt(0)
    assert aided.killed == aided.total == unaided.total
    assert {each.line for each in aided.kills["testFuzz_cost"]} == {8}
    assert (root / "src/Meter.sol").read_text() == METER


def test_a_gas_budget_is_not_credited_with_what_the_switches_cost(tmp_path, forge):
    source = """pragma solidity ^0.8.20;
    contract Batch {
        uint256 public count;
        function add(uint8 n) external { uint256 sum; for (uint256 i; i < 50; i++) sum += n; count += sum; }
        function gap(uint8 a, uint8 b) external pure returns (uint256) { return a > b ? a - b : b - a; }
    }"""
    budget = """function test_budget() public {
        uint256 start = gasleft();
        target.add(1);
        assertLt(start - gasleft(), 65_000);
        assertEq(target.count(), 50);
    }"""
    root = make_project(tmp_path, {"src/Batch.sol": source})
    run(root, "src/Batch.sol", task="skeleton")
    file = root / "test/Fuzz.t.sol"
    file.write_text(f"{file.read_text().rstrip().removesuffix('}')}{budget}\n}}\n")
    ran = run(root, "src/Batch.sol", task="mutate")
    assert ran.statuses["test_budget"] == "holds"
    assert sum(each.line == 5 for each in ran.report.mutants.survivors) == 4


def test_a_failure_that_the_real_code_shares_is_no_kill(tmp_path, forge, compilers):
    source = METER.replace("total += step;", "total += step; assert(step < 3);")
    root = make_project(tmp_path, {"src/Meter.sol": source})
    with opened(root, "src/Meter.sol", compilers) as (workspace, contract):
        suite = Opener(workspace, Settings(seed=1), lambda _: None, root / "run", [], False).open(contract)
        survey = builtins_survey(suite.judge)
        failing = [each for each in survey.testables if "noFailedAssert" in each.name]
        mutation = Mutation(suite, lambda _: None)
        number = next(n for n, each in enumerate(mutation.planted.mutants, 1) if each.line == 8)
        for is_switchable in (True, False):
            mutation.planted.switchable = lambda _, answer=is_switchable: answer
            trial = mutation.trial([Kept(survey, survey.test_contracts[0], failing)])
            trial.run([number])
            assert failing and trial.kills == {number: set()}
