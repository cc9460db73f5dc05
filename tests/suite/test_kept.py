"""Tests in the file outlive the code that they were written for."""

import json
import shutil
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.projects import plain_forge
from tests.support.faults import FAULTS, fault_project
from tests.support.live import TEST_FILE, live
from tests.support.running import run
from tests.support.scripted_ollama import ScriptedOllama, write
from tui_fuzzer import commands
from tui_fuzzer.results import Status
from tui_fuzzer.runs import new_run
from tui_fuzzer.settings import Settings
from tui_fuzzer.solidity.members import members_of, parts_of
from tui_fuzzer.suite.ledger import FORMAT, Ledger
from tui_fuzzer.suite.namesakes import beside_the_kept

BANK, LEDGER, SETS_LIMIT = "src/Bank.sol", "test/fuzz/Bank/ledger.json", "testFuzz_ownerSetsLimit"
FORMAT_1 = Path(__file__).parent.parent / "fixtures/ledger-format-1"
LIMIT_TEST = f"""function {SETS_LIMIT}(uint96 l) public {{ setAsAdmin(l); assertEq(target.limit(), l); }}
function setAsAdmin(uint256 l) internal {{ vm.prank(admin); target.setLimit(l); }}"""
OTHER_TEST = "function test_other() public view { assertEq(target.total(), 0); }"


def bank(root, *proposals, **changes):
    changes = {"builtins": False, "fuzz_runs": 16, **changes}
    if not proposals:
        return run(root, BANK, **changes)
    with ScriptedOllama(*map(write, proposals)) as ollama:
        return run(root, BANK, ollama, mode="tools", keep_going=True, **changes)


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


def lock_out_the_owner(root):
    shutil.copy(FAULTS / "bug-deletes-its-property/Bank.owner.txt", root / BANK)


@pytest.fixture(scope="module")
def committed(tmp_path_factory):
    root = fault_project(tmp_path_factory.mktemp("committed"), "bug-deletes-its-property")
    assert bank(root, LIMIT_TEST).report.outcome == "held"
    return root


@pytest.fixture
def clone(committed, tmp_path):
    return shutil.copytree(committed, tmp_path / "clone", ignore=shutil.ignore_patterns(".tui-fuzzer"))


def test_a_test_that_held_and_now_reverts_stays_and_fails(clone):
    lock_out_the_owner(clone)
    ran = bank(clone, OTHER_TEST)

    assert ran[SETS_LIMIT].status.failed
    assert ran["test_other"].status is Status.HOLDS
    assert ran.report.outcome.exit_code in (1, 3)
    assert SETS_LIMIT in (clone / TEST_FILE).read_text()


def test_a_later_version_lands_beside_a_test_that_holds(clone):
    before = {each.text for each in members_of((clone / TEST_FILE).read_text())}
    weaker = LIMIT_TEST.replace("assertEq(target.limit(), l)", "assertGe(target.limit(), l)")
    through_its_helper = LIMIT_TEST.replace("vm.prank(admin);", "vm.assume(l > 0); vm.prank(admin);")
    whole_file = f"contract FuzzTest is BankHandler {{\n{OTHER_TEST}\n}}"

    ran = bank(clone, weaker, through_its_helper, whole_file)

    assert before <= {each.text for each in members_of((clone / TEST_FILE).read_text())}
    names = [SETS_LIMIT, f"{SETS_LIMIT}2", f"{SETS_LIMIT}3", "test_other"]
    assert ran.statuses == dict.fromkeys(names, Status.HOLDS)


@pytest.mark.slow
def test_a_new_setup_does_not_reach_a_test_that_holds(clone):
    setup = "function setUp() public override { super.setUp(); vm.prank(admin); target.setLimit(7); }"
    ran = bank(clone, f"{setup}\nfunction test_seven() public view {{ assertEq(target.limit(), 7); }}")

    members = members_of((clone / TEST_FILE).read_text())
    assert "setUp" not in [each.name for each in members if each.contract == "FuzzTest"]
    assert ran.report.outcome == "held", ran.report.summary


@pytest.mark.slow
def test_a_test_does_not_land_without_the_override_that_it_needs(clone):
    text = (clone / TEST_FILE).read_text()
    override = "function targetsNothing() internal override {}"

    assert bank(clone, f"{override}\n{OTHER_TEST}").statuses == {SETS_LIMIT: Status.HOLDS}
    assert (clone / TEST_FILE).read_text() == text


