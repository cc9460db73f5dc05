"""The rows of the properties pane: properties, then calls per function, then mutants."""

from collections.abc import Iterator
from dataclasses import dataclass

from textual.content import Content

from tui_fuzzer.reports.wording import remark_on
from tui_fuzzer.results import CallCount, MutationScore, Property
from tui_fuzzer.text import counted, one_line
from tui_fuzzer.widgets import marks
from tui_fuzzer.widgets.marks import BAD, DOUBTFUL, GOOD, QUIET, plain
from tui_fuzzer.widgets.rows import Block
from tui_fuzzer.widgets.state import RunState

CALLS = "#calls"
MUTANTS = "#mutants"
_BAR_CELLS = 12


@dataclass(frozen=True)
class Entry:
    key: str
    """Keeps the selection in place while the list changes."""
    block: Block
    judged: Property | None = None
    file: str = ""
    line: int = 0
    function: str = ""
    """In a row of calls, its signature."""


def entries(state: RunState, width: int, opened: str | None) -> list[Entry]:
    """`opened` is the key of the property that shows its details."""
    order = list(marks.STANDINGS)
    found = [
        Entry(each.name, _property(each, state.score, width, each.name == opened), each, each.file, each.line)
        for each in sorted(state.properties, key=lambda judged: order.index(judged.standing))
    ]
    if state.calls:
        found += _calls(state.calls, width)
    if state.score and state.harness:
        found += _mutants(state.score, state.harness.target_file)
    return found or [Entry("", Block(plain("Nothing has been judged yet.", QUIET)))]


def _property(judged: Property, score: MutationScore | None, width: int, opened: bool) -> Block:
    standing = judged.standing
    gutter = marks.glyph(judged).pad_right(1)
    statement = plain(one_line(judged.statement or judged.name), "bold" if opened else "")
    verdict = plain(standing, marks.STANDINGS[standing][1]) + plain(f" {judged.origin:>7}", QUIET)
    kills = score.kills.get(judged.name) if score else None
    if score:
        verdict += plain(("" if kills is None else f" kills {len(kills)}").ljust(9), QUIET if kills else DOUBTFUL)
    if not opened:
        room = max(width - gutter.cell_length - verdict.cell_length - 1, 1)
        return Block(statement.truncate(room, ellipsis=True, pad=True) + verdict.pad_left(1), gutter)
    status = plain(standing, marks.STANDINGS[standing][1])
    lines = [statement, marks.dotted(status, plain(judged.origin, QUIET), plain(judged.name, QUIET))]
    lines += _details(judged)
    if kills is not None:
        lines.append(_labelled("kills", counted(len(kills), "mutant") if kills else "nothing"))
        lines += (plain(f"  line {mutant.line}: {marks.change(mutant)}", QUIET) for mutant in kills)
    return Block(Content("\n").join(lines), gutter)


def _details(judged: Property) -> Iterator[Content]:
    if judged.evidence:
        yield plain(judged.evidence)
    yield from (plain(f"  {step}", "$text-accent") for step in judged.story)
    if judged.snapshot and judged.is_finding:
        yield _labelled("snapshot", "press A if you meant to change the code")
    if judged.source:
        yield _labelled("from", f"“{one_line(judged.source)}”")
    if judged.dismissed:
        yield _labelled("dismissed", judged.dismissed)
    if judged.reproduction:
        yield _labelled("reproduction", judged.reproduction)


def _labelled(label: str, text: str) -> Content:
    return plain(f"{label}: ", QUIET) + plain(text)


def _heading(key: str, title: str, legend: Content) -> Entry:
    return Entry(key, Block(plain(f"\n{title}  ", "bold") + legend))


def _calls(calls: dict[str, CallCount], width: int) -> Iterator[Entry]:
    yield _heading(CALLS, "Calls", plain("━ succeeded ", GOOD) + plain(" ┄ reverted", BAD))
    digits = max(len(f"{number:,}") for count in calls.values() for number in (count.ok, count.reverted))
    room = max(min(width - _BAR_CELLS - 2 * digits - 6, max(map(len, calls))), 1)
    for function, count in calls.items():
        name = plain(one_line(function)).truncate(room, ellipsis=True, pad=True)
        ok = plain(f" {count.ok:>{digits},}", "" if count.ok else f"bold {DOUBTFUL}")
        row = name + Content("  ") + _bar(count) + ok + plain(f" / {count.reverted:,}", QUIET)
        if remark := remark_on(count):
            row += plain(f"\n  {remark}", DOUBTFUL if count.is_missing else QUIET)
        file, line = (count.blocker.file, count.blocker.line) if count.blocker else ("", 0)
        yield Entry(f"{CALLS} {function}", Block(row), file=file, line=line, function=function)


def _bar(count: CallCount) -> Content:
    """Any success, and any revert, gets at least one cell."""
    total = count.ok + count.reverted
    if not total:
        return plain("not called".ljust(_BAR_CELLS), DOUBTFUL)
    cells = min(max(round(_BAR_CELLS * count.ok / total), bool(count.ok)), _BAR_CELLS - bool(count.reverted))
    return plain("━" * cells, GOOD) + plain("┄" * (_BAR_CELLS - cells), BAD)


def _mutants(score: MutationScore, target_file: str) -> Iterator[Entry]:
    unreached = f", {counted(len(score.unreached_lines), 'line')} unreached" if score.unreached_lines else ""
    yield _heading(MUTANTS, "Mutants", plain(f"killed {score.killed} of {score.total}{unreached}"))
    for mutants, mark, word in ((score.survivors, "◆", "survived"), (score.timeouts, "◇", "timed out")):
        for index, mutant in enumerate(mutants):
            body = plain(f"{word} on line {mutant.line}: ", QUIET) + plain(marks.change(mutant))
            block = Block(body, plain(f"{mark} ", DOUBTFUL))
            yield Entry(f"{MUTANTS} {word} {index}", block, file=target_file, line=mutant.line)
