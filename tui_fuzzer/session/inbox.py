"""Steering messages that wait for the model's next request. Any thread may use it."""

import itertools
import threading

from tui_fuzzer.events import Emit, Notice, SteeringChanged, SteeringDelivered
from tui_fuzzer.limits import MAX_MESSAGE_CHARACTERS
from tui_fuzzer.text import printable


class Inbox:
    def __init__(self, emit: Emit, pending: dict[int, str]) -> None:
        self._emit = emit
        self._pending = pending
        self._ids = itertools.count(max(pending, default=0) + 1)
        self._lock = threading.RLock()

    def __bool__(self) -> bool:
        return bool(self._pending)

    def add(self, text: str) -> None:
        if len(text) > MAX_MESSAGE_CHARACTERS:
            self._emit(Notice(f"Not sent: a message may have {MAX_MESSAGE_CHARACTERS:,} characters.", "error"))
        elif text := printable(text).strip():
            with self._lock:
                self._pending[next(self._ids)] = text
                self._emit(SteeringChanged(dict(self._pending)))

    def withdraw(self, message_id: int) -> None:
        with self._lock:
            self._pending.pop(message_id, None)
            self._emit(SteeringChanged(dict(self._pending)))

    def deliver(self) -> list[str]:
        with self._lock:
            texts, self._pending = list(self._pending.values()), {}
            for text in texts:
                self._emit(SteeringDelivered(text))
            if texts:
                self._emit(SteeringChanged({}))
            return texts
