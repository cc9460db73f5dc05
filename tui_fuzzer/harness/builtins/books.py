"""What a function plainly demands, books and pays, restated through the contract's getters.

On the code as it is, these fail only where a value is silently truncated or wraps. Kept, they notice later changes.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from tui_fuzzer.harness.builtins.solvency import asset_of
from tui_fuzzer.harness.builtins.values import Value, Values, typed
from tui_fuzzer.harness.decoding import slots_of
from tui_fuzzer.harness.model import Deployment
from tui_fuzzer.harness.study.effects import Write
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.harness.study.terms import ETHER, THIS, VALUE, ZERO, Term
from tui_fuzzer.solidity.contract import Function

_MAX_FACTS = 5
_MAX_DEMANDS = 4


@dataclass(frozen=True)
class Fact:
    actual: str
    expected: Value
    """As it is worked out before the call."""
    words: str
    quantity: str = "payments"


@dataclass(frozen=True)
class Books:
    function: Function
    demands: list[Value]
    facts: list[Fact]
    apart: list[str]
    """Conditions under which two entries would be the same one."""
    may_truncate: bool
    size: str
    """The argument that it moves, if any. A call that moves nothing shows nothing."""
    nonzero: list[tuple[int, str]]
    """The place and name of each address that must not be zero."""

    @property
    def statement(self) -> str:
        clauses = [f"needs {' and '.join(each.words for each in self.demands)}"] if self.demands else []
        clauses += [f"refuses a zero {name}" for _, name in self.nonzero]
        *first, last = clauses + [fact.words for fact in self.facts]
        return f"{self.function.abi.name} {', '.join(first)}{', and ' if first else ''}{last}."


class Bookkeeper:
    def __init__(self, study: Study, deployment: Deployment, function: Function) -> None:
        self._study = study
        self._deployment = deployment
        self._function = function
        self._effects = study.effects(function)
        self._values = Values(study, function)
        self._apart: list[str] = []

    def books(self, demands_only: bool) -> Books | None:
        """What a standard's function does is checked by the standard's own rules."""
        guards = [g.condition for g in self._effects.guards if not (g.conditional or g.late)]
        conditions = dict.fromkeys(c for c in guards if not self._study.is_role_check(c) and not self._never_fails(c))
        demands = [value for value in map(self._values.of, conditions) if value and value.type == "bool"]
        facts = [] if self._effects.opaque or demands_only else [*self._entries(), *self._payments()]
        may_truncate = any(
            write.may_wrap and write.amount.kind in ("argument", "value") for write in self._effects.writes
        )
        moved = (
            write.amount for write in self._effects.writes if write.change != "set" and write.amount.kind == "argument"
        )
        size = next((value.code for value in map(self._values.of, moved) if value and value.type == "uint256"), "")
        zero_checks = [set(guard.operands) for guard in guards if guard.is_operation("!=")]
        slots = enumerate(slots_of(self._function))
        named = [
            (i, s.path) for i, s in slots if s.type == "address" and {Term("argument", s.path), ZERO} in zero_checks
        ]
        if not (demands or facts or named):
            return None
        return Books(self._function, demands[:_MAX_DEMANDS], facts[:_MAX_FACTS], self._apart, may_truncate, size, named)

    def self_transfer(self) -> tuple[Function, str, Value] | None:
        """If it moves an amount between two accounts: when those are one, and that account's amount."""
        for debit in (write for write in self._effects.writes if write.change == "lower" and write.keyed):
            credits = [write for write in self._effects.writes_to(debit.place) if write is not debit]
            is_move = len(credits) == 1 and credits[0].change == "raise" and credits[0].amount == debit.amount
            alias, amount = is_move and self._clash(debit, credits[0]), self._values.of(debit.target)
            if alias and amount and amount.type == "uint256" and not self._effects.opaque:
                return self._function, alias, amount
        return None

    def _never_fails(self, condition: Term) -> bool:
        """The handler names only real accounts."""
        sides = [self._values.of(operand) for operand in condition.operands]
        is_about_address = any(side and side.type == "address" for side in sides)
        has_given_side = any(operand.kind in ("argument", "sender") for operand in condition.operands)
        return (
            condition.is_operation("!=")
            and is_about_address
            and has_given_side
            and bool({ZERO, THIS} & set(condition.operands))
        )

    def _entries(self) -> Iterator[Fact]:
        for write in self._effects.writes:
            rivals = [other for other in self._effects.writes_to(write.place) if other is not write]
            clashes = [self._clash(write, other) for other in rivals]
            place, amount = self._values.of(write.target), self._amount(write)
            if write.conditional or not (place and amount) or None in clashes or self._is_stale(*write.target.operands):
                continue
            self._apart += [clash for clash in clashes if clash and clash not in self._apart]
            name = place.words.partition("(")[0]
            if write.amount == write.target and write.change == "lower":
                yield Fact(place.code, typed(Value("0", "", "0"), place.type), f"clears {place.words}", name)
            elif write.change == "set" and (amount := typed(amount, place.type)).type == place.type:
                yield Fact(place.code, amount, f"sets {place.words} to {amount.words}", name)
            elif write.change != "set" and place.type == "uint256" and amount.type in ("uint256", ""):
                expected = Value(f"{place.code} {'+' if write.change == 'raise' else '-'} {amount.code}", "uint256", "")
                yield Fact(place.code, expected, f"{write.change}s {place.words} by {amount.words}", name)

    def _amount(self, write: Write) -> Value | None:
        is_meant_in_full = write.change != "set" or not write.may_wrap or write.amount.kind in ("argument", "value")
        return self._values.of(write.amount) if is_meant_in_full and not self._is_stale(write.amount) else None

    def _is_stale(self, *terms: Term) -> bool:
        """Whether it may be read after the call changed it. Clearing counts as coming last, or it would pay zero."""
        places = set().union(*(term.places for term in terms))
        return any(write.place in places and write.amount != write.target for write in self._effects.writes)

    def _clash(self, one: Write, other: Write) -> str | None:
        pairs = [pair for pair in zip(one.target.operands, other.target.operands, strict=False) if pair[0] != pair[1]]
        keys = [self._values.of(key) for key in pairs[0]] if len(pairs) == 1 and not self._is_stale(*pairs[0]) else []
        codes = sorted(key.code for key in keys if key)
        return " == ".join(codes) if len(codes) == 2 else None

    def _payments(self) -> Iterator[Fact]:
        inflows = self._study.inflows(self._function)
        for payment in (*self._effects.sends, *inflows):
            rivals = [
                other
                for other in (*self._effects.sends, *inflows)
                if (other.asset == ETHER) == (payment.asset == ETHER)
            ]
            assets = [asset_of(other.asset, self._study, self._deployment) for other in rivals]
            asset = asset_of(payment.asset, self._study, self._deployment)
            party, amount = self._values.of(payment.party), self._values.of(payment.amount)
            is_alone = None not in assets and assets.count(asset) == 1 and not payment.conditional
            if not (asset and party and amount and is_alone) or self._is_stale(payment.party, payment.amount):
                continue
            holding, is_inflow = f"held({asset.code}, {party.code})", payment in inflows
            if payment.amount != VALUE and payment.party != THIS:
                expected = Value(f"{holding} {'-' if is_inflow else '+'} {amount.code}", "uint256", "")
                words = (
                    f"takes {amount.words} of {asset.name} from"
                    if is_inflow
                    else f"pays {amount.words} of {asset.name} to"
                )
                yield Fact(holding, expected, f"{words} {party.words}")
