"""The multiple-choice questions that are worth a model's time, the most telling first."""

from collections.abc import Iterator
from itertools import combinations, product, zip_longest

from tui_fuzzer.claims.call_questions import CallAsker
from tui_fuzzer.claims.language import (
    CALLER,
    Always,
    Law,
    Option,
    RoundTrip,
    argument,
    calculation,
    change_of,
    number,
    reading,
    summed,
)
from tui_fuzzer.claims.question import Question, choice, ordering, spoken
from tui_fuzzer.claims.vocabulary import Vocabulary
from tui_fuzzer.harness.decoding import slots_of
from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.solidity.contract import Function
from tui_fuzzer.solidity.names import words


def questions(vocabulary: Vocabulary) -> list[Question]:
    """One from each function and each family in turn, so that a few rounds cover the whole contract."""
    asker, calls = _Asker(vocabulary), CallAsker(vocabulary)
    own = [function for function in vocabulary.changers if _is_own(vocabulary, function)]
    groups = [list(calls.about(function)) for function in own]
    groups += [list(asker.laws(function)) for function in vocabulary.calculations]
    groups += [[*asker.relations(), *asker.holdings()], list(asker.trends()), list(asker.round_trips())]
    inherited = [question for each in vocabulary.changers if each not in own for question in calls.about(each)]
    found = [question for row in zip_longest(*groups) for question in row if question] + inherited
    return list({question.text: question for question in found}.values())


def _is_own(vocabulary: Vocabulary, function: Function) -> bool:
    """Inherited code is mostly a library's, and well tested."""
    contract, own_file = vocabulary.study.contract, vocabulary.harness.deployment.target.path
    parts = contract.program.reachable(function.node, contract.node) if function.node else []
    return any(contract.program.path_of(part) == own_file for part in parts)


class _Asker:
    """Asks about more than one call."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        self._vocabulary = vocabulary
        self._study = vocabulary.study
        self._covered = vocabulary.harness.covered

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
                yield ordering("At all times, ", Always(sides[0][0], "==", sides[1][0]))

    def holdings(self) -> Iterator[Question]:
        vocabulary = self._vocabulary
        for function in vocabulary.changers if ("", "solvency") not in self._covered else ():
            stored = [each for each in vocabulary.affected(function)[:2] if each.place]
            amounts = (each for each in stored if vocabulary.unit(each) == "amount")
            totals = [summed(q) if q.keys else reading(q) for q in amounts if not q.keys or vocabulary.is_summable(q)]
            for held, owed in product(vocabulary.holdings(function), totals):
                yield ordering("At all times, ", Always(held, "==", owed))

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
                    "never decreases": choice(change_of(None, amount, ">=")),
                    "never increases": choice(change_of(None, amount, "<=")),
                    "never changes": choice(change_of(None, amount, "==")),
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
                            "is the same as before": choice(same, less),
                            "is at most what it was": choice(less),
                            "can be higher": Option(),
                        }
                        yield Question(
                            f"After {spoken(there)} and then {back.abi.name} of that amount, {held.words}...",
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
                yield ordering("", Law(function, value, "==", other := calculation(twin, *inputs)))
                yield ordering("", Law(function, value.combined("+", number(1)), "==", other))
        if shape[0] == "uint256":
            yield ordering("", Law(function, value, "==", calculation(function, first.combined("*", number(2)), *rest)))
        if shape == ["uint256", "uint256"]:
            yield ordering("", Law(function, value, "==", calculation(function, *inputs[::-1])))
        for twin in (each for each in twins if words(each.abi.name)[0] != stem and shape[0] == "uint256"):
            yield ordering("", Law(function, calculation(twin, value, *rest), "==", first))
