"""Scrolling panes of wrapped text. Only the rows in view are rendered, so a long run costs no more than a short one."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.geometry import Size, clamp
from textual.scroll_view import ScrollView
from textual.strip import Strip
from textual.visual import Visual

from tui_fuzzer.events import Event
from tui_fuzzer.widgets.marks import ACCENT, plain
from tui_fuzzer.widgets.state import RunState


@dataclass(eq=False)
class Block:
    """Text that wraps beside its gutter, keeping each line's indentation."""

    body: Content = field(default_factory=Content)
    gutter: Content = field(default_factory=Content)
    hang: int = 0
    """How much further the continuation of a wrapped line is indented."""
    _wrapped: tuple[int, list[Content]] = field(default=(0, []), init=False)

    def rows(self, width: int) -> list[Content]:
        if self._wrapped[0] != width:
            margin = self.gutter.cell_length
            first, *rest = self._wrap(max(width - margin, 8))
            self._wrapped = width, [self.gutter + first, *(row.pad_left(margin) for row in rest)]
        return self._wrapped[1]

    def _wrap(self, width: int) -> Iterator[Content]:
        for line in self.body.split(allow_blank=True):
            if line.cell_length <= width:
                yield line
                continue
            spaces = len(line.plain) - len(line.plain.lstrip(" "))
            indent = min(spaces, width // 3)
            first, *rest = line[spaces:].wrap(width - indent - self.hang)
            yield first.pad_left(indent)
            yield from (row.pad_left(indent + self.hang) for row in rest)


class Pane(ScrollView, can_focus=True):
    """Follows its end for as long as the user has not scrolled away from it."""

    LABEL: ClassVar[str]
    ALLOW_MAXIMIZE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("up,k", "step(-1)", "Up a line"),
        Binding("down,j", "step(1)", "Down a line"),
        Binding("z", "screen.zoom", "One pane at a time, or all together"),
        Binding("i", "screen.steer", "Back to the steering input"),
    ]

    def __init__(self, state: RunState) -> None:
        super().__init__(id=self.LABEL.lower())
        self.state = state
        self.border_title = self.LABEL
        self.following = True
        self.blocks: Sequence[Block] = ()
        self._laid_out: Sequence[Block] = ()
        self._rows: list[Content] = []
        self._starts = [0]

    def take(self, batch: Sequence[Event]) -> None:
        """Show events that `state` already reflects."""
        raise NotImplementedError

    @property
    def text_width(self) -> int:
        # One column each for the cursor and the scrollbar.
        return self.size.width - 2

    def show(self, blocks: Sequence[Block]) -> None:
        self.blocks = blocks
        if self.text_width <= 0:
            return
        top = self._block_at(self.scroll_offset.y)
        anchor = self._laid_out[top : top + 1]
        into_anchor = self.scroll_offset.y - self._starts[top]
        width = self.text_width
        self._laid_out, self._rows, self._starts = blocks, [], [0]
        for block in blocks:
            self._rows += block.rows(width)
            self._starts.append(len(self._rows))
        self.virtual_size = Size(width, len(self._rows))
        if self.following:
            self._jump(self.max_scroll_y)
        elif anchor and anchor[0] in blocks:
            self._jump(self._starts[blocks.index(anchor[0])] + into_anchor)
        else:
            self._jump(self.scroll_offset.y)
        self.refresh()

    def redraw(self) -> None:
        self.show(self.blocks)

    def on_resize(self) -> None:
        self.redraw()

    def on_show(self) -> None:
        self.redraw()

    def action_step(self, rows: int) -> None:
        self._jump(self.scroll_offset.y + rows)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._scrolled(at_end=new_value >= self.max_scroll_y)

    def render_line(self, y: int) -> Strip:
        index = self.scroll_offset.y + y
        width, style = self.size.width, self.visual_style
        if index >= len(self._rows):
            return Strip.blank(width, style.rich_style)
        return Visual.to_strips(self, self._decorated(index), width, 1, style, apply_selection=False, pad=True)[0]

    def _scrolled(self, *, at_end: bool) -> None:
        self.following = at_end
        self.border_subtitle = "" if at_end else "↓ End for the latest"

    def _decorated(self, row: int) -> Content:
        return self._rows[row].pad_left(1)

    def _block_at(self, row: int) -> int:
        return bisect_right(self._starts, row) - 1

    def _jump(self, row: int) -> None:
        self.scroll_to(y=row, animate=False, force=True)


class CursorPane(Pane):
    """A pane in which one block is selected."""

    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("pageup", "page(-1)"),
        Binding("pagedown", "page(1)"),
        Binding("home", "edge(0)"),
        Binding("end", "edge(1)"),
    ]

    def __init__(self, state: RunState) -> None:
        super().__init__(state)
        self.following = False
        self.cursor = 0
        self._reveal_with_context: int | None = None

    def show(self, blocks: Sequence[Block]) -> None:
        self.cursor = clamp(self.cursor, 0, max(len(blocks) - 1, 0))
        super().show(blocks)
        self._reveal()

    def select(self, index: int, context: int = 0) -> None:
        """Move the cursor, and scroll so that `context` rows after the block are in view too."""
        self.cursor = clamp(index, 0, max(len(self.blocks) - 1, 0))
        self._reveal_with_context = context
        self._reveal()
        self.refresh()

    def user_selected(self, index: int) -> None:
        self.select(index)

    def action_step(self, rows: int) -> None:
        if not self._laid_out:
            return
        start, end = self._starts[self.cursor : self.cursor + 2]
        top, bottom = self.scroll_offset.y, self.scroll_offset.y + self.size.height
        if (start < bottom < end) if rows > 0 else (start < top < end):
            super().action_step(rows)  # The rest of a tall block comes first.
        else:
            self.user_selected(self.cursor + rows)

    def action_page(self, pages: int) -> None:
        self.user_selected(self._block_at(self._starts[self.cursor] + pages * self.size.height))

    def action_edge(self, last: int) -> None:
        self.user_selected(last * len(self.blocks))

    def on_click(self, event: events.Click) -> None:
        if offset := event.get_content_offset(self):
            self.user_selected(self._block_at(self.scroll_offset.y + offset.y))

    def _reveal(self) -> None:
        """A hidden pane has no rows yet, so the wish waits until it has."""
        context = self._reveal_with_context
        if context is None or self.text_width <= 0 or not self.blocks or self._laid_out is not self.blocks:
            return
        self._reveal_with_context = None
        start, end = self._starts[self.cursor : self.cursor + 2]
        self._jump(min(start, max(self.scroll_offset.y, end + context - self.size.height)))

    def _scrolled(self, *, at_end: bool) -> None:
        self.following = self.following and at_end

    def _decorated(self, row: int) -> Content:
        if self._block_at(row) != self.cursor or not (self.has_focus or self.cursor):
            return super()._decorated(row)
        marked = plain("▌", ACCENT) + self._rows[row]
        if not self.has_focus:
            return marked
        return marked.pad_right(self.size.width - 1 - marked.cell_length).stylize_before("on $selected")
