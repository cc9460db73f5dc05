"""The formats that a report can be written in."""

import json
from collections.abc import Callable

import msgspec

from tui_fuzzer.reports.junit import as_junit
from tui_fuzzer.reports.markdown import as_markdown
from tui_fuzzer.reports.sarif import as_sarif
from tui_fuzzer.results import Report


def as_json(report: Report) -> str:
    return json.dumps(msgspec.to_builtins(report), indent=2) + "\n"


FORMATS: dict[str, Callable[[Report], str]] = {
    "markdown": as_markdown,
    "json": as_json,
    "junit": as_junit,
    "sarif": as_sarif,
}
