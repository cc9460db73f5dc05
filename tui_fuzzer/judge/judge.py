"""Compiles a test file in the scratch copy, and judges its properties."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.files import write_atomically
from tui_fuzzer.foundry.formatting import formatted
from tui_fuzzer.foundry.scratch import Scratch
from tui_fuzzer.foundry.workspace import Workspace
from tui_fuzzer.harness.model import Harness
from tui_fuzzer.judge.backing import Standing, Tenure
from tui_fuzzer.judge.driver import DRIVER_PATH, ISOLATED, Driver, driver_source
from tui_fuzzer.judge.examination import Effort, Examination
from tui_fuzzer.judge.investigation import Verdict
from tui_fuzzer.judge.reproduction import REPLAY_TEST, title_of, write_reproduction
from tui_fuzzer.judge.survey import Survey
from tui_fuzzer.judge.testable import Testable
from tui_fuzzer.results import CallCount, Diagnostic, Status
from tui_fuzzer.solidity.names import unused


@dataclass(frozen=True)
class Judged:
    testable: Testable
    verdict: Verdict
    reproduction: str | None = None
    """Its path from the project root."""


@dataclass
class Judgement:
    judged: list[Judged] = field(default_factory=list)
    calls: dict[str, CallCount] = field(default_factory=dict)


class Judge:
    def __init__(self, workspace: Workspace, harness: Harness, effort: Effort, run_folder: Path) -> None:
        self.workspace = workspace
        self.harness = harness
        self.effort = effort
        self._run_folder = run_folder
        self._surveys: dict[str, Survey] = {}
        self._compiled: dict[str, Mapping[str, str]] = {}

    def survey(self, path: str, text: str) -> Survey | list[Diagnostic]:
        """Checks names and types, which is quick."""
        overlay = {**self.harness.files, path: text}
        last = self._surveys.get(path)
        with suppress(FuzzerError):
            if last and last.program.sources == self.workspace.project.closure([path], overlay):
                return last
        build = self.workspace.analyse([path], overlay)
        if build.errors:
            return list(build.errors)
        self._surveys[path] = Survey(build, path, self.harness, self.workspace.project.test_dir)
        return self._surveys[path]

    def compile(self, survey: Survey) -> tuple[Scratch, list[Diagnostic]]:
        """Files that were compiled before stay in the build, so that forge's cache for them holds."""
        wanted = {**self._compiled, survey.path: survey.overlay()}
        texts = {path: text for overlay in wanted.values() for path, text in overlay.items()} | survey.overlay()
        overlay = {**self.harness.files, **texts, DRIVER_PATH: driver_source()}
        scratch, errors = self.workspace.compile("tests", [*sorted(wanted), DRIVER_PATH], overlay)
        if not errors:
            self._compiled = wanted
        # The probes keep line numbers, but not offsets.
        return scratch, [Diagnostic(each.file, each.line, each.message, each.code) for each in errors]

    def compile_altered(
        self, surveys: Sequence[Survey], altered: Mapping[str, str]
    ) -> tuple[Scratch, list[Diagnostic]]:
        """The same tests on a changed target, in a build of their own."""
        probed = {path: text for survey in surveys for path, text in survey.overlay().items()}
        overlay = {**self.harness.files, **probed, **altered, DRIVER_PATH: driver_source()}
        return self.workspace.compile(
            "mutants", [*altered, *dict.fromkeys(survey.path for survey in surveys), DRIVER_PATH], overlay
        )

    def deploys(self, scratch: Scratch, survey: Survey) -> bool:
        return Driver(scratch, survey.test_contracts[0].label, has_setup=True).deploys()

    def examine(
        self,
        scratch: Scratch,
        survey: Survey,
        testables: Collection[Testable],
        standing_of: Callable[[Testable], Standing],
        always_explores: bool = False,
        tenure_of: Callable[[Testable], Tenure] = lambda _: Tenure.FRESH,
    ) -> Judgement:
        """With `always_explores` the generated handler makes its calls even if no property needs them."""
        judgement = Judgement()
        fails_on_revert = self.workspace.project.config.fail_on_revert
        for contract in survey.test_contracts:
            examination = Examination(
                scratch, self.harness, survey, contract, self.effort, standing_of, tenure_of, fails_on_revert
            )
            explores = always_explores and survey.inherits_handler(contract) and contract.kind == "contract"
            verdicts = examination.verdicts([each for each in testables if each.contract is contract], explores)
            judgement.judged += [Judged(testable, verdict) for testable, verdict in verdicts]
            judgement.calls = judgement.calls or examination.calls
        failed = [each for each in judgement.judged if each.verdict.failure]
        proven = dict(zip((each.testable for each in failed), self._reproduced(survey, failed), strict=True))
        judgement.judged = [proven.get(each.testable, each) for each in judgement.judged]
        return judgement

    def _reproduced(self, survey: Survey, failed: Sequence[Judged]) -> Iterator[Judged]:
        """A finding is only as good as its reproduction, so each is compiled and rerun."""
        if not failed:
            return
        project = self.workspace.project
        drafts = [
            write_reproduction(project, self.harness, survey, each.testable, each.verdict.failure)
            for each in failed
            if each.verdict.failure
        ]
        texts = formatted(drafts, self.workspace.cancel)
        paths = [f"{project.test_dir}/Reproduction{number}.t.sol" for number in range(len(failed))]
        failing = self._failing(dict(zip(paths, texts, strict=True)))
        for each, path, text in zip(failed, paths, texts, strict=True):
            if path in failing:
                yield replace(each, reproduction=self._saved(title_of(each.testable.name), text))
            else:
                evidence = f"{each.verdict.evidence} It could not be reproduced in a file of its own."
                yield replace(each, verdict=replace(each.verdict, status=Status.SUSPECT, evidence=evidence))

    def still_fails(self, reproduction: str) -> bool:
        project = self.workspace.project
        is_there = (project.root / reproduction).is_file()
        return is_there and bool(self._failing({f"{project.test_dir}/Reproduction0.t.sol": project.read(reproduction)}))

    def _failing(self, files: Mapping[str, str]) -> set[str]:
        scratch, errors = self.workspace.compile("reproductions", list(files), files)
        if errors:
            sound = {path: text for path, text in files.items() if path not in {error.file for error in errors}}
            return self._failing(sound) if sound and sound != files else set()
        # The scratch copy ignores the comment with which a reproduction asks for this.
        is_isolated = any("default.isolate = true" in text for text in files.values())
        results = scratch.test(None, only=[REPLAY_TEST], env=ISOLATED if is_isolated else {})
        return {
            each.contract.rpartition(":")[0]
            for each in results
            if each.name == REPLAY_TEST and each.status == "Failure"
        }

    def _saved(self, title: str, text: str) -> str:
        """An earlier finding's file is never overwritten."""
        others = {
            file.name.removesuffix(".t.sol")
            for file in self._run_folder.glob("*.t.sol")
            if file.read_bytes() != text.encode()
        }
        file = self._run_folder / f"{unused(title[:100], others)}.t.sol"
        write_atomically(file, text)
        return file.relative_to(self.workspace.project.root.resolve()).as_posix()
