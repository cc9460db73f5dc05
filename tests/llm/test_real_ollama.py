import json
import shutil
from pathlib import Path

import ollama
import pytest

from tests.support.loopback import family, survivors
from tests.support.real_ollama import TINY_MODEL, no_running_ollama, ollama_program
from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError, Stopped
from tui_fuzzer.llm.budget import request_tokens
from tui_fuzzer.llm.client import Model
from tui_fuzzer.llm.messages import Message
from tui_fuzzer.toolchain.fetching import quietly
from tui_fuzzer.toolchain.hub import download_repository
from tui_fuzzer.toolchain.models import fetch_model, resolve_model
from tui_fuzzer.toolchain.ollama import open_server

CHOICES = ["rises", "falls", "stays"]
SCHEMA = {"type": "object", "properties": {"balance": {"enum": CHOICES}}, "required": ["balance"]}
SOURCE = "function deposit() external payable {\n    balanceOf[msg.sender] += msg.value;\n}"
QUESTION = [Message("user", f"{SOURCE}\nWhat happens to the caller's balance? Answer in JSON.")]


def shown(server, name):
    with ollama.Client(server.url, trust_env=False) as client:
        return client.show(name)


def test_a_real_model_answers_under_a_schema_also_after_a_stop():
    ollama_program()
    cancel, before = CancelToken(), family()
    with no_running_ollama(), open_server(None, cancel) as server:
        name = fetch_model(server, TINY_MODEL, cancel)
        assert resolve_model(server, TINY_MODEL, cancel) == name
        facts = shown(server, name)
        assert "<|im_start|>" in facts.template and "<|im_end|>" in facts.parameters
        assert facts.details.quantization_level == "Q4_K_M"

        model = Model(server.url, name, cancel, num_ctx=2048, seed=1)
        assert not model.has_tools
        with pytest.raises(Stopped):
            model.chat(QUESTION, max_tokens=500, on_text=lambda _: cancel.cancel())
        started = family() - before
        server.interrupt()
        cancel.reset()

        reply = model.chat(QUESTION, max_tokens=40, schema=SCHEMA, temperature=0)
        assert json.loads(reply.text)["balance"] in CHOICES
        assert 0 < reply.tokens.prompt <= request_tokens(QUESTION)
        started |= family() - before
    assert started and not survivors(started)


@pytest.mark.slow
def test_a_folder_and_a_gguf_file_are_imported_with_a_chat_template(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(ollama_program().parent), prepend=":")
    monkeypatch.setenv("TUI_FUZZER_CACHE", str(tmp_path / "cache"))
    cancel = CancelToken()
    folder = download_repository(TINY_MODEL.removeprefix("hf:"), tmp_path / "my modèle", cancel, quietly)
    # Newer repositories keep the template in a file of its own, which Ollama does not read.
    config = json.loads((folder / "tokenizer_config.json").read_text())
    del config["chat_template"]
    (folder / "tokenizer_config.json").write_text(json.dumps(config))

    with no_running_ollama(), open_server(None, cancel) as server:
        first = fetch_model(server, str(folder), cancel)
        weights = next(line[5:] for line in shown(server, first).modelfile.splitlines() if line.startswith("FROM "))
        second = fetch_model(server, str(shutil.copy(Path(weights), tmp_path / "my modèle.gguf")), cancel)
        for name in (first, second):
            facts = shown(server, name)
            assert "<|im_start|>assistant\n" in facts.template and "<|im_end|>" in facts.parameters
        question = [Message("user", "What is the capital of France?")]
        reply = Model(server.url, second, cancel, num_ctx=2048).chat(question, max_tokens=60, temperature=0)
        assert "Paris" in reply.text

        (tmp_path / "torn.gguf").write_bytes(b"not a model")
        with pytest.raises(FuzzerError, match="could not import"):
            fetch_model(server, str(tmp_path / "torn.gguf"), cancel)
        assert sorted(server.models()) == sorted([first, second])
