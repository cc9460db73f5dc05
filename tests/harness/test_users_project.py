"""The user's project keeps working, whatever they have in it and do to it."""

import json
import shutil

import pytest

from benchmarks.projects import install_forge_std, make_project, plain_forge
from tests.support.checkouts import clone, edit, findings, kept_files, said
from tests.support.faults import FAULTS
from tests.support.running import run
from tests.support.scripted_ollama import ScriptedOllama, write

BANK, HANDLER, CALLS = "src/Bank.sol", "test/fuzz/Bank/Handler.sol", "test/fuzz/Bank/Calls.sol"
STALE = FAULTS / "stale-harness-skips-new-function"
SMALL_LIMITS = """{
    function pickSetLimit(Dice memory dice) internal view override returns (bytes memory) {
        dice.caller = admin;
        return abi.encode(7 + roll(dice, 3));
    }
}"""
LIMIT_IS_SMALL = """{
    function invariant_limitIsSmall() public view {
        assertTrue(target.limit() == 100 ether || target.limit() < 10);
    }
}"""


@pytest.fixture(scope="module")
def skeleton(tmp_path_factory, forge):
    root = clone(STALE, tmp_path_factory.mktemp("bank"))
    run(root, BANK, task="skeleton")
    return root


@pytest.fixture
def bank(skeleton, tmp_path):
    return clone(skeleton, tmp_path)


def builds(root, compilers):
    done = plain_forge(root, compilers, "build")
    assert done.returncode == 0, done.stdout + done.stderr


def run_with_sweep(root):
    shutil.copyfile(STALE / "Bank.sweep.txt", root / BANK)
    ran = run(root, BANK)
    assert ran.report.outcome == "counterexample"
    assert ran.report.calls["sweep()"].ok
    return ran


def test_a_new_function_is_called_after_forge_fmt(bank, compilers):
    settings = 'line_length = 70\nwrap_comments = true\nint_types = "short"\nnumber_underscore = "remove"\n'
    (bank / "foundry.toml").write_text((bank / "foundry.toml").read_text() + settings)
    assert plain_forge(bank, compilers, "fmt").returncode == 0
    before = kept_files(bank)
    assert not said(run(bank, BANK, task="skeleton"))
    assert kept_files(bank) == before
    assert ".edited" not in said(run_with_sweep(bank))


def test_a_new_function_is_called_after_an_edit_to_the_handler(bank):
    edit(bank / HANDLER, "{}", SMALL_LIMITS)
    edit(bank / "test/Fuzz.t.sol", "{}", LIMIT_IS_SMALL)
    handler = (bank / HANDLER).read_bytes()
    assert run_with_sweep(bank).statuses["invariant_limitIsSmall"] == "holds"
    assert (bank / HANDLER).read_bytes() == handler


@pytest.mark.slow
def test_an_edit_to_the_generated_calls_is_set_aside_and_not_lost(bank):
    edit(bank / CALLS, "aimCampaign();", "aimCampaign(); // mine")
    assert f"{CALLS}.edited" in said(run_with_sweep(bank))
    assert "// mine" in (bank / f"{CALLS}.edited").read_text()


def test_their_own_files_under_test_fuzz_are_left_alone(tmp_path, compilers):
    root = clone(FAULTS / "own-test-fuzz-folder", tmp_path)
    install_forge_std(root)
    (root / "test/fuzz/Bank").mkdir()
    (root / HANDLER).write_text("pragma solidity ^0.8.20;\ncontract BankHandler {}\n")
    theirs = kept_files(root)
    assert run(root, BANK).report.outcome == "held"
    ours = kept_files(root)
    assert ours.items() >= theirs.items()
    assert b"fuzz/Bank/FuzzHandler.sol" in ours["test/Fuzz.t.sol"]
    builds(root, compilers)
    run(root, BANK, task="skeleton")
    assert kept_files(root) == ours


def test_a_project_that_denies_warnings_builds(tmp_path, compilers):
    root = clone(FAULTS / "strict-lint", tmp_path)
    assert run(root, BANK).report.outcome == "held"
    builds(root, compilers)


def rename(root, name):
    source = (root / BANK).read_text()
    (root / BANK).unlink()
    (root / f"src/{name}.sol").write_text(source.replace("Bank", name))


def test_the_harness_follows_a_renamed_contract_with_every_edit(bank, compilers):
    test = """function testFuzz_setsLimit(uint256 n) public {
        Bank bank = target; vm.prank(admin); bank.setLimit(n); assertEq(bank.limit(), n); }"""
    with ScriptedOllama(write(test), "Done.") as ollama:
        assert run(bank, BANK, ollama, mode="tools", max_turns=1).statuses["testFuzz_setsLimit"] == "holds"
    edit(bank / HANDLER, "{}", SMALL_LIMITS)
    edit(bank / "test/fuzz/Bank/Setup.sol", "vm.stopPrank();", "target.setLimit(8);\n        vm.stopPrank();")
    rename(bank, "Vault")

    ran = run(bank, "src/Vault.sol")

    assert ran.report.outcome == "held"
    assert (ran["testFuzz_setsLimit"].origin, ran.report.test_file) == ("model", "test/Fuzz.t.sol")
    assert not (bank / "test/fuzz/Bank").exists()
    assert "7 + roll(dice, 3)" in (bank / "test/fuzz/Vault/Handler.sol").read_text()
    assert "target.setLimit(8);" in (bank / "test/fuzz/Vault/Setup.sol").read_text()
    assert json.loads((bank / "test/fuzz/Vault/ledger.json").read_text())["target"] == "src/Vault.sol:Vault"
    builds(bank, compilers)


