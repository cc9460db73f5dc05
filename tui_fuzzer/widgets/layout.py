"""Which panes show, at which size of terminal. app.tcss places them."""

from collections.abc import Sequence
from typing import Literal

from textual.content import Content
from textual.geometry import Size

from tui_fuzzer.widgets.marks import ACCENT, QUIET

Layout = Literal["tabs", "stacked", "wide"]
PANES = ("conversation", "code", "properties", "forge")


def layout_for(size: Size) -> Layout:
    if size.width < 80 or size.height < 20:
        return "tabs"
    return "wide" if size.width >= 130 and size.height >= 30 else "stacked"


def visible_panes(layout: Layout, recent: Sequence[str]) -> set[str]:
    """`recent` has every pane, the one last visited first."""
    if layout == "tabs":
        return {recent[0]}
    if layout == "wide":
        return set(PANES)
    below_the_code = next(pane for pane in recent if pane != "code")
    return {"code", "properties"} if below_the_code == "properties" else {"code", "conversation", "forge"}


def tab_bar(current: str) -> Content:
    return Content("").join(
        Content.styled(f" F{key} {pane.title()} ", f"bold reverse {ACCENT}" if pane == current else QUIET)
        for key, pane in enumerate(PANES, 2)
    )
