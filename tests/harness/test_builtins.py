import shutil
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.projects import CORPUS, case_project, make_project, plain_forge, read_case
from benchmarks.real_projects import REAL_CASES
from tests.support.projects import opened
from tests.support.running import run
from tui_fuzzer.harness.generate import generate_harness
from tui_fuzzer.settings import Settings

CASES = [*sorted(CORPUS.glob("*/")), *sorted((CORPUS.parent / "holdout").glob("*/"))]
GENERIC = [case for case in CASES if read_case(case)["tier"] == "generic"]


def failures(ran):
    return [each for each in ran.report.properties if each.status.failed]


def check_pair(root, case, compilers):
    """The flaw is found, its reproduction passes once it is fixed, and the fixed contract is not accused."""
    flawed = run(root, case_project(root, case, "flawed"), fuzz_runs=Settings().fuzz_runs)
    broken = [each for each in failures(flawed) if each.status == "broken"]
    assert broken
    sound = run(root, case_project(root, case, "sound"), fuzz_runs=64)
    assert failures(sound) == []
    assert sound.report.outcome == "held"

    shutil.copy(root / broken[0].reproduction, root / "test/Reproduction.t.sol")
    kept = plain_forge(root, compilers, "test", env={"FOUNDRY_INVARIANT_RUNS": "2", "FOUNDRY_FUZZ_RUNS": "8"})
    assert kept.returncode == 0, kept.stdout + kept.stderr
    assert "test_reproduction" in kept.stdout


def test_a_reentrant_withdrawal_is_found_and_the_kept_files_pass_once_it_is_fixed(tmp_path, compilers):
    check_pair(tmp_path, CORPUS / "prepaid-wallet", compilers)


@pytest.mark.slow
@pytest.mark.parametrize("case", GENERIC, ids=lambda case: case.name)
def test_each_generic_flaw_is_told_from_its_sound_twin(tmp_path, case, compilers):
    check_pair(tmp_path, case, compilers)


@pytest.mark.slow
@pytest.mark.parametrize("case", REAL_CASES, ids=lambda case: case.name)
def test_a_widely_used_contract_deploys_and_is_not_accused(tmp_path, case, forge):
    ran = run(case.project(tmp_path), case.target)
    assert ran.report.outcome in ("held", "inconclusive"), ran.report.summary


@pytest.mark.slow
@pytest.mark.parametrize(
    "config", ["via_ir = true\noptimizer = true\n", 'solc = "0.8.13"\noptimizer = true\n', 'solc = "0.8.4"\n']
)
def test_the_harness_works_under_other_compiler_settings(tmp_path, config, forge):
    source = """pragma solidity ^0.8.0;
contract Jar {
    mapping(address => uint256) public saved;
    uint256 public totalSaved;
    function put() external payable { saved[msg.sender] += msg.value; totalSaved += msg.value; }
    function take(uint256 amount) external {
        saved[msg.sender] -= amount; totalSaved -= amount; payable(msg.sender).transfer(amount);
    }
    function close() external {
        uint256 all = saved[msg.sender]; saved[msg.sender] = 0; payable(msg.sender).transfer(all);
    }
}"""
    ran = run(make_project(tmp_path, {"src/Jar.sol": source}, config), "src/Jar.sol")
    assert ran["testFuzz_sum_totalSaved"].status == "broken"


def chosen(root: Path, body, compilers):
    """The built-in properties for a contract, which must compile."""
    make_project(root, {"src/Thing.sol": f"pragma solidity ^0.8.20;\ncontract Thing {{\n{body}\n}}\n"})
    with opened(root, "src/Thing.sol", compilers) as (workspace, target):
        harness = generate_harness(workspace, target, None, True, lambda _: True)
        assert workspace.analyse([harness.builtins_path], harness.files).errors == ()
    return harness.files[harness.builtins_path]


SCALARS = st.sampled_from(
    ["uint256", "uint8", "int24", "address", "address payable", "bool", "bytes32", "bytes4", "Kind", "Thing"]
)
BOXED = st.sampled_from(
    ["bytes", "string", "Pair", "Deep", "Pair[]", "Deep[2]", "uint96[]", "address[3]", "bytes[]", "uint8[][]"]
)
NAMES = ["amount", "to", "id", "target", "call", "seed", "receiver", "deadline", "minOut", "_data", "admin", "dice"]
PARAMETERS = st.lists(
    st.tuples(SCALARS | BOXED.map("{} memory".format), st.sampled_from(NAMES)),
    max_size=5,
    unique_by=lambda each: each[1],
)


@settings(max_examples=8)
@given(st.lists(PARAMETERS, min_size=4, max_size=8))
def test_any_signatures_give_a_harness_that_compiles(tmp_path_factory, compilers, functions):
    def function(number, parameters):
        stored = "".join(f"require({name} > 1); count += {name};" for kind, name in parameters if kind == "uint256")
        return f"function f{number}({', '.join(map(' '.join, parameters))}) external {{ count++; {stored} }}"

    types = (
        "enum Kind { A, B } struct Pair { uint64 a; address b; } struct Deep { Pair[] pairs; string note; Kind kind; }"
    )
    body = "\n".join([types, "uint256 public count;", *(function(*each) for each in enumerate(functions))])
    assert "ThingBuiltins" in chosen(tmp_path_factory.mktemp("thing"), body, compilers)


def test_a_price_that_depends_on_the_arguments_is_paid(tmp_path, forge):
    source = """pragma solidity ^0.8.20;
    contract Drop {
        uint256 public price = 0.0537 ether; uint256 public sold;
        function mint(uint256 n) external payable { require(n > 1 && n <= 5 && msg.value == n * price); sold += n; }
    }"""
    ran = run(make_project(tmp_path, {"src/Drop.sol": source}), "src/Drop.sol")
    assert ran["testFuzz_books_mint"].status == "holds"


@pytest.mark.parametrize(
    ("ending", "is_owed"),
    [
        ("uint256 amount) external returns (bool)", True),
        ("uint256) external; function transfer(address, uint256) external", True),
        ("uint256) external", False),
    ],
)
def test_the_ids_of_items_in_escrow_are_not_added_up(tmp_path, compilers, ending, is_owed):
    body = """Asset public immutable asset; mapping(address => uint256) public kept;
    constructor(Asset given) { asset = given; }
    function put(uint256 n) external { kept[msg.sender] = n; asset.transferFrom(msg.sender, address(this), n); }
    function take() external {
        uint256 n = kept[msg.sender]; delete kept[msg.sender]; asset.transferFrom(address(this), msg.sender, n);
    } }
    interface Asset { function transferFrom(address, address, %s;"""
    assert ("testFuzz_solvency_kept(" in chosen(tmp_path, body % ending, compilers)) == is_owed
