"""From a target to a suite whose harness deploys and whose built-in properties are judged."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.events import Emit, ForgeRan, HarnessReady, Notice, PhaseChanged
from tui_fuzzer.foundry.confined import TimedOut
from tui_fuzzer.foundry.target import describe_errors
from tui_fuzzer.foundry.workspace import Workspace
from tui_fuzzer.harness.builtins.liveness import LIVENESS, has_own_effect, live_in
from tui_fuzzer.harness.generate import generate_harness, set_liveness
from tui_fuzzer.harness.handler import signature_of
from tui_fuzzer.harness.model import Harness
from tui_fuzzer.judge.examination import Effort
from tui_fuzzer.judge.judge import Judge
from tui_fuzzer.judge.survey import Survey, Testable
from tui_fuzzer.results import Diagnostic, Property
from tui_fuzzer.settings import Settings
from tui_fuzzer.solidity.contract import Contract
from tui_fuzzer.suite.feedback import forge_text
from tui_fuzzer.suite.ledger import Ledger
from tui_fuzzer.suite.memory import Memory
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
        claim_harness(project, target.name, target.label)
        memory = Memory.load(self._memory_file) if self.reuses_passes else Memory()
        tried: list[Verdicts] = []

        def deploys(harness: Harness) -> bool:
            check_function(harness, settings.function)
            judge = Judge(
                self.workspace,
                harness,
                Effort(settings.fuzz_runs, settings.seed or 0, settings.function),
                self.run_folder,
            )
            tried.append(Verdicts(judge, Ledger(target=target.label), memory))
            survey = judge.survey(harness.builtins_path, harness.files[harness.builtins_path])
            if not isinstance(survey, Survey):
                return _blame(harness, survey)
            if tried[-1].has_counted(survey):
                return True
            scratch, errors = judge.compile(survey)
            return _blame(harness, errors) if errors else judge.deploys(scratch, survey)

        harness = generate_harness(self.workspace, target, settings.fixture, settings.builtins, deploys)
        file, verdicts = TestFile(project, harness), tried[-1]
        verdicts.ledger = file.ledger
        own_files = sorted(
            (path for path in harness.files if f"/fuzz/{target.name}/" in path and (project.root / path).exists()),
            reverse=True,
        )
        functions = tuple(dict.fromkeys(each.function.abi.name for each in harness.actions if each.function))
        self.emit(
            HarnessReady(target.label, target.path, file.path, tuple(own_files), functions, active_sandbox().name)
        )
        if file.is_displaced:
            self.emit(Notice(f"{project.test_dir}/Fuzz.t.sol is left alone. This run uses {file.path}."))
        return Suite(file, verdicts, self.emit, self.run_folder, self.versions)

    def check_builtins(self, suite: Suite) -> None:
        """The campaign also counts the handler's calls, so it runs even if there is nothing built in."""
        judge, verdicts = suite.judge, suite.verdicts
        self.emit(PhaseChanged("fuzzing"))
        before = verdicts.in_file(judge.harness.builtins_path)
        try:
            is_new = not verdicts.has_counted(builtins_survey(judge))
            properties = self._judge_builtins(suite, liveness=False)
            if self.settings.builtins and not judge.effort.focus:
                if is_new:
                    self._choose_liveness(suite)
                properties += self._judge_builtins(suite, liveness=True)
        except TimedOut as error:
            suite.builtins_timed_out = True
            self.emit(Notice(str(error), "warning"))
            return
        suite.builtins_timed_out = False
        verdicts.retire({each.name for each in before} - {each.name for each in properties})
        if properties:
            self.emit(ForgeRan(forge_text(judge.harness.builtins_path, properties)))
        suite.publish()

    def _judge_builtins(self, suite: Suite, liveness: bool) -> list[Property]:
        judge, verdicts = suite.judge, suite.verdicts
        survey = builtins_survey(judge)
        chosen = in_scope(survey, judge) if self.settings.builtins else []
        testables = [each for each in chosen if each.name.startswith(LIVENESS) == liveness]
        is_known = verdicts.has_counted(survey) and verdicts.recalls(survey, testables)
        return verdicts.reach(None if is_known else judge.compile(survey)[0], survey, testables, explores=not liveness)

    def _choose_liveness(self, suite: Suite) -> None:
        """Only what succeeds often, so that the test's own short search is sure to find a way."""
        judge, calls = suite.judge, suite.verdicts.calls
        known = live_in(judge.harness.files[judge.harness.builtins_path])
        effective = (each for each in judge.harness.study.changers if has_own_effect(judge.harness.study, each))
        counts = {signature: calls[signature] for signature in map(signature_of, effective) if signature in calls}
        # One that is already there has a lower bar, so that the file does not change with the seed.
        often = {
            each for each, count in counts.items() if count.ok > max(4, count.reverted / (40 if each in known else 20))
        }
        if often != known:
            judge.harness = set_liveness(self.workspace, judge.harness, often)
        # A call may have succeeded only by doing nothing. That is no finding, so its test just goes.
        survey = builtins_survey(judge)
        tests = {each.name: live_in(survey.program.text_of(each.node)) for each in survey.testables}
        names = [name for name in tests if name.startswith(LIVENESS)]
        results = judge.compile(survey)[0].test(survey.test_contracts[0].name, only=names) if names else []
        if dead := {signature for each in results if not each.passed for signature in tests.get(each.name, ())}:
            judge.harness = set_liveness(self.workspace, judge.harness, often - dead)

    def save_memory(self, suite: Suite) -> None:
        suite.verdicts.memory.save(self._memory_file)

    @property
    def _memory_file(self) -> Path:
        return self.workspace.folder / "passes.json"


def builtins_survey(judge: Judge) -> Survey:
    survey = judge.survey(judge.harness.builtins_path, judge.harness.files[judge.harness.builtins_path])
    if not isinstance(survey, Survey):
        raise FuzzerError(f"The harness does not compile:\n{describe_errors(survey)}", "Fix that, then run again.")
    return survey


def in_scope(survey: Survey, judge: Judge) -> list[Testable]:
    focus = judge.effort.focus
    return [each for each in survey.testables if not (focus and each.about) or each.about.startswith(f"{focus}(")]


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


def _blame(harness: Harness, errors: Sequence[Diagnostic]) -> bool:
    """An error in the setup is the deployment's to explain."""
    ours = [error for error in errors if error.file in (harness.handler_path, harness.builtins_path)]
    if ours and len(ours) == len(errors):
        remedy = "If you edited that file, correct it, or delete it to have it generated afresh."
        raise FuzzerError(f"The harness does not compile:\n{describe_errors(ours)}", remedy)
    return False
