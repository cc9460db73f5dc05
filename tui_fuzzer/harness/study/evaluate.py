"""Evaluates expressions to terms, noting the writes and payments on the way."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace

from tui_fuzzer.harness.study.effects import Effects, Guard, Payment, Write
from tui_fuzzer.harness.study.terms import (
    ETHER,
    SENDER,
    THIS,
    TIME,
    VALUE,
    ZERO,
    Term,
    member_place,
    negated,
    one_of,
    operation,
)
from tui_fuzzer.solidity.ast import Node, type_string, walk
from tui_fuzzer.solidity.constants import constant, integer_range
from tui_fuzzer.solidity.contract import Contract
from tui_fuzzer.solidity.names import hints

Scope = dict[int, Term]

_GLOBALS = {
    "msg.sender": SENDER,
    "tx.origin": SENDER,
    "msg.value": VALUE,
    "block.timestamp": TIME,
    "block.number": replace(TIME, inexact=True),
}
_SAFE_MATH = {"add": "+", "sub": "-", "mul": "*", "div": "/"}
_ONE = Term("number", 1)
# Of statements, expressions and calls together. Each level takes a few frames of Python's stack.
_MAX_NESTING = 120


class Evaluator(ABC):
    def __init__(self, contract: Contract) -> None:
        self.contract = contract
        self.program = contract.program
        self.effects = Effects()
        self.conditional = False
        self.branch = 0
        self.unchecked = False
        self.stale_reads = 0
        self._nesting = 0

    @abstractmethod
    def run(self, function: Node, arguments: Sequence[Term]) -> Term:
        """Follow an internal call."""

    @contextmanager
    def deeper(self) -> Iterator[bool]:
        """Whether there is room to follow one more level. What is not followed may do anything."""
        self._nesting += 1
        if self._nesting > _MAX_NESTING:
            self.effects.opaque = self.effects.may_pay = self.effects.hands_on_caller = True
        yield self._nesting <= _MAX_NESTING
        self._nesting -= 1

    def term(self, node: Node | None, scope: Scope) -> Term:
        with self.deeper() as has_room:
            return self._term(node, scope) if node and has_room else Term("other")

    def _term(self, node: Node, scope: Scope) -> Term:
        match node:
            case {"nodeType": "Literal", "kind": "number"} if type_string(node).startswith("address"):
                return Term("number", int(node["value"], 16))
            case {"nodeType": "Literal" | "BinaryOperation"} if (number := constant(self.program, node)) is not None:
                return Term("number", int(number))
            case {"nodeType": "Identifier"}:
                return self._identifier(node, scope)
            case {"nodeType": "MemberAccess"}:
                return self._member(node, scope)
            case {"nodeType": "IndexAccess"}:
                base, key = self.term(node["baseExpression"], scope), self.term(node.get("indexExpression"), scope)
                return self._read(base.place, base, key) if base.place else operation("[]", base, key)
            case {"nodeType": "BinaryOperation"}:
                evaluate = self._perhaps if node["operator"] in ("&&", "||") else self.term
                left = self.term(node["leftExpression"], scope)
                return operation(node["operator"], left, evaluate(node["rightExpression"], scope))
            case {"nodeType": "UnaryOperation"}:
                return self._unary(node, scope)
            case {"nodeType": "Conditional"}:
                sides = (self._perhaps(node[side], scope) for side in ("trueExpression", "falseExpression"))
                return operation("?", self.term(node["condition"], scope), *sides)
            case {"nodeType": "TupleExpression"}:
                items = [self.term(item, scope) for item in node["components"]]
                return items[0] if len(items) == 1 else operation(",", *items)
            case {"nodeType": "Assignment"}:
                return self._assignment(node, scope)
            case {"nodeType": "FunctionCall"}:
                return self._call(node, scope)
        return Term("other", node["id"])

    def require(self, condition: Term, reason: Node | None) -> None:
        """`reason` is the message, or the call of a custom error."""
        for part in condition.split("&&"):
            if not part.number:
                self.effects.guards.append(Guard(part, self.conditional, _error_in(reason)))

    def _read(self, place: int, base: Term = ZERO, *keys: Term) -> Term:
        is_stale = place in self.effects.written or self.effects.opaque
        self.stale_reads += is_stale
        keys = (*base.operands, *keys) if base.place else keys
        return Term("place", place, keys, inexact=base.inexact, stale=is_stale or base.stale)

    def _perhaps(self, node: Node, scope: Scope) -> Term:
        was_conditional, self.conditional = self.conditional, True
        value = self.term(node, scope)
        self.conditional = was_conditional
        return value

    def _identifier(self, node: Node, scope: Scope) -> Term:
        declared = self.program.declaration(node)
        if not declared:
            return {"this": THIS, "now": TIME}.get(node.get("name", ""), Term("other", node.get("name", "")))
        if declared["id"] in scope:
            return scope[declared["id"]]
        if declared.get("constant"):
            return self.term(declared["value"], {})
        return self._read(declared["id"]) if declared.get("stateVariable") else Term("other", declared["id"])

    def _member(self, node: Node, scope: Scope) -> Term:
        owner, member = node["expression"], node["memberName"]
        if known := _GLOBALS.get(f"{owner.get('name')}.{member}"):
            return known
        if member in ("min", "max") and (limit := constant(self.program, node)) is not None:
            return Term("number", limit)
        declared = self.program.declaration(node)
        if declared and declared.get("constant"):
            return self.term(declared["value"], {})
        base = self.term(owner, scope)
        if member == "balance" and not declared:
            return Term("balance", "", (ETHER, base))
        if base.kind == "argument" and declared:
            return Term("argument", f"{base.name}.{member}", inexact=base.inexact)
        # A namespaced slot has no variable, so its members alone name the places.
        if (
            declared
            and declared["nodeType"] == "VariableDeclaration"
            and (base.place or "storage" in type_string(owner))
        ):
            return self._read(member_place(base.place, declared["id"]), base)
        return operation(f".{member}", base)

    def _unary(self, node: Node, scope: Scope) -> Term:
        symbol, subject = node["operator"], node["subExpression"]
        value = self.term(subject, scope)
        if symbol in ("++", "--"):
            self.assign(subject, operation(symbol[0], value, _ONE), scope)
            return replace(value, inexact=True) if node["prefix"] else value
        if symbol == "delete":
            self.assign(subject, ZERO, scope)
        return negated(value) if symbol == "!" else operation(symbol, value)

    def _assignment(self, node: Node, scope: Scope) -> Term:
        value = self.term(node["rightHandSide"], scope)
        if symbol := node["operator"].removesuffix("="):
            combined = operation(symbol, self.term(node["leftHandSide"], scope), value)
            value = replace(combined, narrowed=combined.narrowed or value.narrowed)
        self.assign(node["leftHandSide"], value, scope)
        return value

    def assign(self, left: Node, value: Term, scope: Scope) -> None:
        declared = self.program.declaration(left) if left["nodeType"] == "Identifier" else None
        if left["nodeType"] == "TupleExpression":
            for index, item in enumerate(left["components"]):
                if item:
                    self.assign(item, item_of(value, index, len(left["components"])), scope)
        elif declared and not declared.get("stateVariable"):
            old = scope.get(declared["id"], value)
            if self.conditional:
                value = replace(value, inexact=True) if old == ZERO else one_of(old, value)
            scope[declared["id"]] = value
        elif _is_in_memory(left.get("expression") or left.get("baseExpression") or {}):
            blur(scope, (name["referencedDeclaration"] for name in walk(left, "Identifier") if _is_in_memory(name)))
        elif (target := self.term(left, scope)).place:
            wraps = self.unchecked and 0 < _bits(left) < 256
            self._store(target, value, self._members(type_string(left), left), wraps)

    def _store(self, target: Term, value: Term, members: Sequence[Node] = (), wraps: bool = False) -> None:
        for index, member in enumerate(members):
            given = value.operands[index] if value.is_operation("struct") else value
            field = Term("place", member_place(target.place, member["id"]), target.operands)
            if value == ZERO:
                self._store(field, ZERO)
            elif given != ZERO:
                self.effects.writes.append(Write(field, "set", given, self.conditional, self.branch, given.narrowed))
        if members or value == target:
            return
        write = Write(target, "set", value, self.conditional, self.branch, value.narrowed)
        if value == ZERO:
            write = replace(write, change="lower", amount=target)
        elif value.is_operation("+") and target in value.operands:
            write = replace(write, change="raise", amount=value.operand_other_than(target))
        elif value.is_operation("-") and len(value.operands) == 2 and value.operands[0] == target:
            write = replace(write, change="lower", amount=value.operands[1])
        # A counter or a random number generator may be meant to wrap.
        is_amount = write.change != "set" and write.amount.number is None and value != ZERO
        self.effects.writes.append(replace(write, may_overflow=wraps and is_amount))

    def _members(self, type_name: str, node: Node) -> list[Node]:
        found = re.match(r"t_struct\$_\w+_\$(\d+)", node["typeDescriptions"]["typeIdentifier"] or "")
        return list(self.program.node(int(found[1]))["members"]) if found and type_name.startswith("struct") else []

    def _call(self, node: Node, scope: Scope) -> Term:
        callee, ether = node["expression"], None
        if callee["nodeType"] == "FunctionCallOptions":
            options = dict(zip(callee["names"], callee["options"], strict=True))
            callee, ether = callee["expression"], options.get("value")
        arguments = [self.term(argument, scope) for argument in node["arguments"]]
        if node["kind"] == "typeConversion":
            return _converted(arguments[0], node["arguments"][0], node)
        declared = self.program.declaration(callee)
        if node["names"] and declared:
            given = dict(zip(node["names"], arguments, strict=True))
            wanted = declared.get("members") or declared.get("parameters", {}).get("parameters", [])
            arguments = [given[each["name"]] for each in wanted if each["name"] in given]
        if node["kind"] == "structConstructorCall":
            return operation("struct", *arguments)
        name = callee.get("memberName") or callee.get("name", "")
        kind = callee["typeDescriptions"]["typeIdentifier"] or ""
        is_bound = "bound_to" in kind or "attached_to" in kind
        is_inside = kind.startswith(("t_function_internal", "t_function_delegatecall"))
        if callee["nodeType"] == "MemberAccess" and (is_bound or not is_inside):
            arguments.insert(0, self.term(callee["expression"], scope))
        if name.lower().endswith("transferfrom") and declared and arguments and self._moves_an_item(declared):
            self.effects.collections.add(arguments[0])
        if is_inside and declared and declared["nodeType"] == "FunctionDefinition":
            return self._internal(callee, declared, arguments)
        if ether:
            self.effects.sends.append(Payment(ETHER, arguments[0], self.term(ether, scope), self.conditional))
        return self._primitive(node, name, kind, arguments, paid=bool(ether))

    def _moves_an_item(self, transfer: Node) -> bool:
        """ERC721's `transferFrom` has the very signature of ERC20's, but returns nothing, and has no `transfer`."""
        inputs, outputs = (transfer.get(side, {}).get("parameters", []) for side in ("parameters", "returnParameters"))
        is_external = transfer.get("visibility") in ("external", "public")
        if outputs or not is_external:
            return False
        has_transfer = any(each.get("name") == "transfer" for each in self.program.node(transfer["scope"])["nodes"])
        return not has_transfer and not any(hints(each["name"], "amount|value|wad") for each in inputs)

    def _internal(self, callee: Node, declared: Node, arguments: list[Term]) -> Term:
        name = declared["name"]
        is_own = any(member is declared for member in self.contract.members)
        if not is_own and name in _SAFE_MATH and len(arguments) >= 2 and declared["stateMutability"] == "pure":
            return operation(_SAFE_MATH[name], *arguments[:2])
        if not is_own and re.fullmatch(r"(safeCastTo|toU?[iI]nt)\d+", name) and arguments:
            (source, *_), results = (declared[side]["parameters"] for side in ("parameters", "returnParameters"))
            # A library that checks needs one statement for that, and one for the cast.
            may_be_bare = results and len((declared.get("body") or {}).get("statements", ())) == 1
            return _converted(arguments[0], source, results[0]) if may_be_bare else arguments[0]
        if not is_own and self._payment(name, arguments):
            return _ONE
        is_virtual_call = callee["nodeType"] == "Identifier"
        return self.run(
            self.program.implementation(declared, self.contract.node) if is_virtual_call else declared, arguments
        )

    def _primitive(self, node: Node, name: str, kind: str, arguments: list[Term], paid: bool) -> Term:
        if kind.startswith("t_function_require"):
            self.require(arguments[0], next(iter(node["arguments"][1:]), None))
        elif kind.startswith("t_function_arraypush") and arguments[0].place and len(arguments) == 2:
            element = Term("place", arguments[0].name, (*arguments[0].operands, operation(".length", arguments[0])))
            self._store(element, arguments[1], self._members(type_string(node["arguments"][0]), node["arguments"][0]))
        elif kind.startswith(("t_function_transfer", "t_function_send")):
            self.effects.sends.append(Payment(ETHER, arguments[0], arguments[1], self.conditional))
            return _ONE
        elif kind.startswith(("t_function_external", "t_function_bare", "t_function_creation")):
            if self._payment(name, arguments):
                return _ONE
            if name == "balanceOf" and len(arguments) == 2:
                return Term("balance", "", tuple(arguments))
            if paid and name == "call":
                return operation(",", _ONE, ZERO)
            self.effects.callees += arguments[:1]
            self.effects.hands_on_caller |= any(SENDER in each.parts for each in arguments)
            if "_view" not in kind and "_pure" not in kind:
                self.effects.opaque = self.effects.may_pay = True
            elif type_string(node) == "tuple()":
                # A view that returns nothing is called only so that it can refuse.
                self.require(operation(f"{name}()", *arguments), None)
        return operation(f"{name}()", *arguments)

    def _payment(self, name: str, arguments: list[Term]) -> bool:
        """Token and ether transfers are known by the names that every library gives them."""
        name = name.lower().removeprefix("force").removeprefix("safe")
        match name, arguments:
            case "transfer", [asset, party, amount]:
                self.effects.sends.append(Payment(asset, party, amount, self.conditional))
            case "transferfrom", [asset, source, party, amount] if source == THIS:
                self.effects.sends.append(Payment(asset, party, amount, self.conditional))
            case "transferfrom", [asset, source, party, amount]:
                if party == THIS:
                    self.effects.takes.append(Payment(asset, source, amount, self.conditional))
                elif source == SENDER:
                    self.effects.forwards.append(Payment(asset, party, amount, self.conditional))
            case "sendvalue" | "transfereth", [party, amount, *_]:
                self.effects.sends.append(Payment(ETHER, party, amount, self.conditional))
                return True
            case _:
                return False
        self.effects.callees.append(arguments[0])
        return True


def item_of(value: Term, index: int, count: int) -> Term:
    if count == 1:
        return value
    return (
        value.operands[index]
        if value.is_operation(",") and len(value.operands) == count
        else operation(f"#{index}", value)
    )


def blur(scope: Scope, variables: Iterable[int]) -> None:
    """The variables change in a way that we do not follow."""
    scope.update({each: replace(scope[each], inexact=True) for each in variables if each in scope})


def _is_in_memory(node: Node) -> bool:
    return type_string(node).endswith(" memory")


def _error_in(reason: Node | None) -> str:
    match reason:
        case {"nodeType": "Literal", "value": str(message)}:
            return message
        case {"nodeType": "FunctionCall", "expression": callee} if "t_function_error" in str(
            callee["typeDescriptions"]
        ):
            return f"{callee.get('memberName') or callee['name']}()"
    return ""


def _converted(value: Term, source: Node, result: Node) -> Term:
    before, after = integer_range(type_string(source)), integer_range(type_string(result))
    if not (before and after) or value.number is not None:
        return value
    if (before.start < 0) != (after.start < 0):
        return replace(value, inexact=True)
    return replace(value, narrowed=True) if after.stop < before.stop else value


def _bits(node: Node) -> int:
    found = re.fullmatch(r"u?int(\d+)", type_string(node))
    return int(found[1]) if found else 0
