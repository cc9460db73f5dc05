"""The short form of a write, from the model's JSON to a verdict. Replies are scripted, or say they are recorded."""

import json
import re
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.projects import CORPUS, case_project, make_project, plain_forge
from tests.support.projects import opened
from tests.support.running import run
from tests.support.scripted_ollama import Refuse, ScriptedOllama, TrailOff, sketch
from tui_fuzzer.agent.arithmetic import without_subtraction
from tui_fuzzer.agent.example import worked_examples
from tui_fuzzer.agent.sketch import Sketch, sketch_in, sketch_schema
from tui_fuzzer.agent.sketch_rendering import as_test
from tui_fuzzer.events import DraftStreamed, ReplyChunk, ToolAnswered
from tui_fuzzer.harness.generate import generate_harness
from tui_fuzzer.harness.handler import callable_functions
from tui_fuzzer.suite.guard import refusals

RECORDINGS = Path(__file__).parents[1] / "recordings"
SHOP = """pragma solidity ^0.8.20;
contract Shop {
    mapping(address => uint256) public points;
    uint256 public visits;
    function earn(uint64 amount) external { points[msg.sender] += amount; visits += 1; }
    function give(address receiver, uint64 amount) external {
        points[msg.sender] -= amount;
        points[receiver] += amount;
    }
    function redeem(uint64 amount) external {
        require(points[msg.sender] >= amount, "low");
        points[msg.sender] -= amount / 2;
    }
    function tally() external returns (uint256) { return ++visits; }
}"""


def play(root, *script, target="src/Shop.sol", **changes):
    with ScriptedOllama(*script) as ollama:
        return run(root, target, ollama, **{"builtins": False, "mode": "tools", "fuzz_runs": 64, **changes}), ollama


@pytest.fixture
def shop(tmp_path):
    return make_project(tmp_path, {"src/Shop.sol": SHOP})


def test_sketches_land_as_tests_that_plain_forge_passes(shop, compilers):
    ran, ollama = play(
        shop,
        sketch("earn", "assertEq(points[caller], old(points[caller]) + earnedAmount);", "It\n*/ adds."),
        sketch("give", "assertEq(target.points(receiver), old(target.points(receiver)) + amount);"),
        sketch("tally", "assertEq(result, visits());"),
    )
    names = ["testFuzz_earn_points", "testFuzz_give_points", "testFuzz_tally_visits"]
    assert ran.statuses == dict.fromkeys(names, "holds")
    assert ran["testFuzz_earn_points"].statement.startswith("It */ adds. Checked as assertEq(points[caller], ")
    assert (ran.report.stop_reason, ran.report.turns) == ("finished", 4)
    assert "".join(each.text for each in ran.of(ReplyChunk)).startswith("It\n*/ adds.It holds.")
    assert len(ran.of(DraftStreamed)) > 6
    lists = [chat["messages"] for chat in ollama.chats]
    assert all(now[: len(before)] == before for before, now in pairwise(lists))
    assert "amount / 2" not in ollama.prompt()
    assert "3 tests passed" in plain_forge(shop, compilers, "test", env={"FOUNDRY_FUZZ_RUNS": "8"}).stdout


def test_a_wrong_guess_is_dropped_and_one_that_the_name_backs_is_a_lead(shop):
    ran, ollama = play(
        shop,
        sketch("earn", "assertEq(target.visits(), old(target.visits()) + amount);"),
        sketch("redeem", "assertEq(target.points(msg.sender), old(target.points(msg.sender)) - amount);"),
    )
    assert ran.statuses == {"testFuzz_earn_visits": "invalid", "testFuzz_redeem_points": "suspect"}
    assert "visits += 1" not in ollama.prompt(0)
    assert "visits += 1" in ollama.prompt(1)
    assert "amount / 2" not in ollama.prompt(2)
    assert "earn_visits" not in (shop / "test/Fuzz.t.sol").read_text()


def test_a_limit_that_a_comment_states_is_a_lead_however_often_it_fails(tmp_path):
    source = SHOP.replace("function earn", "/// Nobody gets over 100 points in one visit.\n function earn")
    stated = "A successful earn never gets over 100 points in one visit."
    ran, _ = play(
        make_project(tmp_path, {"src/Shop.sol": source}),
        sketch("earn", "assertLe(target.points(msg.sender), 7)", "A successful earn never exceeds seven."),
        sketch("earn", "assertLe(points(msg.sender) - old(points(msg.sender)), 100)", stated),
    )
    assert ran["testFuzz_earn_points"].status == "suspect"
    assert "seven" not in (tmp_path / "test/Fuzz.t.sol").read_text()


def test_a_question_about_a_function_that_snapshots_cover_gives_a_lead_too(shop):
    def answer(request):
        is_redeem = "redeem(" in request["messages"][-1]["content"]
        return json.dumps({"answer": "decreases by amount" if is_redeem else "pass"})

    with ScriptedOllama(capabilities=("completion",), answer=answer) as ollama:
        ran = run(shop, "src/Shop.sol", ollama, keep_going=True, max_turns=2)
    assert ran["testFuzz_redeem_pointsFallsByAmount"].status == "suspect"


