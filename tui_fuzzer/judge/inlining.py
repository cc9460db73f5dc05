"""Joins a test and the harness into one file, and leaves out what the test does not use."""

import re
from collections.abc import Mapping

from tui_fuzzer.foundry.project import Project
from tui_fuzzer.harness.model import Harness
from tui_fuzzer.solidity.members import (
    CONTRACTS,
    Member,
    contracts_in,
    members_of,
    top_level,
    without,
    without_comments,
)
from tui_fuzzer.solidity.syntax import imported_paths, text_of

_LIBRARY = ("FuzzVm", "FuzzAssertions", "FuzzBase", "FuzzActors", "FuzzValues", "FuzzActions")
_HEADER = re.compile(r"^ *//.*(SPDX-License|tui-fuzzer).*\n", re.MULTILINE)


def inline(project: Project, path: str, sources: Mapping[str, str]) -> str:
    """Other imports are spelled as from the test folder."""
    harness_dir, here = f"{project.test_dir}/fuzz/", f"{project.test_dir}/Reproduction.t.sol"
    heads: dict[str, None] = {}
    bodies: dict[str, str] = {}
    started = set()

    def add(file: str) -> None:
        started.add(file)
        text = _HEADER.sub("", sources[file].replace("\r\n", "\n"))
        # The test may import forge-std's `Vm` as well.
        text = re.sub(r"\bVm\b(?!\.sol)", "FuzzVm", text) if file.startswith(harness_dir) else text
        directives = [each for each in top_level(text) if each.node.type in ("pragma_directive", "import_directive")]
        for directive in (text_of(each.node) for each in directives):
            spelled = next(iter(imported_paths(directive)), "")
            imported = spelled and project.resolve_import(file, spelled, sources)
            if not imported.startswith(harness_dir):
                heads[directive.replace(spelled, project.import_path(here, imported)) if imported else directive] = None
            elif imported not in started:
                add(imported)
        bodies[file] = without(text, directives).strip()

    add(path)
    ordered = sorted(heads, key=lambda line: not line.startswith("pragma"))
    return "\n\n".join(["\n".join(ordered), *filter(None, bodies.values())]) + "\n"


def without_other_contracts(source: str, subject: str) -> str:
    """Keeps the subject and the contracts that it needs."""
    unused = [each for each in contracts_in(source) if each.name != subject]
    waiting = [each for each in top_level(source) if each.start not in {other.start for other in unused}]
    while waiting:
        # A contract can also be named in a string, to be deployed from its artifact.
        names = set(re.findall(r"[\w$]+", without_comments(waiting.pop().text)))
        waiting += [each for each in unused if each.name in names]
        unused = [each for each in unused if each.name not in names]
    return without(source, unused)


def shaken(source: str, subject: str, harness: Harness) -> str:
    """Without the harness's functions that nothing uses."""

    def is_optional(member: Member) -> bool:
        is_code = member.node.type in ("function_definition", "modifier_definition")
        is_private = bool(re.search(r"\bprivate\b", member.text.partition("{")[0]))
        is_generated = member.contract in (*_LIBRARY, *harness.handler_contracts) or (
            member.contract == subject and is_private
        )
        return is_code and is_generated and member.name != "setUp"

    members = members_of(source)
    unused = list(filter(is_optional, members))
    waiting = [member for member in members if not is_optional(member)]
    waiting += [each for each in top_level(source) if each.node.type not in CONTRACTS]
    while waiting:
        member = waiting.pop()
        # The handler calls some of its own functions by their signature.
        names = member.identifiers | set(re.findall(r'"(\w+)\(', member.text))
        waiting += [each for each in unused if each.name in names]
        unused = [each for each in unused if each.name not in names]
    return without(source, unused)
