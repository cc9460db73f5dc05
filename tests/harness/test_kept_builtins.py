"""What a project has committed outlives the code that it was read from."""

import re

import pytest

from benchmarks.projects import make_project, plain_forge
from tests.support.checkouts import clone, edit, findings, kept_files, said
from tests.support.faults import FAULTS
from tests.support.running import run

BANK, BUILTINS = "src/Bank.sol", "test/fuzz/Bank/Builtins.t.sol"
CHANGES = FAULTS / "bug-deletes-its-property"
SWEEP = FAULTS / "stale-harness-skips-new-function/Bank.sweep.txt"


@pytest.fixture(scope="module")
def committed(tmp_path_factory, forge):
    root = clone(CHANGES, tmp_path_factory.mktemp("bank"))
    assert run(root, BANK).report.outcome == "held"
    return root


@pytest.fixture
def bank(committed, tmp_path):
    return clone(committed, tmp_path)


def functions(root):
    found = re.findall(r"^    function (test\w+)(.*?^    })", (root / BUILTINS).read_text(), re.MULTILINE | re.DOTALL)
    return dict(found)


@pytest.mark.slow
def test_a_run_in_a_fresh_clone_changes_nothing(bank):
    before = kept_files(bank)
    assert run(bank, BANK, seed=2).report.outcome == "held"
    assert kept_files(bank) == before


@pytest.mark.parametrize(
    ("change", "name", "status"),
    [
        ("total", "testFuzz_sum_total", "broken"),
        ("half", "testFuzz_books_withdraw", "suspect"),
        ("owner", "testFuzz_access_setLimit", "broken"),
    ],
)
def test_a_bug_fails_the_committed_property(bank, change, name, status):
    before = functions(bank)
    (bank / BANK).write_text((CHANGES / f"Bank.{change}.txt").read_text())
    ran = run(bank, BANK)
    assert findings(ran)[name] == status
    assert ran.report.outcome.exit_code in (1, 3)
    assert functions(bank).items() >= before.items()


@pytest.mark.slow
@pytest.mark.parametrize("narrowed", [{"builtins": False}, {"function": "deposit"}])
def test_a_narrower_run_still_fails_and_deletes_nothing(bank, narrowed):
    before = functions(bank)
    (bank / BANK).write_text((CHANGES / "Bank.owner.txt").read_text())
    ran = run(bank, BANK, **narrowed)
    assert "testFuzz_access_setLimit" in findings(ran)
    assert "testFuzz_books_withdraw" not in ran.statuses
    assert functions(bank).items() >= before.items()


def test_a_deliberate_change_is_suspect_until_it_is_accepted(bank, compilers):
    before = functions(bank)
    edit(bank / BANK, "limit = l;", "limit = l / 2;")
    ran = run(bank, BANK)
    assert (ran.report.outcome, findings(ran)) == ("suspect", {"testFuzz_books_setLimit": "suspect"})
    assert "--accept-changes" in said(ran)

    accepted = run(bank, BANK, accept_changes=True)

    assert accepted.report.outcome == "held"
    assert "Rewritten for the changed code: testFuzz_books_setLimit." in said(accepted)
    assert {name for name, code in functions(bank).items() if before[name] != code} == {"testFuzz_books_setLimit"}
    assert plain_forge(bank, compilers, "test", "--match-test", "books_setLimit").returncode == 0


@pytest.mark.slow
def test_accepting_does_not_silence_a_property_that_still_applies_or_one_of_the_users(bank):
    edit(bank / BUILTINS, '"sets limit to l"', '"mine"')
    edit(bank / BANK, "limit = l;", "limit = l / 2;")
    edit(bank / BANK, "value: amount}", "value: amount * 2}")
    ran = run(bank, BANK, accept_changes=True)
    assert "testFuzz_books_setLimit" in findings(ran)
    assert "You wrote or edited testFuzz_books_setLimit" in said(ran)
    assert '"mine"' in (bank / BUILTINS).read_text()


@pytest.mark.slow
def test_a_property_that_no_longer_compiles_goes_only_with_consent(bank, compilers):
    before = kept_files(bank)
    edit(bank / BANK, "uint256 public total", "uint256 private total")
    report = run(bank, BANK).report
    assert report.outcome == "error"
    assert all(part in report.summary for part in ('Member "total"', "testFuzz_sum_total", "--accept-changes"))
    assert kept_files(bank) == before

    accepted = run(bank, BANK, accept_changes=True)

    assert accepted.report.outcome == "held"
    assert re.search("Retired.*testFuzz_sum_total", said(accepted))
    assert plain_forge(bank, compilers, "build").returncode == 0


