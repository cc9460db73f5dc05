import subprocess
import sys

import pytest

from tests.support.loopback import dead_url, family, refusing_proxy, serving, silent, survivors
from tests.support.real_ollama import no_running_ollama, ollama_program
from tests.support.scripted_ollama import ScriptedOllama
from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError, Stopped
from tui_fuzzer.toolchain import ollama
from tui_fuzzer.toolchain.fetching import Missing
from tui_fuzzer.toolchain.ollama import open_server
from tui_fuzzer.toolchain.ollama_process import server_environment


@pytest.fixture(autouse=True)
def _isolated():
    with no_running_ollama():
        yield


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TUI_FUZZER_CACHE", str(tmp_path / "my caché"))
    monkeypatch.setenv("PATH", str(tmp_path))
    return tmp_path / "my caché"


@pytest.fixture
def real(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(ollama_program().parent), prepend=":")
    monkeypatch.setenv("TUI_FUZZER_CACHE", str(tmp_path / "my caché"))


def chosen(host=None):
    with open_server(host, CancelToken()) as server:
        return server.models()


def test_the_argument_comes_before_the_variable_before_a_running_server(monkeypatch):
    with ScriptedOllama(name="a") as a, ScriptedOllama(name="b") as b, ScriptedOllama(name="c") as c:
        monkeypatch.setattr(ollama, "DEFAULT_URL", c.url)
        assert chosen() == ["c"]
        monkeypatch.setenv("OLLAMA_HOST", b.url.replace("http://127.0.0.1", "0.0.0.0"))
        assert chosen() == ["b"]
        assert chosen(a.url) == ["a"]


def test_the_users_server_is_left_alone():
    with ScriptedOllama() as scripted, open_server(scripted.url, CancelToken()) as server:
        server.interrupt()
        assert (server.owned, server.remote, len(scripted.requests)) == (False, None, 1)


def test_proxy_variables_are_ignored(monkeypatch):
    with ScriptedOllama() as scripted, refusing_proxy(monkeypatch) as proxy:
        assert chosen(scripted.url) == [scripted.name]
    assert proxy.requests == []


def test_a_named_server_that_is_down_is_not_replaced():
    with dead_url() as url, pytest.raises(FuzzerError, match=f"No Ollama answers at {url}"):
        chosen(url.replace("//", "//me:secret@"))


def test_another_kind_of_server_is_not_taken_for_ollama():
    with serving(lambda *_: (200, b"<html>")) as web, pytest.raises(FuzzerError, match="No Ollama answers"):
        chosen(web.url)


def test_a_stop_ends_the_wait_for_a_silent_server():
    cancel = CancelToken()
    with silent(cancel.cancel) as web, pytest.raises(Stopped), open_server(web.url, cancel):
        pass


def test_no_ollama_is_missing(empty_cache):
    with pytest.raises(Missing, match="tui-fuzzer setup"):
        chosen()


def test_a_server_that_cannot_start_is_quoted(empty_cache, tmp_path):
    (tmp_path / "ollama").write_text("#!/bin/sh\necho 'Error: no luck' >&2\nexit 1\n")
    (tmp_path / "ollama").chmod(0o755)
    with pytest.raises(FuzzerError, match="did not start:\nError: no luck"):
        chosen()


def test_our_server_restarts_at_the_same_url_and_ends_with_the_block(real):
    before = family()
    with open_server(None, CancelToken()) as server:
        assert (server.owned, server.remote, server.models()) == (True, None, [])
        first = family() - before
        server.interrupt()
        assert server.models() == []
        second = family() - before
        assert first and second and not survivors(first)
    server.interrupt()
    assert not survivors(second | family() - before)


def test_our_server_does_not_outlive_a_killed_process(real):
    script = f"""
from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.toolchain import ollama
ollama.DEFAULT_URL = {ollama.DEFAULT_URL!r}
with ollama.open_server(None, CancelToken()):
    input("up\\n")
"""
    with subprocess.Popen([sys.executable, "-c", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as owner:
        assert owner.stdout.readline() == b"up\n"
        started = family(owner.pid)
        owner.kill()
    assert started and not survivors(started)


def test_the_users_models_are_shared_unless_a_cache_was_chosen(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    for name in ("TUI_FUZZER_CACHE", "OLLAMA_MODELS", "OLLAMA_NO_CLOUD"):
        monkeypatch.delenv(name, raising=False)
    assert "OLLAMA_MODELS" not in server_environment("")

    (tmp_path / ".ollama/models").mkdir(parents=True)
    shared = server_environment("")
    assert shared["OLLAMA_MODELS"] == str(tmp_path / ".ollama/models")
    assert shared["OLLAMA_NOPRUNE"] == shared["OLLAMA_NO_CLOUD"] == "1"

    monkeypatch.setenv("OLLAMA_MODELS", str(tmp_path))
    monkeypatch.setenv("TUI_FUZZER_CACHE", str(tmp_path / "cache"))
    private = server_environment("")
    assert "OLLAMA_MODELS" not in private and private["HOME"].startswith(str(tmp_path.resolve() / "cache"))
