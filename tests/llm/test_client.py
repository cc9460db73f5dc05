import gc
import threading

import pytest

from tests.support.loopback import refusing_proxy, serving
from tests.support.scripted_ollama import Die, Refuse, Say, ScriptedOllama, Stall, TrailOff, call
from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError, Stopped
from tui_fuzzer.llm.client import Model, ReplyLost, ToolsUnsupported
from tui_fuzzer.llm.messages import Message, ToolCall

HELLO = [Message("user", "Hello")]


@pytest.fixture(autouse=True)
def _no_noise(caplog):
    """What asyncio logs would be printed over the screen."""
    yield
    gc.collect()
    assert not [record.getMessage() for record in caplog.get_records("call") if record.levelname == "ERROR"]


def model_of(server, cancel=None, **options):
    return Model(server.url, getattr(server, "name", "m"), cancel or CancelToken(), num_ctx=8192, **options)


def test_a_reply_is_streamed_and_counted():
    pieces = []
    with ScriptedOllama("A reply in several piéces.", call("read_file", path="a.sol"), context_length=4096) as server:
        model = model_of(server, seed=0)
        first = model.chat(HELLO, max_tokens=50, temperature=0, on_text=pieces.append)
        second = model.chat(HELLO, max_tokens=50)
    assert len(pieces) > 1 and "".join(pieces) == first.text == "A reply in several piéces."
    assert second.tool_calls == (ToolCall("read_file", {"path": "a.sol"}),)
    assert model.tokens.output == first.tokens.output + second.tokens.output
    assert server.chats[0]["options"] == {"num_ctx": 4096, "num_predict": 50, "seed": 0, "temperature": 0}


def test_a_prompt_that_would_overflow_is_not_sent():
    with ScriptedOllama() as server, pytest.raises(FuzzerError, match="room for 8,192"):
        model_of(server).chat([Message("user", "1" * 8000)], max_tokens=500)
    assert not server.chats


@pytest.mark.parametrize(("architecture", "think"), [("gpt-oss", "low"), ("gptoss", "low"), ("qwen3", False)])
def test_a_thinking_model_gets_room_to_think_and_its_thoughts_are_left_out(architecture, think):
    show = {"model_info": {"general.architecture": architecture}}
    with ScriptedOllama("Let me see {}.</think>\n\nYes.", capabilities=("thinking",), show=show) as server:
        model = model_of(server)
        assert model.chat(HELLO, max_tokens=160).text == "Yes."
    assert (server.chats[0]["think"], server.chats[0]["options"]["num_predict"]) == (think, 160 + 1024)
    assert model.window == 8192 - 1024


def test_the_wait_is_estimated_from_what_the_server_has_not_read_yet(tmp_path, monkeypatch):
    monkeypatch.setenv("TUI_FUZZER_CACHE", str(tmp_path))
    waits, long = [], [Message("system", "word " * 600), *HELLO]
    with ScriptedOllama("Hi.", reading_nanoseconds=3 * 10**9) as server:
        model = model_of(server)
        for messages in (long, [*long, Message("assistant", "Hi."), *HELLO]):
            model.chat(messages, max_tokens=50, on_reading=lambda *wait: waits.append(wait))
        model_of(server).chat(long, max_tokens=50, on_reading=lambda *wait: waits.append(wait))
    (first, first_seconds), (second, second_seconds), next_run = waits
    assert next_run == (first, first_seconds)
    assert first > 600 and second < 10
    assert first_seconds > 60 and second_seconds < 2
    assert [path for path, _ in server.requests].count("/api/generate") == 1


def test_a_cloud_model_is_recognised_under_an_alias():
    with ScriptedOllama(show={"remote_host": "https://cloud.example"}) as cloud, ScriptedOllama() as local:
        assert (model_of(cloud).cloud, model_of(local).cloud) == ("https://cloud.example", None)


@pytest.mark.parametrize(
    ("step", "cut"),
    [
        (Stall("round and " * 100), "repetition"),
        (Say("half", done_reason="length"), "length"),
        (TrailOff("0 0 0"), "repetition"),
    ],
)
def test_a_cut_reply_says_so(step, cut):
    with ScriptedOllama(step) as server:
        assert model_of(server).chat(HELLO, max_tokens=500).cut == cut


@pytest.mark.parametrize("said", ["", "Half a rep"])
def test_a_stop_hangs_up_on_a_silent_server(said):
    cancel = CancelToken()
    with ScriptedOllama(Stall(said), "Back.") as server:
        model = model_of(server, cancel)
        threading.Thread(target=lambda: server.stalled.wait() and cancel.cancel(), daemon=True).start()
        with pytest.raises(Stopped):
            model.chat(HELLO, max_tokens=50)
        assert server.hung_up.wait(30)
        cancel.reset()
        assert model.chat(HELLO, max_tokens=50).text == "Back."


@pytest.mark.parametrize(
    ("step", "kind", "words"),
    [
        (Die("Half a rep"), FuzzerError, "middle of a reply"),
        (Die(), FuzzerError, "middle of a reply"),
        (Refuse("requires more system memory"), FuzzerError, "smaller model"),
        (Refuse("m does not support tools", 400), ToolsUnsupported, "cannot call tools"),
        (Refuse("error parsing tool call: \x1b[2Jraw"), ReplyLost, "call: raw"),
        (Refuse("tool 'x' not found", text="Let me"), ReplyLost, "not found"),
        (Refuse("gone", 404), FuzzerError, "tui-fuzzer setup"),
    ],
)
def test_a_failure_names_its_cause_and_remedy(step, kind, words):
    with ScriptedOllama(step) as server, pytest.raises(kind, match=words) as raised:
        model_of(server).chat(HELLO, max_tokens=50)
    assert raised.value.remedy


def test_a_server_that_has_gone_is_reported():
    with ScriptedOllama() as server:
        model = model_of(server)
    with pytest.raises(FuzzerError, match="Cannot reach"):
        model.chat(HELLO, max_tokens=50)


@pytest.mark.parametrize("body", [b"<html>", b"[1]"])
def test_another_kind_of_server_is_reported(body):
    with serving(lambda *_: (200, body)) as web, pytest.raises(FuzzerError, match="does not follow"):
        model_of(web)


def test_proxy_variables_never_see_the_prompt(monkeypatch):
    with ScriptedOllama("Direct.") as server, refusing_proxy(monkeypatch) as proxy:
        model = model_of(server)
        model.load()
        assert model.chat(HELLO, max_tokens=50).text == "Direct."
    assert not proxy.requests


def test_a_redirect_is_not_followed():
    def redirect(method, path, body):
        return (200, b"{}") if path == "/api/show" else (307, b"", {"Location": elsewhere.url + path})

    with ScriptedOllama() as elsewhere, serving(redirect) as web, pytest.raises(FuzzerError, match="307"):
        model_of(web).chat(HELLO, max_tokens=50)
    assert not elsewhere.requests
