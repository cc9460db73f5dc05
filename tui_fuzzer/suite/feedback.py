"""Verdicts as text: forge-style for the screen, and short for the model."""

from collections import Counter
from collections.abc import Sequence

from tui_fuzzer.limits import MAX_TOOL_RESULT_CHARACTERS
from tui_fuzzer.results import Property, Status
from tui_fuzzer.text import counted, shorten

_TAGS = {Status.HOLDS: "PASS", Status.UNEXERCISED: "EMPTY", Status.INVALID: "INVALID"}
_URGENCY = [Status.BROKEN, Status.SUSPECT, Status.INVALID, Status.UNEXERCISED, Status.HOLDS]


def forge_text(path: str, properties: Sequence[Property]) -> str:
    lines = [line for each in properties for line in _lines(each)]
    return "\n".join([f"Ran {counted(len(properties), 'test')} for {path}", *lines, _summary(properties)])


def for_model(properties: Sequence[Property], notes: Sequence[str] = ()) -> str:
    """The worst news comes first, and the summary is always there."""
    summary = _summary(properties) if properties else "The file has no tests yet."
    room = MAX_TOOL_RESULT_CHARACTERS - len(summary) - 1
    blocks = [
        "\n".join(_lines(each, steps=6)) for each in sorted(properties, key=lambda each: _URGENCY.index(each.status))
    ]
    failed = sum(each.status.failed for each in properties)
    ordered = [*blocks[:failed][:1], *notes, *blocks[min(failed, 1) :]]
    return "\n".join(filter(None, [shorten("\n".join(shorten(block, room // 2) for block in ordered), room), summary]))


def _lines(each: Property, steps: int = 40) -> list[str]:
    if not each.status.failed:
        return [f"[{_TAGS[each.status]}] {each.name}: {each.evidence}"]
    *calls, outcome = each.story or (each.evidence,)
    return [f"[FAIL: {outcome}] {each.name} ({each.status})", *(f"  {shorten(call, 200)}" for call in calls[-steps:])]


def _summary(properties: Sequence[Property]) -> str:
    counts = Counter(each.status for each in properties)
    failed = counts[Status.BROKEN] + counts[Status.SUSPECT]
    rest = "".join(f"; {counts[each]} {each}" for each in (Status.INVALID, Status.UNEXERCISED) if counts[each])
    return f"Suite result: {'FAILED' if failed else 'ok'}. {counts[Status.HOLDS]} passed; {failed} failed{rest}"
