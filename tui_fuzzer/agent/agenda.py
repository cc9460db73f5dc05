"""What each turn asks for. Left to itself, a small model says one thing again and again."""

from tui_fuzzer.agent import prompts
from tui_fuzzer.agent.conversation import Conversation
from tui_fuzzer.agent.example import worked_examples
from tui_fuzzer.agent.topics import Topic, topics_of
from tui_fuzzer.claims import english
from tui_fuzzer.harness.handler import signature_of
from tui_fuzzer.llm.briefing import Briefing
from tui_fuzzer.solidity.contract import Function
from tui_fuzzer.solidity.members import members_of
from tui_fuzzer.suite.suite import Suite


class Agenda:
    def __init__(self, suite: Suite, briefing: Briefing, conversation: Conversation) -> None:
        self._conversation = conversation
        self._suite = suite
        self._briefing = briefing
        harness = suite.judge.harness
        functions = [action.function for action in harness.actions if action.function]
        # A test of a function that never succeeds would check nothing.
        blocked = {signature for signature, count in suite.verdicts.calls.items() if not count.ok}
        reachable = [each for each in functions if signature_of(each) not in blocked] or functions
        in_focus = [each for each in functions if each.abi.name == briefing.focus]
        self._topics = topics_of(harness.study, in_focus or reachable)
        ranked = dict.fromkeys(each.function for each in topics_of(harness.study, reachable))
        # They are about functions that can wait, since the model is not asked what an example already says.
        self.examples = worked_examples(harness.study, list(reversed(ranked)))
        self.topic: Topic | None = None
        """Of this turn. None if the model may choose."""
        self._failed: Function | None = None
        self._is_second_try = False
        self.is_left_open = False

    @property
    def function_names(self) -> list[str]:
        """Those that this turn's sketch may be about."""
        return list(dict.fromkeys(each.function.abi.name for each in ([self.topic] if self.topic else self._topics)))

    @property
    def open_topics(self) -> list[Topic]:
        tests = ["".join(member.text.split()) for member in members_of(self._suite.file.text)]

        def is_covered(topic: Topic) -> bool:
            name, value = topic.function.abi.name, topic.value
            written = value.replace("msg.sender", "call.caller").replace(" ", "")
            is_example = any(each.function == name and f"({value}," in each.assertion for each in self.examples)
            return bool(value) and (is_example or any(f'"{name}(' in test and written in test for test in tests))

        told, contract = {each.content for each in self._conversation.messages}, self._briefing.contract
        return [each for each in self._topics if prompts.question(each, contract) not in told and not is_covered(each)]

    def leave_open(self) -> None:
        """For one turn, because the model has been told something that no question should talk over."""
        self.is_left_open = True

    def note_failure(self, function: Function | None) -> None:
        self._failed = function

    def next_question(self, awaits_rule: bool) -> str | None:
        """Moves on to the next topic, unless the last sketch failed and has not had its second try."""
        failed, is_left_open = self._failed, self.is_left_open
        self._failed, self.is_left_open = None, False
        self._is_second_try = bool(failed) and not (self._is_second_try or is_left_open)
        if failed and self._is_second_try:
            return prompts.second_try(failed, self._briefing.contract)
        self.topic = None if is_left_open or awaits_rule else self._most_wanted()
        return prompts.question(self.topic, self._briefing.contract) if self.topic else None

    def _most_wanted(self) -> Topic | None:
        """Functions that the user has spoken of come first."""
        said = english.stems(" ".join([*self._briefing.rules, *self._briefing.steering]))
        return min(self.open_topics, key=lambda each: not english.stems(each.function.abi.name) & said, default=None)
