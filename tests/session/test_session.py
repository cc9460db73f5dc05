import os
import shutil
import subprocess

import pytest

from tests.support.live import FLAW, TALLY, TARGET, TEST_FILE, adds, live, notices, started, tally
from tests.support.running import run
from tests.support.scripted_ollama import Die, ScriptedOllama, Stall, call, write
from tui_fuzzer import commands, events
from tui_fuzzer.reports.replay import replayed_report
from tui_fuzzer.results import Status
from tui_fuzzer.runs import journal_path, recorded_entries, resumed_run

FINDER = adds("testFuzz_all", "1e30")


def forge_processes():
    listing = subprocess.run(["ps", "-A", "-o", "ppid=,comm="], capture_output=True, text=True, check=True).stdout
    return [line for line in listing.splitlines() if line.split()[0] == str(os.getpid()) and "forge" in line]


@pytest.fixture(scope="module")
def warm(tmp_path_factory):
    return tally(tmp_path_factory.mktemp("session"))


@pytest.fixture
def root(warm):
    shutil.rmtree(warm / "test", ignore_errors=True)
    (warm / TARGET).write_bytes(TALLY.replace("\n", "\r\n").encode())
    return warm


def test_steering_pausing_stopping_and_changing_course(root):
    script = [Stall(then=call("run_forge_test")), Stall("Thinking"), write(adds("testFuzz_a")), Die("Half")]
    ollama = ScriptedOllama(*script, other_models=["other:latest"])
    with ollama, live(session := started(root, ollama)) as driven:
        assert ollama.stalled.wait(120)
        driven.send(commands.Steer("Mind the pear."), commands.Steer("Mind the fig."), commands.Withdraw(1))
        driven.send(commands.Pause(True))
        ollama.release()
        driven.phase("paused")
        assert len(ollama.chats) == 1
        ollama.released.clear()
        driven.send(commands.Pause(False))
        driven.until(lambda event: isinstance(event, events.ReplyChunk))
        assert "fig" in ollama.prompt()
        assert "pear" not in ollama.prompt()
        stopped = driven.ended(commands.Stop()).report
        assert (stopped.stop_reason, stopped.outcome) == ("stopped", "inconclusive")
        assert ollama.hung_up.wait(30)

        died = driven.ended(commands.AddTurns(2))
        assert (died.report.outcome, died["testFuzz_a"].status) == ("error", Status.HOLDS)
        assert "\n" in died.report.summary
        assert driven.idle(commands.FileSaved(TEST_FILE)) == [events.PhaseChanged("idle")]
        assert "no function nope" in notices(driven.idle(commands.UseFunction("nope")))
        driven.idle(commands.UseModel("other:latest"))
        assert driven.ended(commands.Steer("Go on.")).report.outcome == "held"
        assert ollama.chats[-1]["model"] == "other:latest"

        assert driven.ended(commands.RestoreVersion(1)).report.outcome == "inconclusive"
        assert "testFuzz_a" not in (root / TEST_FILE).read_text()
        assert driven.ended(commands.RestoreVersion(2)).report.outcome == "held"
        (root / TEST_FILE).write_text((root / TEST_FILE).read_text() + "oops")
        assert "does not compile" in driven.ended(commands.FileSaved(TEST_FILE)).report.summary
        driven.idle(commands.UseMode("claims"))
    assert isinstance(recorded_entries(root, session.number)[-1].event, events.RunEnded)


def test_a_finding_is_saved_dismissed_and_fixed(root):
    with ScriptedOllama(write(FINDER), write(adds("testFuzz_a"))) as ollama, live(started(root, ollama)) as driven:
        first = driven.ended()
        assert (first.report.stop_reason, first.report.turns) == ("counterexample", 1)
        driven.idle(commands.SaveRegression("testFuzz_all"))
        (saved,) = (root / "test").glob("*Regression.t.sol")
        assert saved.read_text() == (root / first["testFuzz_all"].reproduction).read_text()
        assert "no property nope" in notices(driven.idle(commands.Dismiss("nope", "x")))
        assert driven.ended(commands.Dismiss("testFuzz_all", "Intended.")).report.outcome == "inconclusive"
        assert driven.ended(commands.AddTurns(1)).report.outcome == "held"
    with live(started(root)) as driven:
        later = driven.ended()
        assert (later.report.outcome, later["testFuzz_all"].dismissed) == ("held", "Intended.")
        (root / TARGET).write_text(TALLY.replace(FLAW, "oops"))
        failed = driven.ended(commands.FileSaved(TARGET))
        assert (failed.report.outcome, failed["testFuzz_all"].status) == ("error", Status.BROKEN)
        (root / TARGET).write_text(TALLY.replace(FLAW, "amount"))
        fixed = driven.ended(commands.FileSaved(TARGET))
        assert "Fixed: testFuzz_all" in notices(fixed.events)
        assert fixed.report.outcome == "held"


