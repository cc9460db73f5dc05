from benchmarks.projects import make_project
from tests.support.running import run
from tests.support.scripted_ollama import ScriptedOllama, write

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
