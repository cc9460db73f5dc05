import pytest

from benchmarks.projects import make_project
from tests.harness.excuses import EXCUSES, PRELUDE
from tests.support.choosing import choices
from tests.support.running import run

each_excuse = pytest.mark.parametrize("excuse", EXCUSES, ids=lambda excuse: excuse.name)


@pytest.fixture(scope="module")
def chosen(tmp_path_factory, compilers):
    source = PRELUDE + "".join(each.source(variant) for each in EXCUSES for variant in ("correct", "flawed"))
    return choices(tmp_path_factory.mktemp("excuses"), source, compilers)


@each_excuse
def test_what_is_excused_is_said(chosen, excuse):
    choice = chosen[excuse.contract("correct")]
    if excuse.said:
        assert any(excuse.said in each for each in choice.unchecked), choice.unchecked
    else:
        assert {name for name in choice.rules if name.startswith("access_")} <= {"access_hand", "access_pause"}


@each_excuse
def test_the_excuse_leaves_the_rule_for_a_real_bug(chosen, excuse):
    assert chosen[excuse.contract("flawed")].rules.get(excuse.rule) == excuse.status


def ran(root, excuse, variant):
    project = make_project(root, {"src/C.sol": PRELUDE + excuse.source(variant)})
    return run(project, f"src/C.sol:{excuse.contract(variant)}", fuzz_runs=64, keep_going=True)


@pytest.mark.slow
@each_excuse
def test_the_real_bug_is_found(tmp_path, forge, excuse):
    assert ran(tmp_path, excuse, "flawed").statuses[f"testFuzz_{excuse.rule}"] == excuse.status


@pytest.mark.slow
@each_excuse
def test_the_correct_contract_is_not_accused(tmp_path, forge, excuse):
    assert [name for name, status in ran(tmp_path, excuse, "correct").statuses.items() if status.failed] == []
