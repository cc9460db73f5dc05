"""The messages of the tool loop, and which of them fit the model's window."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from tui_fuzzer.events import Emit, MessageRecorded, Notice
from tui_fuzzer.llm.budget import clip, request_tokens
from tui_fuzzer.llm.messages import Message, ToolCall
from tui_fuzzer.text import counted


@dataclass
class Conversation:
    emit: Emit
    messages: list[Message] = field(default_factory=list)
    dropped: int = 0
    """How many of the oldest no longer go to the model."""

    def add(self, message: Message) -> None:
        assert message.role != "system"
        self.messages.append(message)
        calls = tuple((call.name, call.arguments) for call in message.tool_calls)
        self.emit(MessageRecorded(message.role, message.content, message.tool_name, calls))

    def restore(self, event: MessageRecorded) -> None:
        calls = tuple(ToolCall(name, arguments) for name, arguments in event.tool_calls)
        self.messages.append(Message(event.role, event.content, event.tool_name, calls))

    def make_room(self, tokens: int) -> bool:
        """Drops half of the window at once, so that the requests that follow share their start again."""
        if request_tokens(self.messages[self.dropped :]) <= tokens:
            return False
        before, last_reply = (
            self.dropped,
            max((i for i, each in enumerate(self.messages) if each.role == "assistant"), default=0),
        )
        while self.dropped < last_reply and (
            request_tokens(self.messages[self.dropped :]) > tokens // 2 or self.messages[self.dropped].role == "tool"
        ):
            self.dropped += 1
        if self.dropped > before:
            self.emit(
                Notice(f"Left out of the model's context, to fit: {counted(self.dropped - before, 'old message')}.")
            )
        return self.dropped > before

    def recent(self, tokens: int) -> list[Message]:
        """If even the last exchange is too long, its longest parts are cut."""
        messages, limit = self.messages[self.dropped :], tokens
        while limit and request_tokens(messages) > tokens:
            limit = limit * 2 // 3
            messages = [_clipped(message, limit) for message in messages]
        return _last_that_fit(messages, tokens)


def _clipped(message: Message, tokens: int) -> Message:
    calls = (
        ToolCall(call.name, {name: clip(str(value), tokens) for name, value in call.arguments.items()})
        for call in message.tool_calls
    )
    return replace(message, content=clip(message.content, tokens), tool_calls=tuple(calls))


def _last_that_fit(messages: Sequence[Message], tokens: int) -> list[Message]:
    return next(
        list(messages[start:])
        for start in range(len(messages) + 1)
        if request_tokens(messages[start:]) <= max(tokens, 0)
    )
