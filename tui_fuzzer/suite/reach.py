"""Which of the target's state-changing functions ever succeeded, and which of the others need not."""

from collections import defaultdict
from collections.abc import Collection, Mapping

from msgspec.structs import replace

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.harness.handler import signature_of
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.results import WAIVED, CallCount
from tui_fuzzer.solidity.contract import Function
from tui_fuzzer.suite.unreachable import SPENT, why_unreachable
from tui_fuzzer.text import one_line, shorten

OUT_OF_SCOPE = "--function names another"


def state_changing(study: Study) -> dict[str, Function]:
    """By signature."""
    return {signature_of(each): each for each in (*study.changers, study.initializer) if each}


def own_calls(
    study: Study, counts: Mapping[str, CallCount], waived: Collection[str], focus: str | None
) -> dict[str, CallCount]:
    """A count for each state-changing function, with its excuse if it has one and needs one."""

    def excuse(signature: str, function: Function, count: CallCount) -> str:
        if count.ok:
            return ""
        if signature in waived:
            return WAIVED
        if function is study.initializer:
            return SPENT
        if focus not in (None, function.abi.name):
            return OUT_OF_SCOPE
        return why_unreachable(study, function, count.blocker)

    found = {}
    for signature, function in state_changing(study).items():
        count = counts.get(signature, CallCount())
        found[signature] = replace(count, excuse=excuse(signature, function, count))
    return found


def signatures_named(study: Study, typed: str) -> list[str]:
    """A signature, or a name for all of its overloads."""
    functions, wanted = state_changing(study), "".join(typed.split())
    found = [key for key, each in functions.items() if wanted in (key, key.partition("(")[0], each.abi.name)]
    if not found:
        cause = f"Cannot waive {shorten(one_line(typed), 80)!r}: the target has no such state-changing function."
        raise FuzzerError(cause, f"Name one of: {', '.join(functions)}." if functions else "It needs no waiver.")
    return found


def never_succeeded(calls: Mapping[str, CallCount]) -> list[str]:
    """A sentence for each obstacle, with the functions that it stopped."""
    stopped = defaultdict(list)
    for signature, count in calls.items():
        if count.is_missing:
            stopped[count.obstacle].append(signature)
    return [f"{', '.join(signatures)} never succeeded: {obstacle}." for obstacle, signatures in stopped.items()]
