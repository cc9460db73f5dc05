import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import pytest

from tui_fuzzer.runs import recorded_entries

REPOSITORY = Path(__file__).parents[2]


@pytest.fixture
def root(tmp_path):
    root = tmp_path / "my prøject"
    (root / "src").mkdir(parents=True)
    (root / "foundry.toml").touch()
    (root / "src/Vault.sol").write_text("contract Vault {}")
    return root


def start(root, *arguments, ending="held", env=(), **options):
    places = {"XDG_CONFIG_HOME": str(root.parent), "TUI_FUZZER_CACHE": str(root.parent / "cache")}
    environment = os.environ | places | {"PYTHONPATH": str(REPOSITORY), "ENDING": ending} | dict(env)
    options = {"cwd": root, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT} | options
    command = [sys.executable, "-m", "tests.cli.scripted_engine", *arguments]
    return subprocess.Popen(command, env=environment, stdin=subprocess.DEVNULL, encoding="utf-8", **options)


def run(root, *arguments, **options):
    with start(root, *arguments, **options) as process:
        output = process.communicate()[0]
    assert "Traceback" not in output
    return process.returncode, output


@contextmanager
def waiting(root, *arguments):
    with start(root, *arguments, ending="wait") as process:
        try:
            assert any("waiting" in line for line in process.stdout)
            yield process
        finally:
            process.kill()


def saved(root):
    return json.loads((root / "out.json").read_text())


@pytest.mark.parametrize(("ending", "code"), [("held", 0), ("counterexample", 1), ("error", 2), ("suspect", 3)])
def test_the_outcome_sets_the_exit_code_and_the_report(root, ending, code):
    assert run(root, "--json", "out.json", "src/Vault.sol", ending=ending)[0] == code
    assert (saved(root)["schema"], saved(root)["outcome"]) == (1, ending)


def test_the_log_is_inert_and_ends_with_paths_that_open_from_here(root):
    _, output = run(root, "Vault.sol", cwd=root / "src", ending="counterexample")
    assert "Here it is." in output
    assert not any(each in output for each in ("\x1b", "##[", "\n::"))
    assert "expected 1, got 2" in output
    assert f"Reproduction: {root}/.tui-fuzzer/runs/1/RoundTrip.t.sol" in output


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["src/Gone.sol"], "There is no file src/Gone.sol"),
        ([], "No target"),
        (["src/Vault.sol", "--fuzz-runs", "0"], "--fuzz-runs is wrong"),
        (["src/Vault.sol", "--fixture", "test/Gone.sol:Base"], "no fixture"),
        (["src/Vault.sol", "--nonsense"], "--nonsense"),
        (["resume"], "Nothing has been fuzzed"),
    ],
)
def test_an_error_before_the_run_replaces_an_old_report(root, arguments, cause):
    (root / "out.json").write_text('{"outcome": "held"}')
    code, output = run(root, *arguments, "--json", "out.json")
    assert (code, saved(root)["outcome"]) == (2, "error")
    assert cause in output
    assert cause in saved(root)["summary"]


def test_a_forgotten_file_name_does_not_cost_the_contract(root):
    assert run(root, "--json", "src/Vault.sol")[0] == 2
    assert (root / "src/Vault.sol").read_text() == "contract Vault {}"


def test_the_report_can_go_to_a_pipe(root):
    os.mkfifo(root / "pipe")
    with start(root, "src/Vault.sol", "--json", "pipe"):
        assert json.loads((root / "pipe").read_text())["outcome"] == "held"
    assert (root / "pipe").is_fifo()


def test_an_unexpected_exception_keeps_the_findings(root):
    code, output = run(root, "src/Vault.sol", "--json", "out.json", ending="crash")
    assert (code, saved(root)["outcome"]) == (2, "error")
    assert "Unexpected KeyError" in output
    assert [each["status"] for each in saved(root)["properties"]] == ["holds", "broken"]
    assert "Traceback" in (root.parent / "cache/last-crash.txt").read_text()


