"""The conversation: what the model says and does, what the user tells it, and what the judge found."""

from collections import deque
from collections.abc import Iterator, Sequence

from textual.content import Content

from tui_fuzzer import events
from tui_fuzzer.results import Origin, Property, Report
from tui_fuzzer.text import counted, one_line, shorten
from tui_fuzzer.widgets import marks
from tui_fuzzer.widgets.marks import ACCENT, BAD, DOUBTFUL, QUIET, plain
from tui_fuzzer.widgets.rows import Block, Pane
from tui_fuzzer.widgets.state import RunState

KEPT_ENTRIES = 1_000
_STREAMED_TAIL = 4_000
_ANSWER_LENGTH = 200
_NOTICES = {"info": ("·", QUIET), "warning": ("!", DOUBTFUL), "error": ("✗", BAD)}


def _entry(mark: str, style: str, body: Content) -> Block:
    return Block(body, plain(f"{mark} ", style))


class Conversation(Pane):
    LABEL = "Conversation"

    def __init__(self, state: RunState) -> None:
        super().__init__(state)
        self._entries: deque[Block] = deque(maxlen=KEPT_ENTRIES)
        self._streamed = ""
        self._standings: dict[str, str] = {}

    def take(self, batch: Sequence[events.Event]) -> None:
        for event in batch:
            if isinstance(event, events.ReplyChunk):
                self._streamed = (self._streamed + event.text)[-_STREAMED_TAIL:]
                continue
            if isinstance(event, events.TurnStarted | events.RunEnded) and self._streamed.strip():
                self._entries.append(_entry("●", QUIET, plain(f"{self._streamed.strip()} (cut short)", QUIET)))
            if isinstance(event, events.ReplyFinished | events.TurnStarted | events.RunEnded):
                self._streamed = ""
            self._entries.extend(self._entries_for(event))
        live = [_entry("●", ACCENT, plain(self._streamed.strip() + "▍"))] if self._streamed.strip() else []
        self.show([*self._entries, *live])

    def _entries_for(self, event: events.Event) -> Iterator[Block]:
        match event:
            case events.RunStarted():
                again = " resumed" if self._entries else ""
                yield Block(marks.dotted(plain(event.settings.target, "bold"), plain(f"run {event.run}{again}", QUIET)))
            case events.Notice():
                mark, style = _NOTICES[event.level]
                yield _entry(mark, style, plain(event.text, "" if event.level == "info" else style))
            case events.TurnStarted():
                yield Block(plain(f"── turn {event.turn} ──", QUIET))
            case events.ModelReading() if event.is_long:
                yield _entry("·", QUIET, plain(event.words, QUIET))
            case events.ReplyFinished() if event.text.strip():
                yield _entry("●", ACCENT, plain(event.text.strip()))
            case events.ToolCalled():
                detail = plain(f" {shorten(one_line(event.detail), _ANSWER_LENGTH)}", QUIET)
                yield _entry("→", ACCENT, plain(shorten(one_line(event.name), 40), f"bold {ACCENT}") + detail)
            case events.ToolAnswered():
                yield _entry("  └", QUIET, _answer(event))
            case events.TestFileChanged(author="user"):
                yield _entry("·", QUIET, plain(f"Your edit is version {event.version}."))
            case events.SteeringDelivered():
                yield _entry("»", "bold $text-accent", plain(event.text, "bold"))
            case events.RuleTranslated(translation=None):
                yield _entry("!", DOUBTFUL, plain(f"Could not express your rule: {event.rule}", DOUBTFUL))
            case events.RuleTranslated():
                yield _entry("·", QUIET, plain("Your rule is checked as: ", QUIET) + plain(str(event.translation)))
            case events.PropertiesJudged():
                yield from self._news(event.properties)
            case events.MutantsJudged(score=score):
                yield _entry("◆", ACCENT, plain(f"Killed {score.killed} of {counted(score.total, 'mutant')}."))
            case events.RunEnded():
                yield from _ending(event.report)

    def _news(self, properties: Sequence[Property]) -> Iterator[Block]:
        """Only what changed. Built-in properties are many, so those that never failed share one line."""
        before, self._standings = self._standings, {judged.name: judged.standing for judged in properties}
        routine = []
        for judged in properties:
            standing = judged.standing
            if before.get(judged.name) == standing:
                continue
            if judged.origin is Origin.BUILTIN and not judged.status.failed and judged.name not in before:
                routine.append(judged)
                continue
            mark, style = marks.STANDINGS[standing]
            yield _entry(mark, style, plain(f"{standing} ", f"bold {style}") + plain(judged.statement or judged.name))
            if judged.is_finding and judged.story:
                yield Block(plain("\n".join(judged.story), QUIET), Content("  "), hang=2)
        if routine:
            yield _entry("·", QUIET, plain("Built-in: ") + marks.tally(routine, in_words=True))


def _answer(event: events.ToolAnswered) -> Content:
    """The other panes have the whole of it."""
    lines = event.text.strip().splitlines()
    if event.ok and len(lines) > 2:
        summary = counted(len(lines), "line") if event.name == "read_file" else lines[-1]
    else:
        summary = event.text
    summary = shorten(one_line(summary), _ANSWER_LENGTH)
    return plain(summary, QUIET) if event.ok else plain(f"✗ {summary}", BAD)


def _ending(report: Report) -> Iterator[Block]:
    style = marks.OUTCOME_STYLES[report.outcome]
    yield Block()
    yield _entry("■", style, plain(report.summary, f"bold {style}"))
    if any(each.is_finding for each in report.properties):
        yield Block(marks.hints(("F4", "to save, accept or dismiss it")), Content("  "))
