"""The report as Markdown, for a pull request or a CI job's summary."""

import re
from collections.abc import Iterable, Sequence

from tui_fuzzer.reports.wording import explanation, findings, mutant_line, remark_on, score_line
from tui_fuzzer.results import Property, Report
from tui_fuzzer.text import counted, one_line


def as_markdown(report: Report) -> str:
    facts = f"Stop reason: {_plain(report.stop_reason)}. {counted(report.turns, 'turn')} in {report.seconds:.0f} s."
    blocks = [
        f"# {_plain(report.target)}: {report.outcome}",
        f"Result: {_plain(report.summary)}",
        f"{facts} Test file: {_plain(report.test_file or 'none')}.",
    ]
    for finding in findings(report):
        blocks += [f"## {finding.status.capitalize()}: {_plain(finding.name)}"]
        blocks += [_verbatim([one_line(finding.statement), *explanation(finding)])]
    if properties := [each for each in report.properties if not each.snapshot]:
        blocks += ["## Properties", _property_table(properties)]
    if snapshots := [each for each in report.properties if each.snapshot]:
        blocks += ["## Snapshots", "These restate the code, to notice a later change.", _property_table(snapshots)]
    if calls := report.calls | report.calculations:
        rows = [(name, f"{count.ok:,}", f"{count.reverted:,}", remark_on(count)) for name, count in calls.items()]
        blocks += ["## Calls", _table(("Function", "Succeeded", "Reverted", "If it never succeeded"), rows)]
    if report.mutants:
        blocks += ["## Mutants", score_line(report.mutants)]
        if report.mutants.survivors:
            blocks += ["These survived:", _verbatim(map(mutant_line, report.mutants.survivors))]
    return "\n\n".join(blocks) + "\n"


def _property_table(properties: Sequence[Property]) -> str:
    rows = [(each.name, each.standing, each.origin, each.statement, _why(each)) for each in properties]
    return _table(("Property", "Status", "Origin", "Statement", "Evidence"), rows)


def _why(judged: Property) -> str:
    return judged.evidence if judged.dismissed is None else f"{judged.evidence} Dismissed: {judged.dismissed}"


def _plain(text: str) -> str:
    """For the middle of a line, where only inline markup can start."""
    return re.sub(r"[\\`*_\[\]<>|&~$#@]|:(?=//)|(?<=www)\.", r"\\\g<0>", one_line(text))


def _verbatim(lines: Iterable[str]) -> str:
    # Indented, because no text can close such a block.
    return "\n".join(f"    {line}" for line in lines)


def _table(heads: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    return "\n".join(f"| {' | '.join(map(_plain, row))} |" for row in (heads, ["---"] * len(heads), *rows))
