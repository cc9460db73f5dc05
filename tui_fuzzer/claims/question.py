"""One multiple-choice question, and the shapes that many share."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from tui_fuzzer.claims.language import (
    AfterCall,
    Always,
    Claim,
    Law,
    Option,
)
from tui_fuzzer.solidity.contract import Function


@dataclass(frozen=True)
class Question:
    text: str
    options: Mapping[str, Option]
    function: Function | None = None
    source: str = ""
    """The sentence of documentation that it asks about."""


def choice(claim: Claim, *weaker: Claim) -> Option:
    return Option((claim,), weaker)


def spoken(function: Function) -> str:
    return f"{function.abi.name}({', '.join(each.name for each in function.abi.inputs)})"


def ordering(when: str, equality: Always | AfterCall | Law) -> Question:
    at_most, at_least = replace(equality, relation="<="), replace(equality, relation=">=")
    other = equality.right.words
    options = {
        f"is at most {other}": choice(at_most),
        f"is at least {other}": choice(at_least),
        f"is equal to {other}": choice(equality, at_most, at_least),
    }
    function = None if isinstance(equality, Always) else equality.function
    return Question(f"{when}compared with {equality.right.words}, {equality.left.words}...", options, function)
