"""One token that interrupts every blocking call of a run."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from tui_fuzzer.errors import Stopped


class CancelToken:
    def __init__(self) -> None:
        self._cancelled = threading.Event()
        # Re-entrant, because a signal handler may cancel on a thread that already holds it.
        self._lock = threading.RLock()
        self._interrupts: list[Callable[[], object]] = []

    @property
    def cancelled(self) -> bool:
        return self._cancelled.is_set()

    def cancel(self) -> None:
        with self._lock:
            self._cancelled.set()
            for interrupt in self._interrupts:
                interrupt()

    def reset(self) -> None:
        self._cancelled.clear()

    def check(self) -> None:
        if self.cancelled:
            raise Stopped

    def sleep(self, seconds: float) -> None:
        self._cancelled.wait(seconds)
        self.check()

    @contextmanager
    def interrupting(self, interrupt: Callable[[], object]) -> Iterator[None]:
        """Call `interrupt`, from the cancelling thread, if the token is cancelled before or inside the block."""
        with self._lock:
            self._interrupts.append(interrupt)
            if self.cancelled:
                interrupt()
        try:
            yield
        finally:
            with self._lock:
                self._interrupts.remove(interrupt)
