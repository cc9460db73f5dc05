"""Every property with its verdict. The selected one opens, and a finding can be saved, accepted or dismissed."""

from collections.abc import Sequence
from typing import ClassVar

from textual.binding import Binding, BindingType

from tui_fuzzer.commands import AcceptChanges, Confirm, Dismiss, SaveRegression, Waive
from tui_fuzzer.events import Event, MutantsJudged, PropertiesJudged, RunEnded
from tui_fuzzer.results import WAIVED, Property
from tui_fuzzer.widgets.marks import hints
from tui_fuzzer.widgets.messages import Send, ShowCode
from tui_fuzzer.widgets.properties.entries import CALLS, MUTANTS, Entry, entries
from tui_fuzzer.widgets.rows import CursorPane
from tui_fuzzer.widgets.state import RunState


class PropertiesPane(CursorPane):
    LABEL = "Properties"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "open_code", "Go to the selected code"),
        Binding("s", "save_regression", "Save the finding as a regression test"),
        Binding("a", "accept", "Accept the finding: the property is right"),
        Binding("d", "dismiss", "Dismiss the finding, with a reason"),
        Binding("A", "accept_changes", "Accept the changes to the code: rewrite the snapshots"),
        Binding("w", "waive", "Waive the selected function, or take that back"),
        Binding("c", f"section('{CALLS}')", "Show calls per function"),
        Binding("m", f"section('{MUTANTS}')", "Show the surviving mutants"),
    ]

    def __init__(self, state: RunState) -> None:
        super().__init__(state)
        self._entries: list[Entry] = []
        self._chosen: str | None = None
        """Until the user chooses, the selection stays on the first entry, which is the worst."""

    def take(self, batch: Sequence[Event]) -> None:
        if any(isinstance(event, PropertiesJudged | MutantsJudged | RunEnded) for event in batch):
            self.redraw()

    def redraw(self) -> None:
        keys = [entry.key for entry in entries(self.state, self.text_width, None)]
        self.cursor = keys.index(self._chosen) if self._chosen in keys else 0
        self._entries = entries(self.state, self.text_width, keys[self.cursor])
        self.show([entry.block for entry in self._entries])
        self._label()

    def user_selected(self, index: int, context: int = 0) -> None:
        self._chosen = self._entries[min(max(index, 0), len(self._entries) - 1)].key
        self.redraw()
        self.select(self.cursor, context)
        self._show_code(focus=False)

    def on_mount(self) -> None:
        self.redraw()

    def on_focus(self) -> None:
        # From here on, a key must act on what the user saw, even if a new finding takes the first place.
        entry = self._entries[self.cursor]
        self._chosen = entry.key
        self._label()
        if entry.judged and entry.judged.is_finding:
            self._show_code(focus=False)

    def on_blur(self) -> None:
        self.border_subtitle = ""

    def action_open_code(self) -> None:
        self._show_code(focus=True)

    def action_section(self, key: str) -> None:
        keys = [entry.key for entry in self._entries]
        if key in keys:
            self.user_selected(keys.index(key), context=self.size.height)
        else:
            self.notify("Nothing has been called yet." if key == CALLS else "Press F8 to plant faults first.")

    def action_save_regression(self) -> None:
        if finding := self._finding():
            self.post_message(Send(SaveRegression(finding.name)))

    def action_accept(self) -> None:
        if finding := self._finding():
            self.post_message(Send(Confirm(finding.name)))

    def action_accept_changes(self) -> None:
        self.post_message(Send(AcceptChanges()))

    def action_waive(self) -> None:
        if function := self._idle_function():
            self.post_message(Send(Waive(function, waived=self.state.calls[function].excuse != WAIVED)))
        else:
            self.notify("Select a function that never succeeded first. Press c for the calls.")

    def action_dismiss(self) -> None:
        from tui_fuzzer.widgets.picker import Picker

        if not (finding := self._finding()):
            return

        def dismiss(reason: str | None) -> None:
            if reason:
                self.post_message(Send(Dismiss(finding.name, reason)))

        self.app.push_screen(Picker(f"Dismiss {finding.name}", "Why is this no bug?", free_text=True), dismiss)

    def _finding(self) -> Property | None:
        judged = self._entries[self.cursor].judged
        if judged and judged.status.failed:
            return judged
        self.notify("Select a broken or suspect property first.")
        return None

    def _idle_function(self) -> str:
        """The selected function, if it never succeeded."""
        function = self._entries[self.cursor].function
        return function if function in self.state.calls and not self.state.calls[function].ok else ""

    def _show_code(self, *, focus: bool) -> None:
        entry = self._entries[self.cursor]
        if entry.file:
            self.post_message(ShowCode(entry.file, entry.line, focus))

    def _label(self) -> None:
        judged = self._entries[self.cursor].judged
        if not self.has_focus:
            self.border_subtitle = ""
        elif self._idle_function():
            self.border_subtitle = hints(("w", "waive"), ("↵", "code"))
        elif judged and judged.status.failed and judged.snapshot:
            self.border_subtitle = hints(("A", "accept changes"), ("s", "save test"), ("↵", "code"))
        elif judged and judged.status.failed:
            self.border_subtitle = hints(("s", "save test"), ("a", "accept"), ("d", "dismiss"), ("↵", "code"))
        else:
            self.border_subtitle = hints(("↵", "code"), ("c", "calls"), ("m", "mutants"))
