"""What the guard cannot see in a model's text: a cheatcode that is reached through the target, or aimed at it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from tui_fuzzer.foundry.traces import CHEATCODES, Frame
from tui_fuzzer.judge.actions import filled
from tui_fuzzer.judge.artifacts import Artifacts
from tui_fuzzer.judge.calls import fakes_in, step_frames
from tui_fuzzer.judge.driver import Driver
from tui_fuzzer.judge.steps import SENDER, SUBJECT, Step
from tui_fuzzer.judge.wording import Catalogue, Names
from tui_fuzzer.solidity.abi import AbiFunction
from tui_fuzzer.solidity.ast import Node, walk
from tui_fuzzer.solidity.members import without_comments

_MAX_LITERALS = 4
_FORWARDS = re.compile(r"""\b(static|delegate)?call\b\s*(\{[^}]*\}\s*)?\((?!\s*(""|''))""")
# Given a token, forge-std's `deal` writes to its storage.
_FAKES = re.compile(
    r"\b(mock[CF]\w+|store|stdstore|etch|copyStorage|cloneAccount|setArbitrary\w+)\b|\bdeal\w*\([^;]*,[^;]*,"
)
_TEST_LIBRARY = re.compile(r"forge-std|ds-test")


@dataclass(frozen=True)
class Function:
    """One that a test run calls."""

    address: str
    abi: AbiFunction
    node: Node | None


@dataclass
class Audit:
    driver: Driver
    artifacts: Artifacts
    catalogue: Catalogue

    def objections(self, functions: Sequence[Function]) -> list[str]:
        """For each, from traces of a few inputs. Empty where there is none."""
        if not self._is_needed:
            return ["" for _ in functions]
        samples = [list(_samples(each)) for each in functions]
        replays = iter(self.driver.replay([[step] for steps in samples for step in steps], traced=True))
        traces = [[next(replays).trace for _ in steps] for steps in samples]
        return [next(filter(None, map(self.objection, filter(None, each))), "") for each in traces]

    def objection(self, trace: Frame) -> str:
        if not self._is_needed:
            return ""
        names = Names(self.catalogue, trace)
        return self._forwarded(trace, names) or self._faked(trace, names)

    def _forwarded(self, trace: Frame, names: Names) -> str:
        created = self.artifacts.created_in(trace)
        tests = {trace.address, SUBJECT, SENDER} | {at for at, each in created.items() if self._is_test_code(each.path)}
        for frame in trace.walk():
            for call in frame.children:
                if call.address == CHEATCODES and frame.address not in tests:
                    through = f"{names.account(frame.address)}.{names.function(frame.data)}"
                    return f"It reaches forge's cheatcodes through {through}. Have that call an ordinary contract."
        return ""

    def _faked(self, trace: Frame, names: Names) -> str:
        """The user's own fixture may do as it likes."""
        targets = self.artifacts.targets_in(trace)
        in_steps = {frame for step in step_frames(trace) for frame in step.walk()}
        for fake, account in fakes_in(trace, names):
            if account in targets and (fake in in_steps or self._names_a_fake):
                cheatcode = f"vm.{names.function(fake.data)}"
                return f"It fakes the target with {cheatcode}. Call the contract's own functions to set up state."
        return ""

    def _is_test_code(self, path: str) -> bool:
        survey = self.artifacts.survey
        is_helper = path.startswith(f"{survey.test_dir}/") and path not in survey.target_files
        return is_helper or bool(_TEST_LIBRARY.search(path))

    @property
    def _is_needed(self) -> bool:
        return self._names_a_fake or self._can_forward

    @cached_property
    def _names_a_fake(self) -> bool:
        survey = self.artifacts.survey
        return bool(_FAKES.search(without_comments(survey.program.sources[survey.path])))

    @cached_property
    def _can_forward(self) -> bool:
        sources = {**self.artifacts.harness.deployment.target.program.sources, **self.artifacts.survey.program.sources}
        return any(_FORWARDS.search(text) for path, text in sources.items() if not self._is_test_code(path))


def _samples(function: Function) -> Iterator[Step]:
    """A number in its text may open a branch."""
    literals = (each.get("value") or "" for each in walk(function.node, "Literal") if each["kind"] == "number")
    numbers = [*dict.fromkeys(int(each) for each in literals if each.isdecimal())][:_MAX_LITERALS]
    signatures = {function.abi.selector: function.abi.signature}
    for data in dict.fromkeys(filled(function.abi, number) for number in (1, 10**18, 2**256 - 1, *numbers)):
        yield Step.from_raw((SENDER, function.address, data), signatures)
