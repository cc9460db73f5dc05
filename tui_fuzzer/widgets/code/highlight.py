"""Solidity in the theme's colours."""

from functools import lru_cache

from pygments.token import Comment, Keyword, Name, Number, String
from textual.content import Content, Span

from tui_fuzzer.limits import MAX_TEST_FILE_BYTES
from tui_fuzzer.solidity.lexer import SolidityLexer
from tui_fuzzer.text import printable
from tui_fuzzer.widgets.marks import QUIET

_STYLES = {
    Comment: f"italic {QUIET}",
    String.Doc: f"italic {QUIET}",
    String: "$text-success",
    Number: "$text-warning",
    Keyword.Constant: "$text-warning",
    Keyword.Type: "$text-accent",
    Keyword: "$text-secondary",
    Name.Decorator: f"bold italic {QUIET}",
    Name.Builtin: "italic $text-accent",
    Name.Class: "bold $text-primary",
    Name.Function: "$text-primary",
}


@lru_cache(maxsize=8)
def highlighted_lines(source: str) -> list[Content]:
    text = printable(source).removeprefix("\ufeff").expandtabs(4).removesuffix("\n")
    if len(text) > MAX_TEST_FILE_BYTES:  # Lexing more would hold up the screen.
        return [Content(line) for line in text.split("\n")]
    spans = []
    for start, token, value in SolidityLexer().get_tokens_unprocessed(text):
        if style := _STYLES.get(token) or _STYLES.get(token.parent or token):
            spans.append(Span(start, start + len(value), style))
    return Content(text, spans).split(allow_blank=True)
