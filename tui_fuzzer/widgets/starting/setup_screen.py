"""Offers to fetch what is missing, or to do without the model."""

import asyncio
from collections.abc import Sequence
from typing import TYPE_CHECKING, ClassVar

from rich.filesize import decimal
from textual import work
from textual.app import ComposeResult
from textual.binding import Binding, BindingType
from textual.containers import Vertical
from textual.content import Content
from textual.screen import ModalScreen
from textual.widgets import OptionList, ProgressBar, Static
from textual.widgets.option_list import Option

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError, Stopped
from tui_fuzzer.settings import NO_MODEL, Settings
from tui_fuzzer.text import one_line
from tui_fuzzer.toolchain.fetching import Progress
from tui_fuzzer.widgets.choices import model_picker
from tui_fuzzer.widgets.marks import BAD, GOOD, QUIET, hints, plain

if TYPE_CHECKING:
    from tui_fuzzer.toolchain.setup import Part


class SetupScreen(ModalScreen[str | None]):
    """Returns the model to go on with, or None to leave."""

    BINDINGS: ClassVar[list[BindingType]] = [Binding("escape,ctrl+g", "stop")]

    def __init__(self, settings: Settings, parts: Sequence["Part"], problem: str = "", leave: str = "Quit") -> None:
        super().__init__()
        self._leave = leave
        self._settings = settings
        self._parts = parts
        self._fetched = 0
        self._progress: Progress | None = None
        self._cancel = CancelToken()
        self._listing = Static()
        self._remark = Static(plain(problem, BAD))
        self._bar = ProgressBar(show_eta=False)
        self._options = OptionList(*self._offers(), compact=True)

    def compose(self) -> ComposeResult:
        with Vertical(classes="dialog") as dialog:
            dialog.border_title = "Not installed yet" if self._parts else "Cannot start"
            dialog.border_subtitle = hints(("↵", "choose"), ("Esc", "cancel"))
            yield from (self._listing, self._remark, self._bar, self._options)

    def on_mount(self) -> None:
        self._show()
        self.set_interval(0.1, self._show)

    def on_unmount(self) -> None:
        self._cancel.cancel()

    def action_stop(self) -> None:
        if self._progress:
            self._cancel.cancel()
        else:
            self.dismiss(None)

    @work(exclusive=True)
    async def on_option_list_option_selected(self, event: OptionList.OptionSelected) -> None:
        if event.option.id == "fetch":
            await self._fetch()
        elif event.option.id != "installed":
            self.dismiss(event.option.id)
        elif model := await self.app.push_screen_wait(model_picker(self._settings.host)):
            self.dismiss(model)

    def _offers(self) -> list[Option]:
        size = sum(part.size or 0 for part in self._parts)
        about = "over" if any(part.size is None for part in self._parts) else "about"
        fetch = f"Fetch into your cache ({about} {decimal(size)})" if size else "Fetch into your cache"
        offers = [Option(fetch if self._parts else "Try again", id="fetch")]
        if self._settings.model != NO_MODEL:
            offers.append(Option("Use an installed model", id="installed"))
            offers.append(Option("Use no model: built-in properties only", id=NO_MODEL))
        return [*offers, Option(self._leave)]

    async def _fetch(self) -> None:
        self._cancel.reset()
        try:
            for part in self._parts[self._fetched :]:
                self._progress = Progress(part.name)
                self._show()
                await asyncio.to_thread(part.fetch, self._cancel, self._record)
                self._fetched += 1
        except FuzzerError as error:
            self._offer_again(plain(str(error), BAD))
        except Stopped:
            self._offer_again(plain("Stopped.", QUIET))
        else:
            self.dismiss(self._settings.model)

    def _record(self, progress: Progress) -> None:
        self._progress = progress

    def _offer_again(self, why: Content) -> None:
        self._progress = None
        self._remark.update(why)
        self._show()
        self._options.focus()

    def _show(self) -> None:
        lines = (
            (plain("✓ ", GOOD) if index < self._fetched else plain("○ ", QUIET))
            + plain(one_line(part.name))
            + plain(f"  {decimal(part.size) if part.size else 'size unknown'}", QUIET)
            for index, part in enumerate(self._parts)
        )
        self._listing.update(Content("\n").join(lines))
        if progress := self._progress:
            amount = f"  {decimal(progress.done)} of {decimal(progress.total)}" if progress.total else ""
            self._remark.update(plain(one_line(progress.label)) + plain(amount, QUIET))
            self._bar.update(total=progress.total, progress=progress.done)
        self._listing.display, self._remark.display = bool(self._parts), bool(self._remark.content)
        self._bar.display, self._options.display = bool(progress), not progress
