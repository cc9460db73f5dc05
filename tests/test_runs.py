import resource
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.sample_run import BROKEN, HOLDS, progress
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.events import DraftStreamed, Notice, ReplyChunk, RunStarted
from tui_fuzzer.journal import FORMAT, Journal, read_journal
from tui_fuzzer.reports.replay import replayed_report
from tui_fuzzer.runs import journal_path, new_run, recorded_entries, resumed_run
from tui_fuzzer.settings import Settings

FORMAT_1 = Path(__file__).parent / "fixtures/journal-format-1.jsonl"


@pytest.fixture
def root(tmp_path, monkeypatch):
    for name in ("foundry.toml", "src/Vault.sol", "test/Base.sol"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    monkeypatch.chdir(tmp_path / "src")
    return tmp_path


def started(**settings):
    """A run, its journalling emit, and what that has passed on."""
    run, seen = new_run(Settings(target="Vault.sol", **settings)), []
    emit = run.journalling(seen.append)
    emit(RunStarted(run.number, str(run.root), run.settings))
    return run, emit, seen


def resume(root, number=None):
    run = resumed_run(root, number, lambda recorded: recorded)
    run.close()
    return run


def test_paths_become_relative_to_the_root(root):
    run = new_run(Settings(target="Vault.sol:Vault", fixture="../test/Base.sol:Base"))
    assert (run.root, run.settings.target, run.settings.fixture) == (root, "src/Vault.sol:Vault", "test/Base.sol:Base")


def test_runs_that_start_together_get_their_own_numbers(root):
    with ThreadPoolExecutor(8) as pool:
        runs = list(pool.map(new_run, [Settings(target="Vault.sol")] * 24))
    assert sorted(run.number for run in runs) == list(range(1, 25))


def test_all_but_streamed_events_come_back_in_the_order_they_were_seen(root):
    run, emit, seen = started()
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(emit, progress() * 5))
    run.close()
    assert len(seen) == 1 + 5 * len(progress())
    assert list(resume(root).history) == [each for each in seen if not isinstance(each, ReplyChunk | DraftStreamed)]


def test_a_run_that_never_started_is_passed_over(root):
    started()[0].close()
    new_run(Settings(target="Vault.sol")).close()
    assert resume(root).number == 1
    with pytest.raises(FuzzerError, match="no run 2"):
        resume(root, 2)


def test_a_full_disk_warns_once_and_loses_nothing(root):
    run, emit, seen = started()
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (journal_path(root, 1).stat().st_size + 10, limits[1]))
    try:
        emit(Notice("one"))
        emit(Notice("two"))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    emit(Notice("three"))
    run.close()
    assert [each.level for each in seen[1:]] == ["warning", "info", "info", "info"]
    assert [each.text for each in resume(root).history[1:]] == ["one", "two", "three"]


@given(st.integers(len(b'{"format":1}'), FORMAT_1.stat().st_size), st.text(st.characters()))
def test_a_journal_torn_anywhere_can_be_continued(tmp_path, length, text):
    path = tmp_path / "torn.jsonl"
    path.write_bytes(FORMAT_1.read_bytes()[:length])
    journal = Journal(path)
    journal.append(Notice(text + "\ud800"), "fuzz")
    journal.close()
    *kept, last = read_journal(path)
    assert kept == read_journal(FORMAT_1)[: FORMAT_1.read_bytes()[: length + 1].count(b"\n") - 1]
    assert last.event == Notice(text.encode(errors="replace").decode() + "?")


def test_format_1_still_opens(root):
    """The fixture is never regenerated: users keep journals like it."""
    journal_path(root, 1).parent.mkdir(parents=True)
    shutil.copy(FORMAT_1, journal_path(root, 1))
    assert len(resume(root).history) == FORMAT_1.read_bytes().count(b"\n") - 1
    report = replayed_report(recorded_entries(root, 1))
    assert [(each.name, each.status, each.story) for each in report.properties] == [
        (each.name, each.status, each.story) for each in (HOLDS, BROKEN)
    ]


def test_a_newer_format_is_refused_and_left_as_it_is(root):
    journal_path(root, 1).parent.mkdir(parents=True)
    journal_path(root, 1).write_text(text := f'{{"format": {FORMAT + 1}}}\nanything')
    with pytest.raises(FuzzerError, match="Upgrade"):
        resume(root)
    assert journal_path(root, 1).read_text() == text


def test_a_cloned_run_cannot_reach_outside(root):
    run, emit, _ = started()
    emit(RunStarted(1, "/", Settings(target="../Other.sol")))
    run.close()
    with pytest.raises(FuzzerError, match="not in this project"):
        resume(root)
    (run.folder / "drafts").symlink_to(root / "src")
    with pytest.raises(FuzzerError, match="symbolic link"):
        resume(root)


def test_a_password_stays_out_of_the_journal(root):
    started(host="https://me:secret@models.example")[0].close()
    assert resume(root).settings.host == "https://models.example"
