"""From a target to a suite whose harness deploys."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.events import Emit, HarnessReady, Notice, PhaseChanged
from tui_fuzzer.foundry.workspace import Workspace
from tui_fuzzer.harness.errors import Uncompilable
from tui_fuzzer.harness.generate import generate_harness
from tui_fuzzer.harness.handler import signature_of
from tui_fuzzer.harness.model import Harness
from tui_fuzzer.judge.examination import Effort
from tui_fuzzer.judge.judge import Judge
from tui_fuzzer.settings import Settings
from tui_fuzzer.solidity.contract import Contract
from tui_fuzzer.suite.builtins import builtins_survey
from tui_fuzzer.suite.committed import hidden_failures
from tui_fuzzer.suite.ledger import Ledger
from tui_fuzzer.suite.memory import Memory
from tui_fuzzer.suite.renaming import follow_rename
from tui_fuzzer.suite.suite import Suite
from tui_fuzzer.suite.testfile import TestFile, claim_harness
from tui_fuzzer.suite.verdicts import Verdicts
from tui_fuzzer.toolchain.sandbox import active_sandbox


@dataclass
class Opener:
    workspace: Workspace
    settings: Settings
    emit: Emit
    run_folder: Path
    versions: list[str]
    reuses_passes: bool

    def open(self, target: Contract) -> Suite:
        """Writes the harness and the test file, and judges nothing yet."""
        project, settings = self.workspace.project, self.settings
        self.emit(PhaseChanged("deploying"))
        self._warn(follow_rename(project, target, settings.accept_changes))
        claim_harness(project, target.name, target.label)
        memory = Memory.load(self._memory_file) if self.reuses_passes else Memory()
        trial_folder = self.workspace.folder.resolve() / "trial"
        tried: list[Verdicts] = []

        def verdicts_on(harness: Harness, folder: Path) -> Verdicts:
            effort = Effort(settings.fuzz_runs, settings.seed or 0, settings.function)
            return Verdicts(Judge(self.workspace, harness, effort, folder), Ledger(target=target.label), memory)

        def deploys(harness: Harness) -> bool:
            check_function(harness, settings.function)
            tried.append(verdicts_on(harness, self.run_folder))
            return _deploys(tried[-1])

        def on_trial(harness: Harness) -> Verdicts:
            self.emit(PhaseChanged("fuzzing"))
            return verdicts_on(harness, trial_folder)

        harness = generate_harness(
            self.workspace,
            target,
            settings.fixture,
            settings.builtins,
            deploys,
            focus=settings.function,
            accepts_changes=settings.accept_changes,
            hidden_failures=partial(hidden_failures, on_trial, trial_folder),
        )
        file = TestFile(project, harness)
        # The judge that deployed it has it compiled already.
        verdicts = next(each for each in reversed(tried) if each.judge.harness.files == harness.files)
        verdicts.judge.harness, verdicts.ledger = harness, file.ledger
        own_files = sorted(
            (path for path in harness.files if f"/fuzz/{target.name}/" in path and (project.root / path).exists()),
            reverse=True,
        )
        functions = tuple(dict.fromkeys(each.function.abi.name for each in harness.actions if each.function))
        self.emit(
            HarnessReady(target.label, target.path, file.path, tuple(own_files), functions, active_sandbox().name)
        )
        self._warn(harness.notes)
        if file.is_displaced:
            self.emit(Notice(f"{project.test_dir}/Fuzz.t.sol is left alone. This run uses {file.path}."))
        return Suite(file, verdicts, self.emit, self.run_folder, self.versions)

    def save_memory(self, suite: Suite) -> None:
        suite.verdicts.memory.save(self._memory_file)

    def _warn(self, notes: Sequence[str]) -> None:
        for note in notes:
            self.emit(Notice(note, "warning"))

    @property
    def _memory_file(self) -> Path:
        return self.workspace.folder / "passes.json"


def check_function(harness: Harness, name: str | None) -> None:
    deployed = harness.deployment.deployed
    names = [each.abi.name for each in (*deployed.functions, *harness.study.changers)]
    if name and name not in names:
        callable_names = dict.fromkeys(
            signature_of(each.function).partition("(")[0] for each in harness.actions if each.function
        )
        raise FuzzerError(
            f"{harness.deployment.target.name} has no function {name}.", f"Name one of: {', '.join(callable_names)}."
        )


def _deploys(verdicts: Verdicts) -> bool:
    judge, survey = verdicts.judge, builtins_survey(verdicts.judge)
    if verdicts.has_counted(survey):
        return True
    scratch, errors = judge.compile(survey)
    if errors:
        raise Uncompilable(errors)
    return judge.deploys(scratch, survey)
