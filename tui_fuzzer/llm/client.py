"""One model on one Ollama server. Every call can be stopped at once, and every failure names its remedy."""

import re
from collections.abc import Callable, Coroutine, Mapping, Sequence
from contextlib import suppress
from typing import Any, Literal, TypeVar

import httpx
import msgspec
import ollama

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.limits import MAX_MODEL_SILENCE_SECONDS
from tui_fuzzer.llm.budget import estimate_tokens, request_tokens
from tui_fuzzer.llm.messages import Message, Reply, Tool
from tui_fuzzer.llm.reading import Reading
from tui_fuzzer.llm.stream import ReplyStream
from tui_fuzzer.results import Tokens
from tui_fuzzer.text import one_line, shorten
from tui_fuzzer.toolchain.hosts import connection, without_password
from tui_fuzzer.toolchain.waiting import wait_for

T = TypeVar("T")

_IN_THE_STREAM = -1
"""The status that the ollama library gives an error which came in the middle of a reply."""
_THINKING_TOKENS = 1_024
_FEWEST_TIMED_TOKENS = 100
_TIMED_TEXT = "Adds the amount to what the caller holds: function deposit(uint amount) external { total += amount; }"
_RESTART = "Check that Ollama is running (`tui-fuzzer doctor`), then continue with `tui-fuzzer resume`."


class ToolsUnsupported(FuzzerError):
    """The server refuses tools for this model."""


class ReplyLost(FuzzerError):
    """The server gave up on one reply. The next request may well succeed.

    Each model family has its own parser of tool calls and its own words for one that it cannot read, so this goes by
    the status and not by the words.
    """


