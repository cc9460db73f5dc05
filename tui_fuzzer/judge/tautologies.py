"""Assertions that are true, or false, whatever the target does."""

from tui_fuzzer.solidity.ast import Node, Program, span, type_string, walk
from tui_fuzzer.solidity.calls import changes_state, is_cheatcode, name_called

_RELATIONS = {
    "Eq": "==",
    "Ge": ">=",
    "Le": "<=",
    "Gt": ">",
    "Lt": "<",
    "NotEq": "!=",
    "ApproxEqAbs": "==",
    "ApproxEqRel": "==",
}
_OPPOSITES = ({"==", "!="}, {"<", ">="}, {">", "<="})


def _may_change(call: Node) -> bool:
    is_harmless = name_called(call).startswith(("assert", "assume"))
    return not is_harmless and (changes_state(call) or is_cheatcode(call))


class Tautologies:
    def __init__(self, program: Program, function: Node) -> None:
        self._program = program
        written = [node["leftHandSide"] for node in walk(function, "Assignment")]
        steps = (node for node in walk(function, "UnaryOperation") if node["operator"] in ("++", "--", "delete"))
        written += [node["subExpression"] for node in steps]
        assigned = {name["referencedDeclaration"] for node in written for name in walk(node, "Identifier")}
        self._last_change = max(
            (span(call)[1] for call in walk(function, "FunctionCall") if _may_change(call)), default=0
        )
        self._copies = {
            node["declarations"][0]["id"]: node["initialValue"]
            for node in walk(function, "VariableDeclarationStatement")
            if len(node["declarations"]) == 1
            and node.get("initialValue")
            and node["declarations"][0]["id"] not in assigned
            and not any(name["referencedDeclaration"] in assigned for name in walk(node, "Identifier"))
        }

    def cannot_fail(self, assertion: Node) -> bool:
        name, arguments = name_called(assertion).removeprefix("assert").removesuffix("Decimal"), assertion["arguments"]
        if name in _RELATIONS and len(arguments) >= 2:
            return self._compared(arguments[0], _RELATIONS[name], arguments[1]) is True
        return name in ("", "True", "False", "require") and self.truth(arguments[0]) is (name != "False")

    def cannot_pass(self, assertion: Node) -> bool:
        name = name_called(assertion).removeprefix("assert")
        is_plain = name in ("", "True", "False", "require")
        return name in ("fail", "revert") or (is_plain and self.truth(assertion["arguments"][0]) is (name == "False"))

    def truth(self, node: Node) -> bool | None:
        node = self._resolved(node)
        match node:
            case {"nodeType": "Literal", "kind": "bool"}:
                return bool(node["value"] == "true")
            case {"nodeType": "UnaryOperation", "operator": "!"}:
                return None if (inner := self.truth(node["subExpression"])) is None else not inner
            case {
                "nodeType": "BinaryOperation",
                "operator": "||" | "&&",
                "leftExpression": left,
                "rightExpression": right,
            }:
                sides, decisive = {self.truth(left), self.truth(right)}, bool(node["operator"] == "||")
                if decisive in sides or self._are_opposites(left, right):
                    return decisive
                return None if None in sides else not decisive
            case {"nodeType": "BinaryOperation"}:
                return self._compared(node["leftExpression"], node["operator"], node["rightExpression"])
        return None

    def _are_opposites(self, left: Node, right: Node) -> bool:
        if {left.get("operator"), right.get("operator")} in _OPPOSITES:
            return all(
                self._text(left[side]) == self._text(right[side]) for side in ("leftExpression", "rightExpression")
            )
        return self._text(right) == f"!{self._text(left)}" or self._text(left) == f"!{self._text(right)}"

    def _compared(self, left: Node, relation: str, right: Node) -> bool | None:
        if relation == "<=":
            left, relation, right = right, ">=", left
        if self._text(left) == self._text(right) and not any(map(changes_state, walk(left, "FunctionCall"))):
            return relation in ("==", ">=")
        is_floor = self._text(right) in ("0", "uint256(0)") and type_string(left).startswith("uint")
        is_ceiling = self._text(left) in ("type(uint256).max", f"type({type_string(right)}).max")
        return True if relation == ">=" and (is_floor or is_ceiling) else None

    def _resolved(self, node: Node) -> Node:
        """A variable stands for what it was given, while nothing can have changed that."""
        if node["nodeType"] == "TupleExpression" and len(node["components"]) == 1:
            return self._resolved(node["components"][0])
        copied = self._copies.get(node.get("referencedDeclaration")) if node["nodeType"] == "Identifier" else None
        is_fixed = copied and (copied["nodeType"] == "Literal" or copied.get("referencedDeclaration") in self._copies)
        return self._resolved(copied) if copied and (is_fixed or self._last_change <= span(copied)[0]) else node

    def _text(self, node: Node) -> str:
        return "".join(self._program.text_of(self._resolved(node)).split())
