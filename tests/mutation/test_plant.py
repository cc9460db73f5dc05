import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.projects import CORPUS, case_project, make_project
from tests.support.projects import opened
from tui_fuzzer.mutation.plant import plant

SOURCE = """// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// Prices in €, née écu.
contract Till {
    enum Rounding { Floor, Ceil }
    error TooMuch(uint256 excess);
    event Paid(uint256 amount);

    address immutable owner;
    uint256 public total;
    uint256 depth;
    mapping(address => uint256) public paid;

    modifier onlyOwner() { require(msg.sender == owner, "not 1 + 1 // the owner"); _; }
    modifier counted(uint256 step) { depth += step; _; total += depth; }

    constructor(uint256 start) { owner = msg.sender; total = start * 2; }

    function pay(uint256 amount, bytes calldata note) external onlyOwner
        counted(3) returns (uint256 after_, uint256)
    {
        if (amount > 100 || note.length != 0) revert TooMuch(amount - 100);
        if (amount < 5) total++; else paid[msg.sender] += // é
            share(amount, 7);
        unchecked { total -= amount /* why */ % 4; }
        emit Paid(amount + 1);
        return (total, paid[msg.sender]);
    }

    function share(uint256 a, uint256 b) public pure returns (uint256) {
        uint256 least = a < b ? a : b;
        return divide(a * 10, b, Rounding.Floor) + least + 2 * 3 + halfDown(a);
    }

    function divide(uint256 a, uint256 b, Rounding rounding) private pure returns (uint256) {
        return a / b + (!(rounding == Rounding.Floor) && a % b > 0 ? 1 : 0);
    }

    function halfDown(uint256 a) private pure returns (uint256) { return a >> 1; }
    function halfUp(uint256 a) private pure returns (uint256) { return (a + 1) >> 1; }
} // the end""".replace("\n", "\r\n")

OBSERVER = """pragma solidity ^0.8.20;
import {Till} from "../src/Till.sol";
%s
interface Vm { function coinbase(address) external; function prank(address) external; }
contract Compare {
    Vm constant vm = Vm(0x7109709ECfa91a80626fF3989D68f67F5b1DD12D);
    function observe(address till) internal returns (bytes32 seen) {
        uint8[7] memory amounts = [0, 4, 5, 7, 33, 100, 101];
        for (uint256 i; i <= amounts.length; i++) {
            if (i == amounts.length) vm.prank(address(1));
            (bool ok, bytes memory data) = till.call(abi.encodeCall(Till.pay, (amounts[i %% amounts.length], "")));
            seen = keccak256(abi.encode(seen, ok, data));
        }
    }
    function compare(uint160 number, address alone) internal {
        bytes32 expected = observe(alone);
        vm.coinbase(address(number));
        require(observe(address(new Till(9))) == expected, "differs");
    }
%s
}"""


@pytest.fixture(scope="module")
def till(tmp_path_factory, compilers):
    root = make_project(tmp_path_factory.mktemp("till"), {"src/Till.sol": SOURCE})
    with opened(root, "src/Till.sol", compilers) as (workspace, target):
        yield workspace, target, plant(target, None)


def numbers_of(planted):
    return range(1, len(planted.mutants) + 1)


def test_plants_each_kind_of_fault(till):
    found = {(mutant.line, mutant.original, mutant.replacement) for mutant in till[2].mutants}
    assert found >= {
        (15, 'require(msg.sender == owner, "not 1 + 1 // the owner");', ""),
        (18, "*", "/"),
        (20, "onlyOwner", ""),
        (21, "counted(3)", ""),
        (23, "amount > 100 || note.length != 0", "false"),
        (23, ">", ">="),
        (23, "||", "&&"),
        (24, "++", "--"),
        (24, "+=", "="),
        (26, "%", "/"),
        (33, "a * 10, b", "b, a * 10"),
        (33, "Floor", "Ceil"),
        (33, "halfDown", "halfUp"),
        (37, "a / b", "((a + b - 1) / b)"),
    }


def test_leaves_out_what_no_property_could_notice(till):
    found = {(mutant.line, mutant.original, mutant.replacement) for mutant in till[2].mutants}
    assert not found & {(23, "-", "+"), (32, "<", "<="), (18, "owner = msg.sender;", "")}
    assert not {27, 41} & {line for line, _, _ in found}


def test_one_function_brings_only_the_code_that_it_runs(till):
    _, target, _ = till
    assert {mutant.line for mutant in plant(target, target.function("share(uint256,uint256)")).mutants} == {
        32,
        33,
        37,
        40,
    }


@given(st.data())
def test_no_line_moves_and_each_switch_is_blamed_on_its_mutant(till, data):
    planted = till[2]
    numbers = data.draw(st.sets(st.sampled_from(numbers_of(planted)), min_size=1))
    text = planted.switched(numbers)
    assert text.split("\n")[41].startswith("} // the end")
    for number in numbers:
        assert planted.alone(number).count("\n") == SOURCE.count("\n")
        assert number in planted.at(numbers, text.encode().index(f"FuzzMutant.on({number})".encode()))
    assert planted.at(numbers, 0) == ()


def test_a_selected_mutant_behaves_as_it_does_alone(till):
    workspace, target, planted = till
    numbers = numbers_of(planted)
    files = {"src/Till0.sol": SOURCE, **{f"src/Till{n}.sol": planted.alone(n) for n in numbers}}
    imports = "\n".join(f'import {{Till as Till{n}}} from "../src/Till{n}.sol";' for n in (0, *numbers))
    tests = [f"function test_{n}() public {{ compare({n}, address(new Till{n}(9))); }}" for n in (0, *numbers)]
    tests.append("function test_mismatch() public { compare(1, address(new Till0(9))); }")
    files |= {target.path: planted.switched(numbers), "test/Compare.t.sol": OBSERVER % (imports, "\n".join(tests))}
    scratch, errors = workspace.compile("mutants", ["test/Compare.t.sol"], files)
    assert not errors
    results = scratch.test("Compare")
    assert len(results) == len(tests)
    assert [result.name for result in results if not result.passed] == ["test_mismatch"]
    assert workspace.analyse([target.path], files).contract(target.path, "Till").abi == target.abi


@pytest.mark.slow
@pytest.mark.parametrize("case", sorted(CORPUS.glob("*/case.toml")), ids=lambda case: case.parent.name)
def test_all_mutants_of_a_corpus_contract_compile_together(case, tmp_path, compilers):
    with opened(tmp_path, case_project(tmp_path, case.parent, "sound"), compilers) as (workspace, target):
        planted = plant(target, None)
        assert planted.mutants
        text = planted.switched(filter(planted.switchable, numbers_of(planted)))
        assert workspace.compile("mutants", [target.path], {target.path: text})[1] == []
