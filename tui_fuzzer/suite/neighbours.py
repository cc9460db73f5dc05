"""The other tests that were kept for this target: saved reproductions, and the user's files that use the harness."""

import re
from contextlib import suppress
from pathlib import PurePosixPath

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.foundry.confined import TimedOut
from tui_fuzzer.foundry.forge_json import TestResult
from tui_fuzzer.judge.campaign import DEPTH
from tui_fuzzer.judge.reproduction import REPLAY_TEST, title_of
from tui_fuzzer.results import Origin, Property, Status
from tui_fuzzer.solidity.syntax import imported_paths
from tui_fuzzer.suite.suite import Suite
from tui_fuzzer.text import one_line, shorten

_DOUBT = "neighbours"


def check_neighbours(suite: Suite) -> None:
    """Forge runs them as they are. Only failures are listed: nothing shows that a pass checked anything."""
    verdicts, judged_elsewhere = suite.verdicts, ("", suite.file.path, *suite.judge.harness.files)
    suite.doubts.pop(_DOUBT, None)
    failures = _failures(suite, paths) if (paths := _neighbours(suite)) else []
    staying = {name: each for name, each in verdicts.properties.items() if each.file in judged_elsewhere}
    verdicts.properties = staying | {each.name: each for each in failures}


def _neighbours(suite: Suite) -> list[str]:
    project, harness = suite.judge.workspace.project, suite.judge.harness
    texts = {}
    for file in sorted((project.root / project.test_dir).rglob("*.sol")):
        path = file.relative_to(project.root).as_posix()
        if path != suite.file.path and path not in harness.files:
            with suppress(FuzzerError):  # An unrelated file must not stop the run.
                texts[path] = project.read(path)
    imports = {path: {project.resolve_import(path, each) for each in imported_paths(texts[path])} for path in texts}
    found = [suite.file.path, *harness.handler_paths]
    for used in found:  # Grows as it goes.
        found += [path for path in texts if used in imports[path] and path not in found]
    reproductions = [
        path
        for path, text in texts.items()
        if REPLAY_TEST in text and harness.deployment.target.path in imports[path] and not _is_dismissed(suite, path)
    ]
    return sorted({*found, *reproductions} & texts.keys())


def _is_dismissed(suite: Suite, reproduction: str) -> bool:
    """A reproduction is named after its finding, and falls with it."""
    titles = map(title_of, suite.file.ledger.dismissed)
    return any(re.fullmatch(rf"{re.escape(title)}(Regression)?\d*", _stem(reproduction)) for title in titles)


def _failures(suite: Suite, paths: list[str]) -> list[Property]:
    scratch, errors = suite.judge.workspace.compile("neighbours", paths)
    if errors:
        suite.doubts[_DOUBT] = f"{errors[0].file or paths[0]} does not compile: {_brief(errors[0].message)}"
        return []
    effort = suite.judge.effort
    campaign = {"FOUNDRY_INVARIANT_RUNS": str(effort.runs), "FOUNDRY_INVARIANT_DEPTH": str(DEPTH)}
    try:
        results = scratch.test(None, env=campaign, seed=effort.seed, fuzz_runs=effort.runs)
    except TimedOut:
        suite.doubts[_DOUBT] = f"The tests in {', '.join(paths)} timed out."
        return []
    failures = (_as_property(each) for each in results if each.status == "Failure")
    return [each for each in failures if each.file in paths]


def _as_property(failure: TestResult) -> Property:
    """Any test but a reproduction may only lack what the sandbox denies, such as a fork."""
    path, is_reproduction = failure.contract.rpartition(":")[0], failure.name == REPLAY_TEST
    return Property(
        name=f"{_stem(path)}.{failure.name}",
        statement=f"{failure.name} in {path} passes.",
        origin=Origin.USER,
        status=Status.BROKEN if is_reproduction else Status.SUSPECT,
        reproduction=path if is_reproduction else None,
        evidence=f"Forge fails it: {_brief(failure.reason) or 'it reverts'}",
        file=path,
        line=1,
    )


def _stem(path: str) -> str:
    return PurePosixPath(path).name.partition(".")[0]


def _brief(message: str) -> str:
    return shorten(one_line(message), 200)
