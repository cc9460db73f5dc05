"""Runs the kept tests on the harness that the project has, before a new one takes its place."""

from collections.abc import Callable, Collection

from tui_fuzzer.foundry.confined import TimedOut
from tui_fuzzer.harness.model import Harness
from tui_fuzzer.judge.survey import Survey
from tui_fuzzer.suite.testfile import TestFile
from tui_fuzzer.suite.verdicts import Verdicts


def hidden_failures(verdicts_on: Callable[[Harness], Verdicts], committed: Harness, fresh: Harness) -> list[str]:
    """The properties that fail on the committed harness, and would not on the fresh one."""
    try:
        failing = _findings(verdicts_on(committed), only=None)
        return sorted(failing - _findings(verdicts_on(fresh), only=failing)) if failing else []
    except TimedOut:
        return ["any property that timed out"]


def _findings(verdicts: Verdicts, only: Collection[str] | None) -> set[str]:
    judge, harness = verdicts.judge, verdicts.judge.harness
    file = TestFile(judge.workspace.project, harness)
    verdicts.ledger = file.ledger
    for path, text in ((harness.builtins_path, harness.files[harness.builtins_path]), (file.path, file.text)):
        survey = judge.survey(path, text)
        if not isinstance(survey, Survey):
            continue  # The run itself reports a test file that does not compile.
        # A failure inside a user's handler is named after the handler's function, and found through the invariants.
        is_narrowed = only is not None and path == harness.builtins_path
        testables = [each for each in survey.testables if not is_narrowed or each.name in (only or ())]
        if testables:
            scratch, errors = judge.compile(survey)
            if not errors:
                verdicts.reach(scratch, survey, testables)
    return {each.name for each in verdicts.listed() if each.is_finding}
