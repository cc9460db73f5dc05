"""What the engine tells the world. One stream feeds the screen, headless output, the journal and the tests."""

from collections.abc import Callable
from typing import Literal

from msgspec import Struct

from tui_fuzzer.results import CallCount, Diagnostic, MutationScore, Property, Report, Tokens
from tui_fuzzer.settings import Settings
from tui_fuzzer.text import rough_duration

# The phases that other code acts on. Any other is only shown.
IDLE = "idle"
PAUSED = "paused"
ASKING = "asking the model"


class _Event(Struct, frozen=True, tag=True):
    pass


class RunStarted(_Event, frozen=True):
    """The first event of a run and of each resumption. `settings.target` is relative to the project root."""

    run: int
    root: str
    settings: Settings


class HarnessReady(_Event, frozen=True):
    target: str
    target_file: str
    test_file: str
    harness_files: tuple[str, ...]
    functions: tuple[str, ...]
    sandbox: str


class ModelReady(_Event, frozen=True):
    name: str
    mode: Literal["tools", "claims"]
    remote: str | None = None
    """Where the source is sent, if it leaves this machine."""


class PhaseChanged(_Event, frozen=True):
    phase: str


class Notice(_Event, frozen=True):
    text: str
    level: Literal["info", "warning", "error"] = "info"


class TurnStarted(_Event, frozen=True):
    turn: int
    max_turns: int


class ModelReading(_Event, frozen=True):
    """A request has gone out. The reply starts once the server has read what is new in its prompt."""

    tokens: int
    seconds: float | None
    """An estimate, if the server's pace is known."""

    @property
    def is_long(self) -> bool:
        return self.seconds is not None and self.seconds >= 15

    @property
    def words(self) -> str:
        duration = f", which takes about {rough_duration(self.seconds)} here" if self.seconds else ""
        return f"The model is reading about {round(self.tokens, -1):,} tokens{duration}."


class ReplyChunk(_Event, frozen=True):
    """Streamed prose. Not journalled: `ReplyFinished` has the whole text."""

    text: str


class ReplyFinished(_Event, frozen=True):
    """`text` is the prose alone, without any tool call that was recovered from it."""

    text: str
    tokens: Tokens
    tokens_per_second: float


class ToolCalled(_Event, frozen=True):
    name: str
    detail: str


class ToolAnswered(_Event, frozen=True):
    name: str
    text: str
    ok: bool


class MessageRecorded(_Event, frozen=True):
    """One message of the model's conversation, kept so that a run can resume. Not shown."""

    role: Literal["user", "assistant", "tool"]
    content: str
    tool_name: str = ""
    tool_calls: tuple[tuple[str, dict[str, object]], ...] = ()


class DraftStreamed(_Event, frozen=True):
    """The Solidity that the model has written so far. Not journalled."""

    text: str


class DraftRejected(_Event, frozen=True):
    text: str
    reason: str
    diagnostics: tuple[Diagnostic, ...] = ()


class TestFileChanged(_Event, frozen=True):
    __test__ = False

    text: str
    version: int
    author: Literal["skeleton", "model", "user"]


class ForgeRan(_Event, frozen=True):
    """Forge-style text, rendered from the JSON."""

    text: str


class PropertiesJudged(_Event, frozen=True):
    """Every property tried so far, at its latest status."""

    properties: tuple[Property, ...]
    calls: dict[str, CallCount]


class RuleTranslated(_Event, frozen=True):
    rule: str
    translation: str | None
    """What will be checked, in English. None if the rule could not be expressed."""
    property: str | None = None


class SteeringChanged(_Event, frozen=True):
    """The messages that wait for the model's next request, by id."""

    pending: dict[int, str]


class SteeringDelivered(_Event, frozen=True):
    text: str


class MutantsJudged(_Event, frozen=True):
    score: MutationScore


class RunEnded(_Event, frozen=True):
    """In the app more turns may follow, and then another `RunEnded`."""

    report: Report


Event = (
    RunStarted
    | HarnessReady
    | ModelReady
    | PhaseChanged
    | Notice
    | TurnStarted
    | ModelReading
    | ReplyChunk
    | ReplyFinished
    | ToolCalled
    | ToolAnswered
    | MessageRecorded
    | DraftStreamed
    | DraftRejected
    | TestFileChanged
    | ForgeRan
    | PropertiesJudged
    | RuleTranslated
    | SteeringChanged
    | SteeringDelivered
    | MutantsJudged
    | RunEnded
)
Emit = Callable[[Event], None]
