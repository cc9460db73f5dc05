import itertools
import json
import shutil

import pytest

from benchmarks.projects import make_project
from tests.support.live import TARGET, TEST_FILE, adds, live, notices, started, tally
from tests.support.projects import opened
from tests.support.running import run
from tests.support.scripted_ollama import Say, ScriptedOllama, call, write
from tui_fuzzer.commands import Steer
from tui_fuzzer.events import ModelReady, RuleTranslated, ToolAnswered
from tui_fuzzer.llm.briefing import Briefing
from tui_fuzzer.llm.budget import estimate_tokens
from tui_fuzzer.results import Origin, Status

BAD = "function {}() public {{ assertEq(target.nothing(), {}); }}"


@pytest.fixture(scope="module")
def warm(tmp_path_factory):
    return tally(tmp_path_factory.mktemp("loop"))


@pytest.fixture
def root(warm):
    shutil.rmtree(warm / "test", ignore_errors=True)
    return warm


def play(root, ollama, target=TARGET, **changes):
    with ollama:
        return run(root, target, ollama, **{"builtins": False, "fuzz_runs": 16, **changes})


def modes(ran):
    return [each.mode for each in ran.of(ModelReady)]


def test_the_second_repeat_ends_the_run_before_any_move_to_claims(root):
    ollama = ScriptedOllama(*(write(f"// {name}\n" + BAD.format(name, 1)) for name in ("test_a", "test_b", "test_c")))
    ran = play(root, ollama)
    assert (ran.report.stop_reason, ran.report.turns, modes(ran)) == ("loop", 3, ["tools"])
    assert [ollama.prompt(i).count("Warning: you already") for i in range(3)] == [0, 0, 1]
    assert [tool["function"]["name"] for tool in ollama.chats[0]["tools"]] == [
        *("read_file", "write_fuzz_test", "run_forge_test")
    ]


def test_two_useless_turns_move_to_claims_and_reads_and_runs_do_not_count(root):
    looks = Say(
        calls=(("read_file", {"path": "foundry.toml"}), ("read_file", {"path": TARGET}), ("run_forge_test", {}))
    )
    ran = play(root, ScriptedOllama("Hmm.", looks, write(BAD.format("test_a", 1))), max_turns=3)
    assert (ran.report.stop_reason, modes(ran)) == ("turn_cap", ["tools", "claims"])
    assert [each.ok for each in ran.of(ToolAnswered)] == [False, True, True, False]
    assert ran.report.outcome == "inconclusive"


def test_a_model_without_tools_is_asked_questions(root):
    ollama = ScriptedOllama(capabilities=("completion",))
    ran = play(root, ollama, max_turns=1)
    assert modes(ran) == ["claims"]
    landed = (root / TEST_FILE).read_text()
    worthless = (Status.INVALID, Status.UNEXERCISED)
    assert "function testFuzz_" in landed
    assert all((f"{name}(" in landed) != (status in worthless) for name, status in ran.statuses.items())
    assert all(chat.get("format") and not chat.get("tools") for chat in ollama.chats)


def test_a_rule_that_no_claim_expresses_is_written_freely_or_leaves_the_run_inconclusive(root):
    rules = ("Bananas are yellow.", "Cherries are red.")
    as_text = json.dumps({"name": "write_fuzz_test", "arguments": {"content": adds("testFuzz_rule1")}})
    ran = play(root, ScriptedOllama(call("write_fuzz_test"), as_text, write(adds("testFuzz_rule1", "5"))), rules=rules)
    assert [each.translation for each in ran.of(RuleTranslated)] == [None, None]
    checked = ran["testFuzz_rule1"]
    assert (checked.origin, checked.status, checked.source) == (Origin.USER, Status.HOLDS, rules[0])
    assert "1000" in (root / TEST_FILE).read_text()
    assert (ran.report.stop_reason, ran.report.outcome) == ("finished", "inconclusive")
    assert "Cherries" in ran.report.summary
    assert "Bananas" not in ran.report.summary


