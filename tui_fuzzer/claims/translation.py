"""The claims that a sentence could mean. A sentence is read whole or not at all, so that nothing else is tested."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice, product

from tui_fuzzer.claims import english
from tui_fuzzer.claims.english import FALLS, RISES, Comparison
from tui_fuzzer.claims.language import (
    AfterCall,
    Always,
    Amount,
    Claim,
    Law,
    Once,
    Only,
    Refuses,
    Relation,
    change_of,
    step_of,
)
from tui_fuzzer.claims.naming import PERSON, functions_named, is_granted_role, role_named
from tui_fuzzer.claims.phrases import Phrases, without_subtraction
from tui_fuzzer.claims.vocabulary import Vocabulary
from tui_fuzzer.harness.decoding import slots_used
from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.solidity.contract import Function

_MAX_READINGS = 4
_MAX_LENGTH = 240
_NOBODY_CAN = rf"(?:nobody (?:can|may)|(?:(?:an?|any) {PERSON}|{PERSON}s) never)"
_ANY_CALL = r"(?i)any (?:call|function)"


@dataclass(frozen=True)
class Meaning:
    claims: tuple[Claim, ...]
    fit: float
    """From 0 to 1: how much of the names involved the sentence really spells out."""

    @property
    def words(self) -> str:
        return "; ".join(claim.words for claim in self.claims)


def meanings(sentence: str, vocabulary: Vocabulary, subject: Function | Quantity | None = None) -> list[Meaning]:
    """Best first. `subject` is what the sentence documents, if it is documentation."""
    if len(sentence) > _MAX_LENGTH:
        return []
    reader = _Reader(vocabulary, subject)
    whole = _together(map(reader.sentence, re.split(r"[;.] ", sentence.strip())))
    found = sorted(filter(_keeps_its_scope, whole), key=lambda each: -each.fit)
    return list({each.words: each for each in found if each.fit >= found[0].fit - 0.2}.values())[:_MAX_READINGS]


def _keeps_its_scope(meaning: Meaning) -> bool:
    """What follows a statement about a call may be about that call too, or about all times."""
    is_about_call = [bool(getattr(claim, "function", None)) for claim in meaning.claims]
    return is_about_call == sorted(is_about_call)


def _together(parts: Iterable[Iterable[Meaning]]) -> list[Meaning]:
    """The ways of reading all of the parts. There are none if one part has none."""
    columns = [sorted(each, key=lambda meaning: -meaning.fit) for each in parts]
    rows = islice(product(*columns), _MAX_READINGS) if columns else ()
    return [Meaning(tuple(c for each in row for c in each.claims), min(each.fit for each in row)) for row in rows]


@dataclass(frozen=True)
class _Reader:
    vocabulary: Vocabulary
    subject: Function | Quantity | None
    after: Function | None = None
    """The call that the sentence says it comes after."""

    def sentence(self, text: str) -> list[Meaning]:
        if not (text := english.plainly(text)).isascii():
            return []
        if owner := re.search(r"(?i)\b(?:an?|any|each|every|the) \w+'s", text):
            text = re.sub(r"\b(?:their|its)\b", owner[0], text)
        front = re.fullmatch(r"(?i)(?:right |just )?(?:after|following|upon) (?P<calls>[^,]+), (?P<rest>.+)", text)
        back = re.fullmatch(r"(?i)(?P<rest>(?:(?! and ).)+?),? (?:right )?(?:after|during) (?P<calls>.+)", text)
        if not (said := front or back):
            return self._clauses(text)
        if " and " in said["calls"]:
            return []  # It may mean one call and then the other.
        return self._for_each(said["calls"], lambda function: replace(self, after=function)._clauses(said["rest"]))

    def _clauses(self, text: str) -> list[Meaning]:
        shapes = (self._steps, self._settings, self._trends, self._comparisons)
        about_calls = () if self.after else (self._access, self._repeats, self._refusals, self._excesses)
        found = [meaning for shape in (*about_calls, *shapes) for meaning in shape(text)]
        # Within a condition, "and" does not part two statements.
        for cut in () if found or re.search(r"(?i)\b(if|when)\b", text) else re.finditer(",? and ", text):
            first, second = text[: cut.start()], text[cut.end() :]
            if firsts := self._clauses(first):
                return _together([firsts, self._clauses(_with_subject_of(first, second))])
        return found

    def _for_each(self, calls: str, read: Callable[[Function], Iterable[Meaning]]) -> list[Meaning]:
        if calls.strip():
            return _together(map(read, functions_named(calls.strip(), self.vocabulary)))
        return _together(read(function) for function in self.vocabulary.changers if function is self.subject)

    def _phrases(self, function: Function | None, means_party: bool = True) -> Phrases:
        return Phrases(
            self.vocabulary, function, self.subject if isinstance(self.subject, Quantity) else None, means_party
        )

    def _access(self, text: str) -> list[Meaning]:
        active = re.fullmatch(r"(?i)(?:only|nobody but) (?P<role>.+?) (?:can|may) (?P<calls>.+)", text)
        passive = re.fullmatch(r"(?i)(?P<calls>.*)(?:can only be called|is only callable) by (?P<role>.+)", text)
        if not (said := active or passive):
            return []
        holder = role_named(said["role"], self.vocabulary)
        if not (holder or is_granted_role(said["role"], self.vocabulary)):
            return []
        return self._for_each(
            said["calls"], lambda function: [Meaning((Only(function, holder),), 1 if holder else 0.8)]
        )

    def _repeats(self, text: str) -> list[Meaning]:
        def read(function: Function) -> list[Meaning]:
            # The claim repeats one call, which says nothing of a second one for another amount.
            return [] if self.vocabulary.sizes(function) else [Meaning((Once(function),), 0.8)]

        twice = "(?:twice|again|more than once)"
        said = re.fullmatch(rf"(?i)(.*)(?:is never called {twice}|can only be called once)", text)
        said = said or re.fullmatch(rf"(?i){_NOBODY_CAN} (.+) {twice}", text)
        return self._for_each(said[1], read) if said else []

    def _refusals(self, text: str) -> list[Meaning]:
        if not (said := re.fullmatch(r"(?i)(.*)\b(?:reverts?|fails?) (?:if|when) (.+)", text)):
            return []
        first, *others = re.split(r",? or (?!equal)(?:if |when )?", said[2])
        conditions = [first, *(_with_subject_of(first, each) for each in others)]
        return self._for_each(said[1], lambda function: _together(self._refusal(function, each) for each in conditions))

    def _excesses(self, text: str) -> list[Meaning]:
        """As in "Nobody can withdraw more than their balance"."""
        if not (said := re.fullmatch(rf"(?i){_NOBODY_CAN} (.+) ((?:more|less) than .+)", text)):
            return []
        limit = re.sub(r"(?i)\b(?:their|its)\b", "the sender's", said[2])
        return self._for_each(said[1], lambda function: self._refusal(function, f"the amount is {limit}"))

    def _refusal(self, function: Function, condition: str) -> Iterator[Meaning]:
        for left, relation, right, fit in self._sides(condition, function):
            if not (left.per_account or right.per_account or self._means_the_new_value(function, left, right)):
                yield Meaning((Refuses(function, left, relation, right),), fit)

    def _means_the_new_value(self, function: Function, *sides: Amount) -> bool:
        """ "setFee reverts if the fee is above 5" is not about the fee as it stood."""
        vocabulary, code = self.vocabulary, " ".join(each.code for each in sides)
        named = (each for each in vocabulary.quantities if any(each.name in side.quantities for side in sides))
        is_stored = any(vocabulary.study.effects(function).writes_to(each.place, "raise", "set") for each in named)
        return is_stored and "call.value" not in code and all(s.type != "uint256" for s in slots_used(function, code))

    def _settings(self, text: str) -> list[Meaning]:
        if self.after or not (
            said := re.fullmatch(r"(?i)(.*?)(?<!\S)(?:(?:re)?sets? (.+?) to (.+)|clears? (.+))", text)
        ):
            return []

        def read(function: Function) -> Iterator[Meaning]:
            phrases = self._phrases(function)
            for left, right in product(phrases.amounts(said[2] or said[4]), phrases.amounts(said[3] or "0")):
                if left.amount.quantities and not (left.amount.per_account or right.amount.per_account):
                    claim = AfterCall(function, left.amount, "==", right.amount, True)
                    yield Meaning((claim,), min(left.fit, right.fit))

        return self._for_each(said[1], read)

    def _steps(self, text: str) -> list[Meaning]:
        if not (said := re.fullmatch(rf"(?i)(.*?)(?<!\S)(?:({RISES})|{FALLS})(.*?)(?: by (.+))?", text)):
            return []

        def read(function: Function, what: str = said[3]) -> Iterator[Meaning]:
            phrases = self._phrases(function)
            for left in (
                each for each in phrases.amounts(what) if each.amount.quantities and not each.amount.per_account
            ):
                if not said[4]:
                    yield Meaning((change_of(function, left.amount, ">" if said[2] else "<"),), left.fit)
                for size in (each for each in phrases.amounts(said[4] or "?") if not each.amount.per_account):
                    claim = step_of(function, left.amount, "+" if said[2] else "-", size.amount)
                    yield Meaning((claim,), min(left.fit, size.fit))

        if self.after:
            return [] if said[3] else list(read(self.after, said[1]))
        return self._for_each(said[1], read)

    def _trends(self, text: str) -> Iterator[Meaning]:
        """ "A swap never lowers X" names a function before the verb, and "X never falls" the amount."""
        text = re.sub(rf"(?i)^no (.+?) ({FALLS}|{RISES}|changes?) ", r"any \1 never \2 ", text)
        for said in english.trends(text):

            def read(function: Function | None, said: Comparison = said) -> Iterator[Meaning]:
                for match in self._phrases(function, means_party=False).amounts(said.after or said.before):
                    if match.amount.quantities:
                        yield Meaning((change_of(function, match.amount, said.relation),), match.fit)

            if not said.after:
                is_unclear = self._starts_a_stage(self.after) if self.after else self._documents_a_call
                yield from () if is_unclear else read(self.after)
            elif not self.after:
                yield from read(None) if re.fullmatch(_ANY_CALL, said.before) else self._for_each(said.before, read)

    def _comparisons(self, text: str) -> Iterator[Meaning]:
        called = (each for each in self.vocabulary.calculations if re.search(rf"\b{re.escape(each.abi.name)}\(", text))
        law = None if self.after else max(called, key=lambda each: len(each.abi.inputs), default=None)
        for left, relation, right, fit in self._sides(text, self.after or law):
            if self.after:
                yield Meaning((AfterCall(self.after, left, relation, right, False),), fit)
            elif law and not (left.per_account or right.per_account):
                yield Meaning((Law(law, left, relation, right),), fit)
            elif not (law or self._documents_a_call) and left.quantities + right.quantities:
                yield Meaning((Always(left, relation, right),), fit)

    def _starts_a_stage(self, function: Function) -> bool:
        """ "The price never changes after opening" speaks of all later calls."""
        study = self.vocabulary.study
        getters = (study.getter_of(write.place) for write in study.effects(function).writes if not write.keyed)
        return any(not each or not each.is_amount or self.vocabulary.unit(each) == "time" for each in getters)

    @property
    def _documents_a_call(self) -> bool:
        """What such a sentence says of an amount may be a condition of the call, and no invariant."""
        return self.subject in self.vocabulary.changers

    def _sides(self, text: str, function: Function | None) -> Iterator[tuple[Amount, Relation, Amount, float]]:
        phrases = replace(
            self._phrases(function), is_about_rates=bool(re.search(r"(?i)%(?! of)|percent|bps| \d{1,5}$", text))
        )
        for said in english.comparisons(text):
            if not function and functions_named(said.before, self.vocabulary):
                continue  # "Each deposit is at least ..." may be about the call's amount.
            for first in phrases.amounts(said.before):
                for second in phrases.amounts(said.after, "" if first.amount.is_compound else first.amount.words):
                    left, right = without_subtraction(first, second)
                    if left.code != right.code:
                        yield left, said.relation, right, min(first.fit, second.fit)


def _with_subject_of(first: str, second: str) -> str:
    """In "X is at least 1 and at most 5", the second part is about X too."""
    starts_bare = any(not each.before for each in english.comparisons(second))
    subjects = [each.before for each in english.comparisons(first)]
    is_negated = re.search(r"\bnever\b", first) and not re.match(r"(is )?never ", second)
    return f"{min(subjects, key=len)} {second}" if starts_bare and subjects and not is_negated else second
