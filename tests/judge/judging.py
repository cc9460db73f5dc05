"""A judge for one target, with no suite around it."""

import shutil
from contextlib import contextmanager

from benchmarks.projects import install_forge_std, npm_package
from tests.support.projects import opened
from tui_fuzzer.harness.generate import generate_harness
from tui_fuzzer.judge.backing import Standing, Tenure
from tui_fuzzer.judge.examination import Effort
from tui_fuzzer.judge.judge import Judge
from tui_fuzzer.judge.survey import Survey


@contextmanager
def judging(root, target, compilers, builtins=False):
    with opened(root, target, compilers) as (workspace, contract):
        harness = generate_harness(workspace, contract, None, builtins, deploys=lambda _: True)
        yield Judge(workspace, harness, Effort(runs=32, seed=1), root.resolve() / ".tui-fuzzer/runs/1")


def judged(judge, path, text, standing_of=lambda _: Standing.PROPOSED, tenure_of=lambda _: Tenure.FRESH):
    survey = judge.survey(path, text)
    assert isinstance(survey, Survey), survey
    scratch, errors = judge.compile(survey)
    assert not errors
    return judge.examine(scratch, survey, survey.testables, standing_of, tenure_of=tenure_of).judged


def judged_builtins(judge):
    survey = judge.survey(judge.harness.builtins_path, judge.harness.files[judge.harness.builtins_path])
    scratch, errors = judge.compile(survey)
    assert not errors
    testables = [each for each in survey.testables if not each.is_restatement]
    return judge.examine(
        scratch, survey, testables, lambda each: Standing.UNSURE if each.is_guess else Standing.CERTAIN, True
    )


def add_forge_std(root, version):
    """Returns the name of its contract of assertions."""
    if version == "1.9.7":
        install_forge_std(root)
        return "StdAssertions"
    source = npm_package("@uniswap/v4-core", "1.0.2") / "lib/openzeppelin-contracts/lib/forge-std"
    shutil.copytree(source, root / "lib/forge-std")
    return "DSTest"
