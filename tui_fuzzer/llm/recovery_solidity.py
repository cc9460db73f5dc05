"""Finds the Solidity in a model's text, and takes off what it was wrapped in."""

import re
from collections.abc import Sequence

from tui_fuzzer.solidity.tokens import function_spans, scan, tokenize

FENCE = r"```[ \t]*\w*[ \t]*\r?\n"
BARE_START = (
    r"^[ \t]*(?://[ \t]*SPDX|///|pragma\s+solidity|import\s*[\"'{*]|function\s+\w+\s*\("
    r"|(?:abstract\s+)?(?:contract|interface|library)\s+\w+\s*(?:\{|is\s+[A-Z][\w.]*\s*[,({]))"
)
_TEST = re.compile(
    r"\bfunction\s+(?:test|invariant|statefulFuzz|setUp\b)\w*\s*\([^)]*\)[^;{]*\{"
    r"|\bcontract\s+\w+\s+is\s[^{]*(?:Test|Fuzz|Harness)[^{]*\{"
    r"|\bassert(?:Eq|True|False|Ge|Gt|Le|Lt)\("
)
_CONTINUATION = re.compile(rf"\s*?(?:{BARE_START}|^[ \t]*(?://|/\*|modifier\s+\w+))", re.MULTILINE)
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", '"': '"', "'": "'", "\\": "\\", "/": "/"}


def is_test(source: str) -> bool:
    """False for the target's own code, which models like to quote."""
    return bool(_TEST.search(source))


def is_complete(source: str) -> bool:
    texts = [token.text for token in tokenize(source)]
    return texts.count("{") <= texts.count("}") and texts.count("(") <= texts.count(")")


def whole_functions(source: str) -> str:
    """Text that was cut off, up to the end of its last finished function, and with its contract closed."""
    tokens = tokenize(source)
    finished = (span for span in function_spans(tokens) if tokens[span.stop - 1].text == "}")
    ends = [span.stop for span in finished if is_complete(source[tokens[span.start].start : tokens[span.stop - 1].end])]
    if not ends:
        return ""
    texts = [token.text for token in tokens[: ends[-1]]]
    return source[: tokens[ends[-1] - 1].end] + "\n}" * (texts.count("{") - texts.count("}"))


def bare_end(text: str, start: int) -> int:
    """Where Solidity that has no fence around it gives way to prose."""
    depth, importing = 0, False
    for token in scan(text, start):
        depth += (token.text == "{") - (token.text == "}")
        importing = token.text == "import" or (importing and token.text != ";")
        is_whole = token.text in ("}", ";") and depth <= 0 and not importing
        if is_whole and not _CONTINUATION.match(text[token.end :]):
            return token.end
    return len(text)


def unescaped(text: str) -> str:
    """The inside of a JSON or Python string, also of one that is not finished or not quite valid."""

    def replace(escape: re.Match[str]) -> str:
        return chr(int(escape[2], 16)) if escape[2] else _ESCAPES.get(escape[1], escape[0]) if escape[1] else ""

    plain = re.sub(r"\\(?:(?:u[0-9a-fA-F]{0,3})?\Z|(u([0-9a-fA-F]{4})|.))", replace, text)
    return plain.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def tidied(content: str) -> str:
    """An argument without a second layer of escapes, and without a fence."""
    if "\n" not in content.strip() and re.search(r"[;{}]\\n", content):
        content = unescaped(content)
    fenced = re.match(rf"(?s)\s*{FENCE}(.*?)(?:```|\Z)", content)
    return fenced[1] if fenced else content


def merged(blocks: Sequence[str]) -> str:
    """The last whole file, or else the lone functions together. A later block corrects an earlier one."""
    files = [block for block in blocks if any(token.text == "contract" for token in tokenize(block))]
    return files[-1] if files else "\n".join({_function_names(block): block for block in blocks}.values())


def _function_names(source: str) -> tuple[str, ...]:
    tokens = tokenize(source)
    return tuple(tokens[span.start + 1].text for span in function_spans(tokens))
