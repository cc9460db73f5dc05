"""Whose fault a failure is, from the trace and the probes. Revert strings are quoted, never trusted."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

from tui_fuzzer.foundry.traces import CHEATCODES, Frame
from tui_fuzzer.judge.calls import CONSOLE
from tui_fuzzer.judge.driver import Replay
from tui_fuzzer.judge.sites import Site
from tui_fuzzer.judge.steps import SUBJECT, decoded
from tui_fuzzer.judge.wording import Names, revert_reason
from tui_fuzzer.solidity.abi import AbiFunction, Parameter, selector_of

CHEATCODE_ERROR = selector_of("CheatcodeError(string)")
FAILED_ASSERT = selector_of("Panic(uint256)") + (1).to_bytes(32)

_TYPES = ("bool", "uint256", "int256", "address", "bytes32", "string", "bytes", "uint256[]", "address[]")
_ASSERTIONS = {
    selector_of(signature): signature
    for shape in (
        *("assertTrue(bool", "assertFalse(bool"),
        *(f"assert{name}({each},{each}" for name in ("Eq", "NotEq", "Ge", "Gt", "Le", "Lt") for each in _TYPES),
        *(
            f"assert{name}Decimal({each},{each},uint256"
            for name in ("Eq", "NotEq", "Ge", "Gt", "Le", "Lt")
            for each in _TYPES[1:3]
        ),
        *(f"assertApproxEq{name}({each},{each},uint256" for name in ("Abs", "Rel") for each in _TYPES[1:3]),
    )
    for signature in (f"{shape})", f"{shape},string)")
}
_EXPECTED = {
    "Eq": "",
    "NotEq": "anything but ",
    "Ge": "at least ",
    "Gt": "more than ",
    "Le": "at most ",
    "Lt": "less than ",
}
# What rounding in a few divisions can lose.
_DUST = 10
# These work the same in the sandbox, with our settings, as under plain forge.
_SELF_CONTAINED = re.compile(
    r"(start|stop)?[pP]rank|expect|assert|assume|bound|sign|addr|warp|roll$|mock|store|etch|deal"
)


@dataclass(frozen=True)
class Cause:
    kind: Literal["assertion", "target assert", "invalid", "unrunnable"]
    """Forge fails an `invalid` one too. An `unrunnable` one may fail only here."""
    text: str
    """Expected against actual, or else what went wrong and what to do about it."""
    site: Site | None = None
    advice: str = ""
    """What follows for a proposal only."""

    @property
    def hint(self) -> str:
        return f"{self.text} {self.advice}".strip()

    @property
    def is_equality(self) -> bool:
        return bool(self.site and (self.site.name == "assertEq" or self.site.equality))


def misses_by_rounding(replay: Replay) -> bool:
    message = decoded("(string)", replay.output[4:]) if replay.output[:4] == CHEATCODE_ERROR else None
    numbers = re.search(r"(-?\d+) (?:!=|<=?|>=?) (-?\d+)$", message[0]) if message else None
    sides = (int(numbers[1]), int(numbers[2])) if numbers else replay.probed.sides
    return bool(sides and abs(sides[0] - sides[1]) <= _DUST)


def triage(replay: Replay, sites: Mapping[int, Site], names: Names, test: AbiFunction | None) -> Cause:
    assert replay.trace
    frames = [frame for frame in replay.trace.children if frame.address != CHEATCODES]
    origin = frames[-1].revert_origin() if frames else replay.trace
    reason, is_denied = revert_reason(replay.output, names), _may_be_denied(origin, names)
    if not replay.deployed or not frames:
        text = f"setUp() reverted ({reason}). Fix the deployment: no test can run until it works."
        return Cause("unrunnable" if is_denied else "invalid", text)
    site = sites.get(replay.probed.open_site or 0)
    sides = replay.probed.sides
    gap = f": expected {names.value(sides[1])}, got {names.value(sides[0])}" if sides else ""
    is_here = origin.address in (SUBJECT, frames[-1].address)
    if replay.output.startswith(b"FOUNDRY::"):
        return Cause("invalid", "vm.assume rejected the input. Use bound(value, low, high) instead.")
    if origin.address == CHEATCODES and origin.data[:4] in _ASSERTIONS:
        return _asserted(site, _expected_against_actual(origin, names) + f"{gap}.")
    if frames[-1].success:
        # Older test libraries set a flag. Otherwise an expectation was still open at the end.
        if replay.output == CHEATCODE_ERROR:
            return _asserted(site, f"The assertion failed{gap}.")
        return Cause("invalid", "An expectRevert or expectEmit has no call after it. Put it right before the call.")
    if replay.output == FAILED_ASSERT:
        if site and site.name in ("assert", "fail") and _is_probed(origin):
            return _asserted(site, f"The assert failed{gap}.")
        return Cause("target assert", f"An assert failed in {names.account(origin.address)}.")
    if site and site.kind == "expectation" and _is_unmet(site, origin, is_here):
        return _unmet(site, origin, reason, names)
    if site and site.kind == "require" and is_here and replay.output[:4] != FAILED_ASSERT[:4]:
        if site.counts:
            return Cause("assertion", f"The check failed ({reason}){gap}.", site)
        return Cause("invalid", f"Its own require failed ({reason}). Constrain inputs with bound or vm.assume.", site)
    if origin.address == CHEATCODES:
        return Cause("unrunnable" if is_denied else "invalid", f"A cheatcode was misused, or is denied here: {reason}.")
    if origin.address != SUBJECT:
        return refused(origin, names)
    return Cause("invalid", _enum_out_of_range(origin, test) or _own_fault(origin, reason, names))


def refused(call: Frame, names: Names) -> Cause:
    reason = "it returned false" if call.success else revert_reason(call.output, names)
    text = f"{names.account(call.address)}.{names.function(call.data)} refused the call ({reason})."
    return Cause("invalid", text, advice="That is its guard, not a bug: bound the inputs, fund or prank the caller.")


def _may_be_denied(origin: Frame, names: Names) -> bool:
    return origin.address == CHEATCODES and not _SELF_CONTAINED.match(names.function(origin.data))


def _enum_out_of_range(origin: Frame, test: AbiFunction | None) -> str:
    """Such a test reverts while it decodes its arguments, before it does anything."""
    enums = list(dict.fromkeys(_enums(test.inputs))) if test else []
    if not enums or origin.output or origin.children:
        return ""
    return (
        f"forge gave it a number that is no member of the enum {' or '.join(enums)}. "
        f"Take a uint8 n, and use {enums[0]}(n % (uint256(type({enums[0]}).max) + 1))."
    )


def _enums(parameters: Sequence[Parameter]) -> Iterator[str]:
    for each in parameters:
        if each.kind == "enum":
            yield each.source_type.partition("[")[0]
        yield from _enums(each.components)


def _asserted(site: Site | None, text: str) -> Cause:
    if site and not site.counts:
        return Cause("invalid", "The assertion that fails does not depend on the target. Assert on its state.", site)
    return Cause("assertion", text, site)


def _is_probed(frame: Frame) -> bool:
    """Only code in the test files has probes, a mock's included."""
    return any(child.address == CONSOLE and b"tui-fuzzer enters" in child.data for child in frame.children)


