"""The multiple-choice questions that are worth a model's time, the most telling first."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import combinations, zip_longest

from tui_fuzzer.claims.language import (
    CALLER,
    AfterCall,
    Always,
    Amount,
    Claim,
    Law,
    Once,
    Only,
    Option,
    Refuses,
    RoundTrip,
    argument,
    calculation,
    change_of,
    number,
    reading,
    step_of,
    summed,
)
from tui_fuzzer.claims.vocabulary import Vocabulary
from tui_fuzzer.harness.decoding import slots_of
from tui_fuzzer.harness.handler import signature_of
from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.harness.study.terms import COMPARISONS
from tui_fuzzer.solidity.contract import Function
from tui_fuzzer.solidity.names import words

_ZERO = number(0)


@dataclass(frozen=True)
class Question:
    text: str
    options: Mapping[str, Option]
    function: Function | None = None
    source: str = ""
    """The sentence of documentation that it asks about."""


def questions(vocabulary: Vocabulary) -> list[Question]:
    """One from each function and each family in turn, so that a few rounds cover the whole contract."""
    asker = _Asker(vocabulary)
    own = sorted(vocabulary.changers, key=lambda each: not asker.is_own(each))
    groups = [list(asker.about(function)) for function in own if asker.is_own(function)]
    groups += [list(asker.laws(function)) for function in vocabulary.calculations]
    groups += [list(asker.relations()), list(asker.trends()), list(asker.round_trips())]
    inherited = [question for function in own if not asker.is_own(function) for question in asker.about(function)]
    found = [question for row in zip_longest(*groups) for question in row if question] + inherited
    return list({question.text: question for question in found}.values())


def _one(claim: Claim, *weaker: Claim) -> Option:
    return Option((claim,), weaker)


def _call(function: Function) -> str:
    return f"{function.abi.name}({', '.join(each.name for each in function.abi.inputs)})"


class _Asker:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._study = vocabulary.study
        self._covered = vocabulary.harness.covered

    def is_own(self, function: Function) -> bool:
        """Inherited code is mostly a library's, and well tested."""
        own_file = self._vocabulary.harness.deployment.target.path
        program = self._study.contract.program
        return (
            any(
                program.path_of(part) == own_file
                for part in program.reachable(function.node, self._study.contract.node)
            )
            if function.node
            else False
        )

    def about(self, function: Function) -> Iterator[Question]:
        vocabulary, signature = self._vocabulary, signature_of(function)
        if (signature, "*") in self._covered:
            return
        affected = [each for each in vocabulary.affected(function) if (signature, each.name) not in self._covered]
        amounts = [amount for quantity in affected for amount in vocabulary.readings(quantity, function)[:2]]
        amounts += vocabulary.holdings(function) if (signature, "payments") not in self._covered else []
        effects = [self._effect(function, amount) for amount in amounts]
        yield from effects[:1]
        if (signature, "access") not in self._covered and self._study.is_privileged(function):
            yield self._access(function)
        yield from effects[1:2]
        if (signature, "demands") not in self._covered:
            yield from self._refusal(function)
        yield from effects[2:]
        for first, second in self._compared(function):
            yield _order(f"Right after {_call(function)}, ", AfterCall(function, first, "==", second, False))

    def _effect(self, function: Function, amount: Amount) -> Question:
        rises, falls = (change_of(function, amount, relation) for relation in (">=", "<="))
        options = {}
        # Storing a value and clearing one are offered only where the function does such a thing.
        writes = self._study.effects(function).writes
        for size in self._vocabulary.sizes(function)[:2]:
            options[f"increases by {size.words}"] = _one(step_of(function, amount, "+", size), rises)
            options[f"decreases by {size.words}"] = _one(step_of(function, amount, "-", size), falls)
            if any(write.change == "set" and write.amount.kind in ("argument", "value") for write in writes):
                stored = AfterCall(function, amount, "==", size, False, f"becomes {size.words}")
                options[f"is set to {size.words}"] = _one(stored)
        options["increases"] = _one(change_of(function, amount, ">"), rises)
        options["decreases"] = _one(change_of(function, amount, "<"), falls)
        if any(write.amount == write.target for write in writes):
            options["is set to zero"] = _one(AfterCall(function, amount, "==", _ZERO, False, "becomes zero"), falls)
        options["stays the same"] = _one(change_of(function, amount, "=="))
        return Question(f"After a successful {_call(function)}, {amount.words}...", options, function)

    def _access(self, function: Function) -> Question:
        guarded = {place for guard in self._study.effects(function).guards for place in guard.condition.places}
        holders = [
            q for q in self._study.quantities if q.output.type == "address" and not q.keys and q.place in guarded
        ]
        options = {f"only {holder.name}": _one(Only(function, holder), Only(function)) for holder in holders[:2]}
        options = options or {"only an account with the right role": _one(Only(function))}
        return Question(f"Who may call {_call(function)}?", {**options, "anyone": Option()}, function)

    def _refusal(self, function: Function) -> Iterator[Question]:
        vocabulary, guards = self._vocabulary, self._study.effects(function).guards
        checked = {place for guard in guards for place in guard.condition.places}
        limits = [
            a
            for q in vocabulary.quantities
            if q.place in checked
            for a in vocabulary.readings(q, function)[:1]
            if not a.per_account
        ]
        claims: list[Claim] = []
        for size in vocabulary.sizes(function)[:1]:
            claims += [Refuses(function, size, ">", limit) for limit in limits[:2]] + [
                Refuses(function, size, "==", _ZERO)
            ]
        claims += [Once(function)] if checked & self._study.effects(function).written and not claims else []
        if guards and claims:
            options = {claim.words.partition(" reverts when ")[2]: _one(claim) for claim in claims}
            yield Question(f"{_call(function)} must revert when...", {**options, "none of these": Option()}, function)

    def _compared(self, function: Function) -> Iterator[tuple[Amount, Amount]]:
        """Pairs of getters that the function's own checks set against each other, or against what it stores."""
        vocabulary, effects = self._vocabulary, self._study.effects(function)
        checks = [guard.condition for guard in effects.guards if guard.condition.is_operation(*COMPARISONS)]
        parts = [part for check in checks for part in check.parts]
        limits = [
            q
            for q in vocabulary.quantities
            if q.place not in effects.written and any(_gives(q, p.place, p.getter) for p in parts)
        ]
        for stored in (each for each in vocabulary.affected(function) if each.place):
            for limit in (
                each
                for each in limits
                if each.keys in ((), stored.keys) and vocabulary.unit(each) == vocabulary.unit(stored)
            ):
                for keys in vocabulary.keys(stored, function)[:1]:
                    yield reading(stored, *keys), reading(limit, *keys[: len(limit.keys)])

    def relations(self) -> Iterator[Question]:
        vocabulary = self._vocabulary
        changing = [each for each in vocabulary.quantities if vocabulary.is_changing(each)]
        for first, second in combinations(sorted(changing, key=lambda each: len(each.keys)), 2):
            is_sum = not first.keys and vocabulary.is_summable(second) and bool(second.place)
            if not self._are_related(first, second) or ("", f"{first.name}={second.name}") in self._covered:
                continue
            sides = (
                vocabulary.readings(first, None),
                [summed(second)] if is_sum else vocabulary.readings(second, None),
            )
            if all(sides) and (is_sum or first.keys == second.keys):
                yield _order("At all times, ", Always(sides[0][0], "==", sides[1][0]))
        for function in vocabulary.changers:
            for held in vocabulary.holdings(function) if ("", "solvency") not in self._covered else ():
                for owed in (
                    each
                    for each in vocabulary.affected(function)[:2]
                    if each.place and vocabulary.unit(each) == "amount"
                ):
                    if not owed.keys or vocabulary.is_summable(owed):
                        yield _order("At all times, ", Always(held, "==", summed(owed) if owed.keys else reading(owed)))

    def _are_related(self, first: Quantity, second: Quantity) -> bool:
        writes = [self._study.effects(function).writes for function in self._vocabulary.changers]
        amounts = [[{w.amount for w in each if w.place in side.reads} for side in (first, second)] for each in writes]
        shared = set(words(first.name)) & set(words(second.name)) - {"of", "total", "get", "max", "min"}
        is_alike = self._vocabulary.unit(first) == self._vocabulary.unit(second)
        return is_alike and (bool(shared) or any(one & other for one, other in amounts))

    def trends(self) -> Iterator[Question]:
        for quantity in filter(self._vocabulary.is_changing, self._vocabulary.quantities):
            for amount in self._vocabulary.readings(quantity, None):
                options = {
                    "can go up and down": Option(),
                    "never decreases": _one(change_of(None, amount, ">=")),
                    "never increases": _one(change_of(None, amount, "<=")),
                    "never changes": _one(change_of(None, amount, "==")),
                }
                yield Question(f"Over the contract's life, {amount.words}...", options)

    def round_trips(self) -> Iterator[Question]:
        vocabulary = self._vocabulary
        for back in (each for each in vocabulary.changers if [p.type for p in each.abi.inputs] == ["uint256"]):
            lowered = {write.place for write in self._study.effects(back).writes if write.change == "lower"}
            for there in vocabulary.changers:
                raised = {write.place for write in self._study.effects(there).writes if write.change == "raise"}
                if raised & lowered and there is not back and len(sizes := vocabulary.sizes(there)) == 1:
                    for held in vocabulary.holdings(back, CALLER)[:1]:
                        same, less = (RoundTrip(there, back, sizes[0], held, relation) for relation in ("==", "<="))
                        options = {
                            "is the same as before": _one(same, less),
                            "is at most what it was": _one(less),
                            "can be higher": Option(),
                        }
                        yield Question(
                            f"After {_call(there)} and then {back.abi.name} of that amount, {held.words}...",
                            options,
                            there,
                        )

    def laws(self, function: Function) -> Iterator[Question]:
        first, *rest = inputs = [argument(slot) for slot in slots_of(function)]
        value, shape = calculation(function, *inputs), [each.type for each in function.abi.inputs]

        if (function.abi.signature, "*") in self._covered:
            return
        stem = words(function.abi.name)[0]
        twins = [
            f for f in self._vocabulary.calculations if f is not function and [p.type for p in f.abi.inputs] == shape
        ]
        for twin in twins:
            is_covered = (function.abi.signature, "rounding") in self._covered
            if words(twin.abi.name)[0] == stem and twin.abi.name > function.abi.name and not is_covered:
                yield _order("", Law(function, value, "==", other := calculation(twin, *inputs)))
                yield _order("", Law(function, value.combined("+", number(1)), "==", other))
        if shape[0] == "uint256":
            yield _order("", Law(function, value, "==", calculation(function, first.combined("*", number(2)), *rest)))
        if shape == ["uint256", "uint256"]:
            yield _order("", Law(function, value, "==", calculation(function, *inputs[::-1])))
        for twin in (each for each in twins if words(each.abi.name)[0] != stem and shape[0] == "uint256"):
            yield _order("", Law(function, calculation(twin, value, *rest), "==", first))


def _order(when: str, equality: Always | AfterCall | Law) -> Question:
    at_most, at_least = replace(equality, relation="<="), replace(equality, relation=">=")
    other = equality.right.words
    options = {
        f"is at most {other}": _one(at_most),
        f"is at least {other}": _one(at_least),
        f"is equal to {other}": _one(equality, at_most, at_least),
    }
    function = None if isinstance(equality, Always) else equality.function
    return Question(f"{when}compared with {equality.right.words}, {equality.left.words}...", options, function)


def _gives(quantity: Quantity, place: int | None, getter: int | None) -> bool:
    return bool(
        (place and quantity.place == place) or (quantity.function.node and quantity.function.node["id"] == getter)
    )
