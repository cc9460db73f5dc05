"""As much of a contract's source as fits a budget: whole if possible, else function by function."""

import re
import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from tui_fuzzer.files import DEPENDENCY_FOLDERS
from tui_fuzzer.solidity.ast import Node, documentation, walk
from tui_fuzzer.solidity.contract import Contract, Function
from tui_fuzzer.solidity.members import without_comments

_CODE = ("FunctionDefinition", "ModifierDefinition")
_DATA = ("StructDefinition", "EnumDefinition", "UserDefinedValueTypeDefinition")


@dataclass(frozen=True)
class Slice:
    text: str
    shown: tuple[Function, ...]
    left_out: tuple[Function, ...]
    """Functions that were asked for and did not fit. Asking for these next gives the next slice."""
    abridged: bool = False
    """Whether comments, or code that a shown function runs, had to go."""


def slice_source(contract: Contract, fits: Callable[[str], bool], functions: Sequence[Function] | None = None) -> Slice:
    """`functions`, each with the code that it runs and the state that it touches, for as long as the text `fits`.

    The default is the whole contract, state-changing functions first. Inherited members are shown in place.
    Comments hold the intent, so they only go when not even the first function fits with them.
    """
    wanted = list(functions or sorted(contract.functions, key=lambda function: not function.abi.changes_state))
    if set(wanted) == set(contract.functions):
        extras = [special for special in (contract.constructor, contract.receive) if special]
        if fits(text := _render(contract, _needed(contract, [*wanted, *extras]), comments=True)):
            return Slice(text, tuple(wanted), ())
    for comments, callees in ((True, True), (False, True), (False, False)):
        shown: list[Function] = []
        text = ""
        for function in wanted:
            candidate = _render(contract, _needed(contract, [*shown, function], callees), comments)
            if fits(candidate):
                shown, text = [*shown, function], candidate
            elif not shown:
                break
        if shown:
            return Slice(text, tuple(shown), tuple(f for f in wanted if f not in shown), abridged=not comments)
    return Slice("", (), tuple(wanted), abridged=True)


def _needed(contract: Contract, functions: Iterable[Function], callees: bool = True) -> list[Node]:
    program = contract.program
    found: dict[int, Node] = {}
    waiting = [
        node
        for function in functions
        if function.node
        for node in (program.reachable(function.node, contract.node) if callees else [function.node])
    ]
    members = {member["id"] for member in contract.members}
    while waiting:
        node = waiting.pop()
        # A library's code is long, and its names mostly say what it does.
        is_library_code = node["nodeType"] in _CODE and node["id"] not in members
        if node["id"] in found or is_library_code:
            continue
        found[node["id"]] = node
        for reference in walk(node, "Identifier", "IdentifierPath", "MemberAccess", "UserDefinedTypeName"):
            used = program.declaration(reference)
            if used and (used["nodeType"] in _DATA or used.get("stateVariable") or used.get("constant")):
                waiting.append(used)
    position = {base["id"]: index for index, base in enumerate(reversed(program.bases(contract.node)))}
    owner = {member["id"]: position[base["id"]] for base in program.bases(contract.node) for member in base["nodes"]}
    return sorted(
        found.values(), key=lambda n: (n["nodeType"] in _CODE, owner.get(n["id"], -1), int(n["src"].split(":")[0]))
    )


def _render(contract: Contract, nodes: Iterable[Node], comments: bool) -> str:
    inherited_docs = {function.node["id"]: function.doc for function in contract.functions if function.node}
    members = []
    for node in nodes:
        if _is_from_a_library(contract, node):
            is_offered = node.get("visibility") in ("public", "external") and node["id"] in inherited_docs
            members += [" ".join(contract.program.text_of(node).partition("{")[0].split()) + ";"] * is_offered
            continue
        code = contract.program.text_of(node).replace("\r\n", "\n") + (
            ";" if node["nodeType"] == "VariableDeclaration" else ""
        )
        first, _, rest = (code if comments else without_comments(code)).partition("\n")
        doc = _natspec(inherited_docs.get(node["id"]) or documentation(node)) if comments else ""
        members.append(doc + first + ("\n" + textwrap.dedent(rest) if rest else ""))
    keyword = "library" if contract.kind == "library" else "contract"
    body = re.sub(r"\n\s*\n", "\n", "\n".join(members))
    return f"{_natspec(contract.doc) if comments else ''}{keyword} {contract.name} {{\n{body}\n}}"


def _is_from_a_library(contract: Contract, node: Node) -> bool:
    """Its signature is enough: models know the common bases, and on a CPU each 100 tokens take seconds to read."""
    folder, own = (path.partition("/")[0] for path in (contract.program.path_of(node), contract.path))
    has_own_code = any(member.get("kind") == "function" for member in contract.node["nodes"])
    return folder != own and folder in DEPENDENCY_FOLDERS and has_own_code


def _natspec(doc: str) -> str:
    return "".join(f"/// {line.strip()}\n" for line in doc.splitlines() if line.strip())
