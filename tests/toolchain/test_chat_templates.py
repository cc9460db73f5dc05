import json
import struct
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tui_fuzzer.toolchain.chat_templates import format_for, tool_style
from tui_fuzzer.toolchain.model_files import own_template

CHATML = "<|im_start|> <|im_end|>"
LLAMA = "<|start_header_id|> <|end_header_id|> <|eot_id|>"
GRANITE = "<|start_of_role|> <|end_of_role|> <|end_of_text|>"


def text(words):
    return struct.pack("<Q", len(words.encode())) + words.encode()


def gguf(template, tokens):
    entries = [
        text("general.alignment") + struct.pack("<II", 4, 32),
        text("tokenizer.ggml.tokens") + struct.pack("<IIQ", 9, 8, len(tokens)) + b"".join(map(text, tokens)),
        text("tokenizer.ggml.scores") + struct.pack("<IIQ", 9, 6, len(tokens)) + bytes(4 * len(tokens)),
        text("tokenizer.chat_template") + struct.pack("<I", 8) + text(template),
    ]
    return struct.pack("<4sIQQ", b"GGUF", 3, 0, len(entries)) + b"".join(entries)


def test_the_chat_format_follows_the_template_or_the_vocabulary():
    assert format_for(CHATML).after_role == format_for({*CHATML.split(), *LLAMA.split()}).after_role == "\n"
    assert format_for(f"{CHATML} <|im_sep|>").after_role == "<|im_sep|>"
    assert "<|eot_id|>" in format_for(LLAMA).stops
    assert format_for({"<|endoftext|>"}) is None


@pytest.mark.parametrize(
    ("template", "token"),
    [
        (CHATML + "{% if tools %}<tool_call>{% endif %}", "<tool_call>"),
        (LLAMA + "{% if custom_tools %}{% endif %}", "<|python_tag|>"),
        (LLAMA + "{{ tools }}<tool_call>", "<tool_call>"),
        (GRANITE + "{{ available_tools }}<|tool_call|>", "<|tool_call|>"),
        (GRANITE + "{{ tools }}<tool_call>", "<tool_call>"),
        (CHATML + "Use no tools. {{ 'tools' }} {# tools #} <tool_call>", None),
        (CHATML + "{{ 'tools", None),
    ],
)
def test_the_tool_style_follows_the_models_own_template(template, token):
    style = tool_style(format_for(template), template, ())
    assert (style and style.token) == token


def test_named_templates_all_count(tmp_path):
    named = [{"name": "default", "template": "plain"}, {"name": "tool_use", "template": "{{ tools }}"}]
    (tmp_path / "tokenizer_config.json").write_text(json.dumps({"chat_template": named}))
    assert own_template(tmp_path / "model.safetensors") == "plain\n{{ tools }}"


@given(st.text(), st.lists(st.text(), max_size=5), st.data())
def test_a_gguf_gives_its_template_and_a_damaged_one_a_clear_error(tmp_path, template, tokens, data):
    file, whole = tmp_path / "m.gguf", gguf(template, tokens)
    file.write_bytes(whole)
    assert own_template(file) == template

    place = data.draw(st.integers(0, len(whole) - 1))
    file.write_bytes(whole[:place])
    with pytest.raises(ValueError, match="not a whole GGUF"):
        own_template(file)

    file.write_bytes(whole[:place] + data.draw(st.binary(min_size=8, max_size=8)) + whole[place + 8 :])
    with suppress(ValueError):
        assert isinstance(own_template(file), str)
