"""A failure that only says that the target refused a call, however the test caught the refusal."""

from collections.abc import Iterator, Sequence

from tui_fuzzer.foundry.traces import CHEATCODES, Frame
from tui_fuzzer.judge.calls import calls_of_last_step
from tui_fuzzer.judge.sites import Site
from tui_fuzzer.judge.triage import CHEATCODE_ERROR, FAILED_ASSERT
from tui_fuzzer.judge.wording import Names

_ASSERTS_TRUTH = ("assert", "assertTrue", "require", "fail")


def refusal_behind(failure: Frame, passes: Sequence[Frame], site: Site | None, names: Names) -> Frame | None:
    """`passes` are traces of the same test. A refusal that one of them met too is not what fails it."""
    calls = [call for call in calls_of_last_step(failure) if call.address != CHEATCODES]
    if calls and site and site.name in _ASSERTS_TRUTH and _returned_false(calls[-1], names):
        return calls[-1]
    refusals = list(_caught(failure, names))
    if not refusals:
        return None
    if refusals[-1] is calls[-1]:
        return refusals[-1]
    refused = {each.data[:4] for each in refusals}
    if any(refused <= {each.data[:4] for each in _caught(trace, names)} for trace in passes):
        return None
    last_change = next((call for call in reversed(calls) if call.kind != "STATICCALL"), None)
    return refusals[-1] if passes or last_change in refusals else None


def _caught(trace: Frame, names: Names) -> Iterator[Frame]:
    """Reverts that the test did not announce with `expectRevert`. A failed assert is never a guard."""
    is_expected = False
    for call in calls_of_last_step(trace):
        if call.address == CHEATCODES:
            is_expected |= names.function(call.data) in ("expectRevert", "expectPartialRevert")
            continue
        if not (call.success or is_expected or call.output == FAILED_ASSERT or call.output[:4] == CHEATCODE_ERROR):
            yield call
        is_expected = False


def _returned_false(call: Frame, names: Names) -> bool:
    entry = names.entry(call.data)
    gives_a_flag = bool(entry and [each.type for each in entry.outputs] == ["bool"])
    return call.kind == "CALL" and call.success and gives_a_flag and not any(call.output)
