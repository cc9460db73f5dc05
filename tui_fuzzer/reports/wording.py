"""What every format says in the same words."""

from collections import Counter

from tui_fuzzer.results import CallCount, Mutant, MutationScore, Property, Report, Status
from tui_fuzzer.text import one_line


def findings(report: Report) -> list[Property]:
    """The failures that nobody has dismissed, the broken ones first."""
    return [each for status in (Status.BROKEN, Status.SUSPECT) for each in report.properties if each.standing == status]


def tally(report: Report) -> str:
    """Such as `4 holds, 1 broken, 3 snapshot`."""
    counts = Counter(each.standing for each in report.properties)
    return ", ".join(f"{counts[name]} {name}" for name in (*Status, "dismissed", "snapshot") if counts[name])


def remark_on(count: CallCount) -> str:
    """For a function that never succeeded."""
    return "" if count.ok else one_line(count.excuse or count.obstacle)


def explanation(finding: Property) -> list[str]:
    """Why a property failed, a line at a time."""
    reproduction = f"Reproduction: {finding.reproduction}" if finding.reproduction else ""
    return [one_line(line) for line in (finding.evidence, *finding.story, reproduction) if line]


def score_line(score: MutationScore) -> str:
    timeouts = f", and {len(score.timeouts)} timed out" if score.timeouts else ""
    return f"The properties caught {score.killed} of {score.total} planted faults{timeouts}."


def mutant_line(mutant: Mutant) -> str:
    return one_line(f"line {mutant.line}: {mutant.original} -> {mutant.replacement or '(removed)'}")
