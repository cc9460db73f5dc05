"""Reports for the endings that the engine could not report itself."""

from collections.abc import Sequence

from msgspec.structs import replace

from tui_fuzzer.events import (
    HarnessReady,
    MutantsJudged,
    PropertiesJudged,
    ReplyFinished,
    RunEnded,
    RunStarted,
    TurnStarted,
)
from tui_fuzzer.journal import Entry
from tui_fuzzer.results import Outcome, Report, Status, StopReason, Tokens, blank_report


def replayed_report(entries: Sequence[Entry]) -> Report:
    """The report that ends the journal. Without one, what had been found by then, which never counts as held."""
    if isinstance(last := entries[-1].event, RunEnded):
        return last.report
    report, previous = blank_report(""), entries[0].at
    for entry in entries:
        if not isinstance(entry.event, RunStarted):  # Leaves out the wait before a resumption.
            report = replace(report, seconds=round(report.seconds + entry.at - previous, 3))
        report, previous = _updated(report, entry), entry.at
    statuses = {each.status for each in report.properties if each.dismissed is None}
    outcome = Outcome.SUSPECT if Status.SUSPECT in statuses else Outcome.INCONCLUSIVE
    return replace(
        report,
        outcome=Outcome.COUNTEREXAMPLE if Status.BROKEN in statuses else outcome,
        stop_reason=StopReason.STOPPED,
        summary="The run has not reached its end: it was killed, or is still going. This is what it found so far.",
    )


def _updated(report: Report, entry: Entry) -> Report:
    match entry.event:
        case RunStarted(settings=settings):
            return replace(report, target=report.target or settings.target)
        case HarnessReady(target=target, test_file=test_file):
            return replace(report, target=target, test_file=test_file)
        case TurnStarted(turn=turn):
            return replace(report, turns=turn)
        case ReplyFinished(tokens=used):
            return replace(
                report, tokens=Tokens(report.tokens.prompt + used.prompt, report.tokens.output + used.output)
            )
        case PropertiesJudged(properties=properties, calls=calls):
            return replace(report, properties=properties, calls=calls)
        case MutantsJudged(score=score):
            return replace(report, mutants=score)
        case RunEnded(report=ended):
            return ended
    return report