def test_an_edit_during_a_request_survives_and_a_second_run_loses_nothing(root):
    file, users = root / TEST_FILE, adds("testFuzz_users", "7") + "// Später mehr.\n"

    def edit_meanwhile(_):
        text = file.read_text().replace("Handler {}", f"Handler {{\n{users}}}")
        file.write_bytes(("\ufeff" + text).replace("\n", "\r\n").encode())
        return write(adds("testFuzz_a"))

    ollama = ScriptedOllama(edit_meanwhile, write(adds("testFuzz_a") + adds("testFuzz_users", "8")))
    ran = play(root, ollama)
    assert "Später mehr" in ollama.prompt(1)
    assert "testFuzz_users is the user's" in ollama.prompt(2)
    assert (ran.report.outcome, ran["testFuzz_users"].origin, ran["testFuzz_a"].origin) == ("held", "user", "model")
    first = file.read_bytes()
    assert all(line.encode() + b"\r\n" in first for line in users.splitlines())
    assert first.startswith("\ufeff".encode())
    assert play(root, ScriptedOllama()).statuses == ran.statuses
    assert file.read_bytes() == first

    file.write_bytes(broken := first.replace(b"7);", b"7"))
    ran = play(root, ScriptedOllama(write(adds("testFuzz_b", "9"))), max_turns=1)
    assert file.read_bytes() == broken
    assert "does not compile" in ran.report.summary


@pytest.mark.parametrize("num_ctx", [2048, *(pytest.param(size, marks=pytest.mark.slow) for size in (4096, 8192))])
def test_forty_turns_stay_in_the_window_and_keep_the_standing_orders(root, num_ctx):
    reads = [Say(f"Look {i}.", (("read_file", {"path": TARGET}),)) for i in range(39)]
    with ScriptedOllama(write(adds("testFuzz_all", "1e30")), *reads) as ollama:
        session = started(root, ollama, num_ctx=num_ctx, max_turns=40, keep_going=True, rules=("Bananas are yellow.",))
        with live(session) as driven:
            ran = driven.ended(Steer("Mind the pineapple."))
    assert (ran.report.stop_reason, len(ollama.chats)) == ("turn_cap", 40)
    for index, chat in enumerate(ollama.chats):
        sent = json.dumps([chat["messages"], chat["tools"]], ensure_ascii=False)
        assert chat["options"]["num_ctx"] == num_ctx
        assert len(sent) / 3.5 + chat["options"]["num_predict"] <= num_ctx
        assert all(word in sent for word in ("pineapple", "Bananas", "function add(", "testFuzz_all" * bool(index)))
    lists = [chat["messages"] for chat in ollama.chats]
    changes = sum(now[: len(before)] != before for before, now in itertools.pairwise(lists))
    assert changes <= notices(ran.events).count("Left out of the model's context") + 1


@pytest.mark.slow
def test_a_huge_contract_fits_and_what_is_left_out_is_named(tmp_path, compilers):
    steps = "".join(f"        total = (total + amount + {n}) % 1000003;\n" for n in range(34))
    functions = "".join(f"    function step{n}(uint64 amount) external {{\n{steps}    }}\n" for n in range(40))
    source = f"pragma solidity ^0.8.20;\ncontract Big {{\n    uint256 public total;\n{functions}}}\n"
    assert estimate_tokens(source) > 27_000
    cuts = []
    with opened(make_project(tmp_path, {"src/Big.sol": source}), "src/Big.sol", compilers) as (_, contract):
        briefing = Briefing(contract, ["step39 adds."], ["Mind the pear. " * 250], None, cuts.append)
        opening = briefing.opening(3000, ["testFuzz_found"])
    assert estimate_tokens(opening) <= 3000
    assert all(words in opening for words in ("step39(uint64 amount) external {\n", "adds.", "pear", "testFuzz_found"))
    assert "step38" in cuts[0]
    assert "step39" not in cuts[0]
