"""One request of the tool loop: a prompt that fits the window and keeps its start, and the reply as it comes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from tui_fuzzer.agent.conversation import Conversation
from tui_fuzzer.agent.sketch import Sketch, sketch_in
from tui_fuzzer.events import ASKING, DraftStreamed, Emit, ModelReading, PhaseChanged, ReplyChunk
from tui_fuzzer.llm.briefing import Briefing
from tui_fuzzer.llm.budget import request_tokens
from tui_fuzzer.llm.client import Model
from tui_fuzzer.llm.messages import Message, Reply, Schema
from tui_fuzzer.llm.recovery import draft_so_far
from tui_fuzzer.llm.tools import TOOLS

_MAX_REPLY_TOKENS = 4_000
_OPENING_SHARE = 0.55
# Low, since code has few right answers. Not zero, or a failed test would come back unchanged.
_TEMPERATURE = 0.2


@dataclass
class Asker:
    model: Model
    briefing: Briefing
    conversation: Conversation
    task: str
    emit: Emit
    _opening: str = ""

    def ask(self, schema: Schema, findings: Sequence[str], test_for: Callable[[Sketch], str | None]) -> Reply:
        self.emit(PhaseChanged(ASKING))
        reply_tokens = min(_MAX_REPLY_TOKENS, self.model.window // 4)
        text, said, drafted = "", "", ""

        def on_text(piece: str) -> None:
            nonlocal text, said, drafted
            text += piece
            sketch = sketch_in(text)
            # JSON is not worth reading, but a sketch's guarantee is.
            prose = sketch.guarantee if sketch else "" if text.lstrip().startswith("{") else text
            if prose != said and prose.startswith(said):
                self.emit(ReplyChunk(prose.removeprefix(said)))
                said = prose
            draft = test_for(sketch) if sketch else draft_so_far(text)
            if draft and draft != drafted:
                self.emit(DraftStreamed(drafted := draft))

        return self.model.chat(
            self._messages(reply_tokens, findings),
            max_tokens=reply_tokens,
            tools=TOOLS,
            schema=schema,
            temperature=_TEMPERATURE,
            on_text=on_text,
            on_reading=lambda tokens, seconds: self.emit(ModelReading(tokens, seconds)),
        )

    def _messages(self, reply_tokens: int, findings: Sequence[str]) -> list[Message]:
        """The opening changes only when it must say what no message does, since all after it is then read again."""
        task, conversation = Message("user", self.task), self.conversation
        room = self.model.window - reply_tokens - request_tokens([Message("system", ""), task], TOOLS) - 20
        opening_room = int(room * _OPENING_SHARE)
        has_dropped = conversation.make_room(room - opening_room)
        recent = conversation.recent(room - opening_room)
        is_clipped = recent != conversation.messages[conversation.dropped :]
        told = "\n".join([self._opening, *(message.content for message in recent)])
        has_news = any(finding.partition(":")[0] not in told for finding in findings)
        if has_dropped or is_clipped or has_news or not self._opening:
            self._opening = self.briefing.opening(opening_room, findings)
        return [Message("system", self._opening), task, *recent]