def test_a_lost_reply_costs_a_turn_and_not_the_run(shop):
    errors = ["failed to parse JSON: x", "tool 'x' not found", "invalid tool call arguments"]
    good = sketch("earn", "assertGe(target.points(msg.sender), old(target.points(msg.sender)));")
    ran, _ = play(shop, TrailOff('{"function": "earn", "guar'), *map(Refuse, errors), Refuse("EOF", text="{"), good)
    assert (ran.report.turns, ran.statuses) == (7, {"testFuzz_earn_points": "holds"})

    ran, _ = play(shop, *[Refuse("error parsing tool call: raw='bytes memory x'")] * 3, max_turns=3)
    assert (ran.report.stop_reason, ran.report.turns) == ("turn_cap", 3)


def test_a_server_that_cannot_run_the_model_ends_the_run(shop):
    stopped = Refuse("the runner has stopped")
    with ScriptedOllama(fallback=stopped, trial=stopped) as ollama:
        ran = run(shop, "src/Shop.sol", ollama, builtins=False, mode="tools")
    assert (ran.report.outcome, ran.report.turns) == ("error", 2)
    assert "the runner has stopped" in ran.report.summary


def test_an_overdraft_is_not_lost_in_the_assertions_own_underflow(tmp_path):
    forgiving = "points[msg.sender] = amount > points[msg.sender] ? 0 : points[msg.sender] - amount;"
    source = re.sub(r"(?s)require.*/ 2;", forgiving, SHOP)
    ran, _ = play(
        make_project(tmp_path, {"src/Shop.sol": source}),
        sketch("redeem", "assertEq(points(msg.sender), old(points(msg.sender)) - amount)"),
        sketch("redeem", "assertEq(points(caller), old(points(caller)) - Math.min(amount, old(points(caller))))"),
        keep_going=True,
    )
    exact, capped = (next(each for each in ran.of(ToolAnswered)), ran.report.properties[-1])
    assert "[PASS]" not in exact.text
    assert capped.status == "holds"


@given(st.lists(st.tuples(st.sampled_from(["+", "-", "*"]), st.integers(0, 9), st.booleans()), max_size=6), st.data())
def test_moving_subtractions_keeps_the_difference_of_the_sides(steps, data):
    terms = [f" {symbol} {f'({number} - 1)' if nested else number}" for symbol, number, nested in steps]
    cut = data.draw(st.integers(0, len(terms)))
    assertion = f"assertLe(7{''.join(terms[:cut])}, 5{''.join(terms[cut:])})"
    moved, names = without_subtraction(assertion), {"assertLe": lambda left, right: left - right}
    assert eval(moved, names) == eval(assertion, names)
    assert "-" not in moved.replace(" - 1)", ")")


def test_tools_and_claims_begin_with_the_same_text(shop):
    _, ollama = play(shop, "Hmm.", "Well.", mode="auto", max_turns=3)
    first, last = ollama.chats[0], ollama.chats[-1]
    assert first.get("tools") and not last.get("tools")
    assert "redeem(uint64 amount)" in first["messages"][0]["content"]
    assert last["messages"][0]["content"].startswith(first["messages"][0]["content"])


@pytest.mark.parametrize(
    "recording",
    [
        each if each.stem == "credit-line" else pytest.param(each, marks=pytest.mark.slow)
        for each in sorted(RECORDINGS.glob("*.json"))
    ],
    ids=lambda each: each.stem,
)
def test_recorded_replies_of_a_real_model_leave_properties_and_no_counterexample(tmp_path, recording):
    target = case_project(tmp_path, CORPUS / recording.stem, "sound")
    ran, _ = play(tmp_path, *json.loads(recording.read_text()), target=target, max_turns=4, fuzz_runs=128)
    assert list(ran.statuses.values()).count("holds") >= 2
    assert "broken" not in ran.statuses.values()


@pytest.mark.parametrize(
    "case",
    [
        case if case.name == "decimal-math" else pytest.param(case, marks=pytest.mark.slow)
        for case in sorted(CORPUS.glob("*/"))
    ],
    ids=lambda case: case.name,
)
def test_the_worked_example_fits_the_schema_passes_the_guard_and_compiles(tmp_path, compilers, case):
    with opened(tmp_path, case_project(tmp_path, case, "sound"), compilers) as (workspace, target):
        harness = generate_harness(workspace, target, None, False, lambda _: True)
        tests = []
        for function in callable_functions(harness.study):
            for example in worked_examples(harness.study, [function]):
                assert re.match(sketch_schema(["f"])["properties"]["assertion"]["pattern"], example.assertion)
                tests.append(as_test(example, function, f"testFuzz_{len(tests)}", harness.study))
        head = f'pragma solidity ^0.8.0;\nimport "./fuzz/{target.name}/Handler.sol";\n'
        source = f"{head}contract T is {harness.handler_contract} {{\n{''.join(tests)}}}"
        assert workspace.analyse(["test/T.sol"], {**harness.files, "test/T.sol": source}).errors == ()
        assert refusals(source, "test/T.sol", workspace.project, harness.files) == []


_TEXT = st.text(st.characters(codec="utf-8", exclude_categories=["Cc"]), max_size=30)


@given(st.builds(Sketch, _TEXT, _TEXT, _TEXT), st.data())
def test_a_sketch_is_read_back_whole_and_in_any_part(whole, data):
    text = whole.as_json()
    assert sketch_in(text) == whole
    part = sketch_in(text[: data.draw(st.integers(0, len(text)))])
    assert part is None or whole.guarantee.startswith(part.guarantee.removesuffix("\ufffd"))