@pytest.mark.slow
def test_a_rename_does_not_lose_the_property_that_a_bug_breaks(bank):
    edit(bank / BANK, "total -= amount;", "")
    (bank / "src/core").mkdir()
    (bank / BANK).rename(bank / "src/core/Bank.sol")
    assert "testFuzz_sum_total" in findings(run(bank, "src/core/Bank.sol"))


@pytest.mark.slow
def test_the_harness_of_a_deleted_contract_is_set_aside_with_consent(bank, compilers):
    (bank / BANK).unlink()
    (bank / "src/Flag.sol").write_text(
        "pragma solidity ^0.8.20; contract Flag { bool public up; function raise() external { up = true; } }"
    )
    assert "src/Bank.sol:Bank has gone" in said(run(bank, "src/Flag.sol", task="skeleton"))
    run(bank, "src/Flag.sol", task="skeleton", accept_changes=True)
    assert (bank / f"{HANDLER}.orphaned").exists()
    builds(bank, compilers)


@pytest.mark.slow
def test_a_fixture_whose_token_returns_nothing(tmp_path, forge):
    folder = FAULTS / "no-bool-asset"
    root = make_project(
        tmp_path, {path: (folder / path).read_text() for path in ("src/TetherVault.sol", "test/Base.t.sol")}
    )
    install_forge_std(root)
    ran = run(root, "src/TetherVault.sol", fixture="test/Base.t.sol:BaseTest")
    assert (ran.report.outcome, findings(ran)) == ("held", {})
    setup = (root / "test/fuzz/TetherVault/Setup.sol").read_text()
    run(root, "src/TetherVault.sol", task="skeleton")
    assert (root / "test/fuzz/TetherVault/Setup.sol").read_text() == setup


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        (
            '{ function setUp() public virtual override { super.setUp(); revert("not today"); } }',
            "reverts with not today",
        ),
        ("{ function f() internal { typo(); } }", "Handler.sol:11: Undeclared identifier"),
    ],
)
def test_a_handler_that_fails_is_reported_with_the_real_error(bank, body, complaint):
    edit(bank / HANDLER, "{}", body)
    report = run(bank, BANK).report
    assert report.outcome == "error"
    assert complaint in report.summary


@pytest.mark.slow
def test_a_new_function_of_a_library_is_called_after_an_edit_to_its_wrapper(tmp_path, forge):
    half = "function half(uint256 n) internal pure returns (uint256) { return n / 2; }"
    root = make_project(tmp_path, {"src/L.sol": f"pragma solidity ^0.8.20; library L {{ {half} }}"})
    run(root, "src/L.sol", task="skeleton")
    edit(root / "test/fuzz/L/Wrapper.sol", "L.half(n);", "L.half(n); // mine")
    edit(root / "src/L.sol", half, half + half.replace("half", "third"))
    run(root, "src/L.sol", task="skeleton")
    assert "// mine" in (root / "test/fuzz/L/Wrapper.sol").read_text()
    assert 'addAction("third(uint256)"' in (root / "test/fuzz/L/Calls.sol").read_text()


def test_files_that_import_each_other(tmp_path, compilers):
    """solc compiles them only if it starts from Token.sol, as a full build does."""
    sources = {
        "src/Types.sol": "enum Kind { Plain }",
        "src/Token.sol": 'import {Vault, Kind} from "./Vault.sol"; contract Token { Vault vault; Kind kind; }',
        "src/Vault.sol": """import {Token} from "./Token.sol"; import "./Types.sol";
            contract Vault { Token token; uint256 public count; function add(uint8 n) external { count += n; } }""",
    }
    root = make_project(tmp_path, {path: f"pragma solidity ^0.8.20;\n{text}" for path, text in sources.items()})
    report = run(root, "src/Vault.sol").report
    assert report.outcome != "error", report.summary
    builds(root, compilers)


@pytest.mark.slow
def test_a_stub_goes_with_the_dependency_that_it_stood_for(tmp_path, forge):
    source = """pragma solidity ^0.8.20; interface IGate { function isOpen() external view returns (bool); }
    contract Door { IGate gate; constructor(IGate g) { gate = g; }
        function enter() external { require(gate.isOpen()); } }"""
    root = make_project(tmp_path, {"src/Door.sol": source})
    run(root, "src/Door.sol", task="skeleton")
    assert list(root.glob("test/fuzz/Door/*Stub.sol"))
    (root / "src/Door.sol").write_text("pragma solidity ^0.8.20; contract Door { function enter() external {} }")
    run(root, "src/Door.sol", task="skeleton", accept_changes=True)
    assert not list(root.glob("test/fuzz/Door/*Stub.sol"))
