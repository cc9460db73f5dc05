"""Which built-in properties are chosen for contracts, without deploying or running anything."""

import re
from dataclasses import dataclass

from benchmarks.projects import make_project
from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.foundry.project import Project
from tui_fuzzer.foundry.workspace import Workspace
from tui_fuzzer.harness.builtins import unchecked, write_builtins
from tui_fuzzer.harness.builtins.confidence import INFERRED_MARK
from tui_fuzzer.harness.deploy.layout import Layout
from tui_fuzzer.harness.model import GUESS_MARK, RESTATEMENT_MARK, Deployment
from tui_fuzzer.harness.study.study import Study


@dataclass
class Choice:
    rules: dict[str, str]
    """By name: `snapshot`, or the gravest status that its failure can have."""
    unchecked: list[str]
    covered: frozenset
    text: str


def _gravest(comment):
    if RESTATEMENT_MARK in comment:
        return "snapshot"
    return "suspect" if GUESS_MARK in comment and INFERRED_MARK not in comment else "broken"


def choices(root, source, compilers):
    """By the name of each contract in the source."""
    cancel = CancelToken()
    project = Project.containing(make_project(root, {"src/All.sol": source}), cancel)
    with Workspace(project, "all", compilers, cancel, 120) as workspace:
        build = workspace.analyse(["src/All.sol"])
    assert build.errors == ()
    found = {}
    for contract in build.contracts("src/All.sol"):
        deployment, study = Deployment(contract, contract, "Setup", "Setup.sol", {}), Study(contract)
        text, covered = write_builtins(Layout(project, contract.name), deployment, study, True)
        commented = re.findall(r"((?: *///.*\n)+) *function testFuzz_(\w+)", text)
        rules = {name: _gravest(comment) for comment, name in commented}
        found[contract.name] = Choice(rules, unchecked(deployment, study), covered, text)
    return found
