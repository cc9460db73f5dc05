import json
import shutil

import pytest

from benchmarks.projects import CORPUS, case_project, make_project, plain_forge
from tests.claims.bank import BANK
from tests.support.projects import opened
from tests.support.running import run
from tests.support.scripted_ollama import ScriptedOllama
from tui_fuzzer.claims.questions import questions
from tui_fuzzer.claims.rendering import as_solidity, name_of
from tui_fuzzer.claims.vocabulary import Vocabulary
from tui_fuzzer.harness.generate import generate_harness
from tui_fuzzer.suite.guard import refusals
from tui_fuzzer.templates import SKELETONS


@pytest.mark.parametrize(
    "case",
    [
        case if case.name in ("credit-line", "decimal-math") else pytest.param(case, marks=pytest.mark.slow)
        for case in sorted(CORPUS.glob("*/"))
    ],
    ids=lambda case: case.name,
)
def test_every_answer_to_every_question_compiles_and_passes_the_guard(tmp_path, compilers, case):
    with opened(tmp_path, case_project(tmp_path, case, "sound"), compilers) as (workspace, target):
        harness = generate_harness(workspace, target, None, False, lambda _: True)
        options = [option for question in questions(Vocabulary(harness))[:40] for option in question.options.values()]
        claims = {claim.words: claim for option in options for claim in option.claims + option.weaker}.values()
        functions = [as_solidity(claim, f"{name_of(claim)}{n}", "", harness.study) for n, claim in enumerate(claims)]
        head = (
            f'pragma solidity ^0.8.0;\nimport {{{harness.handler_contract}}} from "./fuzz/{target.name}/Handler.sol";\n'
        )
        source = head + f"contract T is {harness.handler_contract} {{\n" + "\n".join(functions) + "}"
        assert len(functions) > 20
        assert workspace.analyse(["test/T.sol"], {**harness.files, "test/T.sol": source}).errors == ()
        assert refusals(source, "test/T.sol", workspace.project, harness.files) == []


def answering(*preferences):
    """Picks the first option that starts with one of the preferences, and otherwise the last."""

    def answer(request):
        options = request["format"]["properties"]["answer"]["enum"]
        liked = (option for start in preferences for option in options if option.startswith(start))
        return json.dumps({"answer": next(liked, options[-1])})

    return ScriptedOllama(capabilities=("completion",), answer=answer)


def test_wrong_guesses_are_dropped_and_the_rest_pass_under_plain_forge(tmp_path, compilers):
    root = make_project(tmp_path, {"src/Bank.sol": BANK})
    with answering("increases by", "never decreases", "only") as ollama:
        ran = run(root, "src/Bank.sol", ollama, builtins=False, max_turns=2)

    assert ran.report.outcome == "held"
    assert ran["testFuzz_deposit_stakeOfRisesByAmount"].status == "holds"
    assert ran["testFuzz_withdraw_stakeOfRisesByAmount"].status == "invalid"
    assert "dropped" in ran.report.summary
    assert "withdraw_stakeOfRises" not in (root / "test/Fuzz.t.sol").read_text()
    assert plain_forge(root, compilers, "test", env={"FOUNDRY_FUZZ_RUNS": "16"}).returncode == 0


def test_the_example_has_a_bug_that_only_its_documentation_reveals(tmp_path, forge):
    root = shutil.copytree(SKELETONS / "example", tmp_path / "escrow")
    with answering("reservedOf") as ollama:
        ran = run(root, "src/Escrow.sol", ollama, fuzz_runs=128)

    (finding,) = (each for each in ran.report.properties if each.status.failed)
    assert (finding.origin, finding.status) == ("model", "broken")
    assert "never exceeds its deposit" in finding.source


def test_a_rule_is_not_checked_until_all_of_it_is(tmp_path, forge):
    source = """pragma solidity ^0.8.20;
    contract Gate {
        uint256 public total;
        function swapIn(uint64 amount) external { total += amount; }
        function swapOut(bytes32 key) external { require(keccak256(abi.encode(key)) == bytes32(0)); total = 0; }
    }"""
    root, rules = make_project(tmp_path, {"src/Gate.sol": source}), ("A swap never lowers total.",)
    with answering() as ollama:
        ran = run(root, "src/Gate.sol", ollama, builtins=False, max_turns=1, rules=rules)
    assert sorted(ran.statuses.values()) == ["holds", "unexercised"]
    assert ran.report.outcome == "inconclusive"


@pytest.mark.parametrize(
    ("doc", "outcome"), [("A fee is taken above 2e24.", "held"), ("Buys some credit.", "counterexample")]
)
def test_a_documented_threshold_is_no_finding(tmp_path, forge, doc, outcome):
    source = f"""pragma solidity ^0.8.20;
    contract Credits {{
        uint256 public total;
        /// {doc}
        function buy(uint128 amount) external {{ total += amount > 2e24 ? amount - amount / 100 : amount; }}
    }}"""
    with answering("increases by") as ollama:
        ran = run(make_project(tmp_path, {"src/Credits.sol": source}), "src/Credits.sol", ollama, builtins=False)
    assert ran.report.outcome == outcome
