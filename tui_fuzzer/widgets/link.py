"""Carries events from the engine's thread to the screen, and commands back."""

import threading
from collections.abc import Callable
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import TYPE_CHECKING

from tui_fuzzer.commands import Command
from tui_fuzzer.events import DraftStreamed, Event
from tui_fuzzer.results import Report, blank_report
from tui_fuzzer.settings import Settings

if TYPE_CHECKING:
    from tui_fuzzer.runs import Run
    from tui_fuzzer.session import Session


class SessionLink:
    def __init__(self, wake: Callable[[], object]) -> None:
        """`wake` is called from any thread: once for each batch of events, and when the session has ended."""
        self.report: Report | None = None
        self.ended = False
        self._wake = wake
        self._lock = threading.Lock()
        self._batch: list[Event] = []
        self._commands: SimpleQueue[Command] = SimpleQueue()
        self._session: Session | None = None
        self._thread: threading.Thread | None = None

    @property
    def started(self) -> bool:
        return self._thread is not None

    def start(self, run: "Run") -> None:
        self._thread = threading.Thread(target=self._serve, args=(run,), name="session")
        self._thread.start()

    def send(self, command: Command) -> None:
        """Takes no lock, so a signal handler may call it. Commands from before the session opens wait for it."""
        self._commands.put(command)
        self._deliver()

    def take_batch(self) -> list[Event]:
        with self._lock:
            batch, self._batch = self._batch, []
        return batch

    def wait(self) -> None:
        """After `Quit`: returns once the session has written its report and ended its processes."""
        if self._thread:
            self._thread.join()

    def fail(self, settings: Settings, why: str) -> None:
        """For a run that never got as far as a report of its own."""
        self.report = blank_report(settings.target).as_error(why)

    def _serve(self, run: "Run") -> None:
        try:
            self._session = run.open(self._emit, interactive=True)
            self._deliver()
            self.report = self._session.run()
        except Exception as error:  # Textual swallows what a thread prints, so this would go unseen.
            self.fail(
                run.settings, f"The run could not start: {error!r}\nThis is a bug in tui-fuzzer. Please report it."
            )
        finally:
            run.close()
            self.ended = True
            self._wake()

    def _deliver(self) -> None:
        with suppress(Empty):
            while self._session:
                self._session.send(self._commands.get_nowait())

    def _emit(self, event: Event) -> None:
        with self._lock:
            first = not self._batch
            # Each holds the whole draft so far, and they would pile up while an editor has the terminal.
            if not first and isinstance(event, DraftStreamed) and isinstance(self._batch[-1], DraftStreamed):
                self._batch.pop()
            self._batch.append(event)
        if first:
            self._wake()
