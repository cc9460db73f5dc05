"""Identifiers, read as hints and reused as names."""

import re
from collections.abc import Container
from itertools import count


def words(identifier: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]+(?![a-z])\d*|[A-Z]?[a-z]+\d*", identifier)]


def hints(identifier: str, pattern: str) -> bool:
    """Whether one of the identifier's words, or its singular, matches the pattern."""
    return any(re.fullmatch(f"(?:{pattern})s?\\d*", word) for word in words(identifier))


def plain(identifier: str) -> str:
    """`_rewardToken`, `rewardToken_` and `REWARD_TOKEN` are all `rewardToken`."""
    first, *rest = words(identifier) or ["value"]
    return first + "".join(map(capitalised, rest))


def capitalised(name: str) -> str:
    return name[:1].upper() + name[1:]


def unused(name: str, taken: Container[str]) -> str:
    return name if name not in taken else next(f"{name}{n}" for n in count(2) if f"{name}{n}" not in taken)
