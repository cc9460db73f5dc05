"""What a contract does with one value: the evidence from which that value is guessed."""

import re
from collections.abc import Iterator
from functools import cached_property

from tui_fuzzer.harness.deploy.flow import Flow, is_external_call
from tui_fuzzer.solidity.ast import Node, walk
from tui_fuzzer.solidity.constants import constant
from tui_fuzzer.solidity.names import hints

# Called on any account that has code, so they do not show that one must have it.
_CALLBACK = re.compile(r"on[A-Z]\w*Received|onTokenTransfer|tokensReceived|isValidSignature")
_TOKEN_HELPER = re.compile(r"_?(try)?(safe|force)(Transfer|Approve)(All)?(From)?(WithRetry)?|balanceOf", re.IGNORECASE)
_COMPARISONS = ("==", "!=", "<", "<=", ">", ">=")


def is_builtin(node: Node, owner: str, member: str) -> bool:
    return node.get("memberName") == member and node["expression"].get("name") == owner


class Usage:
    def __init__(self, flow: Flow, declaration: Node) -> None:
        self.flow = flow
        self.holders = flow.holders(declaration)
        self._program = flow.program
        self._declarations = [self._program.node(holder) for holder in self.holders]

    @cached_property
    def names(self) -> list[str]:
        """Its own name, then those of the variables that store it."""
        own, *others = self._declarations
        stored = (node for node in others if node.get("stateVariable") or self._is_field(node))
        return [node["name"] for node in (own, *stored) if node["name"]]

    def hints(self, pattern: str) -> bool:
        return any(hints(name, pattern) for name in self.names)

    @cached_property
    def calls(self) -> list[Node]:
        """The declarations of the external functions that are called on it."""
        accesses = (node for node in self.flow.nodes("MemberAccess") if self._holds(node["expression"]))
        called = (self._program.declaration(access) for access in accesses if is_external_call(access))
        found = {node.get("functionSelector", node["name"]): node for node in called if node}
        return sorted((node for node in found.values() if not _CALLBACK.fullmatch(node["name"])), key=lambda n: n["id"])

    @cached_property
    def types(self) -> list[Node]:
        """The contracts and interfaces as which it is declared or stored."""
        own, *others = self._declarations
        typed = [own.get("returnParameters", own), *(node for node in others if "typeName" in node)]
        named = (self._program.declaration(name) for node in typed for name in walk(node, "UserDefinedTypeName"))
        return list({node["id"]: node for node in named if node and node["nodeType"] == "ContractDefinition"}.values())

    @cached_property
    def moved_as_token(self) -> bool:
        """Transfer libraries call a token from assembly or by selector, where the AST shows no call."""
        calls = map(self.flow.callee, self.flow.nodes("FunctionCall"))
        return any(
            function["visibility"] in ("internal", "private")
            and self._program.node(function["scope"]).get("contractKind") == "library"
            for function, arguments in calls
            if function and len(arguments) > 1 and _TOKEN_HELPER.fullmatch(function["name"])
            if self._holds(arguments[0])
        )

    @cached_property
    def is_authority(self) -> bool:
        """Whether it is stored, and then compared with the caller."""
        stored = {node["id"] for node in self._declarations if node.get("stateVariable") or not node.get("typeName")}
        return any(
            is_builtin(other, "msg", "sender") or other.get("expression", {}).get("name") == "_msgSender"
            for own, other in self._operands("==", "!=")
            if self.flow.sources(own) & stored
        )

    @cached_property
    def is_checked_for_code(self) -> bool:
        accesses = (node for node in self.flow.nodes("MemberAccess") if node["memberName"] == "code")
        return any(self._holds(access["expression"]) for access in accesses)

    @cached_property
    def is_minted_to(self) -> bool:
        functions = (self._program.node(node["scope"]) for node in self._declarations)
        return any(hints(function.get("name", ""), "mint") for function in functions)

    @cached_property
    def is_duration(self) -> bool:
        added = any(is_builtin(other, "block", "timestamp") for _, other in self._operands("+"))
        compared = (other for _, other in self._operands(*_COMPARISONS))
        units = (literal.get("subdenomination") for other in compared for literal in self._literals(other))
        return added or any(unit in ("minutes", "hours", "days", "weeks") for unit in units)

    @cached_property
    def is_instant(self) -> bool:
        return any(is_builtin(other, "block", "timestamp") for _, other in self._operands(*_COMPARISONS))

    @cached_property
    def denominator(self) -> int | None:
        """The constant of which it is a fraction, as in `amount * fee / 10_000`."""
        for node in self.flow.nodes("BinaryOperation"):
            if node["operator"] == "/" and any(map(self._holds, _factors(node["leftExpression"]))):
                value = constant(self._program, node["rightExpression"])
                if value and value >= 100 and str(value).rstrip("0") == "1":
                    return value
        return None

    def _holds(self, expression: Node) -> bool:
        return not self.flow.sources(expression).isdisjoint(self.holders)

    def _is_field(self, node: Node) -> bool:
        return bool(self._program.node(node["scope"])["nodeType"] == "StructDefinition")

    def _literals(self, expression: Node) -> Iterator[Node]:
        return walk((self._program.declaration(expression) or {}).get("value") or expression, "Literal")

    def _operands(self, *operators: str) -> Iterator[tuple[Node, Node]]:
        """The value and what it meets, in each such operation."""
        for node in self.flow.nodes("BinaryOperation"):
            if node["operator"] in operators:
                left, right = node["leftExpression"], node["rightExpression"]
                yield from (pair for pair in ((left, right), (right, left)) if self._holds(pair[0]))


def _factors(expression: Node) -> list[Node]:
    match expression:
        case {"nodeType": "TupleExpression", "components": [only]}:
            return _factors(only)
        case {"nodeType": "BinaryOperation", "operator": "*"}:
            return [*_factors(expression["leftExpression"]), *_factors(expression["rightExpression"])]
    return [expression]
