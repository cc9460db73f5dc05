"""A dialog that filters a list as the user types, or just asks for a line of text."""

import asyncio
from collections.abc import Callable, Mapping
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.screen import ModalScreen
from textual.widgets import Input, OptionList, Static
from textual.widgets.option_list import Option

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError, Stopped
from tui_fuzzer.limits import MAX_MESSAGE_CHARACTERS
from tui_fuzzer.text import one_line
from tui_fuzzer.widgets.marks import BAD, QUIET, hints, plain

Choices = Mapping[str, tuple[str, str]]
"""By the value that is returned: its label, and a remark."""


class Picker(ModalScreen[str | None]):
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("escape", "dismiss"),
        Binding("up", "move('cursor_up')"),
        Binding("down", "move('cursor_down')"),
        Binding("pageup", "move('page_up')"),
        Binding("pagedown", "move('page_down')"),
    ]

    def __init__(
        self, title: str, prompt: str, load: Callable[[CancelToken], Choices] | None = None, *, free_text: bool = False
    ) -> None:
        """`load` runs in a thread. With `free_text`, what was typed is a choice too."""
        super().__init__()
        self._title = title
        self._load = load
        self._free_text = free_text
        self._cancel = CancelToken()
        self._choices: Choices = {}
        self._problem = plain("Looking…" if load else "", QUIET)
        self._input = Input(placeholder=prompt, compact=True, max_length=MAX_MESSAGE_CHARACTERS)
        self._input.cursor_blink = False
        self._list = OptionList(compact=True)
        self._list.can_focus = False
        self._remark = Static()

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.border_title = plain(self._title)
            dialog.border_subtitle = hints(("↵", "choose" if self._load else "confirm"), ("Esc", "cancel"))
            yield from (self._input, self._list, self._remark)

    def on_mount(self) -> None:
        self._filter()
        if self._load:
            self.run_worker(self._fill(self._load))

    def on_unmount(self) -> None:
        self._cancel.cancel()

    def on_input_changed(self) -> None:
        self._filter()

    def on_input_submitted(self) -> None:
        if option := self._list.highlighted_option:
            self.dismiss(option.id)
        elif self._free_text and self._typed:
            self.dismiss(self._typed)

    def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        self.dismiss(event.option.id)

    async def action_move(self, action: str) -> None:
        await self._list.run_action(action)

    @property
    def _typed(self) -> str:
        return one_line(self._input.value)

    async def _fill(self, load: Callable[[CancelToken], Choices]) -> None:
        try:
            self._choices = await asyncio.to_thread(load, self._cancel)
            self._problem = plain("")
        except FuzzerError as error:
            self._problem = plain(str(error), BAD)
        except Stopped:
            return
        self._filter()

    def _filter(self) -> None:
        words = self._typed.lower().split()
        found = {
            value: (label, remark)
            for value, (label, remark) in self._choices.items()
            if all(word in f"{label} {remark}".lower() for word in words)
        }
        # A match in the label beats one in the remark, and the exact label beats both.
        order = sorted(found, key=lambda value: _distance(found[value][0].lower(), words))
        if self._load and self._free_text and self._typed and self._typed not in found:
            found[self._typed] = (self._typed, "as typed")
            order.append(self._typed)
        column = min(max((len(label) for label, _ in found.values()), default=0), 40)
        self._list.set_options(
            Option(plain(found[value][0].ljust(column)) + plain(f"  {found[value][1]}", QUIET), id=value)
            for value in order
        )
        self._list.highlighted = 0 if found else None
        self._list.display = bool(found)
        remark = self._problem or plain("Nothing matches." if self._load and not found else "", QUIET)
        self._remark.update(remark)
        self._remark.display = bool(remark)


def _distance(label: str, words: list[str]) -> tuple[bool, int]:
    return [label] != words, sum(word not in label for word in words)
