"""solc's AST of a set of files."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from tui_fuzzer.solidity.syntax import line_at

Node = dict[str, Any]


def children(node: Node) -> Iterator[Node]:
    for value in node.values():
        for item in value if isinstance(value, list) else [value]:
            if isinstance(item, dict) and "nodeType" in item:
                yield item


def walk(node: Node | None, *node_types: str) -> Iterator[Node]:
    """The node and everything under it, or only the nodes of the given types. Not in source order."""
    waiting = [node] if node else []
    while waiting:
        current = waiting.pop()
        if not node_types or current["nodeType"] in node_types:
            yield current
        waiting.extend(children(current))


def with_ancestors(node: Node) -> Iterator[tuple[Node, tuple[Node, ...]]]:
    waiting: list[tuple[Node, tuple[Node, ...]]] = [(node, ())]
    while waiting:
        current, above = waiting.pop()
        yield current, above
        waiting.extend((child, (*above, current)) for child in reversed(list(children(current))))


def span(node: Node) -> tuple[int, int]:
    """Start and end, in bytes."""
    start, length, _ = map(int, node["src"].split(":"))
    return start, start + length


def type_string(node: Node) -> str:
    return str(node.get("typeDescriptions", {}).get("typeString") or "")


def documentation(node: Node) -> str:
    """The raw NatSpec. solc before 0.6.3 gives a string where later versions give a node."""
    found = node.get("documentation") or ""
    return str(found if isinstance(found, str) else found["text"])


class Program:
    """The source units of one compiler run, by path from the project root."""

    def __init__(self, units: Mapping[str, Node], sources: Mapping[str, str]) -> None:
        self.units = units
        self.sources = sources
        self._overrides: dict[int, dict[int, Node]] = {}
        self._callees: dict[tuple[int, int], list[Node]] = {}

    @cached_property
    def _index(self) -> dict[int, tuple[str, Node]]:
        return {node["id"]: (path, node) for path, unit in self.units.items() for node in walk(unit) if "id" in node}

    def node(self, node_id: int) -> Node:
        return self._index[node_id][1]

    def declaration(self, reference: Node) -> Node | None:
        """What an identifier, member access or type name refers to. None for built-ins."""
        found = self._index.get(reference.get("referencedDeclaration") or -1)
        return found[1] if found else None

    def path_of(self, node: Node) -> str:
        return self._index[node["id"]][0]

    def text_of(self, node: Node) -> str:
        start, end = span(node)
        return self.sources[self.path_of(node)].encode()[start:end].decode()

    def line_of(self, node: Node) -> int:
        return line_at(self.sources[self.path_of(node)], span(node)[0])

    def contracts(self, path: str | None = None) -> list[Node]:
        units = [self.units[path]] if path else self.units.values()
        return [node for unit in units for node in unit["nodes"] if node["nodeType"] == "ContractDefinition"]

    def bases(self, contract: Node) -> list[Node]:
        """The contract itself, then its bases, most derived first."""
        return [self.node(node_id) for node_id in contract["linearizedBaseContracts"]]

    def implementation(self, declared: Node, contract: Node) -> Node:
        """The override of a virtual function or modifier that runs in `contract`."""
        if contract["id"] not in self._overrides:
            members: list[Node] = [member for base in self.bases(contract) for member in base["nodes"]]
            most_derived = {_shape(member): member for member in reversed(members)}
            self._overrides[contract["id"]] = {member["id"]: most_derived[_shape(member)] for member in members}
        return self._overrides[contract["id"]].get(declared["id"], declared)

    def reachable(self, function: Node, contract: Node) -> list[Node]:
        """The function, and every function and modifier that it runs without leaving `contract`."""
        found = {function["id"]: function}
        waiting = [function]
        while waiting:
            caller = waiting.pop()
            key = (caller["id"], contract["id"])
            if key not in self._callees:
                self._callees[key] = list(self._called_by(caller, contract))
            for callee in self._callees[key]:
                if callee["id"] not in found:
                    found[callee["id"]] = callee
                    waiting.append(callee)
        return list(found.values())

    def _called_by(self, caller: Node, contract: Node) -> Iterator[Node]:
        for reference in walk(caller, "Identifier", "IdentifierPath", "MemberAccess"):
            callee = self.declaration(reference)
            if not callee or callee["nodeType"] not in ("FunctionDefinition", "ModifierDefinition"):
                continue
            if reference["nodeType"] != "MemberAccess":
                yield self.implementation(callee, contract)
            elif not reference["typeDescriptions"]["typeIdentifier"].startswith("t_function_external"):
                yield callee


def _shape(member: Node) -> tuple[str, ...]:
    parameters = member.get("parameters", {}).get("parameters", [])
    types = [type_string(parameter).replace(" calldata", " memory") for parameter in parameters]
    return member["nodeType"], member.get("name") or member.get("kind", ""), *types
