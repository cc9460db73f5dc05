"""Questions about one call: what it changes, who may make it, and when it must revert."""

from collections.abc import Iterator

from tui_fuzzer.claims.language import (
    AfterCall,
    Amount,
    Claim,
    Once,
    Only,
    Option,
    Refuses,
    change_of,
    number,
    reading,
    step_of,
)
from tui_fuzzer.claims.leads import Change, is_backed
from tui_fuzzer.claims.question import Question, choice, ordering, spoken
from tui_fuzzer.claims.vocabulary import Vocabulary
from tui_fuzzer.harness.handler import signature_of
from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.harness.study.terms import COMPARISONS
from tui_fuzzer.solidity.contract import Function

_ZERO = number(0)


class CallAsker:
    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._study = vocabulary.study
        self._covered = vocabulary.harness.covered

    def about(self, function: Function) -> Iterator[Question]:
        vocabulary, signature = self._vocabulary, signature_of(function)
        if (signature, "*") in self._covered:
            return
        affected = vocabulary.affected(function)
        amounts = [amount for quantity in affected for amount in vocabulary.readings(quantity, function)[:2]]
        amounts += vocabulary.holdings(function)
        effects = [self._effect(function, amount) for amount in amounts]
        yield from effects[:1]
        if (signature, "access") not in self._covered and self._study.is_privileged(function):
            yield self._access(function)
        yield from effects[1:2]
        yield from self._refusal(function)
        yield from effects[2:]
        for first, second in self._compared(function):
            yield ordering(f"Right after {spoken(function)}, ", AfterCall(function, first, "==", second, False))

    def _effect(self, function: Function, amount: Amount) -> Question:
        def backs(change: Change) -> bool:
            read = (
                each for each in self._study.quantities if (each.name,) == amount.quantities and not amount.per_account
            )
            return any(is_backed(self._study, function, each, change) for each in read)

        rises, falls = (change_of(function, amount, relation) for relation in (">=", "<="))
        options = {}
        # Storing a value and clearing one are offered only where the function does such a thing.
        writes = self._study.effects(function).writes
        for size in self._vocabulary.sizes(function)[:2]:
            options[f"increases by {size.words}"] = Option(
                (step_of(function, amount, "+", size),), (rises,), backs("raise")
            )
            options[f"decreases by {size.words}"] = Option(
                (step_of(function, amount, "-", size),), (falls,), backs("lower")
            )
            if any(write.change == "set" and write.amount.kind in ("argument", "value") for write in writes):
                stored = AfterCall(function, amount, "==", size, False, f"becomes {size.words}")
                options[f"is set to {size.words}"] = choice(stored)
        options["increases"] = choice(change_of(function, amount, ">"), rises)
        options["decreases"] = choice(change_of(function, amount, "<"), falls)
        if any(write.amount == write.target for write in writes):
            options["is set to zero"] = choice(AfterCall(function, amount, "==", _ZERO, False, "becomes zero"), falls)
        options["stays the same"] = choice(change_of(function, amount, "=="))
        return Question(f"After a successful {spoken(function)}, {amount.words}...", options, function)

    def _access(self, function: Function) -> Question:
        guarded = {place for guard in self._study.effects(function).guards for place in guard.condition.places}
        holders = [q for q in self._study.addresses if q.place in guarded]
        options = {f"only {holder.name}": choice(Only(function, holder), Only(function)) for holder in holders[:2]}
        options = options or {"only an account with the right role": choice(Only(function))}
        return Question(f"Who may call {spoken(function)}?", {**options, "anyone": Option()}, function)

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
            options = {claim.words.partition(" reverts when ")[2]: choice(claim) for claim in claims}
            yield Question(f"{spoken(function)} must revert when...", {**options, "none of these": Option()}, function)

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


def _gives(quantity: Quantity, place: int | None, getter: int | None) -> bool:
    return bool(
        (place and quantity.place == place) or (quantity.function.node and quantity.function.node["id"] == getter)
    )
