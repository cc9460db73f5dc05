"""The model's side of a run: free Solidity through tools while that works, and claims otherwise."""

from collections.abc import Sequence
from functools import cached_property

from tui_fuzzer.agent import prompts
from tui_fuzzer.agent.loop import ToolLoop
from tui_fuzzer.claims.rounds import PER_ROUND, Rounds
from tui_fuzzer.events import Emit, ModelReady, Notice
from tui_fuzzer.llm.briefing import Briefing
from tui_fuzzer.llm.client import ToolsUnsupported
from tui_fuzzer.results import Mutant, StopReason
from tui_fuzzer.session.connection import Connection
from tui_fuzzer.session.inbox import Inbox
from tui_fuzzer.session.progress import Progress
from tui_fuzzer.settings import Mode
from tui_fuzzer.solidity.contract import Function
from tui_fuzzer.suite.suite import Suite
from tui_fuzzer.text import one_line, shorten

_USELESS_TURNS = 2


class Proposer:
    def __init__(
        self, connection: Connection, suite: Suite, progress: Progress, inbox: Inbox, mode: Mode, emit: Emit
    ) -> None:
        self._connection = connection
        self._suite = suite
        self._progress = progress
        self._inbox = inbox
        self._mode = mode
        self._emit = emit
        self._rule_tests: dict[str, str] = {}
        contract = suite.judge.harness.deployment.deployed
        may_use_tools, focus = connection.model.has_tools and mode != "claims", suite.judge.effort.focus
        self._briefing = Briefing(
            contract, progress.rules, progress.steering, focus, self._say_cut, shows_bodies=not may_use_tools
        )
        has_given_up = mode == "auto" and progress.has_moved_to_claims
        self._use(tools=may_use_tools and not has_given_up)
        if not connection.model.has_tools and mode != "claims":
            emit(Notice(f"{connection.model.name} cannot call tools, so it is asked multiple-choice questions."))

    @cached_property
    def _rounds(self) -> Rounds:
        return Rounds(
            self._connection.model, self._suite, self._briefing, self._emit, self._progress.asked, self._take_steering
        )

    @cached_property
    def _loop(self) -> ToolLoop:
        progress = self._progress
        return ToolLoop(
            self._connection.model,
            self._suite,
            self._briefing,
            progress.conversation,
            progress.habits,
            self._emit,
            self._rule_tests,
        )

    @property
    def has_more(self) -> bool:
        return self._uses_tools or bool(self._inbox or self._open_rules()) or not self._rounds.is_exhausted

    def ask_more(self) -> None:
        self._rounds.budget = max(self._rounds.budget, PER_ROUND)

    def turn(self, survivors: Sequence[tuple[Mutant, Function | None]] = ()) -> StopReason | None:
        self._take_steering()
        if rules := self._open_rules():
            self._rounds.translate(rules)
            if any(self._progress.translated[rule] for rule in rules) or not self._uses_tools:
                return None
        remarks = [(_remark(mutant), function) for mutant, function in survivors]
        if not self._uses_tools:
            self._rounds.round([(remark, function) for remark, function in remarks if function])
            return None
        self._brief_tool_loop([remark for remark, _ in remarks])
        try:
            ending = self._loop.turn()
        except ToolsUnsupported as refusal:
            self._move_to_claims(refusal.cause)
            return None
        if not ending and self._mode == "auto" and self._progress.habits.useless_turns >= _USELESS_TURNS:
            self._move_to_claims("Two turns in a row gave no test that compiles.")
        return StopReason(ending) if ending and not (ending == "finished" and self._inbox) else None

    def _brief_tool_loop(self, remarks: Sequence[str]) -> None:
        if self._suite.is_news_to_the_model:
            self._suite.is_news_to_the_model = False
            self._loop.tell(prompts.edit_notice(self._suite.file.text))
        for number, rule in enumerate(self._progress.rules, start=1):
            if self._progress.translated.get(rule) is False and rule not in self._rule_tests.values():
                self._rule_tests[f"testFuzz_rule{number}"] = rule
                self._loop.tell(prompts.rule_request(rule, f"testFuzz_rule{number}"))
        if remarks:
            self._loop.direct(
                "\n".join([*remarks, "Write a property that fails on such a change, and holds on the real code."])
            )

    def _open_rules(self) -> list[str]:
        in_file = {each.source for each in self._suite.own}
        return [rule for rule in self._progress.rules if rule not in self._progress.translated and rule not in in_file]

    def _take_steering(self) -> None:
        for text in self._inbox.deliver():
            self.ask_more()
            if self._uses_tools:
                self._loop.direct(text)
            elif text in self._progress.steering and self._rounds.can_express(text):
                self._progress.rules.append(text)

    def _use(self, tools: bool) -> None:
        self._uses_tools = tools
        self._emit(ModelReady(self._connection.label, "tools" if tools else "claims", self._connection.remote))

    def _move_to_claims(self, why: str) -> None:
        self._emit(Notice(f"{why} Moving to multiple-choice claims."))
        self._progress.has_moved_to_claims = True
        self._use(tools=False)

    def _say_cut(self, what: str) -> None:
        self._emit(Notice(f"Left out of the source that the model sees, to fit its window: {shorten(what, 400)}."))


def _remark(mutant: Mutant) -> str:
    old, new = (shorten(one_line(code), 80) for code in (mutant.original, mutant.replacement))
    return (
        f"No property notices this change on line {mutant.line}: `{old}` {f'becomes `{new}`' if new else 'is removed'}."
    )
