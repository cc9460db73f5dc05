"""The calls that a test made, from its trace, and who made them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tui_fuzzer.foundry.traces import CHEATCODES, Frame
from tui_fuzzer.judge.steps import NOBODY, SUBJECT
from tui_fuzzer.judge.wording import Names
from tui_fuzzer.solidity.abi import selector_of

CONSOLE = "0x000000000000000000636f6e736f6c652e6c6f67"

_PRANK = {selector_of(f"prank({types})") for types in ("address", "address,address")}
_START_PRANK = {selector_of(f"startPrank({types})") for types in ("address", "address,address")}
_STOP_PRANK = selector_of("stopPrank()")
_LABEL = selector_of("label(address,string)")
_RESTORING = selector_of("revertToStateAndDelete(uint256)")
_FAKING = re.compile(r"mock\w+|store|etch|setArbitraryStorage|(?P<from_another>copyStorage|cloneAccount)")


@dataclass(frozen=True)
class Made:
    caller: str
    frame: Frame

    @property
    def words(self) -> list[int]:
        """Its ether, then its arguments."""
        data = self.frame.data
        return [self.frame.value, *(int.from_bytes(data[start : start + 32]) for start in range(4, len(data), 32))]

    @property
    def names_its_caller(self) -> bool:
        return int(self.caller, 16) in self.words

    def is_as_real_as(self, other: "Made") -> bool:
        """The same function, with no zero where the other has something."""
        pairs = zip(self.words, other.words, strict=False)
        return self.frame.data[:4] == other.frame.data[:4] and all(mine or not theirs for mine, theirs in pairs)


def step_frames(trace: Frame) -> list[Frame]:
    """The driver labels itself between the deployment and the steps."""
    labels = [index for index, frame in enumerate(trace.children) if frame.data[:4] == _LABEL]
    return trace.children[labels[-1] :] if labels else []


def calls_of_last_step(trace: Frame) -> list[Frame]:
    """What the test or its handler called there, cheatcodes included, in order."""
    steps = [frame for frame in step_frames(trace) if frame.address != CHEATCODES]

    def under(frame: Frame) -> Iterator[Frame]:
        for child in frame.children:
            if child.address in (SUBJECT, frame.address):
                yield from under(child)
            elif child.address != CONSOLE:
                yield child

    return list(under(steps[-1])) if steps else []


def fakes_in(trace: Frame, names: Names) -> Iterator[tuple[Frame, str]]:
    """Each cheatcode that made up an account's answers, storage or code, with that account."""
    for frame in trace.walk():
        # Transactions.sol puts back what a real call did, in an unbroken row of cheatcodes.
        is_restoring = False
        for call in frame.children:
            name = names.function(call.data)
            is_restoring = call.address == CHEATCODES and (
                call.data[:4] == _RESTORING or (is_restoring and name in ("deal", "setNonceUnsafe", "etch", "store"))
            )
            found = _FAKING.fullmatch(name) if call.address == CHEATCODES and frame is not trace else None
            if found and not is_restoring:
                start = 48 if found["from_another"] else 16
                # Older test libraries note a failed assertion in forge's own account.
                if (account := f"0x{call.data[start : start + 20].hex()}") != CHEATCODES:
                    yield call, account


def lasting_prank(trace: Frame) -> str:
    """Whom the deployment left a prank running for, if anyone."""
    deployment = trace.children[: -len(step_frames(trace))]
    cheats = [each.data for frame in deployment for each in frame.walk() if each.address == CHEATCODES]
    pranks = [data for data in cheats if data[:4] in (*_START_PRANK, _STOP_PRANK)]
    return _pranked(pranks[-1]) if pranks else ""


def with_callers(frames: Sequence[Frame], ongoing: str = "") -> Iterator[Made]:
    """A trace shows the true caller, not the pranked one."""
    once = ""
    for frame in frames:
        yield Made(once or ongoing or frame.caller, frame)
        if frame.address not in (CHEATCODES, CONSOLE):
            once = ""
        elif frame.data[:4] in _PRANK:
            once = _pranked(frame.data)
        elif frame.data[:4] in (*_START_PRANK, _STOP_PRANK):
            ongoing = _pranked(frame.data)


def changes_made(trace: Frame) -> list[Made]:
    """The test contract's successful calls that could change state."""

    def under(frames: Sequence[Frame], ongoing: str) -> Iterator[Made]:
        for made in with_callers(frames, ongoing):
            frame = made.frame
            if frame.address == SUBJECT:
                yield from under(frame.children, lasting_prank(trace))
            elif frame.kind == "CALL" and frame.success and frame.address not in (CHEATCODES, CONSOLE, NOBODY):
                yield made

    return list(under(step_frames(trace), ""))


def repeats(calls: Sequence[Made], others: Sequence[Made]) -> bool:
    return all(any(call.is_as_real_as(other) for call in calls) for other in others)


def _pranked(data: bytes) -> str:
    return f"0x{data[16:36].hex()}" if data[4:] else ""
