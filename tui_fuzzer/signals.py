"""Turns the signals that end a process into an orderly stop."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

_ENDING = (signal.SIGHUP, signal.SIGTERM, signal.SIGINT)


@dataclass
class Received:
    number: int | None = None
    """The first signal that arrived."""


@contextmanager
def on_ending_signals(callback: Callable[[], object]) -> Iterator[Received]:
    """For the main thread. `callback` runs there too, between any two bytecodes, so it must not block."""
    received = Received()

    def handle(number: int, _frame: object) -> None:
        received.number = received.number or number
        callback()

    # Under nohup, a hang-up is meant to be ignored.
    wanted = [number for number in _ENDING if (number, signal.getsignal(number)) != (signal.SIGHUP, signal.SIG_IGN)]
    previous = {number: signal.signal(number, handle) for number in wanted}
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
