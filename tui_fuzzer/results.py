"""Verdicts on properties, and the report of a run."""

from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

WAIVED = "waived"


class Status(StrEnum):
    HOLDS = "holds"
    BROKEN = "broken"
    SUSPECT = "suspect"
    UNEXERCISED = "unexercised"
    INVALID = "invalid"

    @property
    def failed(self) -> bool:
        return self in (Status.BROKEN, Status.SUSPECT)


class Origin(StrEnum):
    BUILTIN = "builtin"
    MODEL = "model"
    USER = "user"


class Outcome(StrEnum):
    ERROR = "error"
    COUNTEREXAMPLE = "counterexample"
    SUSPECT = "suspect"
    INCONCLUSIVE = "inconclusive"
    HELD = "held"

    @property
    def exit_code(self) -> int:
        return {Outcome.HELD: 0, Outcome.COUNTEREXAMPLE: 1, Outcome.ERROR: 2}.get(self, 3)


class StopReason(StrEnum):
    COUNTEREXAMPLE = "counterexample"
    FINISHED = "finished"
    TURN_CAP = "turn_cap"
    LOOP = "loop"
    STOPPED = "stopped"
    ERROR = "error"


class Property(Struct, frozen=True, kw_only=True):
    name: str
    statement: str
    origin: Origin
    status: Status
    reproduction: str | None = None
    evidence: str = ""
    """One sentence on why it has this status."""
    story: tuple[str, ...] = ()
    """For a failure: the shrunk calls, a line each, then expected against actual."""
    file: str = ""
    line: int = 0
    source: str = ""
    """The sentence of documentation, or the user's rule, that it came from."""
    dismissed: str | None = None
    """The user's reason. A dismissed failure does not count towards the outcome."""
    snapshot: bool = False
    """Whether it only restates today's code, so that a later change is noticed."""

    @property
    def standing(self) -> str:
        """Its status, as the user is shown it."""
        if self.snapshot and self.status is Status.HOLDS:
            return "snapshot"
        return "dismissed" if self.status.failed and self.dismissed is not None else self.status.value

    @property
    def is_finding(self) -> bool:
        return self.status.failed and self.dismissed is None


class Blocker(Struct, frozen=True):
    """The commonest error of a function that never succeeded, and where it is raised."""

    error: str
    file: str = ""
    line: int = 0


class CallCount(Struct, frozen=True):
    ok: int = 0
    reverted: int = 0
    blocker: Blocker | None = None
    excuse: str = ""
    """Why it is no gap that the function never succeeded: `WAIVED`, or a reason in words."""

    @property
    def is_missing(self) -> bool:
        return not (self.ok or self.excuse)

    @property
    def obstacle(self) -> str:
        """What stopped a function that never succeeded."""
        if not self.blocker:
            return "every call reverted" if self.reverted else "no call was made"
        place = f" at {self.blocker.file}:{self.blocker.line}" if self.blocker.file else ""
        return f'stopped by "{self.blocker.error}"{place}'


class Diagnostic(Struct, frozen=True):
    """One compiler error."""

    file: str
    line: int
    message: str
    code: str = ""
    start: int = 0
    end: int = 0
    """Byte offsets into the file, as solc counts them."""


class Tokens(Struct, frozen=True):
    prompt: int = 0
    output: int = 0


class Mutant(Struct, frozen=True, kw_only=True, rename={"original": "from", "replacement": "to"}):
    line: int
    original: str
    replacement: str


class MutationScore(Struct, frozen=True, kw_only=True):
    killed: int
    total: int
    survivors: tuple[Mutant, ...]
    timeouts: tuple[Mutant, ...] = ()
    kills: dict[str, tuple[Mutant, ...]] = {}
    """By property. One that killed nothing has an empty entry."""
    unreached_lines: tuple[int, ...] = ()


class Report(Struct, frozen=True, kw_only=True):
    schema: int = 1
    target: str
    test_file: str | None
    outcome: Outcome
    stop_reason: StopReason
    summary: str
    """The outcome in words. For an error, its cause and the remedy."""
    turns: int
    seconds: float
    tokens: Tokens
    properties: tuple[Property, ...]
    calls: dict[str, CallCount]
    """Every state-changing function of the target, by signature."""
    calculations: dict[str, CallCount] = {}
    """The pure functions and views that were fuzzed."""
    mutants: MutationScore | None = None

    def as_error(self, summary: str) -> "Report":
        return replace(self, outcome=Outcome.ERROR, stop_reason=StopReason.ERROR, summary=summary)


def blank_report(target: str) -> Report:
    return Report(
        target=target,
        test_file=None,
        outcome=Outcome.INCONCLUSIVE,
        stop_reason=StopReason.STOPPED,
        summary="Stopped before anything was tested.",
        turns=0,
        seconds=0,
        tokens=Tokens(),
        properties=(),
        calls={},
    )
