"""Mends text that does not parse: habits from other languages, placeholders, and a forgotten semicolon."""

import re
from collections.abc import Iterator

from tui_fuzzer.solidity.syntax import Edit, apply_edits, descendants, parse
from tui_fuzzer.solidity.tokens import Token, tokenize

_PLACEHOLDER = re.compile(r"^[ \t]*(?:\.\.\.|…);?[ \t]*(?://.*)?\n", re.MULTILINE)
_OPERATORS = {"and": "&&", "or": "||"}
_VALUES = {"True": "true", "False": "false"}


def with_syntax_mended(source: str) -> str:
    """Text that parses stays as it is."""
    if not parse(source).has_error:
        return source
    source = _PLACEHOLDER.sub("", source)
    for token, replacement in reversed(list(_foreign_words(tokenize(source)))):
        source = source[: token.start] + replacement + source[token.end :]
    missing = (node for node in descendants(parse(source), ";") if node.is_missing)
    return apply_edits(source, [Edit(node.start_byte, node.start_byte, ";") for node in missing])


def _foreign_words(tokens: list[Token]) -> Iterator[tuple[Token, str]]:
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        follows_operand = before.text in (")", "]") or (before.kind != "symbol" and before.text != "function")
        precedes_operand = after.kind != "symbol" or after.text in ("(", "!")
        if token.text in _OPERATORS and follows_operand and precedes_operand:
            yield token, _OPERATORS[token.text]
        elif token.text == "not" and precedes_operand and before.text not in (".", "function"):
            yield token, "!"
        elif token.text in _VALUES and before.text != ".":
            yield token, _VALUES[token.text]
        elif token.text == "=" and before.text in ("==", "!=") and before.end == token.start:
            yield token, ""
