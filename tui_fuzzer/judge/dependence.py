"""Which expressions in a test can depend on the target."""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise

from tui_fuzzer.solidity.ast import Node, Program, type_string, walk, with_ancestors
from tui_fuzzer.solidity.calls import callee_of, changes_state, is_outward, name_called

_CONTROL = ("IfStatement", "TryStatement", "WhileStatement", "ForStatement", "Conditional")


def wastes_a_prank(function: Node) -> bool:
    """In `vm.prank(alice); target.take(target.credit(alice));` the getter is the next call."""
    for block in walk(function, "Block"):
        for first, second in pairwise(block["statements"]):
            call = first.get("expression") or {}
            is_prank = call.get("nodeType") == "FunctionCall" and name_called(call) == "prank"
            if is_prank and second["nodeType"] in ("ExpressionStatement", "VariableDeclarationStatement"):
                actions = (each for each in walk(second, "FunctionCall") if is_outward(each) and changes_state(each))
                arguments = (argument for action in actions for argument in action["arguments"])
                if any(is_outward(inner) for each in arguments for inner in walk(each, "FunctionCall")):
                    return True
    return False


class Dependence:
    def __init__(self, program: Program, functions: Sequence[Node], target_files: Collection[str]) -> None:
        """`functions` are those of the test files."""
        self._program = program
        self._target_files = target_files
        self._own = {node["id"] for function in functions for node in walk(function) if "id" in node}
        self._own_files = {program.path_of(function) for function in functions}
        self._tainted: set[int] = set()
        size = -1
        while size != len(self._tainted):
            size = len(self._tainted)
            for function in functions:
                self._spread(function)

    def depends(self, expression: Node | None) -> bool:
        return any(map(self._is_source, walk(expression, "FunctionCall", "Identifier", "MemberAccess")))

    def deciders(self, ancestors: Sequence[Node]) -> list[Node]:
        """The enclosing statements whose way the target decides."""
        controls = (node for node in ancestors if node["nodeType"] in _CONTROL)
        return [node for node in controls if self.depends(node.get("condition") or node.get("externalCall"))]

    def _is_source(self, node: Node) -> bool:
        if node["nodeType"] == "FunctionCall":
            return is_outward(node)
        declared = self._program.declaration(node)
        if not declared:
            return node.get("memberName") in ("balance", "code", "codehash")
        path = self._program.path_of(declared)
        if declared["id"] in self._tainted or path in self._own_files:
            return declared["id"] in self._tainted
        if declared["nodeType"] == "FunctionDefinition":
            is_harness = declared["visibility"] != "external" and declared["stateMutability"] != "pure"
            return path in self._target_files or (is_harness and declared["name"] not in ("makeAddr", "nextCall"))
        is_ghost = declared.get("stateVariable") and not declared.get("constant")
        return bool(is_ghost) and not type_string(declared).startswith(("address", "contract"))

    def _spread(self, function: Node) -> None:
        calls_out = function.get("name") != "setUp" and any(map(is_outward, walk(function, "FunctionCall")))
        for node, ancestors in with_ancestors(function):
            match node["nodeType"]:
                case "VariableDeclarationStatement" if self.depends(node.get("initialValue")):
                    self._taint(each for each in node["declarations"] if each)
                case "Assignment" | "UnaryOperation" if node["operator"] not in ("!", "-", "~"):
                    names = walk(node.get("leftHandSide") or node["subExpression"], "Identifier")
                    assigned = [each for each in map(self._program.declaration, names) if each]
                    if self.depends(node.get("rightHandSide")) or self.deciders(ancestors):
                        self._taint(assigned)
                    elif calls_out:
                        self._taint(each for each in assigned if each.get("stateVariable"))
                case "TryCatchClause":
                    self._taint(walk(node.get("parameters"), "VariableDeclaration"))
                case "Return" if self.depends(node.get("expression")) or self.deciders(ancestors):
                    self._tainted.add(function["id"])
                case "FunctionCall" if callee := self._own_callee(node):
                    pairs = zip(callee.get("parameters", {}).get("parameters", []), node["arguments"], strict=False)
                    self._taint(parameter for parameter, argument in pairs if self.depends(argument))
        if any(each["id"] in self._tainted for each in function.get("returnParameters", {}).get("parameters", [])):
            self._tainted.add(function["id"])

    def _own_callee(self, call: Node) -> Node | None:
        callee = self._program.declaration(callee_of(call))
        return callee if callee and callee["id"] in self._own else None

    def _taint(self, variables: Iterator[Node] | Sequence[Node]) -> None:
        self._tainted.update(each["id"] for each in variables if not type_string(each).startswith("contract "))
