"""The amounts that a phrase could stand for. Every word must be accounted for."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from itertools import accumulate, product

from tui_fuzzer.claims.english import name_stems
from tui_fuzzer.claims.language import (
    CALLER,
    EACH,
    ETHER_SENT,
    Amount,
    Key,
    argument,
    calculation,
    holding,
    number,
    reading,
    summed,
)
from tui_fuzzer.claims.naming import PERSON, account_named, getters_named, known_words
from tui_fuzzer.claims.numerals import literal
from tui_fuzzer.claims.vocabulary import Vocabulary
from tui_fuzzer.harness.decoding import slots_of
from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.solidity.constants import operate
from tui_fuzzer.solidity.contract import Function

# The loosest first.
_OPERATORS = (r" (?:plus|minus|-) | ?\+ ?", r" (?:times|multiplied by|divided by) | ?(?:/|(?<!\*)\*(?!\*)) ?")
_SYMBOLS = {"plus": "+", "minus": "-", "times": "*", "multiplied by": "*", "divided by": "/"}
_SHARES = {"half": Fraction(1, 2), "twice": Fraction(2), "double": Fraction(2)}
# "The rewards a staker has earned" is `earned`.
_PARTICIPLE = re.compile(
    r"(?i)(?:the (?P<thing>\w+)|what) (?:that )?(?:(?P<who>.+) )?ha(?:s|ve) (?:already )?(?P<verb>\w+ed)"
    r"(?: for (?P<whom>.+))?"
)
_MAX_MATCHES = 3
_AMBIGUOUS = 0.7


@dataclass(frozen=True)
class Match:
    amount: Amount
    fit: float = 1
    difference: tuple[Amount, Amount] | None = None
    """If it subtracts: all that it adds, and all that it takes away."""
    value: int | None = None

    @property
    def added_and_taken(self) -> tuple[Amount, Amount]:
        return self.difference or (self.amount, number(0))


@dataclass(frozen=True)
class Phrases:
    vocabulary: Vocabulary
    function: Function | None
    """The call that the sentence is about."""
    subject: Quantity | None = None
    """The getter that the sentence documents."""
    means_party: bool = True
    """Whether "an account" is the one that the call is about, and not just any."""
    is_about_rates: bool = False

    def amounts(self, phrase: str, beside: str = "") -> list[Match]:
        """Best first. `beside` names what it is compared with."""
        phrase = phrase.strip()
        if (value := literal(phrase, beside)) is not None:
            return [Match(number(value), value=value)]
        found = next(filter(None, (list(read(phrase)) for read in (self._worked_out, self._given, self._read))), [])
        best = max((each.fit for each in found), default=0)
        return sorted((each for each in found if each.fit > best - 0.2), key=lambda each: -each.fit)[:_MAX_MATCHES]

    def _worked_out(self, phrase: str) -> Iterator[Match]:
        if cut := next(filter(None, (_outermost(pattern, phrase) for pattern in _OPERATORS)), None):
            symbol = _SYMBOLS.get(cut[-1][0].strip(), cut[-1][0].strip())
            yield from self._combined(phrase[: cut[-1].start()], symbol, phrase[cut[-1].end() :])
        elif inside := re.fullmatch(r"\((.*)\)", phrase):
            yield from self.amounts(inside[1])
        elif said := re.fullmatch(
            r"(?i)(half|twice|double|\d{1,9}(?:\.\d{1,9})?(?:%| percent|x))(?: of)? (.+)", phrase
        ):
            share = _SHARES.get(said[1].lower()) or Fraction(re.sub(r"[^\d.]", "", said[1]))
            share /= 100 if re.search("(?i)%|percent", said[1]) else 1
            factors = f" * {share.numerator}" * (share.numerator != 1) + f" / {share.denominator}" * (share % 1 != 0)
            yield from self.amounts(f"({said[2]}){factors}")
        elif said := re.fullmatch(r"(?i)the (sum|product) of (.+) and (.+)", phrase):
            yield from self._combined(said[2], "+" if said[1].lower() == "sum" else "*", said[3])
        elif said := re.fullmatch(r"(?i)the (sum|product) of (?:the two|the|both) (\w+)", phrase):
            pair = [q.name for q in self.vocabulary.quantities if name_stems(q.name)[:-1] == name_stems(said[2])]
            yield from self.amounts(f"the {said[1]} of {' and '.join(pair)}") if len(pair) == 2 else ()

    def _combined(self, first: str, symbol: str, second: str) -> Iterator[Match]:
        for left, right in product(self.amounts(first), self.amounts(second)):
            if left.value is not None and right.value is not None:
                value = operate(symbol, left.value, right.value)
                if value is not None and value >= 0 and not (symbol == "/" and left.value % right.value):
                    yield Match(number(value), value=value)
            elif (symbol, right.value) != ("/", 0):
                difference = _difference(left, symbol, right) if symbol in "+-" else None
                yield Match(left.amount.combined(symbol, right.amount), min(left.fit, right.fit), difference)

    def _given(self, phrase: str) -> Iterator[Match]:
        if called := re.fullmatch(r"(\w+)\((.*)\)", phrase):
            yield from self._called(called[1], [each.strip() for each in _split_outermost(",", called[2])])
        if not self.function:
            return
        word = re.sub(r"(?i)^the ", "", phrase)
        is_getter = any(each.name == word for each in self.vocabulary.quantities)
        slots = [
            each
            for each in slots_of(self.function)
            if each.type == "uint256" and (word == each.path or (word == each.path.strip("_") and not is_getter))
        ]
        if slots:
            yield Match(argument(slots[0]))
        elif re.fullmatch(r"(?i)msg\.value|(?:ether|eth|value) sent", word) and self.function.abi.payable:
            yield Match(ETHER_SENT)
        elif word == "amount" and len(sizes := self.vocabulary.sizes(self.function)) == 1:
            yield Match(sizes[0], 0.9)

    def _called(self, name: str, given: list[str]) -> Iterator[Match]:
        for function in self.vocabulary.calculations:
            if function.abi.name == name and len(function.abi.inputs) == len(given):
                for inputs in product(*(self.amounts(each)[:1] for each in given)):
                    yield Match(calculation(function, *(each.amount for each in inputs)))
                return
        for quantity in (each for each in self.vocabulary.quantities if each.name == name):
            pairs = zip(given, quantity.keys, strict=False)
            keys = [account_named(each, self.vocabulary, self.function, kind) for each, kind in pairs]
            if len([each for each in given if each]) == len(quantity.keys) and all(keys):
                yield Match(reading(quantity, *filter(None, keys)))

    def _read(self, phrase: str) -> Iterator[Match]:
        if self.subject and phrase.lower() in ("", "it", "this"):
            yield from self._keyed(self.subject, 1, "")
        elif said := re.fullmatch(
            r"(?i)the (?:contract|vault|pool|wallet)'s (.*?) ?balance|address\(this\)\.balance", phrase
        ):
            yield from self._holdings("ether" if said[1] is None else said[1])
        elif said := re.fullmatch(r"(?i)the sum of (?:all )?(.+)|all (.+) (?:together|combined)", phrase):
            yield from self._sums(
                re.sub(rf"(?i)^(?:the )?(?:(?:every|each) {PERSON}'s |{PERSON}s' |user )?", "", said[1] or said[2])
            )
        else:
            owner, noun = self._possession(phrase)
            for quantity, fit in getters_named(noun, self.vocabulary, bool(owner), self.is_about_rates):
                # "The collateral", with no owner, is more likely the total than everyone's own.
                is_less_likely = quantity.keys and fit < 1 and not (owner or self.function)
                yield from self._keyed(quantity, min(fit, _AMBIGUOUS) if is_less_likely else fit, owner)

    def _holdings(self, asset: str) -> Iterator[Match]:
        assets = dict.fromkeys(
            each for function in self.vocabulary.changers for each in self.vocabulary.assets(function)
        )
        said = name_stems(re.sub(r"(?i)^eth$", "ether", asset))
        named = [
            (name, code) for name, code in assets if not asset or said in (name_stems(name), name_stems(name)[:-1])
        ]
        yield from (Match(holding(*each), 0.95 if len(named) == 1 else _AMBIGUOUS) for each in named)

    def _sums(self, noun: str) -> Iterator[Match]:
        for quantity, fit in getters_named(noun, self.vocabulary, True, self.is_about_rates):
            if self.vocabulary.is_summable(quantity):
                yield Match(summed(quantity), fit)

    def _possession(self, phrase: str) -> tuple[str, str]:
        """Whose it is, if it says, and what."""
        said = _PARTICIPLE.fullmatch(phrase)
        if (
            said
            and not (said["who"] and said["whom"])
            and set(name_stems(said["thing"] or "")) <= {"amount", *known_words(self.vocabulary)}
        ):
            return said["who"] or said["whom"] or "", said["verb"]
        if said := re.fullmatch(r"(?i)(.+)'s (?:own )?(.+)", phrase):
            return said[1], said[2]
        if said := re.fullmatch(r"(?i)(.+) of (.+)", phrase):
            return said[2], said[1]
        if said := re.fullmatch(r"(?i)(?:any|each|every|all|(an?)) (.+)", phrase):
            return "an account" if said[1] else "any account", said[2]
        return "", re.sub(r"(?i)^the ", "", phrase)

    def _keyed(self, quantity: Quantity, fit: float, owner: str) -> Iterator[Match]:
        if key := owner and account_named(owner, self.vocabulary, self.function, "address"):
            options: list[tuple[Key, ...]] = [(key,)] if quantity.keys == ("address",) else []
        elif re.fullmatch(rf"(?i)an? {PERSON}", owner):
            parties = self._parties(quantity) if self.means_party else []
            options = [] if quantity.keys != ("address",) else parties if len(parties) == 1 else [(EACH,)]
        elif not (owner or self.means_party) and quantity.keys == ("address",):
            options = [(EACH,)]
        elif not owner or (self.function and re.fullmatch(r"(?i)the (?:user|account|holder|member)", owner)):
            options = self._parties(quantity)
        else:
            options = []
        yield from (Match(reading(quantity, *keys), fit if len(options) == 1 else _AMBIGUOUS) for keys in options)

    def _parties(self, quantity: Quantity) -> list[tuple[Key, ...]]:
        """A limit that the call does not write is still about whoever the call is about."""
        keys = self.vocabulary.keys(quantity, self.function)
        writes = self.vocabulary.study.effects(self.function).writes if self.function else []
        is_callers = any(key.kind == "sender" for write in writes for key in write.target.operands)
        return [(CALLER,)] if keys == [(EACH,)] and is_callers else keys[:2]


def without_subtraction(left: Match, right: Match) -> tuple[Amount, Amount]:
    """The sides of a comparison. A difference that went below zero would revert, and hide just the case at issue."""
    (first, taken_from_first), (second, taken_from_second) = left.added_and_taken, right.added_and_taken
    return _plus(first, taken_from_second), _plus(second, taken_from_first)


def _difference(left: Match, symbol: str, right: Match) -> tuple[Amount, Amount] | None:
    (added, taken), (more, fewer) = left.added_and_taken, right.added_and_taken
    more, fewer = (more, fewer) if symbol == "+" else (fewer, more)
    return (_plus(added, more), _plus(taken, fewer)) if symbol == "-" or left.difference or right.difference else None


def _plus(first: Amount, second: Amount) -> Amount:
    if second.code == "0":
        return first
    return second if first.code == "0" else first.combined("+", second)


def _outermost(pattern: str, text: str) -> list[re.Match[str]]:
    depths = list(accumulate((letter == "(") - (letter == ")") for letter in text))
    return [found for found in re.finditer(pattern, text) if not depths[found.start()]]


def _split_outermost(pattern: str, text: str) -> list[str]:
    edges = [0, *(edge for found in _outermost(pattern, text) for edge in found.span()), len(text)]
    return [text[start:end] for start, end in zip(edges[::2], edges[1::2], strict=True)]
