"""tests/fixtures/first-layout was written by version 0.1.0 at commit 6812815, with a scripted model.

Bank's files are as it left them. Locker's setup, handler, built-in properties and test file were then edited, and so
were Vm.sol, Actors.sol and Actions.sol. Its last tests hold only while those edits are in effect.
"""

import re
import shutil
from pathlib import Path

import pytest

from benchmarks.projects import plain_forge
from tests.support.checkouts import clone, edit, findings, kept_files, said
from tests.support.running import run
from tui_fuzzer.harness.stamps import content_digest
from tui_fuzzer.harness.upgrade import released_digests, with_todays_members
from tui_fuzzer.runs import resumed_run
from tui_fuzzer.solidity.members import members_of

STORED = Path(__file__).parents[1] / "fixtures/first-layout"
LOCKER = "src/Locker.sol"
QUICK = {"FOUNDRY_FUZZ_RUNS": "8", "FOUNDRY_INVARIANT_RUNS": "2", "FOUNDRY_INVARIANT_DEPTH": "20"}


@pytest.fixture
def project(tmp_path, forge):
    return clone(STORED, tmp_path)


def members(root, path):
    return {each.text for each in members_of((root / "test" / path).read_text())}


def test_it_passes_with_every_edit_under_our_run_and_under_plain_forge(project, compilers):
    ran = run(project, LOCKER)

    assert ran.report.outcome == "held", ran.report.summary
    origins = {"testFuzz_depositStaysWithinCap": "model", "testFuzz_holdsWhatWasPutIn": "user"}
    assert {name: ran[name].origin for name in origins} == origins
    resting_on_edits = ("invariant_capStaysClose", "testFuzz_holdsWhatWasPutIn", "testFuzz_depositAtAnyFee")
    assert {ran.statuses[name] for name in (*resting_on_edits, "testFuzz_ownerStays")} == {"holds"}
    assert "testFuzz_noValueFromNothing" not in ran.statuses
    assert re.search("you may have deleted them.*testFuzz_noValueFromNothing", said(ran))
    for path in ("Fuzz.t.sol", "fuzz/Locker/Setup.sol", "fuzz/Locker/Handler.sol", "fuzz/Locker/Builtins.t.sol"):
        assert members(project, path) >= members(STORED, path)
    done = plain_forge(project, compilers, "test", "--fuzz-seed", "1", env=QUICK)
    assert done.returncode == 0, done.stdout + done.stderr

    upgraded = kept_files(project)
    run(project, LOCKER, task="skeleton")
    assert kept_files(project) == upgraded


@pytest.mark.slow
def test_an_unedited_harness_keeps_its_properties_and_passes(project):
    ran = run(project, "src/Bank.sol")
    assert ran.report.outcome == "held", ran.report.summary
    stored = re.findall(r"function (test\w+)", (STORED / "test/fuzz/Bank/Builtins.t.sol").read_text())
    assert {ran.statuses[name] for name in stored} == {"holds"}


@pytest.mark.slow
def test_its_edited_handler_calls_a_new_function(project):
    sweep = "function sweep() external { token.transfer(msg.sender, total); }\n    function setCap"
    edit(project / LOCKER, "function setCap", sweep)
    ran = run(project, LOCKER)
    assert findings(ran)["testFuzz_solvency_total"] == "broken"
    assert ran.report.calls["sweep()"].ok


@pytest.mark.slow
def test_its_last_run_is_resumed(project):
    (project / ".tui-fuzzer/runs/3").mkdir(parents=True)
    shutil.move(project / "journal.jsonl", project / ".tui-fuzzer/runs/3")
    resumed = resumed_run(project, None, lambda settings: settings)
    try:
        report = resumed.open(lambda _: None, interactive=False).run()
    finally:
        resumed.close()
    assert (report.outcome, report.target) == ("held", "src/Locker.sol:Locker")


def test_the_members_that_it_shipped_are_known():
    for name in ("Values.sol", "Assertions.sol", "stand-ins/FuzzERC20.sol"):
        shipped = members_of((STORED / "test/fuzz" / name).read_text())
        assert {content_digest(each.text) for each in shipped} <= released_digests()


def test_an_edited_shared_file_gets_todays_version_of_all_that_was_not_edited():
    edited = (STORED / "test/fuzz/Actors.sol").read_text().replace("\n", "\r\n")
    today = edited.replace("\r\n", "\n").replace("1_800_000_000", "1").replace("2 ** 132", "2 ** 140")
    today = today.replace("    /// Runs before", "    uint256 internal fresh;\n    /// Runs before")
    upgraded = with_todays_members(edited, today)
    assert all(part in upgraded for part in ("1_800_000_000", "2 ** 140", "uint256 internal fresh;\r\n"))
    assert with_todays_members(upgraded, today) == upgraded
