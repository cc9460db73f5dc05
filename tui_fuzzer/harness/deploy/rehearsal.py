"""Runs a constructor on its AST, as far as plain values go, to see which checks would fail. It costs no compile."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

from tui_fuzzer.harness.deploy.flow import Flow, is_external_call
from tui_fuzzer.harness.deploy.spelling import parameters
from tui_fuzzer.harness.deploy.usage import is_builtin
from tui_fuzzer.solidity.ast import Node, type_string, walk
from tui_fuzzer.solidity.constants import constant, integer_range, operate

NOW = 1_750_000_000
"""The time that skeletons/Actors.sol sets."""
DEPLOYER = 1_000
FIRST_CONTRACT = 2**128
"""Addresses are numbers here, and those from this one on have code."""
_MAX_STEPS = 2_000
_MAX_DEPTH = 12


@dataclass(frozen=True)
class Known:
    data: "int | Sequence[Known | None] | Mapping[str, Known | None]"
    origins: frozenset[str] = frozenset()
    """The labels of the arguments on which it depends."""


@dataclass(frozen=True)
class FailedCheck:
    node_id: int
    origins: frozenset[str]
    operands: tuple[int, ...]


class _Returned(Exception):
    def __init__(self, value: Known | None) -> None:
        self.value = value


def rehearse(flow: Flow, given: Mapping[int, Known | None], ether: Known, then: Node | None) -> list[FailedCheck]:
    """Run the constructors and `then`, with the parameters that are `given` by id. A failed check stops nothing."""
    machine = _Machine(flow, given, ether)
    invocations = [invocation for constructor in flow.constructors for invocation in constructor["modifiers"]]
    for invocation in (*flow.base_specifiers, *invocations):
        machine.bind(invocation)
    for function in (*reversed(flow.constructors), *([then] if then else [])):
        machine.enter(function)
    return [check for check in machine.failed if check.origins]


def _reverts(statement: Node | None) -> bool:
    last = (statement.get("statements") or [statement])[-1] if statement else {}
    called = (last.get("expression") or {}).get("expression") or {}
    name = called.get("name") or called.get("memberName") or ""
    return last.get("nodeType") == "RevertStatement" or name.lstrip("_").startswith("revert")


def _number(value: Known | None) -> int | None:
    return value.data if value and isinstance(value.data, int) else None


class _Machine:
    """None is an unknown value. Variables need no frames: every declaration has an id of its own."""

    def __init__(self, flow: Flow, given: Mapping[int, Known | None], ether: Known) -> None:
        self.failed: list[FailedCheck] = []
        self._flow = flow
        self._ether = ether
        self._store: dict[tuple[Hashable, ...], Known | None] = {(key,): value for key, value in given.items()}
        self._steps = self._depth = 0

    def bind(self, call: Node) -> Node | None:
        function, arguments = self._flow.callee(call)
        values = [self._evaluate(argument) for argument in arguments]
        self._store.update({(each["id"],): value for each, value in zip(parameters(function), values, strict=False)})
        return function

    def enter(self, function: Node) -> Known | None:
        if self._depth > _MAX_DEPTH:
            return None
        self._depth += 1
        try:
            for modifier in map(self.bind, function.get("modifiers", ())):
                if modifier and modifier["nodeType"] == "ModifierDefinition":
                    self.enter(modifier)
            self._run(function.get("body"))
        except _Returned as returned:
            return returned.value
        finally:
            self._depth -= 1
        results = parameters(function, "returnParameters")
        return self._store.get((results[0]["id"],)) if len(results) == 1 else None

    def _run(self, node: Node | None) -> None:
        self._steps += 1
        if not node or self._steps >= _MAX_STEPS:
            return
        match node:
            case {"statements": statements}:
                for each in statements:
                    self._run(each)
            case {"nodeType": "ExpressionStatement", "expression": expression}:
                self._evaluate(expression)
            case {"nodeType": "VariableDeclarationStatement", "declarations": declared}:
                value = self._evaluate(node["initialValue"]) if node.get("initialValue") else Known(0)
                self._store.update({(each["id"],): value if len(declared) == 1 else None for each in declared if each})
            case {"nodeType": "Return"}:
                raise _Returned(self._evaluate(node["expression"]) if node.get("expression") else None)
            case {"nodeType": "IfStatement"}:
                self._branch(node)
            case {"nodeType": "ForStatement" | "WhileStatement", "condition": dict(condition)}:
                self._run(node.get("initializationExpression"))
                while self._steps < _MAX_STEPS and (repeats := _number(self._evaluate(condition))) != 0:
                    if repeats is None:
                        self._forget(node)
                        break
                    self._run(node["body"])
                    self._run(node.get("loopExpression"))

    def _branch(self, node: Node) -> None:
        condition, if_true, if_false = node["condition"], node["trueBody"], node.get("falseBody")
        if _reverts(if_true) or _reverts(if_false):
            self._check(condition, wanted=not _reverts(if_true))
            self._run(if_false if _reverts(if_true) else if_true)
        elif (taken := _number(self._evaluate(condition))) is None:
            self._forget(node)
        else:
            self._run(if_true if taken else if_false)

    def _forget(self, skipped: Node) -> None:
        for assignment in walk(skipped, "Assignment"):
            self._store.update({(holder,): None for holder in self._flow.sources(assignment["leftHandSide"])})

    def _check(self, condition: Node, wanted: bool) -> None:
        match condition:
            case {"nodeType": "TupleExpression", "components": [only]}:
                self._check(only, wanted)
            case {"operator": "!", "subExpression": inner}:
                self._check(inner, not wanted)
            case {"operator": symbol} if symbol == ("&&" if wanted else "||"):
                self._check(condition["leftExpression"], wanted)
                self._check(condition["rightExpression"], wanted)
            case _ if (value := self._evaluate(condition)) and bool(value.data) != wanted:
                operations = walk(condition, "BinaryOperation")
                sides = (node[side] for node in operations for side in ("leftExpression", "rightExpression"))
                numbers = (_number(self._evaluate(side)) for side in sides if type_string(side) != "bool")
                operands = tuple(number for number in numbers if number is not None)
                self.failed.append(FailedCheck(condition["id"], value.origins, operands))

    def _evaluate(self, node: Node) -> Known | None:
        if (fixed := constant(self._flow.program, node)) is not None:
            return Known(fixed)
        match node:
            case {"nodeType": "TupleExpression", "components": [one]} | {"kind": "typeConversion", "arguments": [one]}:
                return self._evaluate(one)
            case {"nodeType": "BinaryOperation", "operator": symbol}:
                return _combine(symbol, self._evaluate(node["leftExpression"]), self._evaluate(node["rightExpression"]))
            case {"nodeType": "UnaryOperation", "operator": "!", "subExpression": inner}:
                return _combine("==", self._evaluate(inner), Known(0))
            case {"nodeType": "UnaryOperation", "operator": "++" | "--" as symbol, "subExpression": inner}:
                self._assign(inner, _combine(symbol[0], self._evaluate(inner), Known(1)))
            case {"nodeType": "Assignment", "operator": symbol, "leftHandSide": left, "rightHandSide": right}:
                value = self._evaluate(right)
                self._assign(left, value if symbol == "=" else _combine(symbol[:-1], self._evaluate(left), value))
            case {"nodeType": "Conditional"} if (taken := _number(self._evaluate(node["condition"]))) is not None:
                return self._evaluate(node["trueExpression" if taken else "falseExpression"])
            case {"nodeType": "FunctionCall", "expression": {"name": "require" | "assert"}, "arguments": [first, *_]}:
                self._check(first, wanted=True)
            case {"nodeType": "FunctionCall", "expression": called} if not is_external_call(called):
                function = self.bind(node)
                return self.enter(function) if function else None
            case {"nodeType": "Identifier" | "MemberAccess" | "IndexAccess"}:
                return self._read(node)
        return None

    def _read(self, node: Node) -> Known | None:
        world = {("msg", "value"): self._ether, ("msg", "sender"): Known(DEPLOYER), ("block", "timestamp"): Known(NOW)}
        if builtin := next((value for name, value in world.items() if is_builtin(node, *name)), None):
            return builtin
        inner = node.get("expression") or node.get("baseExpression")
        whole, place = self._evaluate(inner) if inner else None, self._place(node)
        match whole, self._key(node):
            case Known(int(address), origins), "code":
                return Known([None] * (address >= FIRST_CONTRACT), origins)
            case Known([*items], origins), "length":
                return Known(len(items), origins)
            case Known([*items]), int(index) if 0 <= index < len(items):
                return items[index]
            case Known(dict(fields)), str(name):
                return fields.get(name)
        if not place or place in self._store:
            return self._store.get(place)
        root = self._flow.program.declaration({"referencedDeclaration": place[0]}) or {}
        if root.get("value"):
            return self._evaluate(root["value"])
        is_plain = integer_range(type_string(node)) or type_string(node) in ("bool", "address")
        return Known(0) if root.get("stateVariable") and is_plain and node.get("memberName") != "length" else None

    def _assign(self, node: Node, value: Known | None) -> None:
        if place := self._place(node):
            self._store[place] = value

    def _place(self, node: Node) -> tuple[Hashable, ...]:
        if node["nodeType"] == "Identifier":
            return (node["referencedDeclaration"],)
        if (key := self._key(node)) is None:
            return ()
        outer = self._place(node.get("expression") or node["baseExpression"])
        return (*outer, key) if outer else ()

    def _key(self, node: Node) -> int | str | None:
        index = node.get("indexExpression")
        return _number(self._evaluate(index)) if index else node.get("memberName")


def _combine(symbol: str, left: Known | None, right: Known | None) -> Known | None:
    if not (left and right and isinstance(left.data, int) and isinstance(right.data, int)):
        return None
    result = operate(symbol, left.data, right.data)
    return None if result is None else Known(result, left.origins | right.origins)
