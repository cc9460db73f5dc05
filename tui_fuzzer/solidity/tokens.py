"""Solidity as solc's scanner splits it. Unlike a syntax tree, this is exact for text with errors too."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

_TOKEN = re.compile(
    r"""
    (?P<comment> //[^\n\r]* | /\*.*?(?:\*/|\Z) )
  | (?P<string>  "(?:\\\r\n|\\.|[^"\\\n\r])*"? | '(?:\\\r\n|\\.|[^'\\\n\r])*'? )
  | (?P<word>    [A-Za-z_$][A-Za-z0-9_$]* )
  | (?P<number>  [0-9][A-Za-z0-9_]* )
  | (?P<symbol>  [=!]= | => | \S )
    """,
    re.VERBOSE | re.DOTALL,
)
_OPENERS = {")": "(", "]": "[", "}": "{"}


class Token(NamedTuple):
    kind: str
    text: str
    start: int
    """In characters, not bytes."""

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def tokenize(source: str) -> list[Token]:
    return list(scan(source))


def scan(source: str, start: int = 0) -> Iterator[Token]:
    """Without the comments."""
    found = (Token(match.lastgroup or "", match[0], match.start()) for match in _TOKEN.finditer(source, start))
    return (token for token in found if token.kind != "comment")


def closers(tokens: Sequence[Token]) -> dict[int, int]:
    """For the index of each opening bracket that gets closed, the index of its partner."""
    waiting: dict[str, list[int]] = {opener: [] for opener in _OPENERS.values()}
    partners = {}
    for index, token in enumerate(tokens):
        if token.text in waiting:
            waiting[token.text].append(index)
        elif token.text in _OPENERS and waiting[_OPENERS[token.text]]:
            partners[waiting[_OPENERS[token.text]].pop()] = index
    return partners


def function_spans(tokens: Sequence[Token]) -> list[range]:
    """The indices of each named function, from its keyword on. One that is never closed ends where the next starts."""
    partners = closers(tokens)
    starts = [i for i, token in enumerate(tokens[:-1]) if token.text == "function" and tokens[i + 1].kind == "word"]
    spans = []
    for start, limit in zip(starts, [*starts[1:], len(tokens)], strict=False):
        body = next((i for i in range(start, limit) if tokens[i].text in ("{", ";")), limit)
        last = body if body < limit and tokens[body].text == ";" else partners.get(body, limit)
        spans.append(range(start, min(last + 1, limit)))
    return spans
