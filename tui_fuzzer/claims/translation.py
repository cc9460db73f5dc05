"""The claims that a sentence could mean, best first. The model picks among them; nothing else is ever tested."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from tui_fuzzer.claims import english
from tui_fuzzer.claims.language import (
    CALLER,
    EACH,
    AfterCall,
    Always,
    Amount,
    Claim,
    Key,
    Law,
    Once,
    Only,
    Refuses,
    argument,
    calculation,
    change_of,
    holding,
    number,
    reading,
    step_of,
    summed,
)
from tui_fuzzer.claims.vocabulary import Vocabulary
from tui_fuzzer.harness.decoding import slots_of
from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.solidity.contract import Function

_PEOPLE = english.stems("account user holder member staker caller owner address anyone someone each every")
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
_MAX_READINGS = 4


@dataclass(frozen=True)
class Meaning:
    claims: tuple[Claim, ...]
    fit: float
    """From 0 to 1: how much of the names involved the sentence really spells out."""

    @property
    def words(self) -> str:
        return "; ".join(claim.words for claim in self.claims)


@dataclass(frozen=True)
class _Match:
    amount: Amount
    fit: float
    hits: int = 1


def meanings(sentence: str, vocabulary: Vocabulary, subject: Function | Quantity | None = None) -> list[Meaning]:
    """`subject` is what the sentence documents, if it is documentation."""
    for clause in english.clauses(sentence):
        found = sorted(_Reader(clause, vocabulary, subject).meanings(), key=lambda each: -each.fit)
        if found:
            return list({each.words: each for each in found if each.fit >= found[0].fit - 0.25}.values())[
                :_MAX_READINGS
            ]
    return []


class _Reader:
    def __init__(self, clause: str, vocabulary: Vocabulary, subject: Function | Quantity | None) -> None:
        self._clause = clause.replace("`", "")
        self._vocabulary = vocabulary
        self._subject = subject
        self._stems = english.stems(clause)

    def meanings(self) -> Iterator[Meaning]:
        yield from self._about_calls()
        said = english.comparison(self._clause)
        if said and said.is_change:
            yield from self._changes(said)
        elif said:
            yield from self._laws(said)
            yield from self._comparisons(said)

    def _functions(self, phrase: str) -> list[Function]:
        """Those that the phrase names best. `swap` names both swapExactIn and swapExactOut."""
        said, scored = english.stems(phrase), []
        for function in self._vocabulary.changers:
            name = english.stems(function.abi.name)
            verb = english.stems(re.match(r"_*[A-Za-z][a-z]*|", function.abi.name)[0])  # type: ignore[index]
            is_named = verb <= said and bool(verb) and (verb != {"set"} or len(name & said) > 1)
            scored += [(len(name & said) + (name <= said) / 2, function)] if is_named else []
        best = max((score for score, _ in scored), default=0)
        return [function for score, function in scored if score == best]

    def _about_calls(self) -> Iterator[Meaning]:
        clause, vocabulary = self._clause, self._vocabulary
        own = [self._subject] if isinstance(self._subject, Function) and self._subject in vocabulary.changers else []
        if only := re.match(r"(?i)\s*(?:only|nobody but|no one but) (.+?) (?:can|may) (.+)", clause):
            roles = [q for q in vocabulary.study.quantities if q.output.type == "address" and not q.keys]
            holder = next((each for each in roles if english.stems(each.name) == english.stems(only[1])), None)
            if functions := self._functions(only[2]):
                yield Meaning(tuple(Only(function, holder) for function in functions), 1 if holder else 0.7)
        elif twice := re.search(r"(?i)(.*)\b(?:never|cannot|can't|not)\b(.*)\b(?:twice|again)\b", clause):
            if functions := self._functions(twice[1] + twice[2]):
                yield Meaning(tuple(map(Once, functions)), 0.8)
        elif refusal := re.search(
            r"(?i)(.*)\b(?:reverts?|fails?) (?:if|when) (.+?) (is zero|exceeds|is above|is more than|is below|is less than)(.*)",
            clause,
        ):
            relation = "==" if "zero" in refusal[3] else "<" if re.search("below|less", refusal[3]) else ">"
            for function in own or self._functions(refusal[1]):
                limits = [_Match(number(0), 1)] if relation == "==" else self._amounts(refusal[4], function)
                for left, right in product(self._amounts(refusal[2], function), limits):
                    if not (left.amount.per_account or right.amount.per_account):
                        yield Meaning(
                            (Refuses(function, left.amount, relation, right.amount),), min(left.fit, right.fit)
                        )  # type: ignore[arg-type]
        elif step := re.search(r"(?i)(.*)\b(increas|rais|decreas|lower|reduc)\w* (.*)\bby (?:exactly )?(.+)", clause):
            for function in own or self._functions(step[1]):
                sizes = [each for each in self._amounts(step[4], function) if not each.amount.quantities]
                sizes = sizes or [
                    _Match(each, 0.7) for each in self._vocabulary.sizes(function)[:1] if "amount" in step[4]
                ]
                for left, size in product(self._amounts(step[3].strip() or step[1], function), sizes):
                    symbol = "+" if step[2].lower() in ("increas", "rais") else "-"
                    if left.amount.quantities and not re.search(r"(?i)\b(never|not|at least|at most)\b", clause):
                        yield Meaning((step_of(function, left.amount, symbol, size.amount),), min(left.fit, size.fit))

    def _changes(self, said: english.Comparison) -> Iterator[Meaning]:
        """ "A swap never lowers X" names a function before the verb, and "X never falls" the amount."""
        is_active = bool(english.stems(said.after)) and not re.match(
            r"(?i)\s*(after|during|on|through|when)", said.after
        )
        functions: Sequence[Function | None] = self._functions(said.before if is_active else said.after)
        if not functions and isinstance(self._subject, Function) and self._subject in self._vocabulary.changers:
            functions = [self._subject]
        if not functions and english.stems(said.before if is_active else said.after) - english.stems(
            "call function nothing time"
        ):
            return
        phrase = said.after if is_active else said.before
        columns = [self._amounts(phrase, function) for function in functions or [None]]
        for row in zip(*columns, strict=False):
            if row[0].amount.quantities:
                claims = (
                    change_of(f, each.amount, said.relation) for f, each in zip(functions or [None], row, strict=True)
                )
                yield Meaning(tuple(claims), row[0].fit)

    def _laws(self, said: english.Comparison) -> Iterator[Meaning]:
        named = [
            each
            for each in self._vocabulary.calculations
            if re.search(rf"\b{re.escape(each.abi.name)}\b", self._clause)
        ]
        for function in named[:1]:
            for left, right in product(self._amounts(said.before, function), self._amounts(said.after, function)):
                yield Meaning((Law(function, left.amount, said.relation, right.amount),), min(left.fit, right.fit))

    def _comparisons(self, said: english.Comparison) -> Iterator[Meaning]:
        trigger = re.search(r"(?i)\b(?:after|following|upon) ([^,]+)(?:,|$)", self._clause)
        before, after = (
            side.replace(trigger[0].rstrip("."), " ") if trigger else side for side in (said.before, said.after)
        )
        functions: Sequence[Function | None] = self._functions(trigger[1]) if trigger else [None]
        for function in functions:
            for left, right in self._sides(before, after, function):
                is_alike = (
                    left.amount.code.endswith("()") == right.amount.code.endswith("()") or not right.amount.quantities
                )
                fit = (left.fit + right.fit) / 2 - (
                    0 if is_alike or "Sum" in left.amount.label + right.amount.label else 0.15
                )
                claim = (
                    AfterCall(function, left.amount, said.relation, right.amount, False)
                    if function
                    else Always(left.amount, said.relation, right.amount)
                )
                yield Meaning((claim,), fit)
        # "Nobody can withdraw more than their balance" is about the call's own amount.
        for function in self._functions(before) if not trigger and len(english.stems(before) - _PEOPLE) == 1 else ():
            for size, right in product(self._vocabulary.sizes(function)[:1], self._amounts(after, function)):
                if said.relation != "==" and not right.amount.per_account and not self._amounts(before, None):
                    yield Meaning(
                        (Refuses(function, size, ">" if said.relation == "<=" else "<", right.amount),), right.fit
                    )

    def _sides(self, before: str, after: str, function: Function | None) -> Iterator[tuple[_Match, _Match]]:
        for left in self._amounts(before, function):
            is_bps = bool(re.search(r"(?i)bps|basis", left.amount.words))
            for right in self._amounts(after, function, is_bps):
                if left.amount.quantities + right.amount.quantities and left.amount.code != right.amount.code:
                    yield left, right

    def _amounts(self, phrase: str, function: Function | None, in_basis_points: bool = False) -> list[_Match]:
        """What the phrase may stand for, best first."""
        pieces = re.split(r"\s(times|multiplied by|divided by|plus|minus|[*/+])\s(?![^(]*\))", phrase)
        if len(pieces) > 1:
            *earlier, symbol, last = pieces
            sides = (self._amounts(" ".join(earlier), function)[:1], self._amounts(last, function)[:1])
            return [
                _Match(a.amount.combined(_OPERATORS[symbol], b.amount), min(a.fit, b.fit)) for a, b in product(*sides)
            ]
        if factors := re.search(r"(?i)product of (.*)", phrase):
            found = [
                match
                for part in factors[1].split(" and ")
                for match in self._amounts(part, function)[: 1 if " and " in factors[1] else 2]
            ]
            return [_Match(found[0].amount.combined("*", found[1].amount), found[1].fit)] if len(found) == 2 else []
        matches = [*self._given(phrase, function), *self._read(phrase, function)]
        value = english.literal(phrase, in_basis_points)
        # A percentage of something else is no plain number.
        if value is not None and not re.search(r"% of", phrase) and ("%" not in phrase or in_basis_points):
            matches.append(_Match(number(value), 1))
        return sorted(matches, key=lambda each: (-each.fit, -each.hits))[:3]

    def _given(self, phrase: str, function: Function | None) -> Iterator[_Match]:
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
                yield _Match(calculation(each, *given), 1, 9)
        last = re.sub(r"\b(is|are|always|must|be)\b", "", phrase).split()[-1:]
        if not called:
            yield from (_Match(amount, 0.9) for name, amount in inputs.items() if last == [name])

    def _read(self, phrase: str, function: Function | None) -> Iterator[_Match]:
        vocabulary, said = self._vocabulary, english.stems(phrase)
        is_personal = bool(self._stems & _PEOPLE) or bool(re.search(r"\b(their|its own|own)\b", self._clause))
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
                yield _Match(summed(quantity), fit - 0.02, len(name & said))
                continue
            fit -= 0 if is_spelled or not is_personal or quantity.keys or not self._has_personal_twin(quantity) else 0.2
            for keys in self._keys(quantity, function):
                yield _Match(reading(quantity, *keys), fit, len(name & said))
        if re.search(r"(?i)\b(contract|vault|pool|wallet)('s)?\b.*\b(holds?|balance|has)\b", phrase):
            assets = dict.fromkeys(asset for each in vocabulary.changers for asset in vocabulary.assets(each))
            yield from (_Match(holding(name, code), 0.96 if len(assets) == 1 else 0.7) for name, code in assets)

    def _has_personal_twin(self, total: Quantity) -> bool:
        name = english.stems(total.name) - _GENERIC
        return any(each.keys and english.stems(each.name) == name for each in self._vocabulary.quantities)

    def _keys(self, quantity: Quantity, function: Function | None) -> list[tuple[Key, ...]]:
        """A limit that the call does not write is still about whoever the call is about."""
        keys = self._vocabulary.keys(quantity, function)
        writes = self._vocabulary.study.effects(function).writes if function else []
        is_callers = any(key.kind == "sender" for write in writes for key in write.target.operands)
        return [(CALLER,)] if keys == [(EACH,)] and is_callers else keys[:2]
