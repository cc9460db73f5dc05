"""With no sandbox, nothing runs without the user's own word."""

import gc

import pytest
from click.testing import CliRunner

from benchmarks.projects import make_project
from tests.support.sandboxes import only
from tests.support.tally import TALLY
from tests.widgets.scripted import driving, hold_steady
from tui_fuzzer.cli import commands, installing
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.toolchain import setup
from tui_fuzzer.toolchain.sandbox import NO_SANDBOX, Sandbox, is_permitted
from tui_fuzzer.toolchain.setup import Part


@pytest.fixture(autouse=True)
def _no_sandbox_works(monkeypatch, tmp_path):
    only(monkeypatch, NO_SANDBOX)
    hold_steady(monkeypatch)
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))


def offering(monkeypatch, *fetches):
    parts = [Part("bubblewrap", 2_000_000, fetch) for fetch in fetches]
    monkeypatch.setattr(setup, "sandbox_parts", lambda: parts)
    monkeypatch.setattr(installing, "sandbox_parts", lambda: parts)


def unreachable(*_):
    raise FuzzerError("Cannot fetch bubblewrap.")


def invoke(*arguments, answer=""):
    gc.collect()  # An earlier run holds its target until its process ends, and here they share one.
    return CliRunner().invoke(commands, arguments, input=answer, standalone_mode=False)


def test_a_headless_run_needs_the_flag_whatever_a_file_or_a_variable_says(tmp_path, forge, monkeypatch):
    files = {"src/Tally.sol": TALLY, "tui-fuzzer.toml": "no-sandbox = true\nsandbox = false\n"}
    monkeypatch.chdir(make_project(tmp_path / "p", files))
    monkeypatch.setenv("TUI_FUZZER_NO_SANDBOX", "1")

    result = invoke("src/Tally.sol", "--model", "none")

    assert result.return_value == 2 and "--no-sandbox" in result.output
    assert not (tmp_path / "p/test").exists()

    result = invoke("skeleton", "src/Tally.sol", "--model", "none", "--no-sandbox")
    assert result.return_value == 0 and "sandbox: none" in result.output, result.output

    only(monkeypatch, NO_SANDBOX)
    result = invoke("resume")
    assert result.return_value == 2 and "--no-sandbox" in result.output


@pytest.mark.parametrize("answer", ["y\n", "n\n"])
def test_setup_goes_on_without_bubblewrap_and_says_what_that_means(monkeypatch, answer):
    offering(monkeypatch, unreachable)
    monkeypatch.setattr(installing, "missing_parts", lambda *_: [])
    result = invoke("setup", "--model", "none", answer=answer)
    assert result.return_value == 0 and "No sandbox works here" in result.output
    assert ("Cannot fetch bubblewrap" in result.output) == (answer == "y\n")


@pytest.mark.parametrize("key", ["enter", "escape"])
async def test_the_app_asks_and_a_stray_key_does_not_consent(monkeypatch, key):
    offering(monkeypatch)
    async with driving(size=(60, 20), wait=False) as screen:
        await screen.until(lambda: "No sandbox works here" in screen.text())
        await screen.press(key)
        await screen.until(lambda: screen.app._exit)
    assert not is_permitted(NO_SANDBOX)


async def test_after_a_failed_fetch_the_user_may_still_consent(monkeypatch):
    offering(monkeypatch, unreachable)
    async with driving(size=(60, 20), wait=False) as screen:
        for shown, keys in [
            ("Fetch bubblewrap", ["enter"]),
            ("about 2.0 MB", ["enter"]),
            ("Cannot fetch bubblewrap", ["down", "enter"]),
            ("I trust this project", ["down", "down", "enter"]),
        ]:
            await screen.until(lambda shown=shown: shown in screen.text())
            await screen.press(*keys)
        await screen.started()
    assert is_permitted(NO_SANDBOX)


async def test_a_fetched_sandbox_needs_no_consent(monkeypatch):
    offering(monkeypatch, lambda *_: only(monkeypatch, Sandbox("fetched")))
    async with driving(size=(60, 20), wait=False) as screen:
        for shown in ("Fetch bubblewrap", "about 2.0 MB"):
            await screen.until(lambda shown=shown: shown in screen.text())
            await screen.press("enter")
        await screen.started()
    assert not is_permitted(NO_SANDBOX)
