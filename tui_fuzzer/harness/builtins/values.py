"""A term, spelled as Solidity that a rule can evaluate through the call's arguments and the target's getters."""

import re
from dataclasses import dataclass

from tui_fuzzer.harness.decoding import slots_of
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.harness.study.terms import COMPARISONS, SENDER, THIS, TIME, VALUE, Term
from tui_fuzzer.solidity.contract import Function


@dataclass(frozen=True)
class Value:
    code: str
    type: str
    words: str


class Values:
    def __init__(self, study: Study, function: Function) -> None:
        self._study = study
        self._slots = {slot.path: slot for slot in slots_of(function) if slot.type}

    def of(self, term: Term) -> Value | None:
        if term.number is not None:
            return Value(str(term.number), "", f"{term.number:,}" if term.number < 10**9 else f"{term.number:.4g}")
        if term in _KNOWN:
            return _KNOWN[term]
        if term.kind == "argument":
            slot = self._slots.get(str(term.name))
            return Value(slot.variable, slot.type, slot.parameter.name or slot.variable) if slot else None
        if called := self._called(term):
            return called
        operands = [value for value in map(self.of, term.operands) if value]
        if len(operands) != len(term.operands):
            return None
        if getter := self._study.getter_of(term.place):
            wanted = ["uint256" if key.startswith("uint") else key for key in getter.keys]
            if wanted != [operand.type for operand in operands]:
                return None
            words = getter.name + (f"({', '.join(each.words for each in operands)})" if operands else "")
            wide = "uint256" if getter.output.type.startswith("uint") else getter.output.type
            return Value(getter.read(*(each.code for each in operands)), wide, words)
        if term.is_operation("!") and operands[0].type == "bool":
            return Value(f"!{operands[0].code}", "bool", f"not {operands[0].words}")
        if len(operands) != 2 or not term.is_operation(*COMPARISONS, "+", "-", "||"):
            return None
        left, right = typed(operands[0], operands[1].type), typed(operands[1], operands[0].type)
        if left.type != right.type or (left.type == "bool") != (term.name == "||"):
            return None
        symbol = "or" if term.name == "||" else term.name
        code, words = f"{left.code} {term.name} {right.code}", f"{left.words} {symbol} {right.words}"
        if term.is_operation(*COMPARISONS):
            return Value(code, "bool", words)
        return Value(f"({code})", left.type, f"({words})") if left.type in ("bool", "uint256") else None

    def _called(self, term: Term) -> Value | None:
        """A view that the function consults, such as a limit or a quote."""
        views = (each for each in self._study.contract.functions if each.node and each.node["id"] == term.getter)
        view, arguments = next(views, None), [self.of(each) for each in term.getter_arguments]
        if (
            not view
            or term.place
            or term.has("balance")
            or [each.source_type for each in view.abi.outputs] not in (["uint256"], ["bool"])
        ):
            return None
        pairs = [(each.source_type, given) for each, given in zip(view.abi.inputs, arguments, strict=False) if given]
        if len(pairs) != len(view.abi.inputs) or any(
            re.sub(r"(?<=uint)\d+", "256", kind) != given.type for kind, given in pairs
        ):
            return None
        code = ", ".join(given.code if kind == given.type else f"{kind}({given.code})" for kind, given in pairs)
        words = f"({', '.join(given.words for _, given in pairs)})" if pairs else ""
        return Value(f"target.{view.abi.name}({code})", view.abi.outputs[0].type, view.abi.name + words)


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
