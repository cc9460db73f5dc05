"""The report as SARIF 2.1.0, for code scanning: a result for each property that failed."""

import json
from importlib.metadata import version
from urllib.parse import quote

from tui_fuzzer.files import digest
from tui_fuzzer.foundry.root import split_target
from tui_fuzzer.reports.wording import explanation
from tui_fuzzer.results import Outcome, Property, Report, Status
from tui_fuzzer.text import one_line, printable


def as_sarif(report: Report) -> str:
    failed = [each for each in report.properties if each.status.failed]
    statements = {one_line(each.name): each.statement or each.name for each in failed}
    rules = [{"id": name, "shortDescription": _message(statement)} for name, statement in statements.items()]
    conclusive = report.outcome not in (Outcome.ERROR, Outcome.INCONCLUSIVE)
    notification = {"level": "note" if conclusive else "error", "message": _message(report.summary or report.outcome)}
    run = {
        "tool": {"driver": {"name": "tui-fuzzer", "version": version("tui-fuzzer"), "rules": rules}},
        "invocations": [{"executionSuccessful": conclusive, "toolExecutionNotifications": [notification]}],
        "results": [_result(each, report.target) for each in failed],
        "properties": {"outcome": report.outcome, "target": one_line(report.target)},
    }
    log = {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
    return json.dumps(log, indent=2) + "\n"


def _result(finding: Property, target: str) -> dict[str, object]:
    dismissal = {"kind": "external", "status": "accepted", "justification": one_line(finding.dismissed or "")}
    return {
        "ruleId": one_line(finding.name),
        "level": "error" if finding.status == Status.BROKEN else "warning",
        "message": _message("\n".join([f"{finding.status}: {finding.statement}", *explanation(finding)])),
        # The target comes first because it is committed, and a generated test may not be.
        "locations": [_location(split_target(target)[0], 1)],
        "relatedLocations": [_location(finding.file, finding.line)] if finding.file else [],
        "partialFingerprints": {"property/v1": digest(printable(f"{target} {finding.name}"))},
        "suppressions": [] if finding.dismissed is None else [dismissal],
        "properties": {"snapshot": finding.snapshot},
    }


def _location(path: str, line: int) -> dict[str, object]:
    artifact = {"uri": quote(printable(path)), "uriBaseId": "%SRCROOT%"}
    return {"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": max(line, 1)}}}


def _message(text: str) -> dict[str, str]:
    """Even in plain text, SARIF reads braces as placeholders and `[a](b)` as a link."""
    return {"text": printable(text).replace("{", "{{").replace("}", "}}").replace("](", "] (")}
