"""The values that one argument may be given."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from tui_fuzzer.harness.model import StandIn


@dataclass(frozen=True, eq=False)
class Dependency:
    stand_in: StandIn
    creation: str
    """The expression that deploys it."""
    why: str
    imports: Mapping[str, str]
    files: Mapping[str, str] = field(default_factory=dict)
    needs: tuple["Dependency", ...] = ()

    def with_needs(self) -> list["Dependency"]:
        """In the order in which to deploy them."""
        return list(dict.fromkeys([*(each for need in self.needs for each in need.with_needs()), self]))


@dataclass(frozen=True)
class Choice:
    code: str
    """An expression of the argument's elementary type."""
    value: int | None
    """For a rehearsal: the number, a number that stands for the address, or the length of the text."""
    why: str
    dependency: Dependency | None = None
