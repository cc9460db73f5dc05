"""The few lines that end a run in the terminal."""

from pathlib import Path

from msgspec.structs import replace

from tui_fuzzer.reports.wording import explanation, findings, mutant_line, score_line, tally
from tui_fuzzer.results import MutationScore, Report
from tui_fuzzer.text import one_line


def summary(report: Report, root: Path, *, judged: bool = True) -> str:
    """Paths can be opened from the working folder. Unless the run `judged` anything, its outcome is left out."""
    lines = []
    for finding in findings(report):
        located = replace(finding, reproduction=finding.reproduction and _from_here(root / finding.reproduction))
        status = f"{finding.status} snapshot" if finding.snapshot else finding.status
        lines.append(one_line(f"{status} {finding.name}: {finding.statement}"))
        lines += [*(f"  | {line}" for line in explanation(located)), ""]
    if report.mutants:
        lines += [*_mutation(report.mutants), ""]
    lines.append(f"{report.outcome}: {report.summary}" if judged else report.summary)
    if report.properties:
        lines.append(f"Properties: {tally(report)}")
    if report.test_file:
        lines.append(f"Test file: {_from_here(root / report.test_file)}")
    return "\n".join(lines)


def _mutation(score: MutationScore) -> list[str]:
    return [
        score_line(score),
        *(f"  {name} caught {len(killed) or 'none'}" for name, killed in score.kills.items()),
        *(f"  survived, {mutant_line(mutant)}" for mutant in score.survivors),
        *(f"  timed out, {mutant_line(mutant)}" for mutant in score.timeouts),
    ]


def _from_here(path: Path) -> str:
    return str(path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path)
