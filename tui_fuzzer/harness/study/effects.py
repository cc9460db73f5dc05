"""What one function does to storage and to assets, and what it demands first."""

from dataclasses import dataclass, field
from typing import Literal

from tui_fuzzer.harness.study.terms import Term


@dataclass(frozen=True)
class Write:
    target: Term
    """A place, with its keys."""
    change: Literal["raise", "lower", "set"]
    amount: Term
    """By how much, or for `set` the new value. Clearing a place lowers it by itself."""
    conditional: bool
    branch: int
    """The id of the innermost branch or loop body that it is in, or zero."""
    may_wrap: bool = False
    """Whether a narrowing cast stands between the amount and the place."""
    may_overflow: bool = False
    """Whether the place has fewer than 256 bits, and an amount is added or taken unchecked."""

    @property
    def place(self) -> int:
        return int(self.target.name)

    @property
    def keyed(self) -> bool:
        return bool(self.target.operands)

    @property
    def clears(self) -> bool:
        return self.change == "lower" and self.amount == self.target


@dataclass(frozen=True)
class Payment:
    asset: Term
    party: Term
    amount: Term
    conditional: bool


@dataclass(frozen=True)
class Guard:
    condition: Term
    """What must be true for the call to go on."""
    conditional: bool
    error: str
    """Its message, or its custom error as `Name()`. Empty if it has neither."""


@dataclass
class Effects:
    writes: list[Write] = field(default_factory=list)
    sends: list[Payment] = field(default_factory=list)
    takes: list[Payment] = field(default_factory=list)
    forwards: list[Payment] = field(default_factory=list)
    """Tokens that it moves from the caller straight to someone else."""
    guards: list[Guard] = field(default_factory=list)
    branches: list[Term] = field(default_factory=list)
    results: list[Term] = field(default_factory=list)
    callees: list[Term] = field(default_factory=list)
    """The other contracts that it calls, tokens included."""
    collections: set[Term] = field(default_factory=set)
    """The assets whose payments name an item, and no amount."""
    modifiers: list[str] = field(default_factory=list)
    opaque: bool = False
    """Whether it may do more than is listed, through assembly, a new contract or an unknown call."""
    may_pay: bool = False
    """Whether any of that could move assets."""
    hands_on_caller: bool = False
    """Whether assembly or another contract learns who the caller is, and so may check or charge it unseen."""

    @property
    def payments(self) -> list[Payment]:
        return [*self.sends, *self.takes, *self.forwards]

    @property
    def conditions(self) -> list[Term]:
        """What it demands, on any path."""
        return [guard.condition for guard in self.guards]

    @property
    def terms(self) -> list[Term]:
        """Every value that it looks at, apart from what it stores to."""
        payments = [term for p in self.payments for term in (p.asset, p.party, p.amount)]
        stored = [term for write in self.writes for term in (write.amount, *write.target.operands)]
        return [*self.conditions, *self.branches, *self.results, *self.callees, *payments, *stored]

    @property
    def demands(self) -> list[Term]:
        """What every call must meet."""
        return [guard.condition for guard in self.guards if not guard.conditional]

    @property
    def parts(self) -> list[Term]:
        return [part for term in self.terms for part in term.parts]

    @property
    def written(self) -> set[int]:
        return {write.place for write in self.writes}

    @property
    def lowers_anything(self) -> bool:
        return any(write.change == "lower" for write in self.writes)

    def writes_to(self, place: int | None, *changes: str) -> list[Write]:
        return [write for write in self.writes if write.place == place and (not changes or write.change in changes)]
