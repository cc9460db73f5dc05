"""Drives a run, and serves the user's commands."""

import random
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from msgspec.structs import replace

from tui_fuzzer.agent.conversation import Conversation
from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.commands import Command
from tui_fuzzer.errors import FuzzerError, Stopped
from tui_fuzzer.events import ASKING, IDLE, Emit, Event, Notice, PhaseChanged, RunEnded, RunStarted
from tui_fuzzer.failures import explained
from tui_fuzzer.results import Outcome, Report, StopReason
from tui_fuzzer.session.desk import Desk
from tui_fuzzer.session.inbox import Inbox
from tui_fuzzer.session.progress import Progress
from tui_fuzzer.session.work import Work
from tui_fuzzer.settings import NO_MODEL, Settings, Task
from tui_fuzzer.suite.outcome import conclude


class Session:
    def __init__(
        self,
        settings: Settings,
        emit: Emit,
        *,
        root: Path,
        run: int,
        run_folder: Path,
        interactive: bool,
        history: Sequence[Event] = (),
        task: Task = "fuzz",
    ) -> None:
        # With a model, time goes to new properties. With none, or a chosen seed, fuzzing again is the point.
        reuses_passes = settings.model != NO_MODEL and settings.seed is None
        settings = replace(settings, seed=random.randrange(2**31)) if settings.seed is None else settings
        self._started = RunStarted(run, str(root), settings)
        self._run_folder = run_folder
        self._interactive = interactive
        self._task = task
        self._forward = emit
        self._cancel = CancelToken()
        self._progress = Progress(Conversation(self._emit), list(settings.rules))
        self._progress.replay(history)
        self._inbox = Inbox(self._emit, self._progress.pending)
        self._work = Work(
            settings, root, run_folder, self._progress, self._inbox, self._emit, self._cancel, reuses_passes
        )
        self._desk = Desk(self._work, self._progress, self._inbox, self._emit, self._cancel)
        self._phase = ""
        self._seconds = 0.0
        self._reason = StopReason.STOPPED
        self._error = ""
        self._last_event: Event | None = None

    def run(self) -> Report:
        """Blocks, and never raises. An interactive session goes on serving commands until `Quit`."""
        self._emit(self._started)
        try:
            report = self._attempt(self._first_task, None)
            while self._interactive and (job := self._desk.wait()):
                report = self._attempt(job, report)
            if not isinstance(self._last_event, RunEnded):  # Only a journal that ends with it counts as ended.
                self._emit(RunEnded(report))
            return report
        finally:
            self._work.close()

    def send(self, command: Command) -> None:
        """For any thread or signal handler. `Stop` and `Quit` interrupt at once."""
        self._desk.receive(command)

    def _first_task(self) -> StopReason:
        if self._task == "skeleton":
            self._work.opened(with_model=False)
            return StopReason.FINISHED
        if self._task == "mutate":
            return self._work.mutate(self._desk.serve_waiting)
        return self._work.turns(self._desk.serve_waiting, known=set())

    def _emit(self, event: Event) -> None:
        self._progress.follow(event)
        if isinstance(event, PhaseChanged):
            if event.phase == self._phase != IDLE:
                return
            self._phase = event.phase
        self._last_event = event
        self._forward(event)

    def _attempt(self, job: Callable[[], StopReason | None], last: Report | None) -> Report:
        """The `last` report stands if the job ended nothing and changed nothing."""
        start, judgements = time.monotonic(), self._work.judgements
        reason, error = self._ending_of(job)
        self._seconds += time.monotonic() - start
        was_cut_short = self._reason in (StopReason.ERROR, StopReason.STOPPED)
        if not reason and was_cut_short and self._work.judgements > judgements:
            reason = StopReason.FINISHED  # Everything has been judged since.
        if reason:
            self._reason, self._error = reason, error
        report = self._report(self._error)
        self._emit(PhaseChanged(IDLE))
        if last and not reason and replace(report, seconds=last.seconds) == last:
            return last
        self._emit(RunEnded(report))
        return report

    def _ending_of(self, job: Callable[[], StopReason | None]) -> tuple[StopReason | None, str]:
        try:
            return job(), ""
        except Stopped:
            self._after_stop()
            return StopReason.STOPPED, ""
        except FuzzerError as failure:
            if self._phase == ASKING:
                self._work.disconnect()
            return StopReason.ERROR, str(failure)
        except OSError as failure:
            cause = f"{failure.strerror or failure}: {failure.filename or 'a file'}."
            return StopReason.ERROR, f"{cause}\nCheck the free space and the permissions."
        except Exception as failure:
            return StopReason.ERROR, explained(failure, self._run_folder / "error.log")

    def _after_stop(self) -> None:
        connection = self._work.connection
        if connection and self._phase == ASKING and not self._desk.is_quitting:
            connection.server.interrupt()
            if not connection.server.owned:
                self._emit(Notice("Stopped. The Ollama server may work on at the last prompt for a while."))

    def _report(self, error: str) -> Report:
        suite, progress, score = self._work.suite, self._progress, self._work.score
        if error:
            outcome, summary = Outcome.ERROR, error
        elif not suite:
            outcome, summary = Outcome.INCONCLUSIVE, "The run was stopped before any test ran."
            if broken := self._work.broken():
                outcome, summary = Outcome.COUNTEREXAMPLE, f"{', '.join(sorted(broken))} broke earlier. {summary}"
        elif self._task == "skeleton":
            outcome, summary = (
                Outcome.INCONCLUSIVE,
                f"Wrote {suite.file.path} and the harness beside {suite.judge.harness.handler_path}.",
            )
        else:
            outcome, summary = conclude(suite, progress.rules, self._reason is StopReason.STOPPED)
        return Report(
            target=suite.judge.harness.deployment.target.label if suite else self._work.settings.target,
            test_file=suite.file.path if suite else None,
            outcome=outcome,
            stop_reason=self._reason,
            summary=summary,
            turns=progress.turns,
            seconds=round(self._seconds, 1),
            tokens=progress.tokens,
            properties=suite.verdicts.listed() if suite else progress.properties,
            calls=suite.verdicts.own_calls() if suite else {},
            calculations=suite.verdicts.calculations() if suite else {},
            mutants=score,
        )
