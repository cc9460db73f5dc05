"""One turn of the tool loop: a request to the model, and what it asked for."""

from dataclasses import dataclass, field
from typing import Literal

from tui_fuzzer.agent import prompts
from tui_fuzzer.agent.conversation import Conversation
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.events import (
    ASKING,
    DraftStreamed,
    Emit,
    Notice,
    PhaseChanged,
    ReplyChunk,
    ReplyFinished,
    ToolAnswered,
    ToolCalled,
)
from tui_fuzzer.judge.backing import Standing
from tui_fuzzer.llm.briefing import Briefing
from tui_fuzzer.llm.budget import clip, request_tokens
from tui_fuzzer.llm.client import Model, UnreadableToolCall
from tui_fuzzer.llm.messages import Message, ToolCall
from tui_fuzzer.llm.recovery import Recovered, draft_so_far, recover
from tui_fuzzer.llm.tools import READ, TOOLS, WRITE
from tui_fuzzer.results import Origin, Status
from tui_fuzzer.solidity.members import Member
from tui_fuzzer.suite.fingerprint import fingerprint
from tui_fuzzer.suite.ledger import Provenance
from tui_fuzzer.suite.suite import Suite
from tui_fuzzer.text import counted, one_line, shorten

Ending = Literal["finished", "loop"]

_MAX_CALLS_PER_TURN = 4
_MAX_REPLY_TOKENS = 2_000
_OPENING_SHARE = 0.55


@dataclass
class Habits:
    """What is remembered of the model's earlier turns."""

    writes: set[str] = field(default_factory=set)
    repeats: int = 0
    useless_turns: int = 0
    """In a row."""


@dataclass
class ToolLoop:
    model: Model
    suite: Suite
    briefing: Briefing
    conversation: Conversation
    habits: Habits
    emit: Emit
    rule_tests: dict[str, str]
    """By the name of the test that was asked for, each rule that no claim could express."""

    def __post_init__(self) -> None:
        self._opening = ""
        self._opened_with: list[str] | None = None
        builtins = self.suite.verdicts.in_file(self.suite.judge.harness.builtins_path)
        self._task = prompts.task(self.briefing.focus, sum(each.status is Status.HOLDS for each in builtins))

    def tell(self, text: str) -> None:
        self.conversation.add(Message("user", text))

    def turn(self) -> Ending | None:
        recovered = self._ask()
        if recovered.calls or recovered.prose:
            self.conversation.add(
                Message("assistant", recovered.prose, tool_calls=recovered.calls[:_MAX_CALLS_PER_TURN])
            )
        if not recovered.calls:
            holds = any(
                each.status is Status.HOLDS and (each.origin is Origin.MODEL or each.source) for each in self.suite.own
            )
            if holds and not recovered.malformed:
                return "finished"
            self.habits.useless_turns += 1
            self.tell(recovered.malformed or prompts.NUDGE)
            return None
        repeats, useless = self.habits.repeats, self.habits.useless_turns
        for call in recovered.calls[:_MAX_CALLS_PER_TURN]:
            if call.name == WRITE and self._is_second_repeat(call):
                self.emit(Notice("The model repeated itself a second time, so the run ends.", "warning"))
                return "loop"
            self._carry_out(call)
        # A turn counts once however many of its writes fail, and not at all if the repeat rule deals with it.
        has_repeated = self.habits.repeats > repeats
        self.habits.useless_turns = min(self.habits.useless_turns, useless if has_repeated else useless + 1)
        if has_repeated:
            self.emit(Notice("The model repeated an earlier write, and was warned.", "warning"))
            self.tell(prompts.REPEAT_WARNING)
        if recovered.malformed:
            self.tell(recovered.malformed)
        return None

    def _ask(self) -> Recovered:
        self.emit(PhaseChanged(ASKING))
        reply_tokens = min(_MAX_REPLY_TOKENS, self.model.num_ctx // 5)
        text, draft = "", None

        def on_text(piece: str) -> None:
            nonlocal text, draft
            text += piece
            self.emit(ReplyChunk(piece))
            if (so_far := draft_so_far(text)) and so_far != draft:
                self.emit(DraftStreamed(draft := so_far))

        try:
            reply = self.model.chat(self._messages(reply_tokens), max_tokens=reply_tokens, tools=TOOLS, on_text=on_text)
        except UnreadableToolCall:
            return Recovered("", (), prompts.UNREADABLE_CALL)
        recovered = recover(reply)
        self.emit(ReplyFinished(recovered.prose, reply.tokens, reply.tokens_per_second))
        if reply.cut:
            self.emit(
                Notice(f"The reply was cut off: it {'ran too long' if reply.cut == 'length' else 'went in circles'}.")
            )
        return recovered

    def _messages(self, reply_tokens: int) -> list[Message]:
        """The prompt's start changes only with a new finding, or when it must take over from old messages that go."""
        system = Message("system", prompts.SYSTEM)
        vocabulary = prompts.vocabulary(self.suite.judge.harness, self.suite.file.path)
        fixed = request_tokens([system, Message("user", f"{vocabulary}\n\n{self._task}")], TOOLS)
        room = self.model.num_ctx - reply_tokens - fixed - 20
        opening_room = int(room * _OPENING_SHARE)
        has_dropped = self.conversation.make_room(room - opening_room)
        recent, findings = self.conversation.recent(room - opening_room), self.suite.findings
        is_clipped = recent != self.conversation.messages[self.conversation.dropped :]
        if has_dropped or is_clipped or findings != self._opened_with:
            self._opening, self._opened_with = self.briefing.opening(opening_room, findings), findings
        return [system, Message("user", f"{vocabulary}\n\n{self._opening}\n\n{self._task}"), *recent]

    def _is_second_repeat(self, call: ToolCall) -> bool:
        self.habits.repeats += fingerprint(str(call.arguments["content"])) in self.habits.writes
        return self.habits.repeats > 1

    def _carry_out(self, call: ToolCall) -> None:
        ok = True
        if call.name == READ:
            self.emit(ToolCalled(call.name, shorten(one_line(str(call.arguments["path"])), 200)))
            answer, ok = self._read(str(call.arguments["path"]))
        elif call.name == WRITE:
            content = str(call.arguments["content"])
            self.emit(ToolCalled(call.name, counted(len(content.strip().splitlines()), "line")))
            answer, ok = self._write(content)
        else:
            self.emit(ToolCalled(call.name, ""))
            self.suite.take_edits()
            answer = self.suite.run()
        self.emit(ToolAnswered(call.name, answer, ok))
        self.conversation.add(Message("tool", answer, call.name))

    def _read(self, path: str) -> tuple[str, bool]:
        try:
            text = self.suite.judge.workspace.project.read(path)
        except FuzzerError as error:
            return f"{shorten(error.cause, 300)} The target is {self.briefing.contract.path}.", False
        shown = clip(text, self.model.num_ctx // 5)
        return (text if shown == text else f"{shown}\n[The rest is too long to show.]"), True

    def _write(self, content: str) -> tuple[str, bool]:
        self.emit(DraftStreamed(content))
        written = self.suite.write(content, self._provenance)
        if written.result != "stale":
            self.habits.writes.add(fingerprint(content))
        if written.result in ("landed", "invalid"):
            self.habits.useless_turns = 0
        self.habits.useless_turns += written.result == "uncompilable"
        return written.feedback, written.result == "landed"

    def _provenance(self, member: Member) -> Provenance:
        rule = self.rule_tests.get(member.name)
        return Provenance(Origin.USER, Standing.STATED, rule) if rule else Provenance()
