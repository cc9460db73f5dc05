"""One turn of the tool loop: a request to the model, and what it asked for."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Literal

from tui_fuzzer.agent import prompts
from tui_fuzzer.agent.agenda import Agenda
from tui_fuzzer.agent.asking import Asker
from tui_fuzzer.agent.conversation import Conversation
from tui_fuzzer.agent.habits import Habits
from tui_fuzzer.agent.sketch import Sketch, sketch_in, sketch_schema
from tui_fuzzer.agent.sketching import Sketcher
from tui_fuzzer.claims import english
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.events import DraftStreamed, Emit, Notice, ReplyFinished, ToolAnswered, ToolCalled
from tui_fuzzer.judge.backing import Standing
from tui_fuzzer.limits import MAX_TOOL_RESULT_CHARACTERS
from tui_fuzzer.llm.briefing import Briefing
from tui_fuzzer.llm.budget import clip
from tui_fuzzer.llm.client import Model, ReplyLost
from tui_fuzzer.llm.messages import Message, Reply, Schema, ToolCall, object_schema
from tui_fuzzer.llm.recovery import recover
from tui_fuzzer.llm.tools import READ, TOOLS, WRITE
from tui_fuzzer.results import Origin, Status, Tokens
from tui_fuzzer.solidity.members import Member
from tui_fuzzer.suite.fingerprint import fingerprint
from tui_fuzzer.suite.ledger import Provenance
from tui_fuzzer.suite.salvage import on_the_harness
from tui_fuzzer.suite.suite import Suite, Written
from tui_fuzzer.text import counted, one_line, shorten

Ending = Literal["finished", "loop"]

_MAX_CALLS_PER_TURN = 4
_ENOUGH_PROPERTIES = 4
_MOST_FAILED_FILES = 3
_DONE = object_schema({"done": {"const": True}})


@dataclass(frozen=True)
class _Write:
    solidity: str
    fingerprint: str
    sketch: Sketch | None = None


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
        self._sketcher = Sketcher(self.suite)
        self._agenda = Agenda(self.suite, self.briefing, self.conversation)
        task = prompts.task(self.suite.judge.harness, self._agenda.examples)
        self._asker = Asker(self.model, self.briefing, self.conversation, task, self.emit)
        self._has_lost_a_reply = False

    def tell(self, text: str) -> None:
        self.conversation.add(Message("user", text))

    def direct(self, text: str) -> None:
        """The next sketch may be about any function, since `text` may ask for one that has a test already."""
        self._agenda.leave_open()
        self.habits.failed_files = 0
        self.tell(text)

    def turn(self) -> Ending | None:
        try:
            reply = self._asker.ask(self._pose_question(), self.suite.findings, self._test_for)
        except ReplyLost as loss:
            self._note_loss(loss)
            return None
        self._has_lost_a_reply = False
        calls, correction = self._calls_in(reply)
        if not calls and self._held and not correction:
            return "finished"
        if not calls:
            self._waste(correction or prompts.NUDGE)
            return None
        repeats, useless = self.habits.repeats, self.habits.useless_turns
        for call in calls:
            if isinstance(call, _Write) and self._is_second_repeat(call):
                self.emit(Notice("The model repeated itself a second time, so the run ends.", "warning"))
                return "loop"
            self._carry_out(call)
        # A turn counts once however many of its writes fail, and not at all if the repeat rule deals with it.
        has_repeated = self.habits.repeats > repeats
        self.habits.useless_turns = min(self.habits.useless_turns, useless if has_repeated else useless + 1)
        if has_repeated:
            self.emit(Notice("The model repeated an earlier write, and was warned.", "warning"))
            self.tell(prompts.REPEAT_WARNING)
        if correction:
            self.tell(correction)
        return None

    @property
    def _held(self) -> int:
        own = (each for each in self.suite.own if each.origin is Origin.MODEL or each.source)
        return sum(each.status is Status.HOLDS for each in own)

    def _pose_question(self) -> Schema:
        """Returns what the reply is held to: a sketch or a tool call, and so never an essay."""
        agenda, checked = self._agenda, {each.source for each in self.suite.own}
        rules = [rule for rule in self.rule_tests.values() if rule not in checked and not agenda.is_left_open]
        may_finish = self._held >= _ENOUGH_PROPERTIES or self.habits.has_landed_a_file or not agenda.open_topics
        if question := agenda.next_question(awaits_rule=bool(rules)):
            self.tell(question)
        start = prompts.started_guarantee(agenda.topic) if agenda.topic else ""
        forms = [sketch_schema(agenda.function_names, rules, start)] if agenda.function_names else []
        may_write = self.habits.failed_files < _MOST_FAILED_FILES or not forms
        forms += [tool.call_schema() for tool in TOOLS if tool.name != WRITE or may_write]
        return {"anyOf": [*forms, _DONE] if may_finish and self._held else forms}

    def _calls_in(self, reply: Reply) -> tuple[Sequence[ToolCall | _Write], str | None]:
        """Records the reply. Returns what it asks for, and a correction if it tried something that cannot be used."""
        if reply.cut:
            why = "ran too long" if reply.cut == "length" else "went in circles"
            self.emit(Notice(f"The reply was cut off: it {why}."))
        if not reply.tool_calls and not reply.cut and (sketch := sketch_in(reply.text)):
            self.emit(ReplyFinished(sketch.guarantee, reply.tokens, reply.tokens_per_second))
            # Word for word, so that the server need not read it again.
            self.conversation.add(Message("assistant", reply.text))
            if not sketch.assertion:
                return [], None
            test = self._test_for(sketch)
            if not test:
                return [], prompts.no_function(sketch)
            return [_Write(test, sketch.fingerprint, sketch)], None
        recovered = recover(reply)
        calls = recovered.calls[:_MAX_CALLS_PER_TURN]
        prose = "" if recovered.prose.startswith("{") else recovered.prose
        self.emit(ReplyFinished(prose, reply.tokens, reply.tokens_per_second))
        if calls or prose:
            self.conversation.add(Message("assistant", prose, tool_calls=calls))
        return [_as_write(call) if call.name == WRITE else call for call in calls], recovered.malformed

    def _test_for(self, sketch: Sketch) -> str | None:
        """A sketch stands for a rule of the user's only if it asserts on something that the rule speaks of."""
        is_about_it = english.stems(sketch.guarantee) & english.stems(sketch.assertion)
        asked_for = (name for name, rule in self.rule_tests.items() if rule == sketch.guarantee and is_about_it)
        return self._sketcher.test_for(sketch, next(asked_for, ""))

    def _note_loss(self, loss: ReplyLost) -> None:
        """A second loss in a row ends the run if the server cannot run the model at all."""
        if self._has_lost_a_reply:
            self.model.try_out()
        self._has_lost_a_reply = True
        self.emit(ReplyFinished("", Tokens(), 0))
        self.emit(Notice(f"That turn is lost. {loss.cause}", "warning"))
        self._waste(prompts.UNREADABLE_CALL)

    def _waste(self, correction: str) -> None:
        self.habits.useless_turns += 1
        self.tell(correction)

    def _is_second_repeat(self, write: _Write) -> bool:
        self.habits.repeats += write.fingerprint in self.habits.writes
        return self.habits.repeats > 1

    def _carry_out(self, call: ToolCall | _Write) -> None:
        name, ok = WRITE if isinstance(call, _Write) else call.name, True
        if isinstance(call, _Write):
            self.emit(ToolCalled(name, counted(len(call.solidity.strip().splitlines()), "line")))
            answer, ok = self._write(call)
        elif name == READ:
            self.emit(ToolCalled(name, shorten(one_line(str(call.arguments["path"])), 200)))
            answer, ok = self._read(str(call.arguments["path"]))
        else:
            self.emit(ToolCalled(name, ""))
            self.suite.take_edits()
            answer = self.suite.run()
        self.emit(ToolAnswered(name, answer, ok))
        self.conversation.add(Message("tool", answer, name))

    def _read(self, path: str) -> tuple[str, bool]:
        try:
            text = self.suite.judge.workspace.project.read(path)
        except FuzzerError as error:
            return f"{shorten(error.cause, 300)} The target is {self.briefing.contract.path}.", False
        shown = clip(text, self.model.window // 4)
        return (text if shown == text else f"{shown}\n[The rest is too long to show.]"), True

    def _write(self, write: _Write) -> tuple[str, bool]:
        self.emit(DraftStreamed(write.solidity))
        standing = self._sketcher.standing_of(write.sketch) if write.sketch else Standing.PROPOSED
        written = self.suite.write(write.solidity, partial(self._provenance, standing), sift=bool(write.sketch))
        has_failed = written.result not in ("landed", "stale")
        if has_failed and write.sketch:
            self._agenda.note_failure(self._sketcher.function_of(write.sketch))
        elif has_failed:
            written = self._salvaged(write.solidity, written)
        if written.result != "stale":
            self.habits.writes.add(write.fingerprint)
        if written.result != "stale" and not write.sketch:
            self.habits.failed_files = 0 if written.result == "landed" else self.habits.failed_files + 1
            self.habits.has_landed_a_file |= written.result == "landed"
        if written.result in ("landed", "invalid"):
            self.habits.useless_turns = 0
        self.habits.useless_turns += written.result == "uncompilable"
        return written.feedback, written.result == "landed"

    def _salvaged(self, solidity: str, first: Written) -> Written:
        has_deployed = first.result == "invalid" and "setUp()" not in first.feedback
        if has_deployed or not (moved := on_the_harness(solidity, self.suite.judge.harness)):
            return first
        self.emit(Notice("The model's file did not work, so its tests are tried on the harness."))
        # What they expect may rest on the set-up that is gone.
        second = self.suite.write(moved, partial(self._provenance, Standing.SKETCHED))
        both = [] if second.result == "landed" else [shorten(first.feedback, MAX_TOOL_RESULT_CHARACTERS // 4)]
        feedback = "\n".join([*both, prompts.DEPLOYMENT_DROPPED, second.feedback])
        return replace(second, feedback=shorten(feedback, MAX_TOOL_RESULT_CHARACTERS))

    def _provenance(self, standing: Standing, member: Member) -> Provenance:
        rule = self.rule_tests.get(member.name)
        return Provenance(Origin.USER, Standing.STATED, rule) if rule else Provenance(Origin.MODEL, standing)


def _as_write(call: ToolCall) -> _Write:
    content = str(call.arguments["content"])
    return _Write(content, fingerprint(content))
