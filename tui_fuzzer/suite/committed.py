"""Runs the kept tests on the harness that the project has, before a new one takes its place."""

from collections.abc import Callable, Collection
from pathlib import Path

from tui_fuzzer.foundry.confined import TimedOut
from tui_fuzzer.harness.model import Harness
from tui_fuzzer.suite.builtins import builtins_survey
from tui_fuzzer.suite.neighbours import check_neighbours
from tui_fuzzer.suite.suite import Suite
from tui_fuzzer.suite.testfile import TestFile
from tui_fuzzer.suite.verdicts import Verdicts

_UNFINISHED = ["a test that timed out"]


def hidden_failures(
    verdicts_on: Callable[[Harness], Verdicts], folder: Path, committed: Harness, fresh: Harness
) -> list[str]:
    """The properties that fail on the committed harness, and are not known to fail on the fresh one."""
    try:
        before = _judged(verdicts_on(committed), folder, only=None)
        if before.timed_out:
            return _UNFINISHED
        failing = _findings(before)
        hidden = failing - _findings(_judged(verdicts_on(fresh), folder, only=failing)) if failing else set()
    except TimedOut:
        return _UNFINISHED
    # These are run from the disk, and so only on the committed harness.
    check_neighbours(before)
    return sorted(hidden | (_findings(before) - failing))


def _judged(verdicts: Verdicts, folder: Path, only: Collection[str] | None) -> Suite:
    """The test file, and the built-in properties or `only` some of them."""
    judge, survey = verdicts.judge, builtins_survey(verdicts.judge)
    file = TestFile(judge.workspace.project, judge.harness)
    verdicts.ledger = file.ledger
    if testables := [each for each in survey.testables if only is None or each.name in only]:
        verdicts.reach(judge.compile(survey)[0], survey, testables)
    suite = Suite(file, verdicts, lambda _: None, folder, [])
    suite.run()
    return suite


def _findings(suite: Suite) -> set[str]:
    return {each.name for each in suite.verdicts.listed() if each.is_finding}