@pytest.mark.parametrize("number", [signal.SIGHUP, signal.SIGINT, signal.SIGTERM])
def test_a_signal_ends_the_run_with_its_report(root, number):
    with waiting(root, "src/Vault.sol", "--json", "out.json") as process:
        process.send_signal(number)
        assert process.wait() == 128 + number
    assert saved(root)["stop_reason"] == "stopped"


def test_a_closed_pipe_changes_nothing(root):
    with start(root, "src/Vault.sol", "--json", "out.json", ending="counterexample") as process:
        process.stdout.close()
    assert (process.returncode, saved(root)["outcome"]) == (1, "counterexample")


def test_an_ascii_locale_changes_nothing(root):
    ascii_only = {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    code, output = run(root, "src/Vault.sol", ending="counterexample", env=ascii_only)
    assert (code, output.isascii()) == (1, True)
    assert "≥ é" in run(root, "report", env=ascii_only)[1]


def test_a_killed_run_is_listed_reported_and_resumed(root):
    (root / "out.json").write_text('{"outcome": "held"}')
    with waiting(root, "src/Vault.sol", "--seed", "7", "--rule", "no free money", "--json", "out.json"):
        assert "running" in run(root, "runs")[1]
        assert "still going" in run(root, "resume")[1]
    assert not (root / "out.json").exists()
    assert "inconclusive (killed)" in run(root, "runs")[1]
    assert json.loads(run(root, "report", "--format", "json")[1])["outcome"] == "inconclusive"

    code, output = run(root, "resume", "1", "--max-turns", "3")
    assert (code, "fuzz after 20 events" in output) == (0, True)
    settings = [entry.event.settings for entry in recorded_entries(root, 1) if hasattr(entry.event, "settings")][-1]
    assert (settings.seed, settings.rules, settings.max_turns) == (7, ("no free money",), 3)


def test_a_run_that_is_refused_does_not_hide_the_one_that_does_the_work(root):
    with waiting(root, "src/Vault.sol") as working:
        code, output = run(root, "src/Vault.sol:Vault", "--json", "out.json")
        assert (code, saved(root)["outcome"], "Another run is working" in output) == (2, "error", True)
        working.terminate()
        working.wait()
    assert "invariant_total" in run(root, "report", "--format", "json")[1]
    assert "Run 1:" in run(root, "resume")[1]


def test_decisions_come_only_from_the_flags_of_this_very_command(root):
    def decisions(number):
        started = [entry.event for entry in recorded_entries(root, number) if hasattr(entry.event, "settings")]
        return [(each.settings.accept_changes, each.settings.waive) for each in started]

    run(root, "src/Vault.sol", "--accept-changes", "--waive", "a", "--waive", "b(uint256)")
    run(root, "resume")
    run(root, "resume", "--accept-changes")
    assert decisions(1) == [(True, ("a", "b(uint256)")), (False, ()), (True, ())]

    (root / "tui-fuzzer.toml").write_text('accept_changes = true\nwaive = ["a"]')
    assert "Ignoring `accept_changes`" in run(root, "src/Vault.sol", env={"TUI_FUZZER_ACCEPT_CHANGES": "1"})[1]
    assert decisions(2) == [(False, ())]


def test_skeleton_and_mutate_pass_their_task_and_are_not_resumed_by_default(root):
    run(root, "src/Vault.sol")
    code, output = run(root, "skeleton", "src/Vault.sol", ending="inconclusive")
    assert (code, "skeleton after 0" in output) == (0, True)
    assert "mutate after 0" in run(root, "mutate", "src/Vault.sol")[1]
    assert "Run 1:" in run(root, "resume")[1]


@pytest.mark.parametrize(
    ("words", "offer"), [("res", "plain,resume"), ("src/V", "file,src/V"), ("--fuzz", "plain,--fuzz-runs")]
)
def test_completion(root, words, offer):
    shell = {"_TUI_FUZZER_COMPLETE": "bash_complete", "COMP_WORDS": f"tui-fuzzer {words}", "COMP_CWORD": "1"}
    assert run(root, env=shell)[1].split() == [offer]


def test_starting_imports_nothing_heavy():
    code = "import sys, tui_fuzzer.cli; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert {"textual", "httpx", "ollama", "jinja2", "rich", "tree_sitter", "tui_fuzzer.session"}.isdisjoint(loaded)