class Model:
    def __init__(self, url: str, name: str, cancel: CancelToken, *, num_ctx: int, seed: int | None = None) -> None:
        """Asks the server about the model, without loading it."""
        self.name = name
        self.tokens = Tokens()
        """The sum over every reply so far."""
        self._url = url
        self._cancel = cancel
        self._seed = seed

        facts = self._wait(self._show())
        capabilities, details = facts.get("capabilities") or (), facts.get("model_info") or {}
        architecture = details.get("general.architecture")
        self.has_tools = "tools" in capabilities
        self.num_ctx: int = min(num_ctx, details.get(f"{architecture}.context_length") or num_ctx)
        self.cloud: str | None = facts.get("remote_host") or (
            "Ollama's cloud" if name.endswith((":cloud", "-cloud")) else None
        )
        """Where the server passes prompts on to, if it does."""
        # Thinking is slow, so we ask for the least. gpt-oss cannot switch it off, and some others think regardless.
        least_thinking: Literal["low", False] = "low" if architecture in ("gptoss", "gpt-oss") else False
        self._think = least_thinking if "thinking" in capabilities else None
        self._thinking_tokens = min(_THINKING_TOKENS, self.num_ctx // 8) if "thinking" in capabilities else 0
        self.window = self.num_ctx - self._thinking_tokens
        """The tokens that a prompt and its reply may have together."""
        self._reading = Reading(httpx.URL(url).host, name)

    def load(self) -> None:
        """Have the server load the model now, so that the first request need not wait for that."""
        self._wait(self._load())

    def try_out(self) -> None:
        """Has the model read a short text. That shows whether it runs, and how fast it reads."""
        self._wait(self._time_reading())

    def chat(
        self,
        messages: Sequence[Message],
        *,
        max_tokens: int,
        tools: Sequence[Tool] = (),
        schema: Mapping[str, Any] | None = None,
        temperature: float | None = None,
        on_text: Callable[[str], None] | None = None,
        on_reading: Callable[[int, float | None], object] | None = None,
    ) -> Reply:
        """`on_reading` is told how many tokens the server has to read first, and how many seconds that may take.

        `on_text` gets each new piece of text. The prompt and `max_tokens` together must fit `window`.
        """
        size = request_tokens(messages, tools)
        if size + max_tokens > self.window:
            raise FuzzerError(
                f"The prompt needs about {size + max_tokens:,} tokens, and {self.name} has room for {self.window:,}.",
                "Raise --num-ctx, narrow the run with --function, or use a model with a larger context.",
            )
        reading, unread = self._reading, self._reading.unread(messages, tools)
        if on_reading:
            if not (reading.pace or reading.has_begun or self.cloud):
                # Whatever goes wrong here will go wrong again on the request itself, and be reported then.
                with suppress(FuzzerError):
                    self.try_out()
            on_reading(unread, unread / reading.pace if reading.pace else None)
        longest = max_tokens + self._thinking_tokens
        options = {"num_ctx": self.num_ctx, "num_predict": longest, "seed": self._seed, "temperature": temperature}
        request = {
            "messages": [_as_ollama(message) for message in messages],
            "tools": [tool.declaration() for tool in tools],
            "format": schema,
            "think": self._think,
            "options": {name: value for name, value in options.items() if value is not None},
        }
        reply = self._wait(self._chat(request, ReplyStream(size), on_text))
        self.tokens = Tokens(self.tokens.prompt + reply.tokens.prompt, self.tokens.output + reply.tokens.output)
        if reading.has_begun and unread >= _FEWEST_TIMED_TOKENS:
            reading.note_pace(unread, reply.reading_seconds)
        reading.note_read(messages, tools, reply.text)
        return reply

    async def _time_reading(self) -> None:
        async with ollama.AsyncClient(self._url, **connection(MAX_MODEL_SILENCE_SECONDS)) as client:
            options = {"num_ctx": self.num_ctx, "num_predict": 1}
            answer = await client.generate(self.name, _TIMED_TEXT, raw=True, options=options)
        self._reading.note_pace(estimate_tokens(_TIMED_TEXT), (answer.prompt_eval_duration or 0) / 1e9)

    async def _show(self) -> dict[str, Any]:
        # The ollama library drops `remote_host` from this answer, and only that shows a cloud model under an alias.
        async with httpx.AsyncClient(base_url=self._url, **connection(MAX_MODEL_SILENCE_SECONDS)) as client:
            response = await client.post("/api/show", json={"model": self.name}, timeout=30)
        if not response.is_success:
            raise ollama.ResponseError(response.text, response.status_code)
        return msgspec.json.decode(response.content, type=dict[str, Any])

    async def _load(self) -> None:
        async with ollama.AsyncClient(self._url, **connection(MAX_MODEL_SILENCE_SECONDS)) as client:
            await client.chat(self.name, options={"num_ctx": self.num_ctx})

    async def _chat(self, request: dict[str, Any], stream: ReplyStream, on_text: Callable[[str], None] | None) -> Reply:
        async with ollama.AsyncClient(self._url, **connection(MAX_MODEL_SILENCE_SECONDS)) as client:
            shown = 0
            async for piece in await client.chat(self.name, stream=True, **request):
                stream.add(piece)
                if on_text and (new := stream.text[shown:]):
                    on_text(new)
                    shown += len(new)
                if stream.ended:
                    break
        return stream.reply()

    def _wait(self, work: Coroutine[Any, Any, T]) -> T:
        try:
            return wait_for(work, self._cancel)
        except (ollama.ResponseError, httpx.HTTPError, ConnectionError, ValueError) as error:
            raise self._translated(error) from error

    def _translated(self, error: Exception) -> FuzzerError:
        server = f"Ollama at {without_password(self._url)}"
        if isinstance(error, ollama.ResponseError):
            return self._refusal(server, error)
        if isinstance(error, httpx.ConnectError | httpx.ConnectTimeout | ConnectionError):
            return FuzzerError(f"Cannot reach {server}.", _RESTART)
        if isinstance(error, httpx.TimeoutException):
            return FuzzerError(f"{server} stopped answering.", _RESTART)
        if isinstance(error, httpx.HTTPError):
            return FuzzerError(f"{server} went away in the middle of a reply.", _RESTART)
        return FuzzerError(f"The answer from {server} does not follow Ollama's API.", "Check --host and OLLAMA_HOST.")

    def _refusal(self, server: str, error: ollama.ResponseError) -> FuzzerError:
        words = shorten(one_line(str(error.error)), 300)
        cause = f"{server} could not run {self.name}: {words or f'HTTP {error.status_code}'}"
        if "does not support tools" in words:
            return ToolsUnsupported(f"{self.name} cannot call tools.", "Use --mode claims, or another model.")
        if error.status_code == httpx.codes.NOT_FOUND:
            return FuzzerError(cause, f"Fetch it with `tui-fuzzer setup --model {self.name}`, or name another model.")
        if error.status_code in (httpx.codes.UNAUTHORIZED, httpx.codes.FORBIDDEN):
            return FuzzerError(cause, "Sign in with `ollama signin`, or use a local model.")
        if re.search(r"(?i)(system|of|insufficient|enough) memory|to allocate", words):
            return FuzzerError(cause, "Free some memory, lower --num-ctx, or use a smaller model.")
        kind = ReplyLost if error.status_code in (_IN_THE_STREAM, httpx.codes.INTERNAL_SERVER_ERROR) else FuzzerError
        return kind(cause, "Ollama's log may say more. Then continue with `tui-fuzzer resume`.")


def _as_ollama(message: Message) -> dict[str, object]:
    calls = [{"function": {"name": call.name, "arguments": call.arguments}} for call in message.tool_calls]
    return {"role": message.role, "content": message.content, "tool_name": message.tool_name, "tool_calls": calls}
