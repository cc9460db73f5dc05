"""Rewrites the arithmetic of an assertion, so that it compiles and cannot revert where it should fail."""

import re
from collections.abc import Iterator

from tui_fuzzer.solidity.tokens import Token, closers, tokenize

_COMPARISON = re.compile(r"(?s)(assert(?:Eq|NotEq|Ge|Gt|Le|Lt))\((.*)\)")
_LOOSER = {"?", "<", ">", "&", "|", "==", "!="}
"""Operators that bind less tightly than a subtraction."""


def without_subtraction(assertion: str) -> str:
    """`a == b - c` becomes `a + c == b`. A rule ignores an underflow, and that is just where an overdraft shows."""
    found = _COMPARISON.fullmatch(assertion)
    sides = _split(found[2], ",") if found else []
    if not found or len(sides) != 2 or any(token.text in _LOOSER for side in sides for token in _outermost(side)):
        return assertion
    (left, *from_left), (right, *from_right) = (_terms(side) for side in sides)
    if not (left and right):
        return assertion
    return f"{found[1]}({' + '.join([left, *from_right])}, {' + '.join([right, *from_left])})"


def without_min_and_max(code: str) -> str:
    """Solidity has neither, but models use both."""
    while found := re.search(r"(?<![\w.])(?:Math\.)?(min|max)\(", code):
        tokens = tokenize(code[found.end() - 1 :])
        end = found.end() - 1 + tokens[closers(tokens).get(0, 0)].start
        if len(operands := _split(code[found.end() : end], ",")) != 2:
            break
        first, second = operands
        chosen = f"({first} {'<' if found[1] == 'min' else '>'} {second} ? {first} : {second})"
        code = code[: found.start()] + chosen + code[end + 1 :]
    return code


def _terms(side: str) -> list[str]:
    """The sum of what is added, and then each term that is taken away."""
    first, *rest = _split(side, "-")
    added, taken = [first], []
    for part in rest:
        subtracted, *more = _split(part, "+")
        added += more
        taken.append(subtracted)
    # A sign in front of a number is no subtraction.
    is_plain = all(each and each[-1] not in "*/%+" for each in (first, *rest))
    return [" + ".join(added), *taken] if is_plain else [side]


def _split(code: str, symbol: str) -> list[str]:
    cuts = [token for token in _outermost(code) if token.text == symbol]
    starts, ends = [0, *(cut.end for cut in cuts)], [*(cut.start for cut in cuts), len(code)]
    return [code[start:end].strip() for start, end in zip(starts, ends, strict=True)]


def _outermost(code: str) -> Iterator[Token]:
    depth = 0
    for token in tokenize(code):
        depth += (token.text in ("(", "[")) - (token.text in (")", "]"))
        if not depth:
            yield token
