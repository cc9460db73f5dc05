"""How sure we are that a built-in property applies, and what is said of one that is left out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum

from tui_fuzzer.solidity.contract import Function

INFERRED_MARK = "@dev A failure counts as a bug if it first held over many calls."
"""Follows the mark of a guess, in the comment of a property that a campaign can bear out."""


class Confidence(IntEnum):
    GUESS = 1
    """Only the code's shape suggests it, so a failure is `suspect`."""
    INFERRED = 2
    """The code keeps to it elsewhere, so a failure is `broken` if it first held over many calls."""
    CERTAIN = 3
    """A standard or the contract itself says so, or its failure is harm."""


@dataclass(frozen=True)
class Unchecked:
    """A check that would be made if the contract did not show another intent. The user is told of each."""

    claim: str
    reason: str

    def __str__(self) -> str:
        return f"Not checked: {self.claim}, because {self.reason}."


@dataclass(frozen=True)
class Exemption:
    """A function that may break a rule by design. The rule still applies to all others."""

    function: Function
    reason: str


def exempted(claim: str, exemptions: Sequence[Exemption]) -> Iterator[Unchecked]:
    for reason in dict.fromkeys(each.reason for each in exemptions):
        names = dict.fromkeys(each.function.abi.name for each in exemptions if each.reason == reason)
        yield Unchecked(f"{claim} after {' or '.join(names)}", reason)
