from contextlib import nullcontext
from pathlib import Path

import pytest

from tests.widgets.scripted import (
    FINDING_TURN,
    REJECTION,
    REPORT,
    SCORE,
    SKELETON,
    TARGET,
    TARGET_FILE,
    TEST_FILE,
    WRITTEN,
    driving,
)
from tui_fuzzer import commands, events
from tui_fuzzer.files import write_atomically
from tui_fuzzer.widgets.code.listing import Listing
from tui_fuzzer.widgets.terminal import editor_command, run_editor


async def save(screen, root, file, text):
    """By renaming, as editors do. Again and again, because the watcher takes a moment to start."""
    screen.run.sent.clear()

    def noticed():
        if commands.FileSaved(file) in screen.run.sent:
            return True
        write_atomically(root / file, text)
        return False

    await screen.until(noticed, every=0.3)
    await screen.emit()


async def test_a_draft_streams_in_shows_its_errors_and_goes_when_the_run_ends(opening):
    async with driving(opening, (80, 24)) as screen:
        await screen.emit(events.DraftStreamed(WRITTEN[: WRITTEN.index('tal");')]))
        assert "being written" in screen.text("CodePane")
        assert 'before - amount, "to' in screen.text("CodePane")
        await screen.emit(*REJECTION)
        assert "E 12+" in screen.text("CodePane")
        assert "Undeclared identifier." in screen.text("CodePane")
        await screen.emit(events.RunEnded(REPORT))
        assert "version 1" in screen.text("CodePane")
        assert "assertEq" not in screen.text("CodePane")


async def test_an_earlier_version_is_shown_and_restored(opening):
    async with driving([*opening, *FINDING_TURN]) as screen:
        assert "✗  8+" in screen.text("CodePane")
        await screen.press("f3", "r", "[", "[")
        assert "version 1 of 2" in screen.text("CodePane")
        assert "testFuzz" not in screen.text("CodePane")
        await screen.press("r")
        assert screen.run.sent == [commands.RestoreVersion(1)]


async def test_a_draft_does_not_pull_the_user_from_the_harness(opening):
    async with driving(opening) as screen:
        await screen.press("f3", "h")
        await screen.emit(events.DraftStreamed(WRITTEN))
        assert "✓ 4      function invariant_solvent" in screen.text("CodePane")


async def test_saves_show_at_once_and_reach_the_engine(opening, tmp_path):
    async with driving([*opening, events.MutantsJudged(SCORE)]) as screen:
        for remark in ("// first", "// second"):
            await save(screen, tmp_path, TEST_FILE, SKELETON + remark)
            assert f"8+ {remark}" in screen.text("CodePane")
        await screen.press("f3", "c")
        for expected in ("◆ 17", "survived: > → >=", "◇ 12", "○ 19"):
            assert expected in screen.text("CodePane")
        await save(screen, tmp_path, TARGET_FILE, "// fixed\n" + TARGET)
        assert "// fixed" in screen.text("CodePane")
        assert "survived" not in screen.text()


async def test_the_editor_opens_at_the_selected_line(opening, tmp_path, monkeypatch):
    log = tmp_path / "arguments"
    monkeypatch.setenv("EDITOR", f"sh -c 'echo \"$@\" > {log}' editor")
    async with driving([*opening, events.MutantsJudged(SCORE)]) as screen:
        monkeypatch.setattr(screen.app, "suspend", nullcontext)
        await screen.press("f3", "c", "n", "n", "e")
        assert log.read_text() == f"+17 {tmp_path / TARGET_FILE}\n"


@pytest.mark.parametrize(
    ("editor", "command"),
    [
        ("", ["vi", "+3", "/my project/A.sol"]),
        ("code --wait", ["code", "--wait", "--goto", "/my project/A.sol:3"]),
        ("/opt/hx", ["/opt/hx", "/my project/A.sol:3"]),
    ],
)
def test_each_editor_gets_the_line_in_its_own_way(monkeypatch, editor, command):
    monkeypatch.setenv("EDITOR", editor)
    assert editor_command(Path("/my project/A.sol"), 3) == command


@pytest.mark.parametrize("editor", ["/no/such/editor", "'unclosed"])
def test_an_editor_that_cannot_start_gets_a_remedy(monkeypatch, tmp_path, editor):
    monkeypatch.setenv("EDITOR", editor)
    assert "Set $VISUAL or $EDITOR" in run_editor(tmp_path / "A.sol", 1)


def test_a_file_with_a_bom_and_crlf_is_listed_like_a_clean_one():
    def listed(text):
        return [(block.gutter.plain, block.body.plain, block.body.spans) for block in Listing(text).blocks()]

    assert listed("\ufeff" + TARGET.replace("\n", "\r\n")) == listed(TARGET)
