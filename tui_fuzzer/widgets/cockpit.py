"""The main screen. It arranges the panes, hands them events, and turns keys into commands."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import ClassVar

from textual import events, work
from textual.app import ComposeResult, SuspendNotSupported, SystemCommand
from textual.binding import BindingType
from textual.containers import Container, Horizontal
from textual.notifications import SeverityLevel
from textual.screen import Screen
from textual.widgets import Static

from tui_fuzzer import commands
from tui_fuzzer.events import Event, Notice
from tui_fuzzer.text import one_line, printable, shorten
from tui_fuzzer.widgets.code.pane import CodePane
from tui_fuzzer.widgets.conversation import Conversation
from tui_fuzzer.widgets.forge import ForgeTail
from tui_fuzzer.widgets.keys import PANE_KEYS, RUN_KEYS, described, key_names
from tui_fuzzer.widgets.layout import PANES, layout_for, tab_bar, visible_panes
from tui_fuzzer.widgets.messages import Send, ShowCode
from tui_fuzzer.widgets.properties.pane import PropertiesPane
from tui_fuzzer.widgets.rows import Pane
from tui_fuzzer.widgets.state import RunState
from tui_fuzzer.widgets.status import StatusLine
from tui_fuzzer.widgets.steering import PendingMessages, SteeringInput
from tui_fuzzer.widgets.terminal import run_editor

_MORE_TURNS = 4


def _command(title: str, keys: str, run: Callable[[], object]) -> SystemCommand:
    # The palette reads a title as markup, where a backslash of the user's could undo an escape.
    return SystemCommand(f"{title}  ·  {keys}".replace("\\", " ").replace("[", "\\["), "", run)


class Cockpit(Screen[None]):
    AUTO_FOCUS = "SteeringInput"
    BINDINGS: ClassVar[list[BindingType]] = [*RUN_KEYS, *PANE_KEYS]

    def __init__(self, state: RunState, send: Callable[[commands.Command], None]) -> None:
        super().__init__()
        self.state = state
        self._send = send
        self.conversation = Conversation(state)
        self.code = CodePane(state)
        self.properties = PropertiesPane(state)
        self.steering = SteeringInput(state)
        self._panes: dict[str, Pane] = dict(
            zip(PANES, (self.conversation, self.code, self.properties, ForgeTail(state)), strict=True)
        )
        self._pending = PendingMessages(state)
        self._status = StatusLine(state)
        self._tabs = Static(id="tabs")
        self._area = Container(*self._panes.values(), id="panes")
        self._recent = list(PANES)
        self._zoomed = False
        self._peeking = False
        """The code pane shows a property's file only for as long as the user browses the properties."""

    def compose(self) -> ComposeResult:
        self._arrange()
        yield from (self._tabs, self._area, self._pending)
        yield Horizontal(Static("»", id="prompt"), self.steering, id="steering")
        yield self._status

    def take(self, batch: Sequence[Event]) -> None:
        for event in batch:
            self.state.apply(event)
        for pane in self._panes.values():
            pane.take(batch)
        self.steering.take(batch)
        self._pending.redraw()
        self._status.refresh()
        if not self.conversation.display:
            for notice in [event for event in batch if isinstance(event, Notice)][-2:]:
                severity: SeverityLevel = "information" if notice.level == "info" else notice.level
                self.notify(shorten(printable(notice.text), 300), severity=severity, markup=False)

    def file_saved(self, path: str) -> None:
        self.code.file_saved(path)
        self.properties.redraw()
        self._send(commands.FileSaved(path))

    def palette(self) -> Iterator[SystemCommand]:
        for binding in described(self.BINDINGS):
            yield _command(binding.description, key_names(binding), partial(self.run_action, binding.action))
        for number, text in self.state.pending.items():
            quoted = shorten(one_line(text), 40)
            yield _command(f"Edit pending: {quoted}", "↑", partial(self.steering.edit_pending, number))
            yield _command(f"Withdraw pending: {quoted}", "Ctrl+X", partial(self._send, commands.Withdraw(number)))
        yield _command("One pane at a time, or all together", "z in a pane", self.action_zoom)
        for pane in (self.code, self.properties):
            for binding in described(pane.BINDINGS):
                title = f"{pane.LABEL}: {binding.description}"
                yield _command(title, key_names(binding), partial(self._run_in, pane, binding.action))

    def on_resize(self) -> None:
        self._arrange()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        if event.widget is not self.focused:
            return
        if event.widget.id in self._panes:
            self._bring_forward(event.widget.id)
        if self._peeking and event.widget is not self.properties:
            self._peeking = False
            if event.widget is not self.code:
                self.code.leave_other_file()

    def on_send(self, message: Send) -> None:
        self._send(message.command)
        if isinstance(message.command, commands.Steer):
            self.conversation.scroll_end(animate=False)

    def on_show_code(self, message: ShowCode) -> None:
        self._peeking = True
        self.code.jump_to(message.file, message.line)
        if message.focus:
            self._focus_pane("code")

    def action_cycle(self, step: int) -> None:
        stops = [None, *PANES]
        here = stops.index(self.focused.id) if self.focused and self.focused.id in PANES else 0
        if pane := stops[(here + step) % len(stops)]:
            self._focus_pane(pane)
        else:
            self._bring_forward("conversation")
            self.action_steer()

    def action_pane(self, name: str) -> None:
        if self._panes[name].has_focus:
            self.action_steer()
        else:
            self._focus_pane(name)

    def action_steer(self) -> None:
        self.set_focus(self.steering)

    def action_zoom(self) -> None:
        self._zoomed = not self._zoomed
        self._arrange()

    def action_page_conversation(self, pages: int) -> None:
        self.conversation.action_step(pages * self.conversation.size.height)

    def action_stop(self) -> None:
        self.state.paused = False
        self._send(commands.Stop())

    def action_pause(self) -> None:
        self.state.paused = not self.state.paused
        self._send(commands.Pause(self.state.paused))
        self._status.refresh()

    def action_add_turns(self) -> None:
        self._send(commands.AddTurns(_MORE_TURNS))

    def action_run_forge(self) -> None:
        self._send(commands.RunForge())

    def action_mutate(self) -> None:
        self._send(commands.Mutate())

    def action_edit(self) -> None:
        if not self.code.file:
            self.notify("There is no file to edit yet.")
            return
        try:
            with self.app.suspend():
                problem = run_editor(self.state.root / self.code.file, self.code.cursor + 1)
        except SuspendNotSupported:
            problem = "This terminal cannot be handed to an editor."
        if problem:
            self.notify(problem, severity="error", markup=False)

    # Dialogs are imported when they open, because the first paint must not wait for them.

    def action_help(self) -> None:
        from tui_fuzzer.widgets.help import HelpScreen

        self.app.push_screen(HelpScreen())

    @work
    async def action_choose_model(self) -> None:
        from tui_fuzzer.widgets.choices import model_picker

        if name := await self.app.push_screen_wait(model_picker(self.state.settings.host)):
            self._send(commands.UseModel(name))

    @work
    async def action_choose_function(self) -> None:
        from tui_fuzzer.widgets.choices import EVERY_FUNCTION, function_picker

        signatures = self.state.harness.functions if self.state.harness else ()
        if name := await self.app.push_screen_wait(function_picker(signatures)):
            self._send(commands.UseFunction(None if name == EVERY_FUNCTION else name))

    @work
    async def action_choose_mode(self) -> None:
        from tui_fuzzer.widgets.choices import MODES, mode_picker

        if (mode := await self.app.push_screen_wait(mode_picker())) in MODES:
            self._send(commands.UseMode(mode))

    async def _run_in(self, pane: Pane, action: str) -> None:
        self._focus_pane(str(pane.id))
        await pane.run_action(action)

    def _focus_pane(self, name: str) -> None:
        self._bring_forward(name)
        self.set_focus(self._panes[name])

    def _bring_forward(self, name: str) -> None:
        self._recent.sort(key=lambda pane: pane != name)
        self._arrange()

    def _arrange(self) -> None:
        layout = "tabs" if self._zoomed else layout_for(self.app.size)
        visible = visible_panes(layout, self._recent)
        self._area.set_classes(layout)
        for name, pane in self._panes.items():
            pane.display = name in visible
        self._tabs.display = layout == "tabs"
        self._tabs.update(tab_bar(self._recent[0]))
