"""Gives a file that the user has edited what it needs to work with today's release and contract."""

import re
from collections.abc import Mapping
from functools import cache

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.foundry.formatting import formatted
from tui_fuzzer.foundry.target import describe_errors
from tui_fuzzer.foundry.workspace import Workspace
from tui_fuzzer.harness.deploy.layout import Layout
from tui_fuzzer.harness.deploy.wrapper import write_wrapper
from tui_fuzzer.harness.properties import Properties
from tui_fuzzer.harness.source import imports_of, like, with_imports, without_unused_imports
from tui_fuzzer.harness.stamps import content_digest
from tui_fuzzer.solidity.contract import Contract
from tui_fuzzer.solidity.members import CONTRACTS, Member, contracts_in, parts_of, with_item, with_member
from tui_fuzzer.solidity.syntax import Edit, apply_edits, text_of
from tui_fuzzer.templates import skeleton


def on_generated_calls(layout: Layout, handler: str) -> str:
    """A handler of the first layout held the calls itself. It keeps them, and inherits those that it lacks."""
    calls, replaced = f"{layout.name}Calls", (f"{layout.name}Setup", "FuzzActions")
    contract = next((each for each in contracts_in(handler) if each.name == f"{layout.name}Handler"), None)
    if not contract or not contract.bases or re.search(rf"\b{re.escape(calls)}\b", handler):
        return handler
    specifiers = [child for child in contract.node.children if child.type == "inheritance_specifier"]
    bases = [calls if text_of(each) in replaced else text_of(each) for each in specifiers]
    edit = Edit(specifiers[0].start_byte, specifiers[-1].end_byte, ", ".join(dict.fromkeys([*bases, calls])))
    text = apply_edits(handler, [edit])
    text = re.sub(rf"(\boverride\s*\([^)]*?)\b{re.escape(replaced[0])}\b", rf"\g<1>{calls}", text)
    directive = f'import {{{calls}}} from "{layout.project.import_path(layout.handler, layout.calls)}";'
    return like(handler, without_unused_imports(with_imports(text, [directive]), replaced))


def with_todays_members(edited: str, today: str) -> str:
    """A shared file. What is still as a release shipped it becomes today's, and what it lacks is added."""
    current = {_place(part): part for part in _declarations(today)}
    edits = []
    for part in _declarations(edited):
        new, old_digest = current.pop(_place(part), None), content_digest(part.head)
        if new and old_digest in released_digests() and old_digest != content_digest(new.head):
            edits.append(Edit(part.start, part.start + len(part.head.encode()), new.head))
    text, present = apply_edits(edited, edits), {each.name for each in contracts_in(edited)}
    for part in current.values():
        if not part.contract:
            text = with_item(text, part.text)
        elif part.contract in present:
            text = with_member(text, next(each for each in contracts_in(text) if each.name == part.contract), part.text)
    text = with_imports(text, [text_of(each.node) for each in imports_of(today)])
    return edited if text == edited else like(edited, text)


def with_new_functions(workspace: Workspace, layout: Layout, library: Contract, kept: Mapping[str, str]) -> str:
    """A library's wrapper. A function that it names anywhere, even in a comment, is left to the user."""
    path, name = layout.own("Wrapper"), f"{layout.name}Wrapper"
    (generated,) = formatted([write_wrapper(layout, library)], workspace.cancel)
    edited, today = Properties(kept[path], name), Properties(generated, name)
    new = [each for each, member in today.members.items() if member.is_function and f"{each}(" not in edited.text]
    text = edited.with_members(today, new).text
    if new and (errors := workspace.analyse([path], {**layout.copies(), **kept, path: text}).errors):
        cause = f"{path} lacks {', '.join(new)}, and does not compile with them:\n{describe_errors(errors)}"
        raise FuzzerError(cause, f"Add them yourself, or name them in a comment there, as in `// not {new[0]}()`.")
    return text


@cache
def released_digests() -> frozenset[str]:
    return frozenset(line for line in skeleton("released.txt").splitlines() if not line.startswith("#"))


def _declarations(source: str) -> list[Member]:
    return [part for part in parts_of(source) if not part.node.type.endswith(("comment", "_directive"))]


def _place(part: Member) -> tuple[str, str]:
    return part.contract, part.name if part.node.type in CONTRACTS else re.sub(r"\b(u?int)256\b", r"\1", part.identity)
