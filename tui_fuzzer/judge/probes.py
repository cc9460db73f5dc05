"""Puts a probe before each assertion, in the scratch copy only, so that we know which ones were reached."""

import re
from collections.abc import Iterable, Iterator, Sequence

from tui_fuzzer.files import digest
from tui_fuzzer.foundry.forge_json import Log
from tui_fuzzer.judge.sites import Site
from tui_fuzzer.solidity.ast import span
from tui_fuzzer.solidity.syntax import Edit, apply_edits
from tui_fuzzer.templates import render

PASSED_REQUIRE = 0
"""Follows a `require` that held, so that a later revert is not blamed on it."""


def instrumented(path: str, source: str, sites: Sequence[Site]) -> str:
    """Line numbers stay as they are."""
    if not sites:
        return source
    probe, data = f"tuiFuzzerProbe{digest(path)[:8]}", source.encode()
    opening: list[Edit] = []
    closing: list[Edit] = []
    for site in sorted(sites, key=lambda site: (span(site.node)[0], -span(site.node)[1])):
        call = f"{probe}({site.id}, {str(site.counts).lower()})"
        start, end = span(site.node)
        if site.kind == "branch":
            start, end = span(site.node["condition"])
            before, after = f"{call} && (", ")"
        elif site.kind == "success" and site.node["nodeType"] == "Block":
            end = start = start + 1
            before, after = f" {call};", ""
        elif site.kind == "success":
            end = start = data.index(b";", end) + 1
            before, after = f" if ({site.node['declarations'][0]['name']}) {call};", ""
        else:
            end = end if site.kind == "try" else data.index(b";", end - 1) + 1
            before = f"{{ {call}; "
            after = f" {probe}({PASSED_REQUIRE}, false); }}" if site.kind == "require" else " }"
        opening.append(Edit(start, start, before))
        closing.insert(0, Edit(end, end, after))
    return apply_edits(source, [*closing, *opening]) + render("Probe.sol.j2", probe=probe)


def sites_in(logs: Iterable[Log]) -> Iterator[int]:
    for log in logs:
        if found := re.search(rb"tui-fuzzer probe (\d+)", log.data):
            yield int(found[1])
