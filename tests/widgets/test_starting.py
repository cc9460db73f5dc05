import threading

import pytest
from msgspec.structs import replace

from tests.widgets.scripted import SETTINGS, driving
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.results import Outcome
from tui_fuzzer.toolchain.fetching import Progress
from tui_fuzzer.toolchain.setup import Part

NO_TARGET = replace(SETTINGS, target="")


def lacking_the_model(monkeypatch, fetch):
    fetched = []
    part = Part(SETTINGS.model, 4_700_000_000, lambda *arguments: fetched.append(fetch(*arguments)))
    monkeypatch.setattr(
        "tui_fuzzer.toolchain.setup.missing_parts",
        lambda model, *_: [part] if model == SETTINGS.model and not fetched else [],
    )


@pytest.mark.usefixtures("forge")
async def test_without_a_target_the_user_picks_a_contract(tmp_path, monkeypatch):
    (tmp_path / "src").mkdir()
    (tmp_path / "foundry.toml").write_text("[profile.default]\n")
    (tmp_path / "src/All.sol").write_text("interface IPool {} contract Pool {} library Math {} // contract No {}")
    (tmp_path / "src/Latin.sol").write_bytes(b"// \xe9")
    monkeypatch.chdir(tmp_path)
    async with driving(settings=NO_TARGET, wait=False) as screen:
        await screen.until(lambda: "Pool" in screen.text())
        assert "IPool" not in screen.text()
        await screen.press("m", "a", "t", "h")
        assert "Pool" not in screen.text()
        await screen.press("enter")
        await screen.started()
        assert screen.run.settings.target == f"{tmp_path}/src/All.sol:Math"


async def test_outside_a_project_the_app_ends_with_the_remedy(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    async with driving(settings=NO_TARGET, wait=False) as screen:
        await screen.until(lambda: screen.app.link.report)
    assert screen.app.link.report.outcome is Outcome.ERROR
    assert "forge init" in screen.app.link.report.summary


async def test_a_fetch_shows_progress_and_can_be_stopped_and_tried_again(monkeypatch):
    may_finish = threading.Event()

    def fetch(cancel, on_progress):
        on_progress(Progress("Pulling", 1_000_000_000, 4_000_000_000))
        while not may_finish.is_set():
            cancel.sleep(0.02)

    lacking_the_model(monkeypatch, fetch)
    async with driving(size=(60, 20), wait=False) as screen:
        await screen.until(lambda: "about 4.7 GB" in screen.text())
        await screen.press("enter")
        await screen.until(lambda: "25%" in screen.text())
        await screen.press("ctrl+g")
        await screen.until(lambda: "Stopped." in screen.text())
        may_finish.set()
        await screen.press("enter")
        await screen.started()
        assert (screen.run.settings.model, screen.run.sent) == (SETTINGS.model, [])


async def test_after_a_failed_fetch_the_user_goes_on_with_no_model(monkeypatch):
    def fetch(cancel, on_progress):
        raise FuzzerError("Cannot reach [the] registry.", "Check the network.")

    lacking_the_model(monkeypatch, fetch)
    async with driving(size=(60, 20), wait=False) as screen:
        await screen.until(lambda: "Fetch" in screen.text())
        await screen.press("enter")
        await screen.until(lambda: "Cannot reach [the] registry." in screen.text())
        await screen.press("down", "down", "enter")
        await screen.started()
        assert screen.run.settings.model == "none"
