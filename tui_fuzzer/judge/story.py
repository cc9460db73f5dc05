"""A failure as a few lines: who called what."""

from collections.abc import Collection, Iterator, Sequence

from tui_fuzzer.foundry.traces import CHEATCODES, Frame
from tui_fuzzer.harness.handler import DONATE, MOVE_PRICE, PASS_TIME
from tui_fuzzer.judge.steps import NOBODY, SUBJECT, decoded
from tui_fuzzer.judge.wording import Names, amount, duration, ether
from tui_fuzzer.solidity.abi import selector_of

_MAX_LINES = 40
_CHEATS = {
    selector_of(signature): signature
    for signature in (
        *("prank(address)", "prank(address,address)", "startPrank(address)", "startPrank(address,address)"),
        *("stopPrank()", "warp(uint256)", "revertToState(uint256)"),
    )
}
_WORLD = {selector_of(signature): signature for signature in (PASS_TIME, DONATE, MOVE_PRICE)}
_ARM = selector_of("arm(address,bytes)")


def step_frames(trace: Frame) -> list[Frame]:
    """The driver labels itself between the deployment and the steps."""
    start = max(
        index for index, frame in enumerate(trace.children) if frame.data[:4] == selector_of("label(address,string)")
    )
    return trace.children[start:]


def tell(trace: Frame, names: Names, handlers: Collection[str]) -> list[str]:
    """`handlers` are contracts of the test's whose own calls matter, not the calls to them."""
    lines = list(_Teller(names, {SUBJECT, *handlers}).lines(step_frames(trace)))
    return lines if len(lines) <= _MAX_LINES else [f"({len(lines) - _MAX_LINES} earlier calls)", *lines[-_MAX_LINES:]]


class _Teller:
    def __init__(self, names: Names, inside: Collection[str]) -> None:
        self._names = names
        self._inside = inside

    def lines(self, frames: Sequence[Frame]) -> Iterator[str]:
        once = ongoing = ""
        for frame in frames:
            if frame.address == CHEATCODES:
                signature = _CHEATS.get(frame.data[:4], "()")
                name, values = signature.partition("(")[0], decoded(signature, frame.data[4:]) or [""]
                once = values[0].lower() if name == "prank" else once
                ongoing = values[0].lower() if name in ("startPrank", "stopPrank") else ongoing
                if name == "warp":
                    yield f"the clock moves to {values[0]:,}"
                if name == "revertToState":
                    yield "(again from the state before these calls)"
            elif frame.address == SUBJECT and frame.data[:4] in _WORLD:
                yield self._world(_WORLD[frame.data[:4]], frame.data[4:])
            elif frame.address in self._inside and (frame.data or frame.children):
                once = ""
                yield from self.lines(frame.children)
            elif frame.kind == "STATICCALL" and self._names.is_calculation(frame.data):
                once = ""
                yield f"{self._names.call(frame.data)} {f'returns {self._names.result(frame)}' if frame.success else 'reverts'}"
            elif frame.kind == "CALL" and frame.data[:4] != _ARM:
                yield from self._call(frame, once or ongoing or frame.caller)
                once = ""

    def _call(self, frame: Frame, caller: str) -> Iterator[str]:
        who, callee = self._names.account(caller, is_called=False), self._names.labels.get(frame.address)
        action = f"calls {f'{callee}.' if callee else ''}{self._names.call(frame.data)}"
        action += f" with {ether(frame.value)}" if frame.value else ""
        action = action if frame.data else f"sends {ether(frame.value)} to {self._names.account(frame.address)}"
        yield f"{who} {action}{'' if frame.success else ', which reverts'}"
        for inner in frame.walk():
            for again in inner.children:
                if inner.address != frame.address and again.address == frame.address and again.kind == "CALL":
                    outcome = "" if again.success else ", which reverts"
                    yield f"  and while being paid, calls {self._names.call(again.data)}{outcome}"

    def _world(self, signature: str, data: bytes) -> str:
        values = decoded(signature, data) or ()
        if signature == PASS_TIME:
            return f"time moves on by {duration(values[0])}"
        subject = self._names.account(values[0].lower())
        if signature == MOVE_PRICE:
            return f"the price from {subject} becomes {amount(values[1])}"
        gift = ether(values[1]) if values[0] == NOBODY else f"{amount(values[1])} of {subject}"
        return f"someone gives the contract {gift} without calling it"
