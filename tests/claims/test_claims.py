import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.projects import CORPUS, case_project, make_project, plain_forge
from tests.support.projects import opened
from tests.support.running import run
from tests.support.scripted_ollama import ScriptedOllama
from tui_fuzzer.claims import english
from tui_fuzzer.claims.questions import questions
from tui_fuzzer.claims.rendering import as_solidity, name_of
from tui_fuzzer.claims.translation import meanings
from tui_fuzzer.claims.vocabulary import Vocabulary
from tui_fuzzer.harness.generate import generate_harness
from tui_fuzzer.solidity.members import members_of
from tui_fuzzer.suite.guard import refusals
from tui_fuzzer.templates import SKELETONS

BANK = """pragma solidity ^0.8.20;
contract Bank {
    address public owner = msg.sender;
    uint256 public totalStaked;
    uint256 public totalPaid;
    uint256 public feeBps;
    mapping(address => uint256) public stakeOf;
    mapping(address => bool) claimed;
    function deposit(uint256 amount) external { stakeOf[msg.sender] += amount; totalStaked += amount; }
    function withdraw(uint256 amount) external {
        stakeOf[msg.sender] -= amount; totalStaked -= amount; totalPaid += amount;
    }
    function claim() external { require(!claimed[msg.sender]); claimed[msg.sender] = true; }
    function setFee(uint256 bps) external { require(msg.sender == owner && bps <= 500); feeBps = bps; }
    function half(uint256 a) external pure returns (uint256) { return a / 2; }
}
"""


@pytest.fixture(scope="module")
def bank(tmp_path_factory, compilers):
    with opened(make_project(tmp_path_factory.mktemp("bank"), {"src/Bank.sol": BANK}), "src/Bank.sol", compilers) as (
        workspace,
        target,
    ):
        yield Vocabulary(generate_harness(workspace, target, None, False, lambda _: True))


@pytest.mark.parametrize(
    ("sentence", "reading"),
    [
        ("totalStaked equals the sum of all stakes.", "totalStaked always equals the sum of stakeOf"),
        ("A user's stake never exceeds totalStaked", "stakeOf(any account) is always at most totalStaked"),
        ("totalPaid never decreases", "over any call, totalPaid never falls"),
        ("Withdrawing never raises the total staked.", "after withdraw, totalStaked never rises"),
        ("deposit increases totalStaked by the amount", "after deposit, totalStaked rises by amount"),
        ("Only the owner can change the fee.", "only owner can call setFee"),
        ("claim cannot be called twice", "claim reverts when the same call is made twice in a row"),
        ("withdraw reverts if amount exceeds stakeOf", "withdraw reverts when amount is above stakeOf(caller)"),
        ("Nobody can withdraw more than their stake.", "withdraw reverts when amount is above stakeOf(caller)"),
        ("The fee is never above 5%.", "feeBps is always at most 500"),
        ("half(a) times 2 is at most a", "half(a) times 2 is at most a"),
    ],
)
def test_a_rule_is_read_as_the_claim_that_it_states(bank, sentence, reading):
    assert meanings(sentence, bank)[0].words == reading


@pytest.mark.parametrize(
    "sentence",
    [
        "The contract is fair to everyone.",
        "totalStaked never decreases unless someone withdraws.",
        "Nobody can reduce a stake without permission.",
        "The weekly interest bonus never exceeds totalStaked.",
    ],
)
def test_a_rule_that_would_lose_part_of_its_meaning_is_not_read(bank, sentence):
    assert meanings(sentence, bank) == []


WORDS = 'never exceeds at most only can after times totalStaked stake withdraw half(a) a 1e99 5% , ; ( ) " */ \n by'


@given(st.lists(st.sampled_from(WORDS.split(" ")) | st.text(max_size=4), max_size=12).map(" ".join))
def test_any_sentence_gives_whole_functions_or_nothing(bank, sentence):
    for claim in (claim for meaning in meanings(sentence, bank) for claim in meaning.claims):
        source = f"contract T {{\n{as_solidity(claim, name_of(claim), sentence, bank.study)}\n}}"
        assert [(member.name, member.node.has_error) for member in members_of(source)] == [(name_of(claim), False)]


@given(st.integers(0, 10**30))
def test_numbers_are_read_exactly(value):
    assert english.literal(f"above {value:,}", in_basis_points=False) == value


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
