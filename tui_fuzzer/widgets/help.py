"""The F1 screen."""

from collections.abc import Sequence
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import VerticalScroll
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import Static

from tui_fuzzer.widgets.code.pane import CodePane
from tui_fuzzer.widgets.keys import PANE_KEYS, RUN_KEYS, described, key_names
from tui_fuzzer.widgets.marks import ACCENT, BAD, DOUBTFUL, GOOD, STANDINGS, hints, plain
from tui_fuzzer.widgets.properties.pane import PropertiesPane
from tui_fuzzer.widgets.rows import Block, Pane
from tui_fuzzer.widgets.steering import SteeringInput

_KEY_COLUMN = 15
_APP_KEYS = [Binding("ctrl+p", "", "Command palette, with the themes"), Binding("ctrl+q", "", "Quit")]
_SECTIONS: dict[str, Sequence[BindingType]] = {
    "Steering": SteeringInput.BINDINGS,
    "The run": RUN_KEYS,
    "Getting around": [*PANE_KEYS, *_APP_KEYS],
    "In any pane": Pane.BINDINGS,
    "In the code": CodePane.BINDINGS,
    "In the properties": PropertiesPane.BINDINGS,
}
_MEANINGS = {
    "broken": "Failed, replays, and has backing",
    "suspect": "Failed and replays, but may expect the wrong thing",
    "holds": "Passed, and its assertion was reached",
    "snapshot": "Passed, but only restates the code to notice a change",
    "unexercised": "Passed without checking anything",
    "invalid": "The test's own fault, and never a finding",
    "dismissed": "A failure that you said is no bug",
}
_GUTTER = [
    ("+", GOOD, "Changed since the version before"),
    ("E", BAD, "Compile error"),
    ("◆", DOUBTFUL, "No property noticed a fault planted here"),
    ("◇", DOUBTFUL, "A fault planted here timed out"),
    ("○", DOUBTFUL, "In the target: no property reaches this line"),
]


class _Reference(Static):
    def on_resize(self) -> None:
        self.update(Content("\n").join(row for block in _blocks() for row in block.rows(self.size.width)))


class HelpScreen(ModalScreen[None]):
    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,f1,q", "dismiss")]

    def compose(self) -> ComposeResult:
        with VerticalScroll(classes="dialog") as dialog:
            dialog.border_title = "Help"
            dialog.border_subtitle = hints(("↑ ↓", "scroll"), ("Esc", "close"))
            yield _Reference(" ")


def _blocks() -> list[Block]:
    sections = {
        title: [(key_names(binding), f"bold {ACCENT}", binding.description) for binding in described(bindings)]
        for title, bindings in _SECTIONS.items()
    }
    sections["Steering"].insert(
        1, ("rule: …", f"bold {ACCENT}", "A message that starts with this is checked as your rule")
    )
    sections["Verdicts"] = [(f"{mark} {name}", style, _MEANINGS[name]) for name, (mark, style) in STANDINGS.items()]
    sections["The gutter"] = _GUTTER
    blocks = []
    for title, rows in sections.items():
        blocks += [Block(), Block(plain(title, "bold"))]
        blocks += (Block(plain(text), plain(f" {key:<{_KEY_COLUMN - 1}} ", style)) for key, style, text in rows)
    return blocks[1:]
