"""Against real Ollama, which alone can say what it imports and how it renders a template."""

import itertools
import json
import shutil

import httpx
import pytest

from tests.support.loopback import serving
from tests.support.real_ollama import no_running_ollama, ollama_program
from tests.toolchain.toy_model import CONFIG, write_model
from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.toolchain.chat_templates import FORMATS
from tui_fuzzer.toolchain.models import fetch_model, ollama_name, resolve_model
from tui_fuzzer.toolchain.ollama import open_server

CHATML = ["<|im_start|>", "<|im_end|>"]
GRANITE = ["<|start_of_role|>", "<|end_of_role|>", "<|end_of_text|>", "<|tool_call|>"]
WITH_TOOLS = "{% if tools %}{{ tools | tojson }}{% endif %}"
RELEASED_GRANITE = (
    "{{ range .Messages }}<|start_of_role|>{{ .Role }}<|end_of_role|>{{ .Content }}<|end_of_text|>\n{{ end }}"
    "<|start_of_role|>assistant<|end_of_role|>"
)
TOOLS = [{"type": "function", "function": {"name": "write", "description": "Saves a test", "parameters": {}}}]
ARGUMENTS = {"code": 'a <= b && "é"\n', "runs": 3}
CALL = {"function": {"name": "write", "arguments": ARGUMENTS}}
TALK = [
    {"role": "system", "content": "RULES"},
    {"role": "user", "content": "QUESTION"},
    {"role": "assistant", "content": "", "tool_calls": [CALL, CALL]},
    {"role": "tool", "content": "RESULT"},
    {"role": "assistant", "content": "ANSWER"},
    {"role": "user", "content": "MORE"},
]


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PATH", str(ollama_program().parent), prepend=":")
        patch.setenv("TUI_FUZZER_CACHE", str(tmp_path_factory.mktemp("cache")))
        with no_running_ollama(), open_server(None, CancelToken()) as server:
            yield server


@pytest.fixture(scope="module")
def toy(server, tmp_path_factory):
    return fetch_model(server, str(write_model(tmp_path_factory.mktemp("toy") / "toy", CHATML)), CancelToken())


def post(server, path, **body):
    response = httpx.post(f"{server.url}/api/{path}", json={"stream": False, **body}, trust_env=False, timeout=120)
    assert response.is_success, response.text
    return response.json()


def has_tools(server, name):
    return "tools" in post(server, "show", model=name)["capabilities"]


def rendered(server, name, messages, tools=()):
    answer = post(server, "chat", model=name, messages=messages, tools=tools, _debug_render_only=True)
    return answer["_debug_info"]["rendered_template"]


def as_gguf(server, name, file):
    lines = post(server, "show", model=name)["modelfile"].splitlines()
    return shutil.copy(next(line.removeprefix("FROM ") for line in lines if line.startswith("FROM ")), file)


@pytest.mark.parametrize(
    ("tokens", "template", "expected"),
    [
        (GRANITE, WITH_TOOLS + "".join(GRANITE), True),
        (CHATML, WITH_TOOLS + "".join(CHATML), True),
        ([*CHATML, "<tool_call>"], "{{ 'You have no tools.' }}" + "".join(CHATML), False),
        (GRANITE, None, False),
    ],
)
def test_a_folder_and_its_gguf_get_tools_if_their_own_template_has_them(server, tmp_path, tokens, template, expected):
    first = fetch_model(server, str(write_model(tmp_path / "m", tokens, template)), CancelToken())
    second = fetch_model(server, str(as_gguf(server, first, tmp_path / "m.gguf")), CancelToken())
    for name in (first, second):
        facts = post(server, "show", model=name)
        assert ("tools" in facts["capabilities"]) == expected
        assert tokens[0] in facts["template"] and tokens[0] in facts["parameters"]


def test_a_template_in_a_file_of_its_own_counts(server, tmp_path):
    folder = write_model(tmp_path / "m", CHATML)
    (folder / "chat_template.jinja").write_text(WITH_TOOLS + "{% generation %}" + "".join(CHATML))
    assert has_tools(server, fetch_model(server, str(folder), CancelToken()))