def test_a_test_that_no_longer_compiles_waits_for_the_user(clone):
    text = (clone / TEST_FILE).read_text()
    edit(clone / BANK, "uint256 public limit", "uint256 internal limit")
    ran = bank(clone, OTHER_TEST)

    assert (ran.report.outcome.exit_code != 0, ran.report.turns) == (True, 0)
    assert "does not compile" in ran.report.summary
    assert (clone / TEST_FILE).read_text() == text


def test_tests_that_went_with_their_file_are_missed_until_that_is_accepted(clone):
    (clone / TEST_FILE).unlink()
    assert f"{SETS_LIMIT} went missing" in bank(clone, OTHER_TEST).report.summary
    with live(new_run(Settings(target=str(clone / BANK), model="none", builtins=False, fuzz_runs=16))) as driven:
        assert driven.ended().report.outcome == "inconclusive"
        assert driven.ended(commands.AcceptChanges()).report.outcome == "held"
        (clone / TEST_FILE).unlink()
        edit(clone / BANK, "100 ether", "99 ether")
        assert "test_other went missing" in driven.ended(commands.FileSaved(BANK)).report.summary


def test_a_test_that_forge_would_skip_is_never_held(clone):
    edit(clone / TEST_FILE, "function setAsAdmin", f"{OTHER_TEST.replace('public', 'internal')}\nfunction setAsAdmin")
    report = bank(clone).report

    assert report.outcome == "inconclusive"
    assert "test_other" in report.summary


def test_the_users_test_fails_as_under_plain_forge(tmp_path, compilers):
    root = fault_project(tmp_path, "own-failing-test-is-green")
    ran = bank(root)

    assert (ran[SETS_LIMIT].status, ran.report.outcome) == (Status.BROKEN, "counterexample")
    assert "[FAIL" in plain_forge(root, compilers, "test", "--match-test", SETS_LIMIT).stdout


def test_saved_reproductions_and_other_files_on_the_harness_run_too(clone):
    sound = (clone / BANK).read_text()
    lock_out_the_owner(clone)
    shutil.copy(clone / bank(clone)[SETS_LIMIT].reproduction, clone / "test/Saved.t.sol")
    mine = f'import "./fuzz/Bank/Handler.sol";\ncontract Mine is BankHandler {{\n{OTHER_TEST}\n{LIMIT_TEST}\n}}'
    (clone / "test/Mine.t.sol").write_text(mine)
    (clone / "test/Unrelated.t.sol").write_text("not even Solidity")

    failing = {each.name: each.status for each in bank(clone).report.properties if each.file != TEST_FILE}
    assert failing == {"Saved.test_reproduction": Status.BROKEN, f"Mine.{SETS_LIMIT}": Status.SUSPECT}
    (clone / BANK).write_text(sound)
    assert bank(clone).report.outcome == "held"


def test_format_1_opens_whole_and_its_tests_are_kept(tmp_path):
    """The fixture is never regenerated: users keep ledgers like it."""
    root = fault_project(tmp_path, "bug-deletes-its-property")
    shutil.copytree(FORMAT_1, root / "test")
    old = json.loads((root / LEDGER).read_text())
    lock_out_the_owner(root)

    ran = bank(root)

    assert (ran[SETS_LIMIT].origin, ran[SETS_LIMIT].is_finding) == ("model", True)
    assert ran["test_limitStartsAtZero"].dismissed == "It starts at 100 ether."
    added = {"format": FORMAT, "waived": [], "held": ["test_totalStartsAtZero"], "lost": []}
    assert json.loads((root / LEDGER).read_text()) == old | added
    assert Ledger.load(root / LEDGER, "").confirmed


def source_of(version):
    handler, helper, test = version
    return f"""contract Clerk {{ function act() public {{ target.set({handler}); }} }}
contract FuzzTest is Test {{
    Clerk clerk;
    function setUp() public {{ clerk = new Clerk(); }}
    function limit() internal returns (uint256) {{ return target.limit() + {helper}; }}
    function test_a() public {{ clerk.act(); assertEq(limit(), {test}, "test_a limit"); }}
}}"""


versions = st.tuples(*[st.integers(0, 1)] * 3)


@given(versions, versions)
def test_whatever_changes_under_a_kept_test_gets_a_new_name(old, new):
    current = source_of(old)
    proposal, renamed = beside_the_kept(source_of(new), current, {each.text_digest for each in parts_of(current)})

    changed = {name for name, was, now in zip(["Clerk", "limit", "test_a"], old, new, strict=True) if was != now}
    assert renamed == {name: f"{name}2" for name in changed | ({"test_a"} if changed else set())}
    assert "target.limit()" in proposal
    assert '"test_a limit"' in proposal
    assert beside_the_kept(source_of(new), current, set()) == (source_of(new), {})
