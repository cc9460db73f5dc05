"""Gathers the pieces of a streamed reply."""

import re
import time

import ollama

from tui_fuzzer.limits import MAX_REPLY_CHARACTERS
from tui_fuzzer.llm.budget import estimate_tokens
from tui_fuzzer.llm.messages import Cut, Reply, ToolCall
from tui_fuzzer.llm.runaway import is_repeating
from tui_fuzzer.results import Tokens

_INLINE_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>\s*|\Z)", re.DOTALL)
_CHARACTERS_BETWEEN_CHECKS = 64


class ReplyStream:
    def __init__(self, estimated_prompt: int) -> None:
        self._estimated_prompt = estimated_prompt
        self._content = ""
        self._everything = ""
        self._checked = 0
        self._calls: list[ToolCall] = []
        self._cut: Cut | None = None
        self._last: ollama.ChatResponse | None = None
        self._started: float | None = None

    @property
    def text(self) -> str:
        """The reply so far. It only ever grows."""
        if "<think>".startswith(self._content.lstrip()):
            return ""
        return _INLINE_THINKING.sub("", self._content)

    @property
    def ended(self) -> bool:
        return bool(self._last or self._cut)

    def add(self, piece: ollama.ChatResponse) -> None:
        self._started = self._started or time.monotonic()
        message = piece.message
        self._content += message.content or ""
        self._everything += (message.thinking or "") + (message.content or "")
        self._calls += [
            ToolCall(call.function.name, dict(call.function.arguments)) for call in message.tool_calls or ()
        ]
        if len(self._everything) > MAX_REPLY_CHARACTERS:
            self._content, self._cut = self._content[:MAX_REPLY_CHARACTERS], "length"
        elif piece.done:
            self._last, self._cut = piece, "length" if piece.done_reason == "length" else None
        elif len(self._everything) >= self._checked + _CHARACTERS_BETWEEN_CHECKS:
            self._checked = len(self._everything)
            self._cut = "repetition" if is_repeating(self._everything) else None

    def reply(self) -> Reply:
        # Ollama closes the stream with no last piece once a token has come about thirty times in a row.
        cut = self._cut if self.ended else "repetition"
        # Some templates open the thinking themselves, so that the reply shows only where it ends.
        text = self.text.rpartition("</think>")[2].lstrip() if "</think>" in self.text else self.text
        if self._last:
            tokens = Tokens(self._last.prompt_eval_count or 0, self._last.eval_count or 0)
        else:
            # The server's own counts come with its last piece, which a reply that we cut off never gets.
            tokens = Tokens(self._estimated_prompt, estimate_tokens(self._everything))
        nanoseconds = self._last and self._last.eval_duration
        seconds = nanoseconds / 1e9 if nanoseconds else time.monotonic() - (self._started or 0)
        reading = (self._last.prompt_eval_duration or 0) / 1e9 if self._last else 0
        return Reply(text, tuple(self._calls), tokens, tokens.output / max(seconds, 1e-3), cut, reading)