def _is_unmet(site: Site, origin: Frame, is_here: bool) -> bool:
    """Forge turns the outcome of the expected call into an error of its own, which no contract returned."""
    if origin.address == CHEATCODES or origin.output[:4] == FAILED_ASSERT[:4]:
        return False
    is_forges = origin.output[:4] == CHEATCODE_ERROR
    if not site.name.endswith("Revert"):
        return is_forges or (is_here and bool(origin.output))
    return is_here and (is_forges or not all(child.success for child in origin.children))


def _unmet(site: Site, origin: Frame, reason: str, names: Names) -> Cause:
    if not site.name.endswith("Revert"):
        return Cause("assertion", f"The expected event or call did not come: {reason}.", site)
    call = _last_call(origin) or origin
    if call.kind == "STATICCALL" and not names.is_calculation(call.data):
        return Cause(
            "invalid", "expectRevert was used up by a getter in the arguments. Read it into a variable first.", site
        )
    if call.success:
        return Cause("assertion", "Expected the call to revert, but it succeeded.", site)
    return Cause(
        "invalid", f"The call did revert, with another error ({reason}). Use vm.expectRevert() with no argument.", site
    )


def _last_call(frame: Frame) -> Frame | None:
    return next((child for child in reversed(frame.children) if child.address not in (CHEATCODES, CONSOLE)), None)


def _own_fault(origin: Frame, reason: str, names: Names) -> str:
    last = _last_call(origin)
    if reason.startswith("panic"):
        return f"The test's own arithmetic failed ({reason}). Limit the inputs with bound(value, low, high)."
    if last and not last.output and last.success and last.kind != "CREATE" and not origin.output:
        return "The test called an address with no such contract, or ran out of ether. Deploy or fund it first."
    return f"The test itself reverted ({reason}). Check its inputs and that the caller has enough ether."


def _expected_against_actual(frame: Frame, names: Names) -> str:
    signature = _ASSERTIONS[frame.data[:4]]
    values = decoded(signature, frame.data[4:]) or ()
    name = signature.partition("(")[0].removeprefix("assert").removesuffix("Decimal")
    arity = 1 if name in ("True", "False") else 3 if "Decimal" in signature or "Approx" in name else 2
    message = names.sentence(values[arity]) if len(values) > arity and values[arity] != "assertion failed" else ""
    if arity == 1:
        return message or "The assertion failed"
    expected = f"{_EXPECTED.get(name, 'about ')}{names.value(values[1])}"
    return f"{f'{message}: expected' if message else 'Expected'} {expected}, got {names.value(values[0])}"
