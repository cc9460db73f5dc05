"""Numbers as people write them: 5, 1e18, 10**24, 2 ether, 30 days, 1 million, 10%."""

import re
from fractions import Fraction

from tui_fuzzer.solidity.names import hints

_WORDS = {"zero": "0", "one": "1", "two": "2", "three": "3", "ten": "10", "type(uint256).max": str(2**256 - 1)}
_SCALES = {"": 1, "k": 10**3, "thousand": 10**3, "million": 10**6, "billion": 10**9}
_UNITS = {"": 1, "wei": 1, "gwei": 10**9, "eth": 10**18, "ether": 10**18}
_UNITS |= {"second": 1, "minute": 60, "hour": 3_600, "day": 86_400, "week": 604_800}
_NUMBER = re.compile(
    r"(?P<digits>(?:\d{1,3}(?:,\d{3}){1,30}|\d[\d_]{0,99})(?:\.\d{1,30})?(?:e\d\d?)?)"
    r"(?:(?: ?\*\* ?|\^)(?P<power>\d{1,3}))?"
    rf" ?(?P<scale>{'|'.join(_SCALES)}) ?(?:(?P<unit>{'|'.join(filter(None, _UNITS))})s?|(?P<share>%|percent|bps))?",
    re.ASCII,
)


def literal(phrase: str, beside: str = "") -> int | None:
    """The whole phrase as a number. A percentage needs the name `beside` it to say what it counts in."""
    found = _NUMBER.fullmatch(" ".join(_WORDS.get(word, word) for word in phrase.lower().split()))
    # "1 million" of a token is not meant in its smallest unit.
    if not found or (found["scale"] and not found["unit"]):
        return None
    value = Fraction(re.sub("[_,]", "", found["digits"])) ** int(found["power"] or 1)
    value *= _SCALES[found["scale"]] * _UNITS[found["unit"] or ""]
    if found["share"]:
        whole = 10_000 if hints(beside, "bp|bip|basi") else 100 if hints(beside, "percent|percentage|pct") else None
        if not whole:
            return None
        value *= Fraction(whole, 10_000 if found["share"] == "bps" else 100)
    return int(value) if value.denominator == 1 and value < 2**256 else None
