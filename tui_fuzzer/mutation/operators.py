"""The faults that can be planted in one function."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Literal

from tui_fuzzer.solidity.ast import Node, Program, children, span, type_string, walk
from tui_fuzzer.solidity.syntax import Edit

_BINARY = {
    "+": ["-"],
    "-": ["+"],
    "*": ["/"],
    "/": ["*"],
    "%": ["/"],
    "<": ["<=", ">="],
    "<=": ["<", ">"],
    ">": [">=", "<="],
    ">=": [">", "<"],
    "==": ["!="],
    "!=": ["=="],
    "&&": ["||"],
    "||": ["&&"],
    "&": ["|"],
    "|": ["&"],
    "<<": [">>"],
    ">>": ["<<"],
}
_ASSIGNMENTS = {"+=": ["-=", "="], "-=": ["+=", "="], "*=": ["/="], "/=": ["*="], "|=": ["&="], "&=": ["|="]}
_NEUTRAL = {"+": "0", "-": "0", "*": "1", "/": "1", "<<": "0", ">>": "0"}
_DIRECTIONS = (("Down", "Up"), ("Up", "Down"), ("Floor", "Ceil"), ("Ceil", "Floor"), ("Up", ""), ("", "Up"))
# Their first two arguments can change places without changing the result.
_SYMMETRIC = re.compile(r"_?(min|max|average|avg|dist|add|mul\w*|fullMul\w*|try(Add|Mul)|saturating(Add|Mul))")
_COMMENT_OR_STRING = r"""//[^\r\n]*|/\*.*?\*/|("(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*')"""
_POINTERS = ("storage", "calldata")
_GAP = re.compile(rb"(?:\s|//[^\r\n]*|/\*.*?\*/)*", re.DOTALL)


@dataclass(frozen=True, eq=False)
class Fault:
    kind: Literal["expression", "statement", "modifier"]
    """What `site` is, and so how a switch can choose between it and its faulty twin."""
    site: Node
    edit: Edit
    original: str
    replacement: str
    function: Node


def on_one_line(code: str) -> str:
    """Without comments or line breaks. Strings stay as they are."""
    kept = re.sub(_COMMENT_OR_STRING, lambda found: found[1] or " ", code, flags=re.DOTALL)
    return re.sub(r"\s*[\r\n]\s*", " ", kept).strip()


