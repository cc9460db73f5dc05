import pytest
from click.testing import CliRunner

import tui_fuzzer.session
from benchmarks.projects import make_project
from tests.cli.scripted_engine import ScriptedSession
from tests.support.scripted_ollama import ScriptedOllama
from tui_fuzzer.cli import commands, installing
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.runs import recorded_entries
from tui_fuzzer.settings import DEFAULT_MODEL
from tui_fuzzer.toolchain.fetching import Progress
from tui_fuzzer.toolchain.setup import FALLBACK_MODEL, CannotPull, Part


@pytest.fixture(autouse=True)
def no_user_settings(monkeypatch, tmp_path):
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path))


@pytest.fixture
def fetched(monkeypatch):
    """The names of what was fetched, on a machine that lacks every model and cannot pull the default."""
    names = []

    def missing_parts(model, host, cancel):
        def fetch(cancel, on_progress):
            if model == DEFAULT_MODEL:
                raise CannotPull("No route.")
            for progress in (Progress("[/markup]"), Progress("weights", 1, 2), Progress("weights", 2, 2)):
                on_progress(progress)
            names.append(model)

        return [Part(model, 1_500_000, fetch)]

    monkeypatch.setattr(installing, "missing_parts", missing_parts)
    monkeypatch.setattr(installing, "sandbox_parts", list)
    monkeypatch.setattr(installing, "demo_model", lambda host, cancel: DEFAULT_MODEL)
    return names


def invoke(*arguments, answer=""):
    return CliRunner().invoke(commands, arguments, input=answer, standalone_mode=False)


@pytest.mark.parametrize(("answer", "expected"), [("y\n", ["tiny"]), ("n\n", []), ("", [])])
def test_setup_states_sizes_and_asks_first(fetched, answer, expected):
    result = invoke("setup", "--model", "tiny", answer=answer)
    assert "about 1.5 MB" in result.output
    assert fetched == expected
    assert isinstance(result.exception, FuzzerError) != bool(expected)


def test_the_fallback_is_announced(fetched):
    result = invoke("setup", "--yes")
    assert (result.return_value, fetched) == (0, [FALLBACK_MODEL])
    assert f"No route.\nUsing the smaller {FALLBACK_MODEL}" in result.output


def test_a_model_that_was_named_is_never_swapped(fetched):
    assert isinstance(invoke("setup", "--yes", "--model", DEFAULT_MODEL).exception, CannotPull)
    assert fetched == []


def test_each_demo_runs_in_a_fresh_copy(fetched, monkeypatch, tmp_path):
    example = make_project(tmp_path / "example", {installing.EXAMPLE_TARGET: "contract Escrow {}"})
    monkeypatch.setattr(installing, "EXAMPLE", example)
    monkeypatch.setattr(tui_fuzzer.session, "Session", ScriptedSession)
    monkeypatch.setenv("ENDING", "counterexample")
    monkeypatch.setenv("TUI_FUZZER_CACHE", str(tmp_path / "cache"))
    results = [invoke("demo", "--yes", "--seed", "4") for _ in range(2)]
    assert [result.return_value for result in results] == [1, 1]
    copies = list((tmp_path / "cache/demos").iterdir())
    assert sum(f"is in {copy}" in result.output for copy in copies for result in results) == 2
    settings = recorded_entries(copies[0], 1)[0].event.settings
    assert (settings.target, settings.model, settings.seed) == (installing.EXAMPLE_TARGET, FALLBACK_MODEL, 4)
    assert not (example / ".tui-fuzzer").exists()


def test_doctor_names_the_remedy(forge):
    with ScriptedOllama() as ollama:
        result = invoke("doctor", "--host", ollama.url, "--model", "absent")
    assert result.return_value == 2
    assert "ok    forge" in result.output
    assert "tui-fuzzer setup --model absent" in result.output
