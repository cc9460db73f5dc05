"""Follows a function through its modifiers, branches and internal calls."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

from tui_fuzzer.harness.study.effects import Effects
from tui_fuzzer.harness.study.evaluate import Evaluator, Scope, blur, item_of
from tui_fuzzer.harness.study.terms import ZERO, Term, negated, one_of, operation
from tui_fuzzer.solidity.ast import Node, walk
from tui_fuzzer.solidity.contract import Contract

_MAX_DEPTH = 10
_MAX_CALLS = 400


def effects_of(contract: Contract, function: Node) -> Effects:
    follower = _Follower(contract)
    parameters = function["parameters"]["parameters"]
    result = follower.run(function, [Term("argument", each["name"] or f"#{i}") for i, each in enumerate(parameters)])
    follower.effects.results = list(result.operands) if result.is_operation(",") else [result]
    return follower.effects


@dataclass
class _Frame:
    scope: Scope
    returned: list[Term] = field(default_factory=list)
    body: Callable[[], None] = lambda: None
    """What a modifier's `_` runs."""


class _Follower(Evaluator):
    def __init__(self, contract: Contract) -> None:
        super().__init__(contract)
        self._running: list[int] = []
        self._calls = 0

    def run(self, function: Node, arguments: Sequence[Term]) -> Term:
        self._calls += 1
        too_far = function["id"] in self._running or len(self._running) > _MAX_DEPTH or self._calls > _MAX_CALLS
        is_library_maths = function["stateMutability"] == "pure" and self._running and self._is_foreign(function)
        if too_far or is_library_maths or not function.get("body"):
            if function["stateMutability"] not in ("pure", "view"):
                self.effects.opaque = self.effects.may_pay = True
            return operation(f"{function['name']}()", *arguments)
        outputs = function["returnParameters"]["parameters"]
        frame = _Frame({output["id"]: ZERO for output in outputs} | _bound(function, arguments))
        was_conditional, stale_reads = self.conditional, self.stale_reads
        was_unchecked, self.unchecked = self.unchecked, False
        self._running.append(function["id"])
        self._modified(function, function["modifiers"], frame)
        self._running.pop()
        self.conditional, self.unchecked = was_conditional, was_unchecked
        named = [frame.scope[output["id"]] for output in outputs]
        results = frame.returned or [named[0] if len(named) == 1 else operation(",", *named)]
        result = results[0] if len(results) == 1 else one_of(*results)
        if outputs and any(walk(function["body"], "InlineAssembly")):
            result = operation(f"{function['name']}()", *arguments)
        is_getter = function["stateMutability"] == "view" and function["visibility"] in ("public", "external")
        if not is_getter:
            return result
        is_stale = self.stale_reads > stale_reads or any(argument.stale for argument in arguments)
        return replace(result, getter=function["id"], getter_arguments=tuple(arguments), stale=is_stale)

    def _is_foreign(self, function: Node) -> bool:
        return self.program.path_of(function) != self.program.path_of(self.program.node(self._running[0]))

    def _modified(self, function: Node, invocations: Sequence[Node], frame: _Frame) -> None:
        if not invocations:
            return self._statement(function["body"], frame)
        declared = self.program.declaration(invocations[0]["modifierName"])
        if not declared or declared["nodeType"] != "ModifierDefinition":
            return self._modified(function, invocations[1:], frame)
        modifier = self.program.implementation(declared, self.contract.node)
        self.effects.modifiers.append(modifier["name"])
        if "reentran" in modifier["name"].lower():
            return self._modified(function, invocations[1:], frame)
        arguments = [self.term(argument, frame.scope) for argument in invocations[0].get("arguments") or ()]
        inner = _Frame(_bound(modifier, arguments), body=lambda: self._modified(function, invocations[1:], frame))
        return self._statement(modifier.get("body"), inner)

    def _statement(self, node: Node | None, frame: _Frame) -> None:
        with self.deeper() as has_room:
            if node and has_room:
                self._follow(node, frame)

    def _follow(self, node: Node, frame: _Frame) -> None:
        match node:
            case {"nodeType": "Block"}:
                for statement in node["statements"]:
                    self._statement(statement, frame)
            case {"nodeType": "UncheckedBlock"}:
                self.unchecked = True
                self._statement({**node, "nodeType": "Block"}, frame)
                self.unchecked = False
            case {"nodeType": "ExpressionStatement"}:
                self.term(node["expression"], frame.scope)
            case {"nodeType": "VariableDeclarationStatement"}:
                value = self.term(node["initialValue"], frame.scope) if node.get("initialValue") else ZERO
                for index, declared in enumerate(node["declarations"]):
                    if declared:
                        frame.scope[declared["id"]] = item_of(value, index, len(node["declarations"]))
            case {"nodeType": "IfStatement"}:
                self._branch(node, frame)
            case {"nodeType": "ForStatement" | "WhileStatement" | "DoWhileStatement"}:
                for counter in walk(node.get("initializationExpression"), "VariableDeclaration"):
                    frame.scope[counter["id"]] = Term("other", counter["id"])
                self.effects.branches.append(self.term(node.get("condition"), frame.scope))
                self._maybe([node["body"]], frame)
            case {"nodeType": "TryStatement"}:
                self.term(node["externalCall"], frame.scope)
                self._maybe([clause["block"] for clause in node["clauses"]], frame)
            case {"nodeType": "Return"} if node.get("expression"):
                frame.returned.append(self.term(node["expression"], frame.scope))
            case {"nodeType": "PlaceholderStatement"}:
                frame.body()
            case {"nodeType": "InlineAssembly"}:
                calls = {call["functionName"]["name"] for call in walk(node.get("AST"), "YulFunctionCall")}
                self.effects.may_pay |= "AST" not in node or bool(calls & {"call", "delegatecall", "selfdestruct"})
                self.effects.opaque |= self.effects.may_pay or "sstore" in calls
                self.effects.hands_on_caller |= "AST" not in node or "caller" in calls
                blur(frame.scope, list(frame.scope))

    def _branch(self, node: Node, frame: _Frame) -> None:
        condition = self.term(node["condition"], frame.scope)
        taken, other = node["trueBody"], node.get("falseBody")
        known = set(self.effects.demands)
        if condition.number or condition in known:
            self._statement(taken, frame)
        elif condition.number == 0 or negated(condition) in known:
            self._statement(other, frame)
        elif refusal := _final_revert(taken):
            self.require(negated(condition), _reason_for(refusal))
            self._statement(other, frame)
        elif refusal := _final_revert(other):
            self.require(condition, _reason_for(refusal))
            self._statement(taken, frame)
        else:
            self.effects.branches.append(condition)
            self._maybe([taken, other], frame)

    def _maybe(self, bodies: Sequence[Node | None], frame: _Frame) -> None:
        was_conditional, self.conditional, outer = self.conditional, True, self.branch
        for body in filter(None, bodies):
            self.branch = body["id"]
            self._statement(body, frame)
        self.branch = outer
        # What follows an early return may not run either.
        self.conditional = was_conditional or any(any(walk(body, "Return")) for body in bodies)


def _bound(function: Node, arguments: Sequence[Term]) -> Scope:
    return {each["id"]: value for each, value in zip(function["parameters"]["parameters"], arguments, strict=False)}


def _final_revert(node: Node | None) -> Node | None:
    match node:
        case {"nodeType": "Block", "statements": [*_, last]}:
            return _final_revert(last)
        case {"nodeType": "RevertStatement"} | {"expression": {"expression": {"name": "revert"}}}:
            return node
    return None


def _reason_for(revert: Node) -> Node | None:
    return revert.get("errorCall") or next(iter(revert["expression"]["arguments"]), None)
