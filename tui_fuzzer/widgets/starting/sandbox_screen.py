"""Asks before anything runs with no sandbox."""

from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import OptionList, Static
from textual.widgets.option_list import Option

from tui_fuzzer.widgets.marks import hints, plain

FETCH, RUN = "fetch", "run"


class SandboxScreen(ModalScreen[str | None]):
    """Returns FETCH, RUN, or None to quit. Running is never the first choice, so a stray Enter does not consent."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,ctrl+g", "dismiss")]
    DEFAULT_CSS = """
    SandboxScreen { align: center middle; }
    SandboxScreen Static { margin: 1 0; }
    """

    def __init__(self, danger: str, *, can_fetch: bool) -> None:
        super().__init__()
        self._danger = danger
        self._can_fetch = can_fetch

    def compose(self) -> ComposeResult:
        fetch = [Option("Fetch bubblewrap, a sandbox", id=FETCH)] if self._can_fetch else []
        with Vertical(classes="dialog") as dialog:
            dialog.border_title = "No sandbox"
            dialog.border_subtitle = hints(("↵", "choose"), ("Esc", "quit"))
            yield Static(plain(self._danger))
            yield OptionList(
                *fetch, Option("Quit"), Option("Run without one: I trust this project", id=RUN), compact=True
            )

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(event.option.id)
