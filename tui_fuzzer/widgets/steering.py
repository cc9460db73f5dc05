"""The steering input, and the messages that wait for the model's next request."""

from collections import deque
from collections.abc import Sequence
from typing import ClassVar

from textual import events
from textual.binding import Binding, BindingType
from textual.content import Content
from textual.widgets import Static, TextArea

from tui_fuzzer.commands import Steer, Withdraw
from tui_fuzzer.events import Event, SteeringDelivered
from tui_fuzzer.limits import MAX_MESSAGE_CHARACTERS
from tui_fuzzer.text import one_line, printable
from tui_fuzzer.widgets.marks import DOUBTFUL, QUIET, hints, plain
from tui_fuzzer.widgets.messages import Send
from tui_fuzzer.widgets.state import RunState

_KEPT_HISTORY = 200
_SHOWN_PENDING = 3


class PendingMessages(Static):
    def __init__(self, state: RunState) -> None:
        super().__init__()
        self._state = state

    def redraw(self) -> None:
        self.display = bool(self._state.pending)
        self.styles.height = min(len(self._state.pending), _SHOWN_PENDING)
        self.refresh()

    def render(self) -> Content:
        numbered = list(enumerate(self._state.pending.values(), 1))
        lines = [plain(f"pending {number} ", DOUBTFUL) + plain(one_line(text)) for number, text in numbered]
        if lines:
            keys = hints(("↑", "edit"), ("^X", "withdraw")).pad_left(2)
            room = max(self.size.width - keys.cell_length, 1)
            lines[-1] = lines[-1].truncate(room, ellipsis=True, pad=True) + keys
        return Content("\n").join(lines[-_SHOWN_PENDING:])


class SteeringInput(TextArea):
    ALLOW_MAXIMIZE = False
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("enter", "send", "Send the message; after a run, it starts more turns"),
        Binding("ctrl+j", "new_line", "New line (Shift+Enter too, in some terminals)"),
        Binding("shift+enter", "new_line"),
        Binding("up", "earlier", "Edit the last pending message, or go back in history"),
        Binding("down", "later", "Forward in history"),
        Binding("ctrl+x", "withdraw", "Withdraw the last pending message"),
        Binding("pageup", "screen.page_conversation(-1)", "Scroll the conversation back"),
        Binding("pagedown", "screen.page_conversation(1)", "Scroll the conversation on"),
    ]

    def __init__(self, state: RunState) -> None:
        super().__init__(compact=True, highlight_cursor_line=False)
        self.cursor_blink = False
        self._state = state
        self._sent: deque[str] = deque(maxlen=_KEPT_HISTORY)
        self._steps_back = 0
        self._unsent = ""
        self.take(())

    def take(self, batch: Sequence[Event]) -> None:
        for event in batch:
            if isinstance(event, SteeringDelivered) and event.text not in self._sent:
                self._sent.append(event.text)
        wish = "Say what to try next" if self._state.idle else "Steer the model"
        self.placeholder = plain(f"{wish}, or add a “rule: …”", QUIET)

    def edit_pending(self, message_id: int) -> None:
        """Whatever was being typed stays, after the message."""
        if text := self._state.pending.get(message_id):
            self.post_message(Send(Withdraw(message_id)))
            self._replace(f"{text}\n{self.text}" if self.text else text)
            self.focus()

    def action_send(self) -> None:
        text = printable(self.text).strip()
        if len(text) > MAX_MESSAGE_CHARACTERS:
            problem = f"The message has {len(text):,} characters, and the limit is {MAX_MESSAGE_CHARACTERS:,}."
            self.notify(f"{problem} Shorten it.", severity="warning")
        elif text:
            self.post_message(Send(Steer(text)))
            if text in self._sent:
                self._sent.remove(text)
            self._sent.append(text)
            self._steps_back = 0
            self._replace("")

    def action_new_line(self) -> None:
        self.insert("\n")

    def action_withdraw(self) -> None:
        if self.selected_text:
            self.action_cut()
        elif self._state.pending:
            self.post_message(Send(Withdraw(max(self._state.pending))))

    def action_earlier(self) -> None:
        if not self.navigator.is_first_wrapped_line(self.cursor_location):
            self.action_cursor_up()
        elif self._state.pending and not self.text:
            self.edit_pending(max(self._state.pending))
        elif self._steps_back < len(self._sent):
            self._recall(self._steps_back + 1)

    def action_later(self) -> None:
        if not self.navigator.is_last_wrapped_line(self.cursor_location):
            self.action_cursor_down()
        elif self._steps_back:
            self._recall(self._steps_back - 1)

    async def on_key(self, event: events.Key) -> None:
        """Bindings run apart from typing, so in a burst of keys Enter could overtake the text before it."""
        for binding in Binding.make_bindings(self.BINDINGS):
            if event.key == binding.key:
                event.stop().prevent_default()
                await self.run_action(binding.action)

    def on_paste(self, event: events.Paste) -> None:
        # Terminals paste line ends as carriage returns.
        event.text = printable("\n".join(event.text.splitlines()))

    def _recall(self, steps_back: int) -> None:
        if not self._steps_back:
            self._unsent = self.text
        self._steps_back = steps_back
        self._replace(self._sent[-steps_back] if steps_back else self._unsent)

    def _replace(self, text: str) -> None:
        self.text = printable(text)
        self.move_cursor(self.document.end)
