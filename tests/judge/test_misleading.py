"""Tests that forge alone would misjudge. In cases/, a comment before each says what it must come to:

// expect STATUS [as STANDING] [of TENURE] [on Handler.function][: words of the evidence or the story]
"""

import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest

from benchmarks.projects import make_project
from tests.judge.judging import add_forge_std, judged, judging
from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.judge.backing import Standing, Tenure
from tui_fuzzer.toolchain.forge import fetch_forge

FOLDER = Path(__file__).parent / "cases"
EXPECTATION = re.compile(
    r"// expect (\w+)(?: as (\w+))?(?: of (\w+))?(?: on ([\w.]+))?(?:: (.*))?$"
    r"(?=(?:\s*//.*)*\s*(?:abstract )?\w+ (\w+))",
    re.M,
)
QUICK = [
    ("plain", None),
    ("stateful", None),
    ("copy", None),
    ("tenure", None),
    ("caught", None),
    ("forge_std", "1.2.0"),
]
FILES = [*QUICK, ("forge_std", "1.9.7")]


@dataclass(frozen=True)
class Case:
    status: str
    standing: str
    tenure: str
    handler_function: str
    words: str
    name: str

    def covers(self, testable):
        is_here = self.name in (testable.contract.name, testable.node["name"])
        return is_here and (not self.handler_function or self.handler_function == testable.name)


def cases_in(file):
    return [Case(*found) for found in EXPECTATION.findall((FOLDER / f"{file}.sol").read_text())]


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory, compilers):
    """Judges each file once for each forge."""

    def of(file, library, forge_version):
        root = make_project(tmp_path_factory.mktemp(file), {"src/Bank.sol": (FOLDER / "Bank.sol").read_text()})
        text = (FOLDER / f"{file}.sol").read_text()
        if library:
            text = text.replace("DSTestOrAssertions", add_forge_std(root, library))
        cases = cases_in(file)

        def standing_of(testable):
            return Standing(next((each.standing for each in cases if each.covers(testable)), "") or "proposed")

        def tenure_of(testable):
            return Tenure(next((each.tenure for each in cases if each.covers(testable)), "") or "fresh")

        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("TUI_FUZZER_FORGE", str(fetch_forge(CancelToken(), version=forge_version)))
            with judging(root, "src/Bank.sol", compilers) as judge:
                return judged(judge, "test/Cases.t.sol", text, standing_of, tenure_of)

    @cache
    def tried_once(*arguments):
        """Or each case of a file that does not compile would compile it again."""
        try:
            return of(*arguments)
        except Exception as error:
            return error

    def results(*arguments):
        if isinstance(found := tried_once(*arguments), Exception):
            raise found
        return found

    return results


def mismatch(case, results):
    found = next((each for each in results if case.covers(each.testable)), None)
    if not found:
        return f"{case.name}: no verdict"
    said = " ".join([found.verdict.evidence, *found.verdict.story])
    is_right = found.verdict.status == case.status and case.words.lower() in said.lower()
    has_no_calls = len(found.verdict.story) == 1 and not found.verdict.failure
    is_proven = bool(found.reproduction) == (found.verdict.status.failed and not has_no_calls)
    return "" if is_right and is_proven else f"{case.name} {case.handler_function}: {found.verdict.status}: {said}"


@pytest.mark.parametrize(
    ("file", "library", "case"),
    [
        pytest.param(file, library, case, id="-".join(filter(None, [library, case.name, case.handler_function])))
        for file, library in QUICK
        for case in cases_in(file)
    ],
)
def test_status(verdicts, file, library, case):
    assert not mismatch(case, verdicts(file, library, "1.7.1"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("file", "library", "forge_version"), [("forge_std", "1.9.7", "1.7.1"), *((*each, "1.5.1") for each in FILES)]
)
def test_statuses_on_other_versions(verdicts, file, library, forge_version):
    results = verdicts(file, library, forge_version)
    assert not [found for case in cases_in(file) if (found := mismatch(case, results))]


@pytest.mark.parametrize("file", dict(FILES))
def test_every_expectation_is_read(file):
    assert len(cases_in(file)) == (FOLDER / f"{file}.sol").read_text().count("// expect")
