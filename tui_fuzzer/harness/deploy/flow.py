"""Follows a value from a parameter to every variable that may come to hold it."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from tui_fuzzer.harness.deploy.spelling import parameters
from tui_fuzzer.solidity.ast import Node, walk
from tui_fuzzer.solidity.contract import Contract

_CODE = ("FunctionDefinition", "ModifierDefinition")


def is_external_call(expression: Node) -> bool:
    return str(expression["typeDescriptions"].get("typeIdentifier")).startswith("t_function_external")


class Flow:
    """An array or mapping counts as its elements, a struct's field as one variable, and a getter as its result."""

    def __init__(self, contract: Contract) -> None:
        self.contract = contract
        self.program = contract.program

    @cached_property
    def code(self) -> list[Node]:
        """All that the contract can run, the arguments of its bases included."""
        own = [member for member in self.contract.members if member["nodeType"] in _CODE]
        return [*self.run_by(own), *self.base_specifiers, *self.contract.state_variables]

    @cached_property
    def constructors(self) -> list[Node]:
        """Most derived first."""
        return [member for member in self.contract.members if member.get("kind") == "constructor"]

    @cached_property
    def base_specifiers(self) -> list[Node]:
        return [specifier for base in self.program.bases(self.contract.node) for specifier in base["baseContracts"]]

    def run_by(self, functions: list[Node]) -> list[Node]:
        reached = (self.program.reachable(function, self.contract.node) for function in functions)
        return list({node["id"]: node for nodes in reached for node in nodes}.values())

    def nodes(self, *node_types: str) -> Iterator[Node]:
        return (node for node_type in node_types for node in self._by_type[node_type])

    def callee(self, call: Node) -> tuple[Node | None, list[Node]]:
        """What a call, a modifier or a base's specifier runs, and its arguments in the order of the parameters."""
        named = call.get("expression") or call.get("modifierName") or call["baseName"]
        found, arguments = self.program.declaration(named), list(call.get("arguments") or ())
        if found and found["nodeType"] == "ContractDefinition":
            constructors = (member for member in found["nodes"] if member.get("kind") == "constructor")
            return (None if "expression" in call else next(constructors, None)), arguments
        if not found or found["nodeType"] not in (*_CODE, "StructDefinition"):
            return None, arguments
        if found["nodeType"] in _CODE and named["nodeType"] != "MemberAccess":
            found = self.program.implementation(found, self.contract.node)
        declared = inputs(found)
        if call.get("names"):
            by_name = dict(zip(call["names"], arguments, strict=True))
            arguments = [by_name[each["name"]] for each in declared if each["name"] in by_name]
        if len(arguments) < len(declared) and named["nodeType"] == "MemberAccess":
            arguments.insert(0, named["expression"])
        return found, arguments

    def sources(self, expression: Node | None) -> set[int]:
        """The declarations whose value the expression is, perhaps converted."""
        match expression:
            case {"nodeType": "Identifier" | "MemberAccess", "referencedDeclaration": int(declared)}:
                return {declared}
            case {"nodeType": "IndexAccess", "baseExpression": base}:
                return self.sources(base)
            case {"nodeType": "TupleExpression", "components": [only]}:
                return self.sources(only)
            case {"nodeType": "Conditional", "trueExpression": first, "falseExpression": second}:
                return self.sources(first) | self.sources(second)
            case {"nodeType": "FunctionCall", "kind": "typeConversion", "arguments": [only]}:
                return self.sources(only)
            case {"nodeType": "FunctionCall", "expression": {"memberName": "wrap" | "unwrap"}, "arguments": [only]}:
                return self.sources(only)
            case {"nodeType": "FunctionCall", "expression": called} if is_external_call(called):
                return self.sources(called)
            case {"nodeType": "FunctionCall", "arguments": []} if expression:
                function, arguments = self.callee(expression)
                return {function["id"]} if function and not arguments else set()
        return set()

    def holders(self, declaration: Node) -> list[int]:
        """The declaration, then those that its value reaches, nearest first."""
        found = [declaration["id"]]
        for holder in found:
            found.extend(sorted(self._edges[holder].difference(found)))
        return found

    @cached_property
    def _by_type(self) -> dict[str, list[Node]]:
        found = defaultdict(list)
        for part in self.code:
            for node in walk(part):
                found[node["nodeType"]].append(node)
        return found

    @cached_property
    def _edges(self) -> dict[int, set[int]]:
        edges: dict[int, set[int]] = defaultdict(set)
        for value, holders in self._copies():
            for source in self.sources(value):
                edges[source].update(holder for holder in holders if holder > 0)
        return edges

    def _copies(self) -> Iterator[tuple[Node | None, set[int]]]:
        for node in self.nodes("Assignment"):
            sides = (side.get("components") or [side] for side in (node["leftHandSide"], node["rightHandSide"]))
            yield from ((right, self.sources(left)) for left, right in zip(*sides, strict=False))
        for node in self.nodes("VariableDeclarationStatement"):
            if len(node["declarations"]) == 1:
                yield node.get("initialValue"), {node["declarations"][0]["id"]}
        for node in self.nodes("FunctionCall", "ModifierInvocation", "InheritanceSpecifier"):
            function, arguments = self.callee(node)
            if node.get("expression", {}).get("memberName") == "push" and arguments:
                yield arguments[-1], self.sources(node["expression"]["expression"])
            elif function and not ("expression" in node and is_external_call(node["expression"])):
                yield from ((value, {to["id"]}) for value, to in zip(arguments, inputs(function), strict=False))
        for function in self.nodes("FunctionDefinition"):
            if not parameters(function):
                yield from ((node.get("expression"), {function["id"]}) for node in walk(function, "Return"))


def inputs(function_or_struct: Node) -> list[Node]:
    return list(function_or_struct.get("members") or parameters(function_or_struct))