@pytest.mark.slow
def test_a_suspect_ends_nothing_and_is_broken_once_accepted(root):
    wrong = "function testFuzz_zero(uint64 amount) public { target.add(amount); assertEq(target.total(), 0); }"
    with ScriptedOllama(write(wrong), write(adds("testFuzz_a"))) as ollama, live(started(root, ollama)) as driven:
        report = driven.ended().report
        assert (report.outcome, report.stop_reason) == ("suspect", "finished")
        assert driven.ended(commands.Confirm("testFuzz_zero")).report.outcome == "counterexample"
    assert run(root, TARGET, builtins=False)["testFuzz_zero"].status is Status.BROKEN


@pytest.mark.slow
def test_news_of_our_own_write_does_not_undo_a_stop(root):
    with live(started(root, builtins=True)) as driven:
        driven.phase("fuzzing")
        assert driven.ended(commands.FileSaved(TEST_FILE), commands.Stop()).report.stop_reason == "stopped"
        assert driven.phase("idle") == [events.PhaseChanged("idle")]
        assert driven.ended(commands.RunForge()).report.stop_reason == "finished"


@pytest.mark.slow
def test_a_killed_run_resumes_with_its_conversation_locks_and_steering(root):
    with ScriptedOllama(write(FINDER), Stall(), write(adds("testFuzz_all", "5"))) as ollama:
        with live(session := started(root, ollama, keep_going=True)) as driven:
            driven.send(commands.Steer("Mind the pear."))
            assert ollama.stalled.wait(120)
            driven.send(commands.Steer("Mind the fig."))
            as_if_killed = journal_path(root, session.number).read_bytes() + b'{"torn'
        journal_path(root, session.number).write_bytes(as_if_killed)
        assert replayed_report(recorded_entries(root, session.number)).outcome == "counterexample"
        with live(resumed_run(root, session.number, lambda settings: settings)) as driven:
            ran = driven.ended()
    assert all(word in ollama.prompt(2) for word in ("pear", "fig", "[FAIL", "locked: testFuzz_all"))
    assert "is locked" in ollama.prompt(3)
    assert ran.report.outcome == "counterexample"
    assert "1e30" in (root / TEST_FILE).read_text()


@pytest.mark.slow
@pytest.mark.parametrize("phase", ["compiling", "fuzzing"])
def test_a_stop_or_an_edit_during_a_write_leaves_the_file_to_the_user(root, phase):
    script = [write(adds("testFuzz_a")), write(adds("testFuzz_b", "9")), write(adds("testFuzz_b", "9"))]
    with ScriptedOllama(*script) as ollama, live(started(root, ollama)) as driven:
        driven.phase("asking the model")
        driven.phase(phase)
        assert driven.ended(commands.Stop()).statuses == {}
        assert not forge_processes()
        driven.send(commands.AddTurns(3))
        driven.phase("asking the model")
        driven.phase(phase)
        (root / TEST_FILE).write_text((root / TEST_FILE).read_text() + "// Mine.\n")
        ran = driven.ended()
    assert "Not written" in ollama.prompt(2)
    assert (ran.statuses, ran.report.outcome) == ({"testFuzz_b": Status.HOLDS}, "held")
    assert (root / TEST_FILE).read_text().endswith("// Mine.\n")


@pytest.mark.slow
def test_a_change_of_function_narrows_the_task(root):
    with ScriptedOllama() as ollama, live(started(root, ollama, max_turns=1, builtins=True)) as driven:
        driven.ended()
        driven.idle(commands.UseFunction("clear"))
        driven.send(commands.AddTurns(1))
        driven.phase("asking the model")
        driven.ended()
    assert "properties of `clear` only" in ollama.prompt()


def test_the_model_is_not_asked_while_the_users_own_code_does_not_compile(root):
    run(root, TARGET, task="skeleton")
    broken = (root / TEST_FILE).read_text().replace("{}", "{\n    function test_mine() public { missing(); }\n}")
    (root / TEST_FILE).write_text(broken)
    with ScriptedOllama(write(adds("testFuzz_a"))) as ollama:
        ran = run(root, TARGET, ollama, builtins=False)
    assert (ran.report.outcome, ran.report.turns, ollama.chats) == ("inconclusive", 0, [])
    assert "until you make" in notices(ran.events)
    assert (root / TEST_FILE).read_text() == broken


def test_skeleton_writes_beside_a_foreign_file_and_stops(root):
    (root / "test").mkdir()
    (root / TEST_FILE).write_text("not ours")
    ran = run(root, TARGET, task="skeleton")
    assert (root / TEST_FILE).read_text() == "not ours"
    assert ran.report.test_file == "test/FuzzTally.t.sol"
    assert "left alone" in notices(ran.events)
    assert not ran.of(events.ForgeRan)


@pytest.mark.parametrize(
    ("target", "changes", "cause"),
    [(f"{TARGET}:Nope", {}, "Nope"), (TARGET, {"function": "nope"}, "nope"), (TARGET, {"model": "absent"}, "absent")],
)
def test_bad_input_gets_a_cause_and_a_remedy(root, target, changes, cause):
    with ScriptedOllama() as ollama:
        report = run(root, target, ollama, **changes).report
    assert report.outcome == report.stop_reason == "error"
    assert cause in report.summary
    assert "\n" in report.summary
    assert "Unexpected" not in report.summary
