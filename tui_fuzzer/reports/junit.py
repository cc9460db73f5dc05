"""The report as JUnit XML: a test case for each property."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from tui_fuzzer.reports.wording import explanation, findings
from tui_fuzzer.results import Outcome, Report, Status
from tui_fuzzer.text import one_line


def as_junit(report: Report) -> str:
    target, failed = one_line(report.target), findings(report)
    suites = Element("testsuites")
    suite = SubElement(suites, "testsuite", name=target, time=f"{report.seconds:.3f}")
    for judged in report.properties:
        group = f"{target} snapshots" if judged.snapshot else target
        case = SubElement(suite, "testcase", name=one_line(judged.name), classname=group)
        if judged in failed:
            failure = SubElement(case, "failure", type=judged.status.value, message=one_line(judged.statement))
            failure.text = "\n".join(explanation(judged))
        elif judged.status != Status.HOLDS:
            SubElement(case, "skipped", message=one_line(f"{judged.standing}: {judged.dismissed or judged.evidence}"))
    # Without a case of its own, a run that proved nothing would show as all green.
    if report.outcome in (Outcome.ERROR, Outcome.INCONCLUSIVE):
        case = SubElement(suite, "testcase", name="run", classname=target)
        SubElement(case, "error", type=report.outcome.value, message=one_line(report.summary))
    for total, tag in {"tests": "testcase", "failures": "failure", "errors": "error", "skipped": "skipped"}.items():
        suite.set(total, str(len(list(suite.iter(tag)))))
    indent(suites)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(suites, encoding="unicode")}\n'