class Faults:
    def __init__(self, program: Program, function: Node) -> None:
        self._program = program
        self._function = function
        self._source = program.sources[program.path_of(function)].encode()

    def __iter__(self) -> Iterator[Fault]:
        for invocation in self._function.get("modifiers", ()):
            modifier = self._program.declaration(invocation["modifierName"])
            if modifier and modifier["nodeType"] == "ModifierDefinition":
                yield self._fault("modifier", invocation, "")
        if self._function.get("body"):
            yield from self._under(self._function["body"], self._function)

    def _under(self, node: Node, parent: Node) -> Iterator[Fault]:
        kind, parts = node["nodeType"], list(children(node))
        if kind in ("EmitStatement", "InlineAssembly") or _is_revert(node) or _only_emits(node):
            return
        if type_string(node).startswith(("int_const", "rational_const")) or kind.endswith("TypeName"):
            return
        if kind == "ForStatement":
            parts = [part for part in (node.get("condition"), node["body"]) if part]
        elif kind == "FunctionCall" and node["expression"].get("name") in ("require", "assert"):
            parts = node["arguments"][:1]
        elif kind == "ExpressionStatement" and self._can_drop(node["expression"]):
            start, end = span(node)
            yield self._fault("statement", node, "{}", (start, self._after_gap(end) + 1), shown="")
        elif kind == "IfStatement" and any(map(_is_revert, node["trueBody"].get("statements") or [node["trueBody"]])):
            yield self._fault("expression", node["condition"], "false")
        if parent.get("externalCall") is not node:
            whole_statement = parent["nodeType"] == "ExpressionStatement"
            for text, place in self._changes(node, parent):
                yield self._fault("statement" if whole_statement else "expression", node, text, place)
        for part in parts:
            yield from self._under(part, node)

    def _changes(self, node: Node, parent: Node) -> Iterator[tuple[str, tuple[int, int]]]:
        """Each new text, and the bytes of the expression that it replaces."""
        match node:
            case {"nodeType": "BinaryOperation", "operator": symbol} if not node.get("function"):
                yield from self._binary(node, symbol, parent)
            case {"nodeType": "Assignment", "operator": symbol, "leftHandSide": left}:
                start = self._after_gap(span(left)[1])
                yield from ((other, (start, start + len(symbol))) for other in _ASSIGNMENTS.get(symbol, ()))
            case {"nodeType": "UnaryOperation", "operator": "!", "subExpression": inner}:
                yield self._text(inner), span(node)
            case {"nodeType": "UnaryOperation", "operator": "++" | "--" as symbol}:
                start = span(node)[0] if node["prefix"] else span(node)[1] - 2
                yield "--" if symbol == "++" else "++", (start, start + 2)
            case {"nodeType": "Literal", "kind": "bool", "value": value}:
                yield "false" if value == "true" else "true", span(node)
            case {"nodeType": "MemberAccess", "memberName": name} if type_string(node).startswith("enum "):
                enum = self._program.declaration(node["expression"]) or {}
                yield from self._reversed_rounding(name, enum.get("members", []), node)
            case {"nodeType": "FunctionCall", "kind": "functionCall"}:
                yield from self._call(node)

    def _binary(self, node: Node, symbol: str, parent: Node) -> Iterator[tuple[str, tuple[int, int]]]:
        left, right = self._text(node["leftExpression"]), self._text(node["rightExpression"])
        if right == _NEUTRAL.get(symbol):
            return
        branches = {self._text(parent[key]) for key in ("trueExpression", "falseExpression") if key in parent}
        start = self._after_gap(span(node["leftExpression"])[1])
        for other in _BINARY.get(symbol, ()):
            picks_equal_values = branches == {left, right} and other[0] == symbol[0]
            if not picks_equal_values:
                yield other, (start, start + len(symbol))
        is_repeatable = all(call["kind"] == "typeConversion" for call in walk(node["rightExpression"], "FunctionCall"))
        if symbol == "/" and type_string(node).startswith("uint") and is_repeatable:
            yield f"(({left} + {right} - 1) / {right})", span(node)

    def _call(self, call: Node) -> Iterator[tuple[str, tuple[int, int]]]:
        function = self._program.declaration(call["expression"])
        if not function or function["nodeType"] != "FunctionDefinition":
            return
        name, arguments = function["name"], call["arguments"]
        siblings = [each for each in self._program.node(function["scope"])["nodes"] if _alike(each, function)]
        yield from self._reversed_rounding(name, siblings, call["expression"])
        if name == "ceilDiv" and len(arguments) == 2:
            yield f"(({self._text(arguments[0])}) / ({self._text(arguments[1])}))", span(call)
        bound = len(function["parameters"]["parameters"]) - len(arguments)
        for n, (first, second) in enumerate(pairwise(arguments), start=bound):
            same_result = self._text(first) == self._text(second) or (n == 0 and _SYMMETRIC.fullmatch(name))
            if type_string(first) == type_string(second) and not same_result and not call["names"]:
                yield f"{self._text(second)}, {self._text(first)}", (span(first)[0], span(second)[1])

    def _reversed_rounding(self, name: str, others: list[Node], named: Node) -> Iterator[tuple[str, tuple[int, int]]]:
        twins = (name.removesuffix(old) + new for old, new in _DIRECTIONS if name.endswith(old))
        # A function that called its twin in place of another could call itself for ever.
        known = {other["name"] for other in others if other is not self._function}
        if twin := next((twin for twin in twins if twin in known), None):
            yield twin, (span(named)[1] - len(name), span(named)[1])

    def _can_drop(self, expression: Node) -> bool:
        """Solc insists that an immutable or a pointer is assigned."""
        written = walk(expression.get("leftHandSide"), "Identifier")
        variables = [self._program.declaration(name) or {} for name in written]
        is_whole = expression.get("leftHandSide", {}).get("nodeType") in ("Identifier", "TupleExpression")
        needed = (v.get("mutability") == "immutable" or v.get("storageLocation") in _POINTERS for v in variables)
        return not (is_whole and any(needed))

    def _fault(
        self,
        kind: Literal["expression", "statement", "modifier"],
        site: Node,
        text: str,
        place: tuple[int, int] | None = None,
        shown: str | None = None,
    ) -> Fault:
        start, end = place or span(site)
        original = self._source[start:end].decode()
        edit = Edit(start, end, text + "\n" * original.count("\n"))
        return Fault(kind, site, edit, on_one_line(original), text if shown is None else shown, self._function)

    def _text(self, node: Node) -> str:
        return on_one_line(self._source[slice(*span(node))].decode())

    def _after_gap(self, position: int) -> int:
        gap = _GAP.match(self._source, position)
        return gap.end() if gap else position


def _is_revert(statement: Node) -> bool:
    called = (statement.get("expression") or {}).get("expression") or {}
    is_call = statement["nodeType"] == "ExpressionStatement" and called.get("name") == "revert"
    return is_call or statement["nodeType"] == "RevertStatement"


def _only_emits(node: Node) -> bool:
    if node["nodeType"] != "IfStatement":
        return False
    bodies = [body for body in (node["trueBody"], node.get("falseBody")) if body]
    return all(each["nodeType"] == "EmitStatement" for body in bodies for each in body.get("statements", [body]))


def _alike(other: Node, function: Node) -> bool:
    """Whether a call of one function would also compile as a call of the other."""
    if other["nodeType"] != "FunctionDefinition" or other["visibility"] != function["visibility"]:
        return False
    first, second = ([type_string(each) for each in f["parameters"]["parameters"]] for f in (other, function))
    return first == second
