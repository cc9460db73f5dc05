"""A term, spelled as Solidity that a rule can evaluate through the call's arguments and the target's getters."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace

from tui_fuzzer.harness.decoding import slots_of
from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.harness.study.terms import COMPARISONS, SENDER, THIS, TIME, VALUE, Term
from tui_fuzzer.solidity.contract import Function
from tui_fuzzer.solidity.numbers import spelled

_ARITHMETIC = ("+", "-", "*", "/", "%")
_LOGIC = {"||": "or", "&&": "and"}
_EXTREMES = {"min()": ("<", "lesser"), "max()": (">", "greater")}
# More than this is no longer plain to read.
_MAX_NESTING = 4


@dataclass(frozen=True)
class Value:
    code: str
    type: str
    """Empty for a bare number."""
    words: str
    depth: int = 1
    """At most how many slots of the EVM's stack it takes to work it out."""


class Values:
    def __init__(self, study: Study, function: Function) -> None:
        self._study = study
        self._slots = {slot.path: slot for slot in slots_of(function) if slot.type}

    def before_the_call(self, term: Term) -> Value | None:
        """None too if the function reads it only after changing it."""
        return None if term.stale else self.of(term)

    def of(self, term: Term, nesting: int = 0) -> Value | None:
        if nesting > _MAX_NESTING:
            return None
        if called := self._called(term, nesting):
            return called
        if term.inexact:
            return None
        if term.number is not None:
            # `type(uint128).max` is no bare number: arithmetic on it could overflow its own type.
            code = re.sub(r"type\(uint(\d+)\)\.max", r"(2 ** \1 - 1)", spelled(term.number))
            return Value(code, "", spelled(term.number))
        if term in _KNOWN:
            return _KNOWN[term]
        if term.kind == "argument":
            slot = self._slots.get(str(term.name))
            return Value(slot.variable, slot.type, slot.parameter.name or slot.variable) if slot else None
        operands = self._inside(term.operands, nesting)
        if len(operands) != len(term.operands):
            return None
        if getter := self._study.getter_of(term.place):
            return read(getter, operands)
        return _operated(str(term.name), operands) if term.kind == "operation" else None

    def _inside(self, terms: Sequence[Term], nesting: int) -> list[Value]:
        return [value for term in terms if (value := self.of(term, nesting + 1))]

    def _called(self, term: Term, nesting: int) -> Value | None:
        """A view that the function consults, such as a limit or a quote."""
        views = (each for each in self._study.contract.functions if each.node and each.node["id"] == term.getter)
        view = next(views, None)
        if not view or [each.source_type for each in view.abi.outputs] not in (["uint256"], ["bool"]):
            return None
        # A rule would ask it from another account, and before the call's own ether or tokens have arrived.
        if any(part == SENDER or part.kind == "balance" for part in self._study.effects(view).parts):
            return None
        arguments = self._inside(term.getter_arguments, nesting)
        wanted = [each.source_type for each in view.abi.inputs]
        if [re.sub(r"(?<=uint)\d+", "256", kind) for kind in wanted] != [each.type for each in arguments]:
            return None
        pairs = zip(wanted, arguments, strict=True)
        code = ", ".join(given.code if kind == given.type else f"{kind}({given.code})" for kind, given in pairs)
        return _call(f"target.{view.abi.name}({code})", view.abi.outputs[0].type, view.abi.name, arguments)


def read(getter: Quantity, keys: Sequence[Value]) -> Value | None:
    if ["uint256" if key.startswith("uint") else key for key in getter.keys] != [each.type for each in keys]:
        return None
    return _call(getter.read(*(each.code for each in keys)), getter.wide_type, getter.name, keys)


def _call(code: str, result: str, name: str, arguments: Sequence[Value]) -> Value:
    words = name + (f"({', '.join(each.words for each in arguments)})" if arguments else "")
    return Value(code, result, words, 2 + max((n + each.depth for n, each in enumerate(arguments)), default=0))


def _operated(symbol: str, operands: Sequence[Value]) -> Value | None:
    depth = 1 + max((each.depth for each in operands), default=0)
    match operands:
        case [only] if symbol == "!" and only.type == "bool":
            return Value(
                f"!{only.code}" if " " not in only.code else f"!({only.code})", "bool", f"not {only.words}", depth
            )
        case [condition, first, second] if symbol == "?" and condition.type == "bool":
            if {first.type, second.type} - {""} == {"uint256"}:
                code = f"({condition.code} ? {first.code} : {second.code})"
                return Value(code, "uint256", f"({first.words} if {condition.words}, else {second.words})", depth)
        case [left, right]:
            value = _combined(typed(left, right.type), symbol, typed(right, left.type))
            return value and replace(value, depth=depth)
    return None


def _combined(left: Value, symbol: str, right: Value) -> Value | None:
    code, kind = f"{left.code} {symbol} {right.code}", left.type if left.type == right.type else ""
    if symbol in COMPARISONS and kind not in ("", "bool"):
        return Value(code, "bool", f"{left.words} {symbol} {right.words}")
    if symbol in _LOGIC and kind == "bool":
        return Value(f"({code})", kind, f"({left.words} {_LOGIC[symbol]} {right.words})")
    if symbol in _ARITHMETIC and kind == "uint256" and right.code != "0":
        return Value(f"({code})", kind, f"({left.words} {symbol} {right.words})")
    if symbol in _EXTREMES and kind == "uint256":
        comparison, word = _EXTREMES[symbol]
        code = f"({left.code} {comparison} {right.code} ? {left.code} : {right.code})"
        return Value(code, kind, f"the {word} of {left.words} and {right.words}")
    return None


_KNOWN = {
    SENDER: Value("call.caller", "address", "the caller"),
    VALUE: Value("call.value", "uint256", "the ether sent"),
    TIME: Value("vm.getBlockTimestamp()", "uint256", "now"),
    THIS: Value("address(target)", "address", "the contract"),
}


def typed(value: Value, wanted: str) -> Value:
    """A bare number, as a value of the type beside it."""
    if value.type or (value.code.startswith("-") and not wanted.startswith("int")):
        return value
    if wanted == "bool":
        flag = "false" if value.code == "0" else "true"
        return Value(flag, "bool", flag)
    if wanted == "address":
        return Value(f"address({value.code})", wanted, "nobody" if value.code == "0" else value.words)
    return Value(value.code, wanted, value.words) if "int" in wanted else value
