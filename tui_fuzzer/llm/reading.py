"""How long the server will take to read a prompt. On a CPU that is minutes, and it shows no progress."""

import json
from collections.abc import Sequence
from contextlib import suppress
from itertools import takewhile

from tui_fuzzer.files import digest, write_atomically
from tui_fuzzer.llm.budget import estimate_tokens
from tui_fuzzer.llm.messages import Message, Tool
from tui_fuzzer.toolchain.cache import cache_folder


class Reading:
    """The server keeps the last prompt and its reply, and reads the next only from the first difference on."""

    def __init__(self, host: str, model: str) -> None:
        self._file = cache_folder() / "reading-paces" / digest(f"{host} {model}")
        self._read = ""
        self.pace: float | None = None
        """In tokens a second, as we estimate tokens. It is kept between runs."""
        with suppress(OSError, ValueError):
            self.pace = float(self._file.read_text())

    @property
    def has_begun(self) -> bool:
        """Before our first request, we cannot know what the server still has from an earlier run."""
        return bool(self._read)

    def unread(self, messages: Sequence[Message], tools: Sequence[Tool]) -> int:
        text = _as_read(messages, tools)
        shared = sum(1 for _ in takewhile(lambda pair: pair[0] == pair[1], zip(text, self._read, strict=False)))
        return estimate_tokens(text[shared:])

    def note_read(self, messages: Sequence[Message], tools: Sequence[Tool], reply: str) -> None:
        self._read = _as_read([*messages, Message("assistant", reply)], tools)

    def note_pace(self, tokens: int, seconds: float) -> None:
        if seconds:
            self.pace = tokens / seconds
            with suppress(OSError):
                write_atomically(self._file, str(self.pace))


def _as_read(messages: Sequence[Message], tools: Sequence[Tool]) -> str:
    """Most chat templates put the tools after the first message."""
    first, *rest = (
        f"<{each.role}>{each.content}{''.join(str(call.arguments) for call in each.tool_calls)}" for each in messages
    )
    return "".join([first, *(json.dumps(tool.declaration(), separators=(",", ":")) for tool in tools), *rest])
