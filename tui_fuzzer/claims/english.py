"""Just enough English to tell which names a sentence mentions, and which comparison it makes."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tui_fuzzer.claims.language import Relation
from tui_fuzzer.solidity.names import words

_FILLER = """a an the of to for is are be been has have had that this its it s their in on at by with and or so always
    ever right get amount value already must should will can current as which what there than"""
_SYNONYMS = {
    "total": ("together", "sum", "all", "combined", "overall"),
    "set": ("chang", "updat"),
    "max": ("maximum", "cap"),
    "min": ("minimum",),
    "debt": ("owe", "ow"),
    "withdraw": ("withdrawal",),
}
_SAME = {other: word for word, others in _SYNONYMS.items() for other in others}
# Applied in order. Afterwards every negation is `never`, and every form of `to be` is `is`.
_PLAINER = {
    r"`|\.\s*$|, (?:so|because) (?=(?:an?|the|it|that|no\w*) ).*| so that .*": "",
    r"(\w+)\[([\w.]+)\]": r"\1(\2)",
    r"\u2019": "'",
    r"\s+": " ",
    r"\b(?:cannot|(?:can|won|don|doesn|mustn|shouldn)'t)\b": "never",
    r"\b(?:can|may|must|should|shall|will|do|does) (?:not|never)\b": "never",
    r"\b(?:isn't|aren't|(?:is|are) not|never be)\b": "is never",
    r"\bnever always\b": "not always",
    r"\b(?:must|should|shall|will|always|ever|successful|exactly) |,? ?at all times,?": "",
    r"\b(?:are|(?<!only )be)\b": "is",
    r"\bis never (?=0|zero)": "never equals ",
    r"\bis (?:allowed|able) to\b": "can",
    r"\bis never (?:allowed|able) to\b": "never",
    r"\bno[ -]one\b": "nobody",
    r"^ ?no (?!more|less)(.+?) (exceeds?|is) ": r"any \1 never \2 ",
    r"^ ?all (.+) adds? up to ": r"the sum of all \1 equals ",
    r"\b(covers?) (?=all |every )": r"\1 the sum of ",
    r"\bthe contract(?= (?:ether |eth )?balance)": "the contract's",
    r"^ ?no (?!more|less)(.+?) (?:can|may) (is )?": r"any \1 \2never ",
    r"\bthe contract (?:holds|has) (?:enough (?:ether|eth) to (?=cover))": "the contract's ether balance ",
    r"\bthe contract (?:holds|has) (?=at least|at most)": "the contract's balance is ",
}
_IS = r"(?:(?:is|go(?:es)?|rises?|falls?|drops?|stays?|remains?) )?"
_RELATIONS: dict[str, Relation] = {
    rf"{_IS}(?:at most|no more than|less than or equal to|within(?!.* of ))|<=": "<=",
    rf"{_IS}(?:at least|no less than|(?:greater|more) than or equal to)|covers?|>=": ">=",
    rf"{_IS}(?:above|over|(?:more|greater|higher|larger) than)|exceeds?|>": ">",
    rf"{_IS}(?:below|under|(?:less|lower|smaller|fewer) than)|<": "<",
    rf"{_IS}(?:equal to|the same as)|equals?|adds? up to|matches|becomes|==|is": "==",
}
_OPPOSITE: dict[Relation, Relation] = {"<=": ">", ">=": "<", ">": "<=", "<": ">="}

FALLS = r"(?:decreases?|decrements?|lowers?|reduces?|falls?|drops?|shrinks?|go(?:es)? down)"
RISES = r"(?:increases?|increments?|raises?|rises?|grows?|go(?:es)? up)"
_TRENDS: dict[str, Relation] = {
    rf"never {FALLS}|(?:can )?only {RISES}": ">=",
    rf"never {RISES}|(?:can )?only {FALLS}": "<=",
    r"never (?:changes?|alters?|affects?)|(?:stays?|remains?|is) (?:the same|constant|unchanged|immutable)": "==",
}


@dataclass(frozen=True)
class Comparison:
    before: str
    relation: Relation
    after: str


def stem(word: str) -> str:
    word = re.sub(r"(?<=\w{3})(ing|ed)?(es|(?<!s)s)?$", "", word.lower(), count=1)
    word = re.sub(r"(\w)\1$", r"\1", re.sub(r"(?<=\w{3})e$", "", word))
    return _SAME.get(word, _SAME.get(f"{word}l", word))


def stems(text: str) -> set[str]:
    """What it is about. Small words are lost."""
    return {stem(word) for word in words(text) if len(word) > 1 and word not in _FILLER.split()}


def name_stems(text: str) -> list[str]:
    """Every word of a name, however it is spelled. Empty if the text holds anything but words."""
    is_words = re.fullmatch(r"[A-Za-z_]\w*( [A-Za-z_]\w*)*", text, re.ASCII)
    return [stem(word) for word in words(text) if word not in ("the", "of", "get")] if is_words else []


def plainly(sentence: str) -> str:
    """The sentence with fewer ways of saying the same, and without the reason that it gives."""
    for pattern, replacement in _PLAINER.items():
        sentence = re.sub(pattern, replacement, sentence, flags=re.IGNORECASE)
    return sentence.strip()


def comparisons(clause: str) -> Iterator[Comparison]:
    """Every way of cutting it in two at a comparison."""
    for pattern, relation in _RELATIONS.items():
        for found in re.finditer(rf"(?i)(?<!\S)((?:is )?never )?(?:{pattern}) ", clause):
            before, after = clause[: found.start()].strip(), clause[found.end() :]
            if not found[1]:
                yield Comparison(before, relation, after)
            elif relation != "==" or after in ("0", "zero"):
                yield Comparison(before, _OPPOSITE.get(relation, ">"), after)


def trends(clause: str) -> Iterator[Comparison]:
    """Every way of cutting it in two where it compares something with its own earlier value."""
    for pattern, relation in _TRENDS.items():
        for found in re.finditer(rf"(?i)(?<!\S)(?:{pattern})(?!\S)", clause):
            yield Comparison(clause[: found.start()].strip(), relation, clause[found.end() :].strip())