@pytest.mark.parametrize(("chat", "style"), [(chat, style) for chat in FORMATS for style in (*chat.tool_styles, None)])
def test_a_prompt_only_grows_and_a_started_answer_stays_open(server, toy, chat, style):
    post(server, "create", model="styled", template=chat.template(style), **{"from": toy})
    tools, talk = (TOOLS, TALK) if style else ([], TALK[:2] + TALK[4:])

    prompts = [rendered(server, "styled", talk[:count], tools) for count in range(2, len(talk) + 1)]

    assert all(longer.startswith(shorter) for shorter, longer in itertools.pairwise(prompts))
    turn = f"{chat.before_role}assistant{chat.after_role}"
    assert prompts[-2].endswith(f"{turn}ANSWER")
    assert prompts[-1].endswith(f"MORE{chat.end}{chat.after_end}{turn}")
    if style:
        assert prompts[-1].count(json.dumps(ARGUMENTS, ensure_ascii=False) + "}") == 2
        assert prompts[-1].count("Saves a test") == prompts[-1].count("RESULT") == 1
        assert "Saves a test" in rendered(server, "styled", talk[1:2], tools)
        # A question without tools shares the system message with one that has them.
        assert prompts[0].startswith(rendered(server, "styled", talk[:2]).partition(chat.end)[0])


@pytest.mark.parametrize("files_are_kept", [True, False])
def test_an_earlier_import_gets_todays_template(server, tmp_path, files_are_kept):
    folder = write_model(tmp_path / "m", GRANITE, WITH_TOOLS + "".join(GRANITE))
    imported = fetch_model(server, str(folder), CancelToken())
    spec = str(folder) if files_are_kept else "hf:org/granite"
    post(server, "create", model=ollama_name(spec), template=RELEASED_GRANITE, **{"from": imported})
    assert not has_tools(server, ollama_name(spec))

    assert "<|tool_call|>" in rendered(server, resolve_model(server, spec, CancelToken()), TALK, TOOLS)


def test_an_earlier_import_with_no_tool_token_stays_without_tools(server, toy):
    old = "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}<|im_start|>assistant\n"
    post(server, "create", model=ollama_name("hf:org/small"), template=old, **{"from": toy})
    name = resolve_model(server, "hf:org/small", CancelToken())
    assert not has_tools(server, name) and rendered(server, name, TALK[1:2] + TALK[4:5]).endswith("ANSWER")


@pytest.mark.parametrize(
    ("config", "cause"),
    [
        ({"architectures": ["NoSuchForCausalLM"]}, 'unsupported architecture "NoSuchForCausalLM"'),
        ({**CONFIG, "quantization_config": {"quant_method": "awq"}}, "already quantized with awq"),
        (None, "no config.json"),
    ],
)
def test_a_folder_that_ollama_cannot_convert_is_refused_before_its_weights_are_read(server, tmp_path, config, cause):
    (tmp_path / "model.safetensors").write_bytes(b"weights")
    if config:
        (tmp_path / "config.json").write_text(json.dumps(config))
    seen, before = [], set(server.models())
    with pytest.raises(FuzzerError, match=cause) as raised:
        fetch_model(server, str(tmp_path), CancelToken(), seen.append)
    assert ".gguf" in raised.value.remedy and not seen and set(server.models()) == before


def test_a_repository_that_ollama_cannot_convert_is_refused_before_its_weights_are_fetched(server, monkeypatch):
    config, commit = b'{"architectures": ["NoSuchForCausalLM"]}', "a" * 40
    files = [{"rfilename": "model.safetensors", "size": 10**10}, {"rfilename": "config.json", "size": len(config)}]

    def respond(_method, path, _body):
        if path.startswith("/api/models/org/repo"):
            return 200, json.dumps({"id": "org/repo", "sha": commit, "siblings": files}).encode()
        return (200, config, {"ETag": '"1"', "X-Repo-Commit": commit}) if "config.json" in path else (404, b"")

    with serving(respond) as hub, pytest.raises(FuzzerError, match=r"cannot import hf:org/repo.*NoSuchForCausalLM"):
        monkeypatch.setenv("HF_ENDPOINT", hub.url)
        fetch_model(server, "hf:org/repo", CancelToken())
    assert not [path for _, path in hub.requests if "safetensors" in path]
