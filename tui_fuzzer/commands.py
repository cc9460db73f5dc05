"""What the user tells the engine. Any thread may send these."""

from dataclasses import dataclass

from tui_fuzzer.settings import Mode


@dataclass(frozen=True)
class Steer:
    text: str


@dataclass(frozen=True)
class Withdraw:
    """Take back a steering message that is still pending."""

    message_id: int


@dataclass(frozen=True)
class Stop:
    pass


@dataclass(frozen=True)
class Quit:
    pass


@dataclass(frozen=True)
class Pause:
    """Hold the loop before its next model request, or let it continue."""

    paused: bool


@dataclass(frozen=True)
class AddTurns:
    turns: int


@dataclass(frozen=True)
class UseModel:
    name: str


@dataclass(frozen=True)
class UseMode:
    mode: Mode


@dataclass(frozen=True)
class UseFunction:
    name: str | None


@dataclass(frozen=True)
class RunForge:
    pass


@dataclass(frozen=True)
class Mutate:
    pass


@dataclass(frozen=True)
class FileSaved:
    """The test file, a harness file or the target may have changed on disk. `path` is relative to the project."""

    path: str


@dataclass(frozen=True)
class RestoreVersion:
    version: int


@dataclass(frozen=True)
class Confirm:
    """The user vouches for a property, which gives it backing."""

    property: str


@dataclass(frozen=True)
class Dismiss:
    property: str
    reason: str


@dataclass(frozen=True)
class Waive:
    """The function is not expected to succeed here, or with `waived` off it is again."""

    function: str
    waived: bool = True


@dataclass(frozen=True)
class AcceptChanges:
    """The changes to the target were meant."""


@dataclass(frozen=True)
class SaveRegression:
    property: str


Command = (
    Steer
    | Withdraw
    | Stop
    | Quit
    | Pause
    | AddTurns
    | UseModel
    | UseMode
    | UseFunction
    | RunForge
    | Mutate
    | FileSaved
    | RestoreVersion
    | Confirm
    | Dismiss
    | Waive
    | AcceptChanges
    | SaveRegression
)
