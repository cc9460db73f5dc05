"""Refuses a model's test, before it is compiled, if it could do harm or fake a finding.

The kept file is later run with plain forge, outside any sandbox.
"""

import re
from collections.abc import Collection, Iterator

from tree_sitter import Node

from tui_fuzzer.foundry.project import Project
from tui_fuzzer.limits import MAX_TEST_FILE_BYTES
from tui_fuzzer.results import Diagnostic
from tui_fuzzer.solidity.syntax import descendants, name_of
from tui_fuzzer.solidity.tokens import Token
from tui_fuzzer.suite.guard_cheatcodes import complaint
from tui_fuzzer.suite.guard_code import Code, Objection
from tui_fuzzer.suite.guard_declarations import disguised_cheatcodes
from tui_fuzzer.suite.guard_imports import INLINE_CONFIG, Imports
from tui_fuzzer.suite.guard_rules import objections, own_types_in_use
from tui_fuzzer.text import one_line, shorten

REFUSED = "refused"
MISTAKE = "mistake"
"""The `code` of a diagnostic that reads as a compile error, and not as the breach of a rule."""

# Some of these end a comment for solc but not for a reader, and others reorder what an editor shows.
_INVISIBLE = re.compile(r"\r(?!\n)|[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def refusals(
    source: str, path: str, project: Project, harness_paths: Collection[str], target: str = ""
) -> list[Diagnostic]:
    """In the order of the text, and none for a file that may be compiled.

    Paths are relative to the project's root. `target` is the name of the contract under test.
    """
    if len(_encoded(source)) > MAX_TEST_FILE_BYTES:
        return [Diagnostic(path, 1, f"Write a shorter file: the limit is {MAX_TEST_FILE_BYTES:,} bytes.", REFUSED)]
    if invisible := _INVISIBLE.search(source):
        message = f"Remove the invisible character U+{ord(invisible[0]):04X}."
        return _diagnostics(source, path, [Objection(Token("", invisible[0], invisible.start()), message)])

    code = Code(source)
    imports = Imports(code, path, project, harness_paths)
    found = [*_inline_config(source), *objections(code, target, imports.project_words), *imports.objections()]
    for node, cheatcode in disguised_cheatcodes(code, imports.types):
        found.append(Objection(_token(source, node), complaint(cheatcode, name_of(node))))
    return _diagnostics(source, path, found or _unchecked(source, code))


def _inline_config(source: str) -> Iterator[Objection]:
    for found in INLINE_CONFIG.finditer(source):
        yield Objection(Token("", found[0], found.start()), "Remove the forge-config comment: the settings are fixed.")


def _unchecked(source: str, code: Code) -> list[Objection]:
    """A syntax error can hide a declaration. That matters only if the file could aim one at another address."""
    declares_vm = any(code.at(index + 1) == "Vm" for index in code.find("interface"))
    if not code.tree.has_error or not (
        declares_vm or own_types_in_use(code) or code.words & {"selector", "encodeCall"}
    ):
        return []
    fault = next((node for node in descendants(code.tree) if node.is_missing or node.is_error), code.tree)
    token = _token(source, fault)
    problem = (
        f"`{fault.type}` is missing" if fault.is_missing else f"check the code at `{shorten(one_line(token.text), 40)}`"
    )
    return [Objection(token, f"Syntax error: {problem}.", is_mistake=True)]


def _token(source: str, node: Node) -> Token:
    return Token("", source[node.start_byte : node.end_byte], node.start_byte)


def _diagnostics(source: str, path: str, found: Collection[Objection]) -> list[Diagnostic]:
    diagnostics: dict[tuple[int, str], Diagnostic] = {}
    for token, message, is_mistake in sorted(found, key=lambda objection: objection.token.start):
        kind = MISTAKE if is_mistake else REFUSED
        line, start = source.count("\n", 0, token.start) + 1, len(_encoded(source[: token.start]))
        diagnostic = Diagnostic(path, line, message, kind, start, start + len(_encoded(token.text)))
        diagnostics.setdefault((line, message), diagnostic)
    return list(diagnostics.values())


def _encoded(text: str) -> bytes:
    return text.encode(errors="replace")
