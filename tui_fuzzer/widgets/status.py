"""The two lines at the foot of the screen: how the run is going, and what it runs on."""

from textual.content import Content
from textual.widget import Widget

from tui_fuzzer.events import IDLE, PAUSED
from tui_fuzzer.text import one_line, shorten
from tui_fuzzer.widgets import marks
from tui_fuzzer.widgets.marks import ACCENT, DOUBTFUL, QUIET, plain
from tui_fuzzer.widgets.state import RunState

_SHORTEST_NAME = 10
# Where room is short, the first of these go.
_HELP = ("F1", "help")
_BUSY_KEYS = [("Tab", "panes"), ("^S", "pause"), ("^P", "commands"), ("Esc", "stop"), _HELP]
_IDLE_KEYS = [("Tab", "panes"), ("^R", "forge"), ("F8", "mutate"), ("^P", "commands"), ("^Q", "quit"), _HELP]


class StatusLine(Widget):
    def __init__(self, state: RunState) -> None:
        super().__init__()
        self._state = state

    def on_mount(self) -> None:
        self.set_interval(1, self.refresh)

    def render(self) -> Content:
        return Content("\n").join([self._progress(), self._surroundings()])

    def _progress(self) -> Content:
        state = self._state
        minutes, seconds = divmod(int(state.elapsed), 60)
        figures = marks.dotted(
            f"turn {state.turn}/{state.settings.max_turns}",
            f"{minutes}:{seconds:02}",
            f"{state.tokens_per_second:.0f} tok/s" if state.tokens_per_second else "",
        )
        left = marks.dotted(self._activity(self.size.width - figures.cell_length - 3), figures)
        killed = plain(f"killed {state.score.killed}/{state.score.total}") if state.score else ""
        findings = marks.tally(each for each in state.properties if each.is_finding)
        tallies = [marks.tally(state.properties, in_words=True), marks.tally(state.properties), findings]
        return self._with_first_that_fits(left, [*(marks.dotted(tally, killed) for tally in tallies), findings])

    def _activity(self, room: int) -> Content:
        state = self._state
        if state.idle and state.report:
            return plain(f"■ {state.report.outcome}", f"bold {marks.OUTCOME_STYLES[state.report.outcome]}")
        if state.paused:
            return plain("‖ paused" if state.phase in (PAUSED, IDLE) else "‖ pausing", f"bold {DOUBTFUL}")
        return plain(shorten(f"● {one_line(state.activity)}", max(room, _SHORTEST_NAME)), f"bold {ACCENT}")

    def _surroundings(self) -> Content:
        """The model's name gives way first, so that the warning and the sandbox are never cut off."""
        state = self._state
        name, remote = (state.model.name, state.model.remote) if state.model else (state.settings.model, None)
        sandbox = plain(f"sandbox: {one_line(state.harness.sandbox)}", QUIET) if state.harness else Content()
        room = self.size.width - sandbox.cell_length - 3
        warning = f"! source sent to {one_line(remote)}" if remote else ""
        warning = shorten(warning, max(room - _SHORTEST_NAME - 3, 16))
        room -= len(warning) + 3 if warning else 0
        model = plain(shorten(one_line(name), max(room, _SHORTEST_NAME)))
        left = marks.dotted(plain(warning, f"bold {DOUBTFUL}"), model, sandbox)
        keys = _IDLE_KEYS if state.idle else _BUSY_KEYS
        if state.paused:
            keys = [("^S", "continue"), _HELP]
        return self._with_first_that_fits(left, [marks.hints(*keys[skipped:]) for skipped in range(len(keys))])

    def _with_first_that_fits(self, left: Content, candidates: list[Content]) -> Content:
        for right in candidates:
            gap = self.size.width - left.cell_length - right.cell_length
            if gap >= 2:
                return left.pad_right(gap) + right
        return left
