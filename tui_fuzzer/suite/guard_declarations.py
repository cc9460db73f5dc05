"""Finds functions that are cheatcodes in disguise. The EVM knows only selectors, and those can be made to collide."""

from collections.abc import Iterator, Mapping

from tree_sitter import Node

from tui_fuzzer.solidity.abi import selector_of
from tui_fuzzer.solidity.syntax import descendants, name_of, text_of
from tui_fuzzer.suite.guard_cheatcodes import REFUSED_SELECTORS
from tui_fuzzer.suite.guard_code import Code

_WITH_SELECTOR = ("function_definition", "error_declaration", "event_definition", "state_variable_declaration")
_FULL_NAMES = {"uint": "uint256", "int": "int256", "addresspayable": "address"}
_LONGEST_TYPE = 2_000


def disguised_cheatcodes(code: Code, types: Mapping[str, Node]) -> Iterator[tuple[Node, str]]:
    """Each declaration that has the selector of a refused cheatcode, with that cheatcode's name."""
    speller = _Speller(types)
    for node in descendants(code.tree, *_WITH_SELECTOR):
        if any(child.type == "visibility" and text_of(child) in ("internal", "private") for child in node.children):
            continue
        inputs = _getter_inputs(node, speller) if node.type == "state_variable_declaration" else speller.members(node)
        if cheatcode := REFUSED_SELECTORS.get(selector_of(f"{name_of(node)}({','.join(inputs)})")):
            yield node, cheatcode


class _Speller:
    """Spells types as the ABI does."""

    def __init__(self, types: Mapping[str, Node]) -> None:
        self._types = types
        self._known: dict[str, str] = {}

    def members(self, node: Node) -> list[str]:
        typed = (child for child in node.children if child.type.endswith(("parameter", "struct_member")))
        return [self.spell(child.child_by_field_name("type")) for child in typed]

    def spell(self, node: Node | None) -> str:
        base, bracket, dimensions = "".join(text_of(node).split()).partition("[")
        name = _FULL_NAMES.get(base, base.rpartition(".")[2])
        is_named = node is not None and any(descendants(node, "user_defined_type"))
        return (self._named(name) if is_named else name) + bracket + dimensions

    def _named(self, name: str) -> str:
        if name not in self._known:
            self._known[name] = "address"  # A contract or an interface. It also ends a struct that holds itself.
            if declaration := self._types.get(name):
                self._known[name] = self._declared(declaration)[:_LONGEST_TYPE]
        return self._known[name]

    def _declared(self, declaration: Node) -> str:
        if declaration.type == "enum_declaration":
            return "uint8"
        if body := declaration.child_by_field_name("body"):
            return f"({','.join(self.members(body))})"
        return self.spell(declaration.named_children[-1])


def _getter_inputs(variable: Node, speller: _Speller) -> list[str]:
    inputs = []
    node = variable.child_by_field_name("type")
    while node and node.children:
        if key := node.child_by_field_name("key_type"):
            inputs.append(speller.spell(key))
            node = node.child_by_field_name("value_type")
        elif node.children[-1].type == "]":
            inputs.append("uint256")
            node = node.children[0]
        else:
            break
    return inputs
