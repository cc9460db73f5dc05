"""Just enough English to tell which names a sentence mentions, and which comparison it makes."""

import re
from dataclasses import dataclass

from tui_fuzzer.claims.language import Relation
from tui_fuzzer.solidity.names import words

_FILLER = """a an the of to for is are be been has have had that this its it s their in on at by with and or so always
    ever right get amount value already must should will can current as which what there than"""
_GRAMMAR = """never not no cannot nobody only exceed above over below under more less greater higher larger lower
    smaller fewer most least equal same cover add up match within decrease reduce fall drop shrink increase raise rise
    grow go down
    change alter affect stay remain constant unchanged times product multiplied divided plus minus two both sum after
    following upon call revert fail zero twice again exactly hold enough contract ether eth token day hour minute"""
_SYNONYMS = {
    "total": ("together", "sum", "all", "combined", "overall"),
    "set": ("chang", "updat"),
    "max": ("maximum", "cap"),
    "min": ("minimum",),
    "debt": ("owe", "ow"),
}
_SAME = {other: word for word, others in _SYNONYMS.items() for other in others}
_NOT = r"(?:never|not|cannot|can't|no longer|nobody can|no one can)"
_BECOMES = r"(?:(?:be|is|gets?|go(?:es)?|rises?|falls?|drops?) )?"
_MORE = rf"(?:exceeds?|{_BECOMES}(?:above|over|(?:more|greater|higher|larger) than))"
_LESS = rf"{_BECOMES}(?:below|under|(?:less|lower|smaller|fewer) than)"
_FALLS = r"(?:decreas|lower|reduc|fall|drop|shrink|go(?:es)? down)\w*"
_RISES = r"(?:increas|rais|ris|grow|go(?:es)? up)\w*"
_CHANGES = r"(?:chang|alter|affect)\w*"
# The first that matches decides. A `change` compares a quantity with its own earlier value.
_CUES: list[tuple[str, Relation, bool]] = [
    (rf"{_NOT}(?: \w+)? {_MORE}", "<=", False),
    (rf"{_NOT}(?: \w+)? {_LESS}", ">=", False),
    (rf"{_NOT}(?: ever)? {_FALLS}|only (?:ever )?{_RISES}", ">=", True),
    (rf"{_NOT}(?: ever)? {_RISES}|only (?:ever )?{_FALLS}", "<=", True),
    (rf"{_NOT}(?: ever)? {_CHANGES}|(?:stays?|remains?) (?:the same|constant|unchanged)|is constant", "==", True),
    (r"at most|no more than|<=|less than or equal to|(?:stays?|is|are) within", "<=", False),
    (r"at least|no less than|>=|greater than or equal to|covers?", ">=", False),
    (r"equals?(?: to)?|==|the same as|adds? up to|matches|is always(?= the sum)", "==", False),
]
_QUALIFIER = re.compile(
    r"\b(if|unless|except|until|while|when|whenever|once|up to|without|(your|one|it)self|otherwise|but|only|may)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Comparison:
    before: str
    relation: Relation
    after: str
    is_change: bool


def stem(word: str) -> str:
    word = re.sub(r"(?<=\w{3})(ing|ed)?(es|(?<!s)s)?$", "", word.lower(), count=1)
    word = re.sub(r"(\w)\1$", r"\1", re.sub(r"(?<=\w{3})e$", "", word))
    return _SAME.get(word, _SAME.get(f"{word}l", word))


def stems(text: str) -> set[str]:
    return {stem(word) for word in words(text) if len(word) > 1 and word not in _FILLER.split()}


def clauses(sentence: str) -> list[str]:
    return [each for each in re.split(r"[;:]|,? so (?:that )?|, (?:and|which|because) ", sentence) if each.strip()]


def is_qualified(clause: str) -> bool:
    """Whether it has a condition or an exception, which no claim could carry."""
    return bool(
        _QUALIFIER.search(
            re.sub(r"(?i)^\s*only (.+?) (can|may)|reverts? (if|when)|adds? up to|only (ever )?(in|de)creas", "", clause)
        )
    )


def unexplained(clause: str, known: set[str]) -> set[str]:
    """The words of a clause that are neither `known` nor part of saying how things compare."""
    return stems(re.sub(r"[\d.]+\w*", " ", clause)) - known - stems(_GRAMMAR)


def comparison(clause: str) -> Comparison | None:
    # "No swap ever lowers" is "swap never lowers", and "nobody can take more than" is "take never more than".
    clause = re.sub(r"(?i)\bno (?!more|less|one|longer)([\w ]+?) (?:ever|can|may) ", r"\1 never ", clause)
    clause = re.sub(r"(?i)\b(?:nobody can|no one can|cannot|can't|can never) (\w+) (?=more than)", r"\1 never ", clause)
    for pattern, relation, is_change in _CUES:
        if found := re.search(rf"(?i)(?<!\w)(?:{pattern})(?!\w)", clause):
            return Comparison(clause[: found.start()], relation, clause[found.end() :].rstrip(". "), is_change)
    return None


def literal(phrase: str, in_basis_points: bool) -> int | None:
    """The one number in a phrase: 5, 1e18, 2 ether, 30 days, 10%, zero."""
    units = {
        "ether": 10**18,
        "gwei": 10**9,
        "day": 86_400,
        "hour": 3_600,
        "minute": 60,
        "%": 100 if in_basis_points else 1,
    }
    found = re.search(
        r"(?<![\w.])(\d[\d_,]*(?:\.\d+)?)(?:e(\d{1,2}))?(?!\w) ?(ether|gwei|day|hour|minute|%)?",
        phrase.replace("zero", "0"),
    )
    if not found:
        return None
    whole, _, fraction = re.sub("[_,]", "", found[1]).partition(".")
    scale: int = 10 ** int(found[2] or 0) * units.get(found[3], 1)
    value, rest = divmod(int(whole + fraction) * scale, 10 ** len(fraction))
    return int(value) if not rest and value < 2**256 else None
