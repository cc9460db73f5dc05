"""The amounts that a phrase could stand for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from tui_fuzzer.claims import english
from tui_fuzzer.claims.language import (
    CALLER,
    EACH,
    Amount,
    Key,
    argument,
    calculation,
    holding,
    number,
    reading,
    summed,
)
from tui_fuzzer.claims.vocabulary import Vocabulary
from tui_fuzzer.harness.decoding import slots_of
from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.solidity.contract import Function

PEOPLE = english.stems(
    "account user holder member staker caller owner address anyone someone each every operator payee borrower"
)
_GENERIC = english.stems("total bps max min per count")
_OPERATORS = {
    "times": "*",
    "*": "*",
    "multiplied by": "*",
    "divided by": "/",
    "/": "/",
    "plus": "+",
    "+": "+",
    "minus": "-",
}


@dataclass(frozen=True)
class Match:
    amount: Amount
    fit: float
    hits: int = 1


class Phrases:
    def __init__(self, clause: str, vocabulary: Vocabulary, subject: Function | Quantity | None) -> None:
        self._clause = clause
        self._vocabulary = vocabulary
        self._subject = subject
        self._stems = english.stems(clause)

    def amounts(self, phrase: str, function: Function | None, in_basis_points: bool = False) -> list[Match]:
        """What the phrase may stand for, best first."""
        pieces = re.split(r"\s(times|multiplied by|divided by|plus|minus|[*/+])\s(?![^(]*\))", phrase)
        if len(pieces) > 1:
            *earlier, symbol, last = pieces
            sides = (self.amounts(" ".join(earlier), function)[:1], self.amounts(last, function)[:1])
            return [
                Match(a.amount.combined(_OPERATORS[symbol], b.amount), min(a.fit, b.fit)) for a, b in product(*sides)
            ]
        if factors := re.search(r"(?i)product of (.*)", phrase):
            found = [
                match
                for part in factors[1].split(" and ")
                for match in self.amounts(part, function)[: 1 if " and " in factors[1] else 2]
            ]
            return [Match(found[0].amount.combined("*", found[1].amount), found[1].fit)] if len(found) == 2 else []
        matches = [*self._given(phrase, function), *self._read(phrase, function)]
        value = english.literal(phrase, in_basis_points)
        # A percentage of something else is no plain number.
        if value is not None and not re.search(r"% of", phrase) and ("%" not in phrase or in_basis_points):
            matches.append(Match(number(value), 1))
        return sorted(matches, key=lambda each: (-each.fit, -each.hits))[:3]

    def _given(self, phrase: str, function: Function | None) -> Iterator[Match]:
        if not function:
            return
        inputs = {slot.path: argument(slot) for slot in slots_of(function) if slot.type == "uint256"}
        called = re.search(r"(\w+)\((.*)\)", phrase)
        for each in self._vocabulary.calculations if called else ():
            names = [name.strip() for name in called[2].split(",")] if called else []
            given = [
                inputs.get(name) or number(english.literal(name, False) or 0)
                for name in names
                if name in inputs or english.literal(name, False) is not None
            ]
            if called and each.abi.name == called[1] and len(given) == len(each.abi.inputs) == len(names):
                yield Match(calculation(each, *given), 1, 9)
        last = re.sub(r"\b(is|are|always|must|be)\b", "", phrase).split()[-1:]
        if not called:
            yield from (Match(amount, 0.9) for name, amount in inputs.items() if last == [name])

    def _read(self, phrase: str, function: Function | None) -> Iterator[Match]:
        vocabulary, said = self._vocabulary, english.stems(phrase)
        is_personal = bool(self._stems & PEOPLE) or bool(re.search(r"\b(their|its own|own)\b", self._clause))
        is_sum = bool(re.search(r"(?i)\bsum of|together|add up", phrase))
        for quantity in vocabulary.quantities:
            name = english.stems(quantity.name)
            is_subject = quantity is self._subject and bool(re.fullmatch(r"(?i)\s*(it|this)?\s*(is|can)?\s*", phrase))
            if not (is_subject or (name - _GENERIC) & said or (name and name <= said)):
                continue
            is_spelled = is_subject or (
                re.search(rf"\b{re.escape(quantity.name)}\b", phrase) and name != {quantity.name}
            )
            counted = name - ({"bp", "bps"} if "%" in self._clause or "fee" in said else set()) or name
            fit = 1.0 if is_spelled else 0.95 * len(counted & said) / len(counted)
            if is_sum and vocabulary.is_summable(quantity):
                yield Match(summed(quantity), fit - 0.02, len(name & said))
                continue
            if vocabulary.is_summable(quantity) and re.search(r"(?i)\bcovers? (all|every)", self._clause):
                yield Match(summed(quantity), fit + 0.01, len(name & said))
            fit -= 0 if is_spelled or not is_personal or quantity.keys or not self._has_personal_twin(quantity) else 0.2
            for keys in self._keys(quantity, function):
                yield Match(reading(quantity, *keys), fit, len(name & said))
        if re.search(r"(?i)\b(contract|vault|pool|wallet)('s)?\b.*\b(holds?|balance|has)\b", phrase):
            assets = dict.fromkeys(asset for each in vocabulary.changers for asset in vocabulary.assets(each))
            yield from (Match(holding(name, code), 0.96 if len(assets) == 1 else 0.7) for name, code in assets)

    def _has_personal_twin(self, total: Quantity) -> bool:
        name = english.stems(total.name) - _GENERIC
        return any(each.keys and english.stems(each.name) == name for each in self._vocabulary.quantities)

    def _keys(self, quantity: Quantity, function: Function | None) -> list[tuple[Key, ...]]:
        """A limit that the call does not write is still about whoever the call is about."""
        keys = self._vocabulary.keys(quantity, function)
        writes = self._vocabulary.study.effects(function).writes if function else []
        is_callers = any(key.kind == "sender" for write in writes for key in write.target.operands)
        return [(CALLER,)] if keys == [(EACH,)] and is_callers else keys[:2]
