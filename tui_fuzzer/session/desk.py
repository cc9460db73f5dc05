"""Takes the user's commands from any thread, and carries them out between the steps of a run."""

from collections import deque
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue

from tui_fuzzer import commands
from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.commands import Command
from tui_fuzzer.errors import FuzzerError, Stopped
from tui_fuzzer.events import PAUSED, Emit, Notice, PhaseChanged
from tui_fuzzer.results import StopReason
from tui_fuzzer.session.inbox import Inbox
from tui_fuzzer.session.progress import Progress
from tui_fuzzer.session.work import Work
from tui_fuzzer.settings import NO_MODEL
from tui_fuzzer.suite import decisions
from tui_fuzzer.suite.opening import check_function
from tui_fuzzer.text import counted

_STARTS_WORK = commands.Steer | commands.AddTurns | commands.RunForge | commands.Mutate | commands.AcceptChanges
_EXTRA_TURNS = 4


class Desk:
    def __init__(self, work: Work, progress: Progress, inbox: Inbox, emit: Emit, cancel: CancelToken) -> None:
        self.is_quitting = False
        self._work = work
        self._progress = progress
        self._inbox = inbox
        self._emit = emit
        self._cancel = cancel
        self._arrivals: SimpleQueue[Command] = SimpleQueue()
        self._waiting: deque[Command] = deque()
        self._is_paused = False

    def receive(self, command: Command) -> None:
        match command:
            case commands.Withdraw():
                return self._inbox.withdraw(command.message_id)
            case commands.Steer():
                self._inbox.add(command.text)
            case commands.Stop() | commands.Quit():
                self.is_quitting |= isinstance(command, commands.Quit)
                self._cancel.cancel()
        return self._arrivals.put(command)

    def wait(self) -> Callable[[], StopReason | None] | None:
        """While nothing runs: the next job, or None once the user quits."""
        while not self.is_quitting and (not self._waiting or not self._arrivals.empty() or self._cancel.cancelled):
            command = self._arrivals.get()
            if isinstance(command, commands.Stop):
                self._forget_the_stop()
            else:
                self._waiting.append(command)
        return None if self.is_quitting else partial(self._serve_idle, self._waiting.popleft())

    def serve_waiting(self) -> None:
        """Between two turns. It returns only once the loop may go on."""
        while self._is_paused or not self._arrivals.empty():
            self._cancel.check()
            if self._is_paused and self._arrivals.empty():
                self._emit(PhaseChanged(PAUSED))
            command = self._arrivals.get()
            if isinstance(command, commands.Stop | commands.Quit):
                self._arrivals.put(command)  # For `wait`, which lifts the stop.
                raise Stopped
            if isinstance(command, commands.Mutate):
                self._waiting.append(command)
                self._emit(Notice("Mutants will be tried when these turns are over."))
            else:
                self._serve(command)
        self._cancel.check()

    def _forget_the_stop(self) -> None:
        """What was asked for before a stop must not start the work again."""
        self._waiting = deque(each for each in self._waiting if not isinstance(each, _STARTS_WORK))
        self._is_paused = False
        self._cancel.reset()

    def _serve_idle(self, command: Command) -> StopReason | None:
        work = self._work
        if isinstance(command, commands.Mutate):
            return work.mutate(self.serve_waiting)
        self._serve(command)
        if not (isinstance(command, commands.AddTurns) or (isinstance(command, commands.Steer) and self._inbox)):
            return StopReason.FINISHED if isinstance(command, commands.RunForge) else None
        if work.settings.model == NO_MODEL:
            self._emit(Notice("There is no model to tell. Choose one first; your message will wait.", "warning"))
            return None
        if isinstance(command, commands.Steer):
            work.turn_cap = max(work.turn_cap, self._progress.turns + _EXTRA_TURNS)
        self._progress.habits.repeats = 0
        work.ask_more()
        return work.turns(self.serve_waiting, known=work.broken())

    def _serve(self, command: Command) -> None:
        work = self._work
        match command:
            case commands.Pause():
                self._is_paused = command.paused
            case commands.AddTurns():
                work.turn_cap = max(work.turn_cap, self._progress.turns) + command.turns
                self._emit(Notice(f"Added {counted(command.turns, 'turn')}."))
            case commands.UseModel():
                work.change(model=command.name)
                self._emit(Notice(f"The next turn uses {command.name}."))
            case commands.UseMode():
                work.change(mode=command.mode)
                self._emit(Notice(f"The mode is now {command.mode}."))
            case commands.UseFunction():
                self._focus_on(command.name)
            case commands.RunForge():
                work.judged(afresh=True)
            case commands.FileSaved():
                work.notice_saved(command.path)
            case commands.AcceptChanges():
                work.change(accept_changes=True)
                work.judged()
            case (
                commands.RestoreVersion()
                | commands.Confirm()
                | commands.Dismiss()
                | commands.Waive()
                | commands.SaveRegression()
            ):
                self._decide(command)

    def _focus_on(self, name: str | None) -> None:
        try:
            if self._work.suite:
                check_function(self._work.suite.judge.harness, name)
        except FuzzerError as error:
            self._emit(Notice(str(error), "error"))
            return
        self._work.change(function=name)
        self._emit(Notice(f"Testing {name or 'the whole contract'} from now on."))
        self._work.judged()

    def _decide(self, command: Command) -> None:
        """A decision that cannot be carried out ends nothing."""
        suite = self._work.opened()
        try:
            match command:
                case commands.RestoreVersion():
                    suite.restore(command.version)
                    self._work.judged()
                case commands.Confirm():
                    decisions.confirm(suite, command.property)
                case commands.Dismiss():
                    decisions.dismiss(suite, command.property, command.reason)
                case commands.Waive():
                    decisions.waive(suite, [command.function], command.waived)
                    suite.publish()
                case commands.SaveRegression():
                    self._emit(Notice(f"Saved as {decisions.save_regression(suite, command.property)}."))
        except FuzzerError as error:
            self._emit(Notice(str(error), "error"))
