"""The Solidity that picks one argument, from its type, what the function does with it, and its name."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from tui_fuzzer.harness.model import Deployment
from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.harness.study.terms import COMPARISONS, TIME, VALUE, Term
from tui_fuzzer.harness.values import Values
from tui_fuzzer.solidity.abi import Parameter
from tui_fuzzer.solidity.ast import walk
from tui_fuzzer.solidity.contract import Function
from tui_fuzzer.solidity.names import hints, words
from tui_fuzzer.solidity.numbers import spelled

Role = Literal["amount", "id", "time", "duration", "floor", "ceiling", "count", "account", "token", "contract", "other"]

_MAX_LIMITS = 3


def is_gauge(quantity: Quantity) -> bool:
    return quantity.is_amount and quantity.keys in ((), ("address",)) and quantity.position == 0 and not quantity.member


@dataclass(frozen=True)
class Arguments:
    """The arguments of one function. A `path` is a parameter's name, or `terms.size` for a struct's member."""

    study: Study
    function: Function

    def role(self, parameter: Parameter, path: str) -> Role:
        term, effects = Term("argument", path), self.study.effects(self.function)
        name = path.rpartition(".")[2]
        if parameter.type.startswith("address"):
            if hints(name, "token|asset|currency|collateral") or "ERC20" in parameter.source_type:
                return "token"
            is_paid = any(term == payment.asset for payment in (*effects.sends, *effects.takes))
            return "token" if is_paid else "contract" if parameter.kind == "contract" else "account"
        if not parameter.type.startswith("uint") or parameter.kind == "enum":
            return "other"
        places = [*effects.parts, *(write.target for write in effects.writes)]
        if hints(name, "id|index|idx|pid|nonce") or any(part.place and term in part.operands for part in places):
            return "id"
        beside_time = [p for p in effects.parts if p.kind == "operation" and {term, TIME} == set(p.operands)]
        if any(part.is_operation("+") for part in beside_time) or hints(name, "duration|delay|cliff|age|second"):
            return "duration"
        if beside_time or hints(name, "deadline|expiry|expiration|timestamp|start|end|until"):
            return "time"
        amounts = [each.amount for each in (*effects.sends, *effects.takes)] + [w.amount for w in effects.writes]
        if words(name)[:1] in (["min"], ["max"]) and not any(term in amount.parts for amount in amounts):
            return "floor" if words(name)[0] == "min" else "ceiling"
        return (
            "count"
            if hints(name, "bp|bip|percent|pct|count|quantity|qty|decimal") or _bits(parameter) <= 16
            else "amount"
        )

    def scalar(self, parameter: Parameter, path: str, deployment: Deployment) -> str:
        """An expression of the parameter's ABI type. For an array, of its elements' type."""
        role, abi_type = self.role(parameter, path), parameter.type.partition("[")[0]
        if abi_type == "address":
            return self._address(role, path, deployment)
        if abi_type.startswith("uint"):
            number = f"roll(dice, {self._choices(parameter)})" if parameter.kind == "enum" else self._number(role, path)
            return number if abi_type == "uint256" else f"{abi_type}(fit({number}, {_bits(parameter)}))"
        if abi_type.startswith("int"):
            return f"{abi_type}(someSigned(dice, {_bits(parameter)}))"
        if abi_type == "bytes32":
            return f"bytes32({self._word(path)})"
        if sized := re.fullmatch(r"bytes(\d+)", abi_type):
            return f"{abi_type}(uint{8 * int(sized[1])}(roll(dice, 3)))"
        text = 'chance(dice, 80) ? "fuzz" : ""'
        return {"bool": "chance(dice, 50)", "string": f"string({text})"}.get(abi_type, "new bytes(roll(dice, 5) / 4)")

    def ether(self) -> str:
        return f"someEther(dice, {self._near(VALUE) or 'someAmount(dice)'})"

    def price(self) -> str:
        """The ether that it demands, where that is worked out from the arguments and from plain getters."""
        values = Values(self.study, self.function)
        for guard in self.study.effects(self.function).guards:
            sides = guard.condition.operands if guard.condition.is_operation(*COMPARISONS) else ()
            price = sides[sides[0] == VALUE] if VALUE in sides else VALUE
            if price.operands or price.kind == "argument":
                value = all(map(_never_reverts, price.parts)) and values.of(price)
                if value and value.type == "uint256":
                    return value.code
        return ""

    def _address(self, role: Role, path: str, deployment: Deployment) -> str:
        others = [each for each in deployment.stand_ins if each not in deployment.tokens]
        if role == "token":
            return "someToken(dice)"
        if role == "contract" and others:
            return f"mostly(dice, address({others[0].name}))"
        is_source = hints(path, "from|owner|holder|behalf") and not hints(path, "new")
        return "someOwner(dice)" if is_source else "someAccount(dice)"

    def _number(self, role: Role, path: str) -> str:
        near = self._near(Term("argument", path))
        usual = {"id": "someId", "time": "someTime", "duration": "someDuration", "count": "someCount"}.get(role)
        if role in ("floor", "ceiling"):
            return f"chance(dice, 80) ? {0 if role == 'floor' else 'type(uint256).max'} : someAmount(dice)"
        if usual and near and role != "id":
            return f"either(dice, {usual}(dice), {near})"
        return f"{usual}(dice)" if usual else near or "someAmount(dice)"

    def _word(self, path: str) -> str:
        roles = [f.abi for f in self.study.contract.functions if f.abi.name.endswith("ROLE") and not f.abi.inputs]
        names = ", ".join(f'"{role.signature}"' for role in roles)
        return f"gauge(dice, [{names}][roll(dice, {len(roles)})])" if roles and hints(path, "role") else "someId(dice)"

    def _near(self, term: Term) -> str:
        limits = list(dict.fromkeys(self._limits(term)))[:_MAX_LIMITS]
        return f"near(dice, {_any_of(limits)})" if limits else ""

    def _limits(self, term: Term) -> Iterator[str]:
        """What the value is compared with or taken from."""
        effects = self.study.effects(self.function)
        others = [write.target for write in effects.writes if write.change == "lower" and write.amount == term]
        for part in effects.parts:
            if part.is_operation(*COMPARISONS):
                others += [
                    b for a, b in (part.operands, part.operands[::-1]) if term in a.parts and term not in b.parts
                ]
        for other in others:
            if other.number and 1 < other.number < 2**255:
                yield spelled(other.number)
            elif gauge := next(self._gauges_in(other), None):
                yield f'gauge(dice, "{gauge.function.abi.signature}")'
        if any(send.amount == term for send in effects.sends) and not others:
            yield "held(someAsset(dice), targetAddress)"

    def _gauges_in(self, term: Term) -> Iterator[Quantity]:
        gauges = [quantity for quantity in self.study.quantities if is_gauge(quantity)]
        for part in term.parts:
            yield from (q for q in gauges if q.function.node and q.function.node["id"] == part.getter)
            yield from (q for q in gauges if q.place and q.place == part.place)

    def _choices(self, parameter: Parameter) -> int:
        name = parameter.source_type.partition("[")[0]
        enums = (node for unit in self.study.contract.program.units.values() for node in walk(unit, "EnumDefinition"))
        return next((len(node["members"]) for node in enums if node["canonicalName"] == name), 2)


def _never_reverts(part: Term) -> bool:
    if part.kind == "operation":
        return part.is_operation("+", "*") or (part.is_operation("/") and bool(part.operands[1].number))
    return part.kind in ("number", "argument", "place") and not (part.operands or part.getter)


def _any_of(options: list[str]) -> str:
    return options[0] if len(options) == 1 else f"either(dice, {options[0]}, {_any_of(options[1:])})"


def _bits(parameter: Parameter) -> int:
    return int(re.sub(r"\D", "", parameter.type.partition("[")[0]))
