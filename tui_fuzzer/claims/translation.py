"""The claims that a sentence could mean, best first. The model picks among them; nothing else is ever tested."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from tui_fuzzer.claims import english
from tui_fuzzer.claims.language import (
    AfterCall,
    Always,
    Claim,
    Law,
    Once,
    Only,
    Refuses,
    Relation,
    change_of,
    number,
    step_of,
)
from tui_fuzzer.claims.phrases import PEOPLE, Match, Phrases
from tui_fuzzer.claims.vocabulary import Vocabulary
from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.solidity.contract import Function
from tui_fuzzer.solidity.names import words

_CONDITIONS: dict[str, Relation] = {
    "is zero": "==",
    **dict.fromkeys(("exceeds", "is above", "is more than"), ">"),
    **dict.fromkeys(("is below", "is less than"), "<"),
}
_MAX_READINGS = 4
_LOSS = 0.15


@dataclass(frozen=True)
class Meaning:
    claims: tuple[Claim, ...]
    fit: float
    """From 0 to 1: how much of the names involved the sentence really spells out."""

    @property
    def words(self) -> str:
        return "; ".join(claim.words for claim in self.claims)


def meanings(sentence: str, vocabulary: Vocabulary, subject: Function | Quantity | None = None) -> list[Meaning]:
    """`subject` is what the sentence documents, if it is documentation."""
    name = english.stems(vocabulary.harness.deployment.target.name)
    for clause in english.clauses(sentence):
        found = [] if english.is_qualified(clause) else list(_Reader(clause, vocabulary, subject).meanings())
        # Whatever else the sentence says would be lost, and a different rule tested in its place.
        losses = [len(english.unexplained(clause, english.stems(each.words) | name | PEOPLE)) for each in found]
        found = [
            Meaning(each.claims, each.fit - _LOSS * lost) for each, lost in zip(found, losses, strict=True) if lost < 2
        ]
        if found := sorted(found, key=lambda each: -each.fit):
            return list({each.words: each for each in found if each.fit >= found[0].fit - 0.2}.values())[:_MAX_READINGS]
    return []


class _Reader:
    def __init__(self, clause: str, vocabulary: Vocabulary, subject: Function | Quantity | None) -> None:
        self._clause = clause.replace("`", "")
        self._vocabulary = vocabulary
        self._subject = subject
        self._phrases = Phrases(clause, vocabulary, subject)

    def meanings(self) -> Iterator[Meaning]:
        yield from (*self._access(), *self._repeats(), *self._refusals(), *self._steps())
        said = english.comparison(self._clause)
        if said and said.is_change:
            yield from self._changes(said)
        elif said:
            yield from self._laws(said)
            yield from self._comparisons(said)

    def _functions(self, phrase: str) -> list[Function]:
        """Those that the phrase names best. `swap` names both swapExactIn and swapExactOut."""
        said, scored = [each for word in words(phrase) for each in english.stems(word)], []
        for function in self._vocabulary.changers:
            name, verb = english.stems(function.abi.name), english.stem(next(iter(words(function.abi.name)), ""))
            places = [said.index(word) for word in name if word in said]
            if verb in said and (verb != "set" or len(places) > 1):
                # The first verb is the action, and the last noun is what it acts on.
                scored.append(
                    ((-said.index(verb), len(places), len(places) == len(name), max(places, default=0)), function)
                )
        return [function for score, function in scored if score == max(score for score, _ in scored)]

    def _own_or_named(self, phrase: str) -> list[Function]:
        is_own = isinstance(self._subject, Function) and self._subject in self._vocabulary.changers
        return [self._subject] if is_own and isinstance(self._subject, Function) else self._functions(phrase)

    def _access(self) -> Iterator[Meaning]:
        only = re.match(r"(?i)\s*(?:only|nobody but|no one but) (.+?) (?:can|may) (.+)", self._clause)
        if only and (functions := self._functions(only[2])):
            roles = [q for q in self._vocabulary.study.quantities if q.output.type == "address" and not q.keys]
            holder = next((each for each in roles if english.stems(each.name) == english.stems(only[1])), None)
            yield Meaning(tuple(Only(function, holder) for function in functions), 1 if holder else 0.8)

    def _repeats(self) -> Iterator[Meaning]:
        twice = re.search(r"(?i)(.*)\b(?:never|cannot|can't|not)\b(.*)\b(?:twice|again)\b", self._clause)
        if twice and (functions := self._functions(twice[1] + twice[2])):
            yield Meaning(tuple(map(Once, functions)), 0.8)

    def _refusals(self) -> Iterator[Meaning]:
        conditions = "|".join(_CONDITIONS)
        said = re.search(rf"(?i)(.*)\b(?:reverts?|fails?) (?:if|when) (.+?) ({conditions})(.*)", self._clause)
        if not said:
            return
        for function in self._own_or_named(said[1]):
            relation = _CONDITIONS[said[3].lower()]
            limits = [Match(number(0), 1)] if relation == "==" else self._phrases.amounts(said[4], function)
            for left, right in product(self._phrases.amounts(said[2], function), limits):
                if not (left.amount.per_account or right.amount.per_account):
                    yield Meaning((Refuses(function, left.amount, relation, right.amount),), min(left.fit, right.fit))

    def _steps(self) -> Iterator[Meaning]:
        said = re.search(r"(?i)(.*)\b(increas|rais|decreas|lower|reduc)\w* (.*)\bby (?:exactly )?(.+)", self._clause)
        if not said or re.search(r"(?i)\b(never|not|at least|at most)\b", self._clause):
            return
        symbol = "+" if said[2].lower() in ("increas", "rais") else "-"
        for function in self._own_or_named(said[1]):
            sizes = [each for each in self._phrases.amounts(said[4], function) if not each.amount.quantities]
            sizes = sizes or [Match(each, 0.8) for each in self._vocabulary.sizes(function)[:1] if "amount" in said[4]]
            for left, size in product(self._phrases.amounts(said[3].strip() or said[1], function), sizes):
                if left.amount.quantities:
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
        columns = [self._phrases.amounts(phrase, function) for function in functions or [None]]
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
            for left, right in product(
                self._phrases.amounts(said.before, function), self._phrases.amounts(said.after, function)
            ):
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
        for function in self._functions(before) if not trigger and len(english.stems(before) - PEOPLE) == 1 else ():
            for size, right in product(self._vocabulary.sizes(function)[:1], self._phrases.amounts(after, function)):
                if said.relation != "==" and not right.amount.per_account and not self._phrases.amounts(before, None):
                    yield Meaning(
                        (Refuses(function, size, ">" if said.relation == "<=" else "<", right.amount),), right.fit
                    )

    def _sides(self, before: str, after: str, function: Function | None) -> Iterator[tuple[Match, Match]]:
        for left in self._phrases.amounts(before, function):
            is_bps = bool(re.search(r"(?i)bps|basis", left.amount.words))
            for right in self._phrases.amounts(after, function, is_bps):
                if left.amount.quantities + right.amount.quantities and left.amount.code != right.amount.code:
                    yield left, right
