"""What the screen knows about the run, folded from its events."""

from dataclasses import dataclass, field
from pathlib import Path
from time import monotonic

from msgspec.structs import replace

from tui_fuzzer import events
from tui_fuzzer.results import CallCount, MutationScore, Property, Report
from tui_fuzzer.settings import Settings
from tui_fuzzer.text import rough_duration

_KEPT_VERSIONS = 200
_ENDS_READING = (
    events.ReplyChunk,
    events.DraftStreamed,
    events.ReplyFinished,
    events.PhaseChanged,
    events.RunStarted,
    events.RunEnded,
)


@dataclass
class RunState:
    settings: Settings
    root: Path = field(default_factory=Path)
    harness: events.HarnessReady | None = None
    model: events.ModelReady | None = None
    phase: str = "starting"
    paused: bool = False
    turn: int = 0
    tokens_per_second: float = 0
    versions: list[events.TestFileChanged] = field(default_factory=list)
    properties: tuple[Property, ...] = ()
    calls: dict[str, CallCount] = field(default_factory=dict)
    pending: dict[int, str] = field(default_factory=dict)
    score: MutationScore | None = None
    report: Report | None = None
    reading: events.ModelReading | None = None
    """Set from a request until the first of its reply."""
    _reading_since: float = 0
    _seconds: float = 0
    _busy_since: float | None = None

    @property
    def idle(self) -> bool:
        return self.phase == events.IDLE

    @property
    def elapsed(self) -> float:
        """Time spent waiting for the user does not count."""
        return self._seconds + (0 if self._busy_since is None else monotonic() - self._busy_since)

    @property
    def activity(self) -> str:
        """The phase, or what it is waiting for."""
        if not self.reading:
            return self.phase
        if self.reading.seconds is None:
            return "model reading"
        left = self.reading.seconds - (monotonic() - self._reading_since)
        return f"model reading, about {rough_duration(left)} left" if left > 0 else "model reading, nearly done"

    def apply(self, event: events.Event) -> None:
        if isinstance(event, _ENDS_READING):
            self.reading = None
        match event:
            case events.ModelReading():
                self.reading, self._reading_since = event, monotonic()
            case events.RunStarted():
                self.settings, self.root, self.pending, self.score = event.settings, Path(event.root), {}, None
                self._enter("starting")
            case events.HarnessReady():
                self.harness = event
            case events.ModelReady():
                self.model = event
            case events.PhaseChanged():
                self._enter(event.phase)
            case events.TurnStarted():
                self.turn, self.settings = event.turn, replace(self.settings, max_turns=event.max_turns)
            case events.ReplyFinished():
                self.tokens_per_second = event.tokens_per_second
            case events.TestFileChanged():
                earlier = [version for version in self.versions if version.version != event.version]
                self.versions = [*earlier, event][-_KEPT_VERSIONS:]
            case events.PropertiesJudged():
                self.properties, self.calls = event.properties, event.calls
            case events.SteeringChanged():
                self.pending = dict(event.pending)
            case events.MutantsJudged():
                self.score = event.score
            case events.RunEnded(report=report):
                self.report, self.properties, self.calls = report, report.properties, report.calls
                self.phase, self.paused, self._seconds, self._busy_since = events.IDLE, False, report.seconds, None

    def _enter(self, phase: str) -> None:
        self.phase, self._seconds = phase, self.elapsed
        self._busy_since = None if self.idle else monotonic()