@pytest.mark.slow
def test_a_bug_that_is_taken_back_leaves_no_snapshot_of_itself(bank):
    sound = (bank / BANK).read_text()
    (bank / BANK).write_text(SWEEP.read_text())
    assert run(bank, BANK).report.outcome == "counterexample"
    (bank / BANK).write_text(sound)
    report = run(bank, BANK).report
    assert report.outcome == "held", report.summary


@pytest.mark.slow
def test_a_property_that_held_and_now_only_reverts_fails(bank):
    edit(
        bank / BANK,
        "uint256 public total;",
        "uint256 private sum; function total() external pure returns (uint256) { revert(); }",
    )
    edit(bank / BANK, "total += ", "sum += ")
    edit(bank / BANK, "total -= ", "sum -= ")
    assert "testFuzz_sum_total" in findings(run(bank, BANK))


@pytest.mark.slow
def test_a_property_that_the_user_deleted_stays_deleted_while_new_ones_are_added(bank):
    text = (bank / BUILTINS).read_text()
    text = re.sub(r"    /// A stranger cannot use setLimit.*?\n    }\n", "", text, flags=re.DOTALL)
    (bank / BUILTINS).write_bytes(text.replace("\n", "\r\n").encode())
    edit(
        bank / BANK,
        "    function setLimit",
        "    function clear() external { require(msg.sender == owner); limit = 0; }\n    function setLimit",
    )
    ran = run(bank, BANK)
    assert ran.statuses["testFuzz_access_clear"] == ran.statuses["test_liveness_clear"] == "holds"
    assert "testFuzz_access_setLimit" not in ran.statuses
    assert not re.search(rb"(?<!\r)\n", (bank / BUILTINS).read_bytes())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("constructor", "complaint"),
    [
        ("constructor(uint256 l) { limit = l;", "no longer compiles:\ntest/fuzz/Bank/Setup.sol"),
        ('constructor() payable { require(msg.value > 0, "unfunded");', "reverts with unfunded"),
    ],
)
def test_new_guesses_do_not_hide_a_changed_constructor(bank, constructor, complaint):
    before = kept_files(bank)
    edit(bank / BANK, "constructor() {", constructor)
    report = run(bank, BANK).report
    assert report.outcome == "error"
    assert complaint in report.summary
    assert kept_files(bank) == before
    assert run(bank, BANK, accept_changes=True).report.outcome == "held"


@pytest.mark.slow
def test_a_new_handler_does_not_hide_what_the_committed_one_shows(bank):
    """Only a handler that knows `open` can still deposit."""
    before = kept_files(bank)
    gate = "bool isOpen; function open() external { require(msg.sender == owner); isOpen = true; }"
    edit(
        bank / BANK,
        "function deposit() external payable {",
        f"{gate} function deposit() external payable {{ require(isOpen);",
    )
    ran = run(bank, BANK)
    assert "test_liveness_deposit" in findings(ran)
    assert "would hide the failure of" in said(ran)
    assert kept_files(bank) == before
    assert run(bank, BANK, accept_changes=True).report.calls["open()"].ok


@pytest.mark.slow
def test_the_old_setup_stands_if_a_new_one_would_break_the_kept_tests(tmp_path, forge):
    source = """pragma solidity ^0.8.20;
    interface IERC20 { function transferFrom(address, address, uint256) external returns (bool); }
    contract Jar {
        IERC20 private coin; uint256 public paid;
        constructor(IERC20 coin_) { coin = coin_; }
        function pay(uint96 n) external { paid += n; require(coin.transferFrom(msg.sender, address(this), n)); }
    }"""
    root = make_project(tmp_path, {"src/Jar.sol": source})
    run(root, "src/Jar.sol", task="skeleton")
    mine = "{ function invariant_paid() public view { assertLe(target.paid(), coin.balanceOf(address(target))); } }"
    edit(root / "test/Fuzz.t.sol", "{}", mine)
    (root / "src/Jar.sol").write_text(
        source.replace("coin", "cash").replace("function pay", "function tip() external {} function pay")
    )
    ran = run(root, "src/Jar.sol")
    assert ran.statuses["invariant_paid"] == "holds"
    assert ran.report.calls["tip()"].ok
