"""A reproduction fails under plain forge while the bug exists, and passes once it is fixed."""

import json
import re
import shutil
from functools import cache

import pytest

from benchmarks.projects import make_project, plain_forge
from tests.judge.judging import judged, judging
from tui_fuzzer.judge.backing import Standing
from tui_fuzzer.results import Status

HEAD = "// SPDX-License-Identifier: MIT\npragma solidity >=0.8.0 <0.9.0;\n"
AWKWARD = r'"a\nb */ \" } contract Injected { \x1b[2J @x forge-\x63onfig: default.fuzz.runs = 1"'
BANK = f"""{HEAD}
contract Bank {{
    mapping(address => uint256) public credit;
    uint256 public total;
    function put(uint256 amount) external {{ credit[msg.sender] += amount; total += amount; }}
    function take(uint256 amount) external {{
        require(credit[msg.sender] >= amount, "short");
        credit[msg.sender] -= amount;
        BODY
    }}
}}"""
BANK_TESTS = f"""{HEAD}
// Größen → 量
import {{Bank}} from "../src/Bank.sol";
import {{FuzzBase}} from "./fuzz/Base.sol";
import {{BankHandler}} from "./fuzz/Bank/Handler.sol";

contract FuzzTest is BankHandler {{
    /// Taking all leaves nothing: ∑ = 0, naïvely.
    function testFuzz_plain(uint96 x) public {{
        target.put(x); /* ± */ target.take(x);
        assert(target.total() /* ≡ */
            == 0);
    }}

    function testFuzz_awkwardText(uint96 x, string memory note, int8[] memory list, bytes4 tag) public {{
        vm.label(address(target), {AWKWARD});
        target.put(x);
        target.take(x);
        assertEq(target.total(), 0, {AWKWARD});
    }}

    function invariant_ours() public view {{ assertEq(target.total(), sumOverActors("credit(address)")); }}

    function testFuzz_rule(uint256 seed) public rule {{
        Call memory call = nextCall(seed, "take(uint256)");
        uint256 before = target.total();
        if (perform(call)) assertEq(before - target.total(), abi.decode(call.arguments, (uint256)));
    }}
}}

contract Teller is FuzzBase {{
    Bank public bank = new Bank();
    function cycle(uint96 x) public {{ bank.put(x); bank.take(x); assertEq(bank.credit(address(this)), 0); }}
}}

contract CheckingTeller is Teller {{
    function check() public {{ assertEq(bank.total(), 0, "all taken"); }}
}}

contract ForeignTest is FuzzBase {{
    Teller teller = new CheckingTeller();
    function setUp() public {{ targetContract(address(teller)); }}
    function invariant_foreign() public view {{ assertEq(teller.bank().total(), 0); }}
}}

contract PrankedTest is FuzzBase {{
    Bank bank = new Bank();
    function setUp() public {{ vm.startPrank(makeAddr("dora")); }}
    function testFuzz_pranked(uint96 x) public {{
        bank.put(x);
        bank.take(x);
        if (bank.credit(address(this)) == 0) assertEq(bank.total(), 0);
    }}
}}
"""
BANK_FORMS = ["testFuzz_plain", "testFuzz_awkwardText", "invariant_ours", "testFuzz_rule", "invariant_foreign"]
BANK_FORMS += ["CheckingTeller.check", "testFuzz_pranked", "testFuzz_sum_total"]
BANK_BUG = "if (amount < 1e20) total -= amount;"
BANK_FIXES = ["total -= amount;", 'require(amount < 1e20, "too much"); total -= amount;']

HALVING = f"""{HEAD}
import {{HalfHandler}} from "./fuzz/Half/Handler.sol";
contract FuzzTest is HalfHandler {{
    function testFuzz_half(uint96 x) public {{ assertEq(target.half(x), x / 2); }}
}}"""
LIBRARY = f"{HEAD}library Half {{ function half(uint256 x) internal pure returns (uint256) {{ BODY }} }}"
OLD = "pragma solidity 0.5.16;\ncontract Half { function half(uint256 x) external pure returns (uint256) { BODY } }"


def findings_of(root, compilers, name, source, tests, builtins=False):
    """Leaves the reproductions as the project's only tests."""
    make_project(root, {f"src/{name}.sol": source})
    with judging(root, f"src/{name}.sol", compilers, builtins) as judge:
        files = {"test/Fuzz.t.sol": tests}
        if builtins:
            files[judge.harness.builtins_path] = judge.harness.files[judge.harness.builtins_path]
        found = [each for file in files.items() for each in judged(judge, *file, lambda _: Standing.CERTAIN)]
    shutil.rmtree(root / "test/fuzz")
    for each in found:
        if each.reproduction:
            shutil.copy(root / each.reproduction, root / "test")
    return {each.testable.name: each for each in found}


