"""The full-screen app: it starts a run, and joins the engine's thread to the screen."""

import asyncio
import gc
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

from textual.app import App, SystemCommand
from textual.binding import Binding, BindingType
from textual.message import Message
from textual.screen import Screen

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.commands import Quit
from tui_fuzzer.errors import FuzzerError, Stopped
from tui_fuzzer.events import HarnessReady, Notice, RunEnded
from tui_fuzzer.results import Report
from tui_fuzzer.settings import Settings
from tui_fuzzer.signals import on_ending_signals
from tui_fuzzer.widgets import themes
from tui_fuzzer.widgets.cockpit import Cockpit
from tui_fuzzer.widgets.link import SessionLink
from tui_fuzzer.widgets.starting.flow import complete
from tui_fuzzer.widgets.state import RunState
from tui_fuzzer.widgets.terminal import surviving_hang_up
from tui_fuzzer.widgets.watch import Watcher

if TYPE_CHECKING:
    from tui_fuzzer.runs import Run

_BATCH_SECONDS = 0.04


class EventsWaiting(Message):
    pass


@dataclass
class Saved(Message):
    path: str


class FuzzerApp(App[None]):
    TITLE = "tui-fuzzer"
    CSS_PATH = "app.tcss"
    # Stopping works under a dialog too, where Esc only closes it.
    BINDINGS: ClassVar[list[BindingType]] = [Binding("ctrl+g", "stop", priority=True)]

    def __init__(self, settings: Settings, make_run: Callable[[Settings], "Run"]) -> None:
        theme = themes.starting_theme()
        super().__init__(ansi_color=theme.startswith("ansi-") or None)
        self.register_theme(themes.DARK)
        self.register_theme(themes.LIGHT)
        self.theme = theme if theme in self.available_themes else themes.DARK.name
        self.animation_level = "none"
        self.state = RunState(settings)
        self.link = SessionLink(lambda: self.post_message(EventsWaiting()))
        self._make_run = make_run
        self._starting = CancelToken()
        self._ending = False
        self._watcher: Watcher | None = None

    def get_default_screen(self) -> Cockpit:
        self.cockpit = Cockpit(self.state, self.link.send)
        return self.cockpit

    def get_css_variables(self) -> dict[str, str]:
        variables = super().get_css_variables()
        self.theme_variables = variables | themes.own_variables(self.current_theme, variables)
        return self.theme_variables

    def get_system_commands(self, screen: Screen[Any]) -> Iterator[SystemCommand]:
        if screen is self.cockpit:
            yield from self.cockpit.palette()
        yield from (command for command in super().get_system_commands(screen) if command.title != "Keys")

    def end(self) -> None:
        """Ends all work without waiting for it. A signal handler may call this."""
        if not self._ending:
            self._ending = True
            self.link.send(Quit())
            self._starting.cancel()

    def release(self) -> None:
        self.end()
        if self._watcher:
            self._watcher.stop()

    def on_ready(self) -> None:
        gc.enable()
        self.run_worker(self._start())

    def on_unmount(self) -> None:
        self.release()

    def on_events_waiting(self) -> None:
        self.set_timer(_BATCH_SECONDS, self.show_waiting_events)

    def on_saved(self, message: Saved) -> None:
        self.cockpit.file_saved(message.path)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        return action != "stop" or self.link.started

    def action_stop(self) -> None:
        self.cockpit.action_stop()

    def show_waiting_events(self) -> None:
        batch = self.link.take_batch()
        self.cockpit.take(batch)
        for event in batch:
            if isinstance(event, HarnessReady):
                self._watch(event)
            elif isinstance(event, RunEnded):
                self.bell()
        if self.link.ended:
            self.exit()

    async def _start(self) -> None:
        try:
            settings = await complete(self, self.state.settings, self._starting)
            run = await asyncio.to_thread(self._make_run, settings)
        except FuzzerError as error:
            self.link.fail(self.state.settings, str(error))
            self.exit()
        except Stopped:
            self.exit()
        else:
            self.cockpit.take(run.history)
            self.link.start(run)

    def _watch(self, harness: HarnessReady) -> None:
        if self._watcher:
            self._watcher.stop()
        self._watcher = Watcher(
            self.state.root,
            (harness.test_file, harness.target_file, *harness.harness_files),
            on_saved=lambda path: self.post_message(Saved(path)),
            on_error=lambda problem: self.call_later(self.cockpit.take, [Notice(problem, "warning")]),
        )


def run_app(settings: Settings, run: "Run | None" = None) -> tuple[Report | None, int | None]:
    """The last report, once the session has really ended, and the number of the signal that ended it, if one did."""

    def make_run(settings: Settings) -> "Run":
        from tui_fuzzer.runs import new_run

        if run:
            run.settings = settings
            return run
        picked = new_run(settings)
        picked.claim_target()
        return picked

    def on_signal() -> None:
        app.end()
        with suppress(RuntimeError):  # The screen is not up yet, or gone already.
            asyncio.get_running_loop().call_soon_threadsafe(app.exit)

    gc.disable()  # Until the first paint: starting makes little garbage, and looking for it is slow.
    with surviving_hang_up():
        app = FuzzerApp(run.settings if run else settings, make_run)
        with on_ending_signals(on_signal) as received:
            try:
                app.run()
            finally:
                app.release()
                app.link.wait()
    return app.link.report, received.number
