import json
import re
from contextlib import contextmanager

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.support.loopback import family, serving, silent, survivors
from tests.support.scripted_ollama import ScriptedOllama
from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError, Stopped
from tui_fuzzer.toolchain.fetching import Missing
from tui_fuzzer.toolchain.hub_download import wanted
from tui_fuzzer.toolchain.models import CannotPull, fetch_model, ollama_name, resolve_model
from tui_fuzzer.toolchain.ollama import open_server


@pytest.fixture(autouse=True)
def _empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TUI_FUZZER_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("TUI_FUZZER_REGISTRIES_ONLY", "0")


@pytest.fixture
def server():
    with (
        ScriptedOllama(name="Coder:latest", other_models=["big:7b"]) as scripted,
        open_server(scripted.url, CancelToken()) as server,
    ):
        yield server


@contextmanager
def pulling(*steps):
    def respond(method, path, body):
        lines = steps if path == "/api/pull" else [{"version": "0.24.0", "models": []}]
        return 200, "\n".join(map(json.dumps, lines)).encode()

    with serving(respond) as mock, open_server(mock.url, CancelToken()) as server:
        yield server, mock


@pytest.mark.parametrize("spec", ["coder", "Coder:latest", "big:7b", "huge:cloud"])
def test_an_installed_model_resolves(server, spec):
    assert resolve_model(server, spec, CancelToken()) == spec


@pytest.mark.parametrize("spec", ["big", "coder:7b", "hf:org/repo"])
def test_an_absent_model_is_missing(server, spec):
    with pytest.raises(Missing, match=f"setup --model {spec}"):
        resolve_model(server, spec, CancelToken())


@pytest.mark.parametrize("spec", ["", "a b", "hf:repo", "hf:../x", "./absent", "absent.gguf", "~nobody-here/x", "a\0"])
def test_a_bad_name_is_not_something_to_fetch(spec):
    with pytest.raises(FuzzerError) as raised:
        ollama_name(spec)
    assert raised.value.remedy and not isinstance(raised.value, Missing)


@given(st.from_regex(r"hf:[A-Za-z0-9_][A-Za-z0-9_.-]*/[A-Za-z0-9_][A-Za-z0-9_.-]{0,95}", fullmatch=True))
def test_every_repository_gets_a_name_that_ollama_accepts(spec):
    assert re.fullmatch(r"[a-z0-9][a-z0-9.-]{0,79}:hf-\w{8}", ollama_name(spec))
    assert ollama_name(spec) != ollama_name(spec.replace("hf:", "hf:x", 1))


def test_a_local_model_is_named_by_its_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "coder").mkdir()
    assert ollama_name("coder") == "coder"
    (tmp_path / "coder/my modèle.gguf").write_bytes(b"1")
    name = ollama_name("coder")
    assert name.startswith("coder:local-") and name == ollama_name(str(tmp_path / "coder"))
    (tmp_path / "coder/my modèle.gguf").write_bytes(b"22")
    assert ollama_name("coder") != name


def test_a_pull_reports_all_layers_together():
    layers = [{"digest": "a", "total": 90, "completed": 90}, {"digest": "b", "total": 10, "completed": 4}]
    seen = []
    with pulling({"status": "pulling manifest"}, *layers, {"status": "success"}) as (server, _):
        assert fetch_model(server, "coder", CancelToken(), seen.append) == "coder"
    assert [(step.done, step.total) for step in seen] == [(0, None), (90, 90), (94, 100)]


@pytest.mark.parametrize(
    ("last", "words"), [({"error": "no such\x1b[2J host"}, "no such host"), ({"status": "verifying"}, "ended early")]
)
def test_a_failed_pull_says_why(last, words):
    with pulling({"status": "pulling manifest"}, last) as (server, _), pytest.raises(CannotPull, match=words):
        fetch_model(server, "coder", CancelToken())


def test_registries_only_never_pulls(monkeypatch):
    monkeypatch.setenv("TUI_FUZZER_REGISTRIES_ONLY", "1")
    with pulling({"status": "success"}) as (server, mock), pytest.raises(CannotPull, match="REGISTRIES_ONLY"):
        fetch_model(server, "coder", CancelToken())
    assert ("POST", "/api/pull") not in mock.requests


def test_an_unknown_repository_is_explained(server, monkeypatch):
    with serving(lambda *_: (404, b"{}", {"X-Error-Code": "RepoNotFound"})) as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        with pytest.raises(FuzzerError, match=r"Cannot download org/repo.*Not Found") as raised:
            fetch_model(server, "hf:org/repo", CancelToken())
    assert "Traceback" not in str(raised.value)


def test_a_stop_ends_a_download(server, monkeypatch):
    cancel, before, started = CancelToken(), family(), set()

    def stop():
        started.update(family() - before)
        cancel.cancel()

    with silent(stop) as hub, pytest.raises(Stopped):
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        fetch_model(server, "hf:org/repo", cancel)
    assert started and not survivors(started)


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        ("model.safetensors config.json run.py pytorch_model.bin onnx/a.json a.gguf", "model.safetensors config.json"),
        ("model.safetensors chat_template.jinja", "model.safetensors chat_template.jinja"),
        ("a-Q8_0.gguf a-q4_k_m-00001-of-00002.gguf a-Q4_K_M.gguf", "a-Q4_K_M.gguf"),
        ("a-Q8_0.gguf mmproj.gguf", "a-Q8_0.gguf"),
        ("config.json pytorch_model.bin", ""),
    ],
)
def test_only_what_ollama_needs_is_downloaded(names, expected):
    assert wanted(names.split()) == expected.split()
