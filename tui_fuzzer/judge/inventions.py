"""Whether a failure rests on what one of our stubs, or a mocked call, made up."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import PurePosixPath

from eth_abi.abi import encode, is_encodable

from tui_fuzzer.foundry.traces import CHEATCODES, Frame
from tui_fuzzer.judge.artifacts import Artifacts
from tui_fuzzer.judge.calls import calls_of_last_step, changes_made, fakes_in, repeats, step_frames
from tui_fuzzer.judge.driver import Driver
from tui_fuzzer.judge.steps import SENDER, Step, decoded
from tui_fuzzer.judge.triage import Cause
from tui_fuzzer.judge.wording import Names
from tui_fuzzer.solidity.abi import AbiFunction
from tui_fuzzer.solidity.ast import walk
from tui_fuzzer.solidity.contract import Contract

_MAX_VARIANTS = 24
_UNIT = 10**18


@dataclass(frozen=True)
class _StubCall:
    frame: Frame
    abi: AbiFunction
    reads_price: bool
    """The campaign moves the price on purpose, so any is a fair answer."""

    @property
    def does_nothing(self) -> bool:
        return self.frame.kind == "CALL" or not self.abi.outputs


def mocked_answer(trace: Frame, names: Names) -> str:
    """Why the failure is no accusation, if it used an answer that the test itself made up."""
    for fake, account in fakes_in(trace, names):
        covers_one_function = names.function(fake.data).startswith("mock")
        for call in trace.walk():
            if (
                call.address == account
                and call.kind != "CREATE"
                and (not covers_one_function or call.data[:4] in fake.data)
            ):
                where = f"{names.account(account, is_called=False)}.{names.function(call.data)}"
                return f"It rests on the test's own mocked answer from {where}."
    return ""


@dataclass(frozen=True)
class StubInquiry:
    driver: Driver
    artifacts: Artifacts
    steps: Sequence[Step]
    trace: Frame
    cause: Cause
    names: Names

    def doubt(self) -> str:
        """Why the failure is no accusation, if it is none."""
        created = self.artifacts.created_in(self.trace)
        frames = (frame for step in step_frames(self.trace) for frame in step.walk() if frame.success)
        calls = [
            found
            for each in frames
            if each.address in created and (found := self._as_stub(each, created[each.address]))
        ]
        calls = [each for each in calls if not each.reads_price]
        empty = [each for each in calls if each.does_nothing]
        if empty and not self._compares_only_the_targets_books():
            return self._explained(empty[-1], "which does nothing", created)
        decisive = self._decisive([each for each in calls if not each.does_nothing])
        return self._explained(decisive, "whose answer is invented", created) if decisive else ""

    def _explained(self, call: _StubCall, what: str, created: dict[str, Contract]) -> str:
        where = f"{self.names.account(call.frame.address)}.{call.abi.name}"
        return (
            f"It rests on our stub's {where}, {what}. Give it its real behaviour in {created[call.frame.address].path}."
        )

    def _as_stub(self, frame: Frame, contract: Contract) -> _StubCall | None:
        deployment = self.artifacts.harness.deployment
        function = next((each for each in contract.functions if each.abi.selector == frame.data[:4]), None)
        if not (function and function.node and function.node.get("body")) or contract.name == deployment.deployed.name:
            return None
        path = contract.program.path_of(function.node)
        is_generated = path in deployment.files and PurePosixPath(path).parent.name != "stand-ins"
        # One that writes or calls is the user's work, or the setter of the price.
        is_idle = function.abi.mutability != "nonpayable" and not frame.children
        reads_price = any(each["name"] == "standInPrice" for each in walk(function.node, "Identifier"))
        return _StubCall(frame, function.abi, reads_price) if is_generated and is_idle else None

    def _compares_only_the_targets_books(self) -> bool:
        """What a stub should have done cannot put two of the target's own numbers out of step."""
        targets = self.artifacts.targets_in(self.trace)
        calls = [each for call in calls_of_last_step(self.trace) if call.address != CHEATCODES for each in call.walk()]
        return self.cause.is_equality and all(each.kind != "CALL" and each.address in targets for each in calls)

    def _decisive(self, calls: Sequence[_StubCall]) -> _StubCall | None:
        """A call for which another answer makes the property pass, and not just by stopping the calls that break it."""
        distinct = {(each.frame.address, each.frame.data): each for each in calls}.values()
        variants = [(each, answer) for each in distinct for answer in _other_answers(each)][-_MAX_VARIANTS:]
        cases = [[_mocking(call.frame, answer), *self.steps] for call, answer in variants]
        changes = changes_made(self.trace)
        expects_refusal = bool(self.cause.site and self.cause.site.expects_refusal)
        for (call, _), replay in zip(variants, self.driver.replay(cases, traced=True), strict=True):
            asks_about_a_caller = any(bytes.fromhex(made.caller[2:]) in call.frame.data for made in changes)
            if replay.passed and replay.trace:
                makes_the_same_calls = repeats(changes_made(replay.trace), changes)
                if makes_the_same_calls or (expects_refusal and asks_about_a_caller):
                    return call
        return None


def _other_answers(call: _StubCall) -> Iterator[bytes]:
    """With one number or flag changed."""
    types = [each.type for each in call.abi.outputs]
    values = decoded(f"({','.join(types)})", call.frame.output) or ()
    for index, value in enumerate(values):
        others: list[object] = []
        if isinstance(value, bool):
            others = [not value]
        elif isinstance(value, int):
            others = [0, 2 * value] if value else [1, _UNIT**2]
        for other in others:
            if is_encodable(types[index], other):
                yield encode(types, [*values[:index], other, *values[index + 1 :]])


def _mocking(call: Frame, answer: bytes) -> Step:
    return Step("direct", SENDER, CHEATCODES, "mockCall(address,bytes,bytes)", (call.address, call.data, answer))
