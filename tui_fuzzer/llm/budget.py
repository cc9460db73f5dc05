"""Counting tokens without a tokenizer. Ollama drops what overflows and gives no sign, so these counts err high."""

import json
import re
from collections.abc import Iterable

from tui_fuzzer.llm.messages import Message, Tool

# What a small vocabulary spends a token on: part of a word, a line break with its indent, one digit or one symbol.
_PIECE = re.compile(r"[A-Z]?[a-z]{1,6}|[A-Z]{1,2}|\n {0,16}| {2,16}| (?=\d)|[^ ]")
_FRAMING_PER_MESSAGE = 16
_TOOL_INSTRUCTIONS = 130


def estimate_tokens(text: str) -> int:
    extra_bytes = len(text.encode(errors="replace")) - len(text)
    return len(_PIECE.findall(text)) + extra_bytes


def request_tokens(messages: Iterable[Message], tools: Iterable[Tool] = ()) -> int:
    """The size of a prompt, with what a chat template puts around its parts."""
    declarations = [json.dumps(tool.declaration()) for tool in tools]
    total = _TOOL_INSTRUCTIONS + estimate_tokens("".join(declarations)) if declarations else 0
    for message in messages:
        total += _FRAMING_PER_MESSAGE + estimate_tokens(message.content)
        for call in message.tool_calls:
            total += _FRAMING_PER_MESSAGE + estimate_tokens(call.name + json.dumps(call.arguments))
    return total


def clip(text: str, tokens: int) -> str:
    """The longest start of `text` that fits in `tokens`."""
    shortest, longest = 0, len(text)
    while shortest < longest:
        middle = (shortest + longest + 1) // 2
        if estimate_tokens(text[:middle]) <= tokens:
            shortest = middle
        else:
            longest = middle - 1
    return text[:shortest]
