"""Keeps text from the model, forge or a contract inert wherever it is written."""

import math
import re

_ESCAPE_SEQUENCE = r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b\n]*(?:\x07|\x1b\\)"
_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
_UNPRINTABLE = re.compile(f"{_ESCAPE_SEQUENCE}|{_CONTROL}")


def printable(text: str) -> str:
    """Drop escape sequences, control characters and direction overrides. Tabs and newlines stay."""
    return _UNPRINTABLE.sub("", text)


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def shorten(text: str, limit: int) -> str:
    return text if len(text) <= limit else text[: limit - 1] + "…"


def counted(count: int, singular: str, plural: str = "") -> str:
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"


def rough_duration(seconds: float) -> str:
    return f"{round(seconds / 60)} min" if seconds > 90 else f"{5 * math.ceil(seconds / 5)} s"


def as_comment(text: str) -> str:
    """Text that stays inside one Solidity line comment, and that neither solc nor forge reads as a directive."""
    return re.sub(r"(?i)(forge|SPDX)-", r"\1 ", one_line(text)).replace("@", "(at)")


def as_string_literal(text: str) -> str:
    """A quoted Solidity string that holds `text`."""
    plain = as_comment(text).encode()
    return '"' + "".join(chr(b) if 32 <= b < 127 and b not in b'"\\' else f"\\x{b:02x}" for b in plain) + '"'
