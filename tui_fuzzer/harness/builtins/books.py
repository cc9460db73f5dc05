"""What a function plainly demands, books, pays and returns, restated through the contract's getters.

On the code as it is, these fail only where a value is silently truncated. Kept, they notice later changes.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

from tui_fuzzer.harness.builtins.confidence import Unchecked
from tui_fuzzer.harness.builtins.solvency import asset_of
from tui_fuzzer.harness.decoding import slots_of, slots_used
from tui_fuzzer.harness.model import Deployment
from tui_fuzzer.harness.study.effects import Guard, Write
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.harness.study.terms import ETHER, THIS, VALUE, ZERO, Term
from tui_fuzzer.harness.values import Value, Values, read, typed
from tui_fuzzer.solidity.abi import AbiFunction
from tui_fuzzer.solidity.contract import Function
from tui_fuzzer.solidity.names import hints, unused

_RANDOM = "seed|salt|hash|random|entropy"
_MAX_FACTS = 10
_MAX_DEMANDS = 6
# What is left of the 16 slots that the EVM can reach, beside a rule's own variables and an assertion's.
_STACK = 13
_ASSERTION_DEPTH = 3


@dataclass(frozen=True)
class Fact:
    actual: Value
    expected: Value
    """As it is worked out before the call."""
    words: str
    quantity: str
    may_truncate: bool = False
    is_certain: bool = False
    """Whether a failure must be a flaw. Nobody means to book less than the very amount that was given."""

    @property
    def needs_variable(self) -> bool:
        return not re.fullmatch(r"[\w.]+|address\(0\)|vm.getBlockTimestamp\(\)", self.expected.code)


@dataclass(frozen=True)
class Books:
    function: Function
    facts: list[Fact]
    apart: list[str]
    """Conditions under which two entries would be the same one."""
    size: str
    """The argument that it moves, if any. A call that moves nothing shows nothing."""
    earlier: dict[str, Value]
    """By variable, the keys and accounts that must be read before the call changes them."""
    demands: list[Value] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    """The messages and custom errors that nothing but an unmet demand gives."""
    nonzero: list[tuple[int, str]] = field(default_factory=list)
    """The place and name of each address that must not be zero."""

    @property
    def may_truncate(self) -> bool:
        return any(fact.may_truncate for fact in self.facts)

    @property
    def is_certain(self) -> bool:
        return self.may_truncate and all(fact.is_certain for fact in self.facts)

    @property
    def statement(self) -> str:
        clauses = [f"needs {' and '.join(each.words for each in self.demands)}"] if self.demands else []
        errors = " or ".join(f'"{error}"' for error in self.errors)
        clauses += [f"gives {errors} for no other reason"] if errors else []
        clauses += [f"refuses a zero {name}" for _, name in self.nonzero]
        *first, last = clauses + [fact.words for fact in self.facts]
        return f"{self.function.abi.name} {', '.join(first)}{', and ' if first else ''}{last}."

    @property
    def fits_the_stack(self) -> bool:
        values = [*self.demands, *(value for fact in self.facts for value in (fact.actual, fact.expected))]
        named = slots_used(self.function, " ".join([*(each.code for each in values), *self.apart, self.size]))
        deepest = max((each.depth for each in values), default=0)
        variables = len(named) + len(self.earlier) + sum(fact.needs_variable for fact in self.facts)
        return variables + max(deepest + 1, _ASSERTION_DEPTH) <= _STACK

    def with_facts(self, facts: Sequence[Fact]) -> "Books":
        """With as many of the first ones as fit."""
        longest_first = (replace(self, facts=list(facts[:count])) for count in range(len(facts), 0, -1))
        return next((each for each in longest_first if each.fits_the_stack), self)


class Bookkeeper:
    def __init__(self, study: Study, deployment: Deployment, function: Function) -> None:
        self._study = study
        self._deployment = deployment
        self._function = function
        self._effects = study.effects(function)
        self._values = Values(study, function)
        self._apart: list[str] = []
        self._earlier: dict[str, Value] = {}
        self.unchecked: list[Unchecked] = []

    def books(self, demands_only: bool) -> Iterator[Books]:
        """What may be truncated has a rule of its own. What a standard's function does is left to the standard's."""
        is_known = not (self._effects.opaque or demands_only)
        facts = [*self._payments(), *self._entries(), *self._result()][:_MAX_FACTS] if is_known else []
        truncated, rest = ([fact for fact in facts if fact.may_truncate is wanted] for wanted in (True, False))
        empty, demands = Books(self._function, [], self._apart, self._size(), self._earlier), self._demands()
        first = replace(empty, demands=[*demands.values()], errors=self._errors_of([*demands]), nonzero=self._nonzero())
        first = (first if first.fits_the_stack else empty).with_facts(rest)
        rules = [empty.with_facts(truncated), first, empty.with_facts(rest[len(first.facts) :])]
        yield from (each for each in rules if each.facts or each.demands or each.nonzero)

    def self_transfer(self) -> tuple[Function, str, Value] | None:
        """If it moves an amount between two accounts: when those are one, and that account's amount."""
        for debit in (write for write in self._effects.writes if write.change == "lower" and write.keyed):
            credits = [write for write in self._effects.writes_to(debit.place) if write is not debit]
            is_move = len(credits) == 1 and credits[0].change == "raise" and credits[0].amount == debit.amount
            alias, amount = is_move and self._clash(debit, credits[0]), self._values.of(debit.target)
            if alias and amount and amount.type == "uint256" and not self._effects.opaque:
                return self._function, alias, amount
        return None

    def _size(self) -> str:
        moved = (write.amount for write in self._effects.writes if write.change != "set")
        values = (self._values.of(amount) for amount in moved if amount.kind == "argument")
        return next((value.code for value in values if value and value.type == "uint256"), "")

    def _demands(self) -> dict[Term, Value]:
        conditions = self._effects.demands
        open_to_all = (each for each in conditions if not (self._study.is_role_check(each) or self._never_fails(each)))
        values = ((each, self._values.before_the_call(each)) for each in open_to_all if not self._is_truism(each))
        return dict([(each, value) for each, value in values if value and value.type == "bool"][:_MAX_DEMANDS])

    def _is_truism(self, condition: Term) -> bool:
        """As `now >= now` and `amount >= 0` are, once a helper's parameters are filled in."""
        if condition.is_operation("||"):
            return any(map(self._is_truism, condition.operands))
        if not condition.is_operation("==", "<=", ">=", "<", ">"):
            return False
        greater, lesser = condition.operands[::-1] if condition.is_operation("<", "<=") else condition.operands
        is_unsigned = all((side := self._values.of(each)) and side.type != "int256" for each in (greater, lesser))
        added = greater.operand_other_than(lesser) if greater.is_operation("+") and lesser in greater.operands else None
        if condition.is_operation("<", ">"):
            return bool(added and (added.number or 0) > 0)
        is_bound = is_unsigned and (added or lesser == ZERO or greater.number == 2**256 - 1)
        return greater == lesser or bool(is_bound and not condition.is_operation("=="))

    def _errors_of(self, demands: Sequence[Term]) -> list[str]:
        def is_demand(guard: Guard) -> bool:
            return guard.condition in demands and not guard.condition.stale

        guards = [guard for guard in self._effects.guards if not self._never_fails(guard.condition)]
        shared = {"", *(guard.error for guard in guards if not is_demand(guard))}
        declared = (AbiFunction.from_abi(entry) for entry in self._study.contract.abi if entry["type"] == "error")
        signatures = {f"{error.name}()": error.signature for error in declared}
        own = dict.fromkeys(guard.error for guard in guards if guard.error not in shared)
        return [signatures.get(error, error) for error in own]

    def _nonzero(self) -> list[tuple[int, str]]:
        conditions = self._effects.demands
        checks = [set(each.operands) for each in conditions if each.is_operation("!=")]
        slots = ((index, slot) for index, slot in enumerate(slots_of(self._function)) if slot.type == "address")
        return [(index, slot.path) for index, slot in slots if {Term("argument", slot.path), ZERO} in checks]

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
            getter = self._study.getter_of(write.place)
            if not getter or write.conditional or write.target.inexact or None in clashes:
                continue
            keys = [key for key in map(self._fixed, write.target.operands) if key]
            if len(keys) == len(write.target.operands) and (place := read(getter, keys)):
                self._apart += [clash for clash in clashes if clash and clash not in self._apart]
                yield from self._entry(write, place)

    def _fixed(self, term: Term) -> Value | None:
        """Its value before the call, in a form that still gives that afterwards."""
        value = self._values.before_the_call(term)
        if not (value and value.type and term.places & self._effects.written):
            return value
        name = next((name for name, each in self._earlier.items() if each == value), unused("earlier", self._earlier))
        self._earlier[name] = value
        return Value(name, value.type, value.words)

    def _entry(self, write: Write, place: Value) -> Iterator[Fact]:
        name, amount = place.words.partition("(")[0], self._values.before_the_call(write.amount)
        truncation = write.may_wrap or write.may_overflow, write.may_wrap and write.amount.kind in ("argument", "value")
        if write.may_wrap and write.amount.kind == "argument" and hints(str(write.amount.name), _RANDOM):
            claim = f"that {self._function.abi.name} stores all of {write.amount.name}"
            self.unchecked.append(Unchecked(claim, "it is named as a random number"))
            return
        if write.amount == ZERO or (write.may_wrap and self._is_cut_on_purpose(write)):
            return
        if write.clears:
            yield Fact(place, typed(Value("0", "", "0"), place.type), f"clears {place.words}", name)
        elif amount and write.change == "set":
            if (amount := typed(amount, place.type)).type == place.type:
                yield Fact(place, amount, f"sets {place.words} to {amount.words}", name, *truncation)
        elif amount and place.type.endswith("int256") and amount.type in (place.type, ""):
            expected = _moved(place, "+" if write.change == "raise" else "-", amount)
            yield Fact(place, expected, f"{write.change}s {place.words} by {amount.words}", name, *truncation)

    def _is_cut_on_purpose(self, write: Write) -> bool:
        """A stored time often is, and so is a word that holds several fields."""
        unpacked = (part.operands[0] for part in self._effects.parts if part.is_operation(">>", "&"))
        return (write.change == "set" and write.amount.has("time")) or write.amount in unpacked

    def _clash(self, one: Write, other: Write) -> str | None:
        pairs = [pair for pair in zip(one.target.operands, other.target.operands, strict=False) if pair[0] != pair[1]]
        keys = [self._values.before_the_call(key) for key in pairs[0]] if len(pairs) == 1 else []
        codes = sorted(key.code for key in keys if key)
        return " == ".join(codes) if len(codes) == 2 else None

    def _payments(self) -> Iterator[Fact]:
        inflows = self._study.inflows(self._function)
        payments = [*self._effects.sends, *inflows]
        for payment in payments:
            rivals = [other for other in payments if (other.asset == ETHER) == (payment.asset == ETHER)]
            assets = [asset_of(other.asset, self._study, self._deployment) for other in rivals]
            asset = asset_of(payment.asset, self._study, self._deployment)
            party, amount = self._fixed(payment.party), self._values.before_the_call(payment.amount)
            is_alone = None not in assets and assets.count(asset) == 1 and not payment.conditional
            if asset and party and amount and is_alone and payment.amount != VALUE and payment.party != THIS:
                holding = Value(f"held({asset.code}, {party.code})", "uint256", "", 2 + party.depth)
                symbol, verb, preposition = ("-", "takes", "from") if payment in inflows else ("+", "pays", "to")
                words = f"{verb} {amount.words} of {asset.name} {preposition} {party.words}"
                yield Fact(holding, _moved(holding, symbol, amount), words, "payments")

    def _result(self) -> Iterator[Fact]:
        outputs = ",".join(each.source_type for each in self._function.abi.outputs)
        if re.fullmatch(r"uint\d+", outputs) and self._effects.results and not self._effects.results[0].narrowed:
            value = self._values.before_the_call(self._effects.results[0])
            if value and value.type == "uint256":
                returned = Value("abi.decode(lastResult, (uint256))", "uint256", "", 3)
                yield Fact(returned, value, f"returns {value.words}", "result")


def _moved(start: Value, symbol: str, amount: Value) -> Value:
    return Value(f"{start.code} {symbol} {amount.code}", start.type, "", 1 + max(start.depth, amount.depth))
