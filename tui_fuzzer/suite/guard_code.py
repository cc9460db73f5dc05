"""A source file as the guard reads it: by token, because text that our parser rejects may still compile."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from tree_sitter import Node

from tui_fuzzer.solidity.syntax import descendants, name_of, parse
from tui_fuzzer.solidity.tokens import Token, closers, tokenize

_TYPES = ("struct_declaration", "enum_declaration", "user_defined_type_definition")
_ESCAPE = re.compile(r"\\x([0-9a-fA-F]{2})|\\u([0-9a-fA-F]{4})|\\\r?\n")


class Objection(NamedTuple):
    token: Token
    message: str
    is_mistake: bool = False
    """Whether it is more likely a slip than an attempt, and so reads as a compile error."""


class Code:
    def __init__(self, source: str) -> None:
        self.tokens = tokenize(source)
        self.texts = [token.text for token in self.tokens]
        self.words = frozenset(token.text for token in self.tokens if token.kind == "word")

    def at(self, index: int) -> str:
        return self.texts[index] if 0 <= index < len(self.texts) else ""

    def reads(self, index: int, spaced: str) -> bool:
        """Whether the tokens from `index` on are those of `spaced`, such as `abi . encode`."""
        return all(self.at(index + offset) == text for offset, text in enumerate(spaced.split()))

    def find(self, *texts: str) -> Iterator[int]:
        return (index for index, text in enumerate(self.texts) if text in texts)

    def closer(self, index: int) -> int:
        """The partner of the bracket at `index`, or the end of the file."""
        return self._closers.get(index, len(self.tokens))

    def arguments_of(self, *names: str) -> set[int]:
        """The indices of all tokens between the brackets of a call to one of `names`."""
        inside: set[int] = set()
        for index in self.find(*names):
            if self.at(index + 1) == "(" and index not in inside:
                inside.update(range(index + 2, self.closer(index + 1)))
        return inside

    def string(self, index: int) -> str:
        """The value of the literal at `index`, with any that follow it directly, as solc joins them."""
        pieces = []
        while index < len(self.tokens) and self.tokens[index].kind == "string":
            pieces.append(self.texts[index][1:-1])
            index += 1
        return _ESCAPE.sub(
            lambda found: chr(int(digits, 16)) if (digits := found[1] or found[2]) else "", "".join(pieces)
        )

    @cached_property
    def imports(self) -> list[Token]:
        """The quoted path of each import."""
        paths, importing = [], False
        for token in self.tokens:
            if importing and token.kind == "string":
                paths.append(token)
            importing = token.text == "import" or (importing and token.text != ";")
        return paths

    @cached_property
    def types(self) -> dict[str, Node]:
        """The structs, enums and value types that the file declares, by name."""
        if self.words.isdisjoint(("struct", "enum", "type")):
            return {}
        return {name_of(node): node for node in descendants(self.tree, *_TYPES)}

    @cached_property
    def tree(self) -> Node:
        """Parsed without comments or the insides of strings, the places where two parsers can disagree on what is code.

        It is ASCII, and each token keeps its place, so its byte offsets are our character offsets.
        """
        pieces, position = [], 0
        for token in self.tokens:
            text = '"'.ljust(len(token.text) - 1, "0") + '"' if token.kind == "string" else token.text
            pieces += [" " * (token.start - position), text[: len(token.text)]]
            position = token.end
        return parse("".join(pieces).encode("ascii", "replace").decode())

    @cached_property
    def _closers(self) -> dict[int, int]:
        return closers(self.tokens)
