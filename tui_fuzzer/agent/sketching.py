"""The test that a sketch becomes in this suite: its function, its name, and how far a failure is believed."""

import re

from tui_fuzzer.agent.sketch import Sketch
from tui_fuzzer.agent.sketch_rendering import as_test
from tui_fuzzer.agent.topics import topics_of
from tui_fuzzer.claims.leads import Change, is_backed, is_documented
from tui_fuzzer.judge.backing import Standing
from tui_fuzzer.solidity.contract import Function
from tui_fuzzer.solidity.members import members_of
from tui_fuzzer.solidity.names import unused
from tui_fuzzer.suite.suite import Suite

_STEP = re.compile(r"assertEq\((?P<value>(?P<view>\w+)\(.*\)),old\((?P=value)\)(?P<sign>[+-])(?P<amount>[\w.]+)\);?")


class Sketcher:
    def __init__(self, suite: Suite) -> None:
        self._suite = suite
        self._study = suite.judge.harness.study

    def function_of(self, sketch: Sketch) -> Function | None:
        """Of overloads, a sketch means the one whose arguments it names."""
        words, name = set(re.findall(r"\w+", sketch.assertion)), sketch.function.partition("(")[0]
        functions = (action.function for action in self._suite.judge.harness.actions if action.function)
        overloads = (each for each in functions if each.abi.name == name)
        return max(overloads, key=lambda each: sum(given.name in words for given in each.abi.inputs), default=None)

    def test_for(self, sketch: Sketch, name: str = "") -> str | None:
        """None if there is no such function."""
        function = self.function_of(sketch)
        return as_test(sketch, function, name or self._name_for(sketch, function), self._study) if function else None

    def standing_of(self, sketch: Sketch) -> Standing:
        function = self.function_of(sketch)
        is_stated = function and (
            is_documented(self._study, function, sketch.guarantee, sketch.assertion)
            or self._is_backed_step(sketch, function)
        )
        return Standing.STATED if is_stated else Standing.SKETCHED

    def _is_backed_step(self, sketch: Sketch, function: Function) -> bool:
        step = _STEP.fullmatch(sketch.assertion.replace(" ", "").replace("target.", ""))
        if not step or step["amount"] not in ("msg.value", *(each.name for each in function.abi.inputs)):
            return False
        changed = {each.value.replace(" ", "").replace("target.", "") for each in topics_of(self._study, [function])}
        is_other_account = step["value"] not in changed and any(each.startswith(f"{step['view']}(") for each in changed)
        named = (each for each in self._study.quantities if each.function.abi.name == step["view"])
        change: Change = "raise" if step["sign"] == "+" else "lower"
        return not is_other_account and any(is_backed(self._study, function, each, change) for each in named)

    def _name_for(self, sketch: Sketch, function: Function) -> str:
        views = {each.abi.name for each in self._study.contract.functions}
        checked = [word for word in re.findall(r"\w+", sketch.assertion) if word in views]
        taken = {each.name for each in self._suite.verdicts.properties.values() if each.file}
        taken |= {member.name for member in members_of(self._suite.file.text)}
        return unused("_".join(["testFuzz", function.abi.name, *checked[:1]]), taken)
