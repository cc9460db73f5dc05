"""A failure as a few lines: who called what."""

from collections.abc import Collection, Iterator, Sequence

from tui_fuzzer.foundry.traces import CHEATCODES, Frame
from tui_fuzzer.harness.handler import DONATE, MOVE_PRICE, PASS_TIME
from tui_fuzzer.judge.calls import CONSOLE, lasting_prank, step_frames, with_callers
from tui_fuzzer.judge.steps import NOBODY, SUBJECT, decoded
from tui_fuzzer.judge.wording import Names, amount, duration, ether
from tui_fuzzer.solidity.abi import selector_of

_MAX_LINES = 40
_WARP = selector_of("warp(uint256)")
_GO_BACK = selector_of("revertToState(uint256)")
_WORLD = {selector_of(signature): signature for signature in (PASS_TIME, DONATE, MOVE_PRICE)}
_ARM = selector_of("arm(address,bytes)")


def tell(trace: Frame, names: Names, handlers: Collection[str]) -> list[str]:
    """`handlers` are contracts of the test's whose own calls matter, not the calls to them."""
    lines = list(_Teller(names, {SUBJECT, *handlers}, lasting_prank(trace)).lines(step_frames(trace)))
    return lines if len(lines) <= _MAX_LINES else [f"({len(lines) - _MAX_LINES} earlier calls)", *lines[-_MAX_LINES:]]


class _Teller:
    def __init__(self, names: Names, inside: Collection[str], lasting_prank: str) -> None:
        self._names = names
        self._inside = inside
        self._lasting_prank = lasting_prank

    def lines(self, frames: Sequence[Frame], prank: str = "") -> Iterator[str]:
        for made in with_callers(frames, prank):
            frame, selector = made.frame, made.frame.data[:4]
            if frame.address == CHEATCODES:
                if selector == _WARP:
                    yield f"the clock moves to {int.from_bytes(frame.data[4:]):,}"
                if selector == _GO_BACK:
                    yield "(again from the state before these calls)"
            elif frame.address == SUBJECT and selector in _WORLD:
                yield self._world(_WORLD[selector], frame.data[4:])
            elif frame.address in self._inside and (frame.data or frame.children):
                yield from self.lines(frame.children, self._lasting_prank if frame.address == SUBJECT else "")
            elif frame.kind == "STATICCALL" and frame.address != CONSOLE and self._names.is_calculation(frame.data):
                outcome = f"returns {self._names.result(frame) or 'nothing'}" if frame.success else "reverts"
                yield f"{self._names.call(frame.data)} {outcome}"
            elif frame.kind == "CALL" and selector != _ARM:
                yield from self._call(frame, made.caller)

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
