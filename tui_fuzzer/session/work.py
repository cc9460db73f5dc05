"""The steps of a run, in the order in which they build on each other. Each is done when it is first needed."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from msgspec.structs import replace

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.events import Emit, MutantsJudged, Notice, PhaseChanged, TurnStarted
from tui_fuzzer.foundry.config import read_config
from tui_fuzzer.foundry.project import Project
from tui_fuzzer.foundry.root import split_target
from tui_fuzzer.foundry.target import load_target
from tui_fuzzer.foundry.workspace import Workspace
from tui_fuzzer.mutation.measure import Mutation
from tui_fuzzer.results import MutationScore, Property, Status, StopReason
from tui_fuzzer.session.connection import Connection, connect
from tui_fuzzer.session.inbox import Inbox
from tui_fuzzer.session.progress import Progress
from tui_fuzzer.session.proposer import Proposer
from tui_fuzzer.settings import NO_MODEL, Settings
from tui_fuzzer.suite import decisions
from tui_fuzzer.suite.builtins import Builtins
from tui_fuzzer.suite.neighbours import check_neighbours
from tui_fuzzer.suite.opening import Opener
from tui_fuzzer.suite.suite import Suite
from tui_fuzzer.toolchain.solc import Compilers

_SURVIVORS_PER_TURN = 6


def _saved_builtins(suite: Suite) -> bytes | None:
    file = suite.judge.workspace.project.root / suite.judge.harness.builtins_path
    return file.read_bytes() if file.is_file() else None


class Work:
    def __init__(
        self,
        settings: Settings,
        root: Path,
        run_folder: Path,
        progress: Progress,
        inbox: Inbox,
        emit: Emit,
        cancel: CancelToken,
        reuses_passes: bool,
    ) -> None:
        self.settings = settings
        self.turn_cap = settings.max_turns + (progress.turns if progress.turns >= settings.max_turns else 0)
        self.suite: Suite | None = None
        self.connection: Connection | None = None
        self.score: MutationScore | None = None
        self.judgements = 0
        """How often the files were judged because they had changed, or on request."""
        self._root = root
        self._run_folder = run_folder
        self._progress = progress
        self._inbox = inbox
        self._emit = emit
        self._cancel = cancel
        self._reuses_passes = reuses_passes
        self._tools, self._model = ExitStack(), ExitStack()
        self._workspace: Workspace | None = None
        self._proposer: Proposer | None = None
        self._has_builtins = False
        self._builtins_at_opening: bytes | None = None
        self._has_failed_to_open = False

    def close(self) -> None:
        self._model.close()
        self._tools.close()

    def change(self, **changes: object) -> None:
        """Take up new settings, and drop whatever was built on the old ones."""
        self.settings, self._proposer = replace(self.settings, **changes), None
        self._progress.has_moved_to_claims, self._progress.habits.useless_turns = False, 0
        if "model" in changes:
            self.disconnect()
        if "function" in changes or "accept_changes" in changes:
            self.suite = None

    def disconnect(self) -> None:
        """The next turn connects afresh, and starts our own server again if need be."""
        self._model.close()
        self.connection = self._proposer = None

    def opened(self, with_model: bool = True) -> Suite:
        """A harness that deploys, and the test file."""
        if self.suite is None:
            self._emit(PhaseChanged("reading the target"))
            self._proposer, self._has_builtins = None, False
            self._has_failed_to_open = False
            try:
                target = load_target(self._open_workspace(), *split_target(self.settings.target))
                if with_model:
                    self._connect()
                suite = self._opener().open(target)
                self._carry_out_decisions(suite)
            except FuzzerError:
                self._has_failed_to_open = True
                raise
            self.suite, self._builtins_at_opening = suite, _saved_builtins(suite)
            self.suite.inherit(self._earlier_verdicts())
        return self.suite

    def judged(self, afresh: bool = False) -> Suite:
        """Every property has a verdict on the files as they are now."""
        try:
            return self._judge_all(afresh)
        finally:
            # Consent covers the change that the user saw, and no later one.
            self.settings = replace(self.settings, accept_changes=False)

    def _judge_all(self, afresh: bool) -> Suite:
        if self.suite and self._has_changed(self.suite):
            self.suite = None
        suite, failed = self.opened(), [each for each in self._earlier_verdicts() if each.file and each.status.failed]
        if afresh:
            suite.verdicts.forget()
        suite.take_edits()
        if not self._has_builtins or (afresh and suite.builtins_timed_out):
            Builtins(suite, self._emit, self.settings.builtins).check()
            self._has_builtins = True
        if afresh or suite.judged_text != suite.file.text:
            check_neighbours(suite)
            suite.run()
            self.judgements += 1
            self._opener().save_memory(suite)
            now = suite.verdicts.properties
            if fixed := [each.name for each in failed if each.name in now and now[each.name].status is Status.HOLDS]:
                self._emit(Notice(f"Fixed: {', '.join(fixed)} no longer {'fails' if len(fixed) == 1 else 'fail'}."))
        return suite

    def notice_saved(self, path: str) -> None:
        """Our own writes are announced too, and must not start work that the user has stopped."""
        if self.suite:
            is_news = self.suite.file.is_stale or self._has_changed(self.suite)
        else:
            is_news = self._has_failed_to_open or path == split_target(self.settings.target)[0]
        if is_news:
            self.judged()

    def turns(self, between: Callable[[], object], known: set[str]) -> StopReason:
        """Lets the model propose until something ends the run. `known` counterexamples do not."""
        while True:
            between()
            suite = self.judged()
            if self.broken() - known and not self.settings.keep_going:
                return StopReason.COUNTEREXAMPLE
            if suite.awaits_user:
                self._emit(Notice(f"No test can be added until you make {suite.file.path} compile.", "warning"))
                return StopReason.FINISHED
            proposer = self._ready_proposer()
            if not (proposer and proposer.has_more):
                return StopReason.FINISHED
            if self._progress.turns >= self.turn_cap:
                return StopReason.TURN_CAP
            self._emit(TurnStarted(self._progress.turns + 1, self.turn_cap))
            if ending := proposer.turn():
                self.judged()
                return ending

    def mutate(self, between: Callable[[], object]) -> StopReason:
        """Measures, then shows the model what survives for as long as turns and survivors last."""
        mutation, shown = Mutation(self.judged(), self._emit), set()
        while True:
            self.score = mutation.measure()
            self._emit(MutantsJudged(self.score))
            between()
            survivors = {each.line: each for each in self.score.survivors if each.line not in shown}
            batch = list(survivors.values())[:_SURVIVORS_PER_TURN]
            proposer = self._ready_proposer()
            if not (batch and proposer) or (self.broken() and not self.settings.keep_going):
                return StopReason.FINISHED
            if self._progress.turns >= self.turn_cap:
                return StopReason.TURN_CAP
            shown |= {each.line for each in batch}
            self._emit(TurnStarted(self._progress.turns + 1, self.turn_cap))
            if proposer.turn([(each, mutation.function_at(each)) for each in batch]) is StopReason.LOOP:
                return StopReason.LOOP

    def ask_more(self) -> None:
        if self._proposer:
            self._proposer.ask_more()

    def broken(self) -> set[str]:
        found = self._progress.properties
        return {each.name for each in found if each.status is Status.BROKEN and each.file and each.dismissed is None}

    def _earlier_verdicts(self) -> list[Property]:
        """An accepted snapshot starts afresh: its old reproduction would go on failing."""
        return [each for each in self._progress.properties if not (each.snapshot and self.settings.accept_changes)]

    def _carry_out_decisions(self, suite: Suite) -> None:
        if self.settings.accept_changes:
            decisions.accept_losses(suite)
        if functions := self.settings.waive:
            self._emit(Notice(f"Waived {', '.join(decisions.waive(suite, functions))}."))
            self.settings = replace(self.settings, waive=())

    def _open_workspace(self) -> Workspace:
        if self._workspace is None:
            project = Project(self._root, read_config(self._root, self._cancel))
            compilers = self._tools.enter_context(
                Compilers(self._cancel, lambda step: self._emit(PhaseChanged(f"fetching {step.label}")))
            )
            workspace = Workspace(
                project, split_target(self.settings.target)[0], compilers, self._cancel, self.settings.timeout
            )
            self._workspace = self._tools.enter_context(workspace)
        return self._workspace

    def _opener(self) -> Opener:
        return Opener(
            self._open_workspace(),
            self.settings,
            self._emit,
            self._run_folder,
            self._progress.versions,
            self._reuses_passes,
        )

    def _connect(self) -> None:
        if self.connection is None and self.settings.model != NO_MODEL:
            self.connection = self._model.enter_context(connect(self.settings, self._cancel))

    def _ready_proposer(self) -> Proposer | None:
        self._connect()
        if self._proposer is None and self.connection and self.suite:
            self._proposer = Proposer(
                self.connection, self.suite, self._progress, self._inbox, self.settings.mode, self._emit
            )
        return self._proposer

    def _has_changed(self, suite: Suite) -> bool:
        """Whether the target or the harness on disk is no longer what was judged."""
        harness, project = suite.judge.harness, suite.judge.workspace.project
        saved = dict(harness.files)
        # New built-in properties are saved only once they have been judged.
        if not (self.settings.builtins and self._has_builtins):
            del saved[harness.builtins_path]
            if not self._has_builtins and _saved_builtins(suite) != self._builtins_at_opening:
                return True
        try:
            return any(
                project.read(path) != text
                for path, text in {**harness.deployment.target.program.sources, **saved}.items()
            )
        except FuzzerError:
            return True
