"""The amounts that a claim about one contract can speak of."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from tui_fuzzer.claims.language import CALLER, EACH, ETHER_SENT, Amount, Key, argument, holding, key_of, reading
from tui_fuzzer.harness.arguments import Arguments, is_gauge
from tui_fuzzer.harness.builtins.calculations import calculations_of
from tui_fuzzer.harness.decoding import Slot, slots_of
from tui_fuzzer.harness.model import Harness
from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.harness.study.terms import ETHER, SENDER, Term
from tui_fuzzer.solidity.contract import Function
from tui_fuzzer.solidity.names import hints


@dataclass(frozen=True)
class Vocabulary:
    harness: Harness

    @property
    def study(self) -> Study:
        return self.harness.study

    @cached_property
    def functions(self) -> list[Function]:
        return [action.function for action in self.harness.actions if action.function]

    @cached_property
    def changers(self) -> list[Function]:
        return [function for function in self.functions if function.abi.changes_state]

    @cached_property
    def calculations(self) -> list[Function]:
        return calculations_of(self.study)

    @cached_property
    def quantities(self) -> list[Quantity]:
        return [quantity for quantity in self.study.quantities if quantity.is_amount]

    def is_changing(self, quantity: Quantity) -> bool:
        return any(self.study.writers(place) for place in quantity.reads)

    def unit(self, quantity: Quantity) -> str:
        """Times, rates and counts are not worth comparing with amounts."""
        units = {
            "time": "time|at|deadline|delay|duration|until|expiry|start|end|age|cliff|period",
            "rate": "bp|rate|price|percent",
            "count": "count|id|nonce|decimal",
        }
        return next((unit for unit, names in units.items() if hints(quantity.name, names)), "amount")

    def is_summable(self, quantity: Quantity) -> bool:
        return is_gauge(quantity) and bool(quantity.keys)

    def slots(self, function: Function, *roles: str) -> list[Slot]:
        arguments = Arguments(self.study, function)
        return [slot for slot in slots_of(function) if slot.type and arguments.role(slot.parameter, slot.path) in roles]

    def sizes(self, function: Function) -> list[Amount]:
        """The numbers that a call brings."""
        given = [argument(slot) for slot in self.slots(function, "amount", "count", "duration", "time")]
        return given + [ETHER_SENT] * function.abi.payable

    def keys(self, quantity: Quantity, function: Function | None) -> list[tuple[Key, ...]]:
        """The accounts or ids that the function touches, and otherwise every account."""
        touched = list(dict.fromkeys(self._touched(quantity, function))) if function and quantity.keys else []
        if touched or quantity.keys not in ((), ("address",)):
            return touched
        return [(EACH,) if quantity.keys else ()]

    def readings(self, quantity: Quantity, function: Function | None) -> list[Amount]:
        return [reading(quantity, *keys) for keys in self.keys(quantity, function)]

    def affected(self, function: Function) -> list[Quantity]:
        """What the function may change, stored amounts first."""
        written = self.study.effects(function).written
        found = (each for each in self.quantities if ({each.place} if each.place else each.reads) & written)
        stepped = {
            write.place for write in self.study.effects(function).writes if write.amount.kind in ("argument", "value")
        }
        return sorted(found, key=lambda each: (each.place not in stepped, not each.place))

    def assets(self, function: Function) -> list[tuple[str, str]]:
        """The name and address of what the function pays or takes."""
        effects = self.study.effects(function)
        moved = dict.fromkeys(payment.asset for payment in (*effects.sends, *self.study.inflows(function)))
        getters = (self.study.getter_of(asset.place) for asset in moved if not asset.operands)
        return [("ether", "ETHER")] * (ETHER in moved) + [(getter.name, getter.read()) for getter in getters if getter]

    def holdings(self, function: Function, holder: Key | None = None) -> list[Amount]:
        return [holding(name, code, holder) for name, code in self.assets(function)]

    def _touched(self, quantity: Quantity, function: Function) -> Iterator[tuple[Key, ...]]:
        wanted = tuple("uint256" if key.startswith("uint") else key for key in quantity.keys)
        known = {Term("argument", slot.path): (key_of(slot), slot.type) for slot in slots_of(function)}
        known[SENDER] = (CALLER, "address")
        for write in self.study.effects(function).writes:
            keys = [known[key] for key in write.target.operands if key in known]
            is_id = quantity.place or wanted == ("address",)
            if write.place in quantity.reads and tuple(kind for _, kind in keys) == wanted and is_id:
                yield tuple(key for key, _ in keys)
