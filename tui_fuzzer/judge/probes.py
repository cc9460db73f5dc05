"""Puts probes around each assertion, in the scratch copy only, so that we know which were reached and which failed."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from tui_fuzzer.files import digest
from tui_fuzzer.foundry.forge_json import Log
from tui_fuzzer.judge.sites import Site
from tui_fuzzer.solidity.ast import span
from tui_fuzzer.solidity.syntax import Edit, apply_edits
from tui_fuzzer.templates import render

_REPORT = re.compile(rb"tui-fuzzer (enters|passes|differs) (\d+) (\d+)")


@dataclass
class Probed:
    """What the probes logged."""

    entered: Counter[int] = field(default_factory=Counter)
    passed: Counter[int] = field(default_factory=Counter)
    open_site: int | None = None
    """The site that it was in when it ended."""
    sides: tuple[int, int] | None = None
    """Of a `==` there that was false."""


def read_probes(logs: Iterable[Log]) -> Probed:
    probed = Probed()
    for found in filter(None, (_REPORT.search(log.data) for log in logs)):
        what, number = found[1], int(found[2])
        if what == b"differs":
            probed.sides = number, int(found[3])
        else:
            (probed.entered if what == b"enters" else probed.passed)[number] += 1
            probed.open_site, probed.sides = number if what == b"enters" else None, None
    return probed


def instrumented(path: str, source: str, sites: Sequence[Site]) -> str:
    """Line numbers stay as they are."""
    if not sites:
        return source
    probe, data = f"tuiFuzzerProbe{digest(path)[:8]}", source.encode()
    opening: list[Edit] = []
    closing: list[Edit] = []
    for site in sorted(sites, key=lambda site: (span(site.node)[0], -span(site.node)[1])):
        start, end, before, after = _around(site, probe, data)
        opening += [Edit(start, start, before), *_showing_sides(site, probe, data)]
        closing.insert(0, Edit(end, end, after))
    return apply_edits(source, [*closing, *opening]) + render("Probe.sol.j2", probe=probe)


def _around(site: Site, probe: str, data: bytes) -> tuple[int, int, str, str]:
    enters, passes = f"{probe}Enters({site.id})", f"{probe}Passes({site.id}, {str(site.counts).lower()})"
    start, end = span(site.node)
    if site.kind == "branch":
        return *span(site.node["condition"]), f"{passes} && (", ")"
    if site.kind == "try":
        return start, end, f"{{ {passes}; ", " }"
    if site.node["nodeType"] == "Block":
        return start + 1, start + 1, f" {passes};", ""
    end = data.index(b";", end - 1) + 1
    if site.node["nodeType"] == "VariableDeclarationStatement":
        return end, end, f" if ({site.node['declarations'][0]['name']}) {passes};", ""
    if site.kind == "success":
        return start, end, f"{{ (bool {probe}Ok,) = ", f" if ({probe}Ok) {passes}; }}"
    if site.kind == "expectation" or site.node["nodeType"] == "Return":
        return start, end, f"{{ {passes}; {enters}; ", " }"
    return start, end, f"{{ {enters}; ", f" {passes}; }}"


def _showing_sides(site: Site, probe: str, data: bytes) -> Iterator[Edit]:
    """`assert(a == b)` does not say by how much it missed."""
    equality = site.equality
    if equality and equality["commonType"]["typeString"].startswith("uint"):
        (start, left_end), (right_start, end) = span(equality["leftExpression"]), span(equality["rightExpression"])
        yield Edit(start, start, f"{probe}Equal(")
        yield Edit(left_end, right_start, "," + "\n" * data.count(b"\n", left_end, right_start))
        yield Edit(end, end, ")")