def forge_says(root, compilers, env=None):
    """The status of each file's only test."""
    done = plain_forge(root, compilers, "test", "--json", env=env)
    assert done.stdout.startswith("{"), done.stdout + done.stderr
    results = [
        (suite.partition(":")[0], test, result["status"])
        for suite, ran in json.loads(done.stdout).items()
        for test, result in ran["test_results"].items()
    ]
    assert {test for _, test, _ in results} == {"test_reproduction()"}
    return {file.rpartition("/")[2]: status for file, _, status in results}


@pytest.fixture(scope="module")
def bank(tmp_path_factory, compilers):
    root = tmp_path_factory.mktemp("my bank")
    source, tests = (text.replace("\n", "\r\n") for text in (BANK.replace("BODY", BANK_BUG), BANK_TESTS))
    findings = findings_of(root, compilers, "Bank", source, tests, builtins=True)

    @cache
    def statuses(body):
        (root / "src/Bank.sol").write_text(BANK.replace("BODY", body))
        return forge_says(root, compilers)

    return root, findings, statuses


@pytest.mark.parametrize("name", BANK_FORMS)
def test_foundry_8117_and_fuzz_utils_32_each_failure_has_a_file_that_runs(bank, name):
    _, findings, statuses = bank
    assert findings[name].verdict.status is Status.BROKEN, findings[name].verdict
    file = findings[name].reproduction.rpartition("/")[2]
    assert [statuses(body)[file] for body in (BANK_BUG, *BANK_FIXES)] == ["Failure", "Success", "Success"]


@pytest.mark.parametrize("name", BANK_FORMS)
def test_the_story_is_the_two_calls_that_it_takes(bank, name):
    put, take, outcome = bank[1][name].verdict.story
    assert re.search(r"calls .*put\(100e18\)$", put)
    assert take == put.replace("put(", "take(")
    assert re.search(r"xpected (0, got 100e18|100e18, got 0)\.$", outcome)


def test_a_prank_from_setup_names_the_caller(bank):
    assert bank[1]["testFuzz_pranked"].verdict.story[0].startswith("dora calls")


def test_labels_and_messages_stay_text(bank):
    root, findings, _ = bank
    found = findings["testFuzz_awkwardText"]
    text = (root / found.reproduction).read_text()
    assert "Injected" in found.verdict.story[-1]
    assert all(line.isprintable() for line in found.verdict.story)
    assert all(line.startswith("//") for line in text.partition("pragma")[0].splitlines())
    assert "\x1b" not in text
    assert "forge-config" not in text


def test_foundry_11927_a_failure_is_not_replayed_against_a_changed_test(tmp_path, compilers):
    make_project(tmp_path, {"src/Half.sol": LIBRARY.replace("BODY", "return x / 2;")})
    test = HALVING.replace("HalfHandler", "HalfSetup").replace("Handler.sol", "Setup.sol")
    with judging(tmp_path, "src/Half.sol", compilers) as judge:
        (before,) = judged(judge, "test/Fuzz.t.sol", test.replace("x / 2", "x * x"))
        (after,) = judged(judge, "test/Fuzz.t.sol", test)
    assert before.verdict.status is not Status.HOLDS
    assert (after.verdict.status, after.verdict.evidence) == (Status.HOLDS, "Checked 32 times.")


@pytest.mark.slow
@pytest.mark.parametrize("source", [LIBRARY, OLD], ids=["library", "before 0.8"])
def test_a_target_that_is_not_deployed_as_it_is(tmp_path, compilers, source):
    buggy = source.replace("BODY", "return x < 1e20 ? x / 2 : x;")
    found = findings_of(tmp_path, compilers, "Half", buggy, HALVING)["testFuzz_half"]
    assert found.verdict.story == ("half(100e18) returns 100e18", "Expected 50e18, got 100e18.")
    # With two versions of solc, forge has to choose, and offline it looks in its home.
    for version in ("0.5.16", "0.8.30"):
        (tmp_path / f"home/.svm/{version}").mkdir(parents=True)
        (tmp_path / f"home/.svm/{version}/solc-{version}").symlink_to(compilers.executable(version))
    env = {"FOUNDRY_SOLC": "", "HOME": str(tmp_path / "home")}
    assert forge_says(tmp_path, compilers, env) == {"Half.t.sol": "Failure"}
    (tmp_path / "src/Half.sol").write_text(source.replace("BODY", "return x / 2;"))
    assert forge_says(tmp_path, compilers, env) == {"Half.t.sol": "Success"}
