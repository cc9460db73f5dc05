"""Drives a run, and serves the user's commands."""

from collections.abc import Sequence
from pathlib import Path
from queue import SimpleQueue

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.commands import Command, Quit, Stop
from tui_fuzzer.events import Emit, Event
from tui_fuzzer.results import Report
from tui_fuzzer.settings import Settings


class Session:
    def __init__(
        self,
        settings: Settings,
        emit: Emit,
        *,
        run: int,
        run_folder: Path,
        interactive: bool,
        history: Sequence[Event] = (),
    ) -> None:
        self._cancel = CancelToken()
        self._commands: SimpleQueue[Command] = SimpleQueue()

    def run(self) -> Report:
        """Blocks, and never raises. An interactive session goes on serving commands until `Quit`."""
        raise NotImplementedError

    def send(self, command: Command) -> None:
        """For any thread or signal handler. `Stop` and `Quit` interrupt at once."""
        self._commands.put(command)
        if isinstance(command, Stop | Quit):
            self._cancel.cancel()
