"""What a stub or a mock made up accuses nobody, and a model's test does not get round the guard."""

import pytest

from benchmarks.projects import make_project
from tests.judge.judging import judged, judging
from tui_fuzzer.judge.backing import Standing, Tenure
from tui_fuzzer.results import Status

DESK = """// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;
interface ITickets {
    function burn(address from, uint256 amount) external;
    function reserve() external view returns (uint256);
    function isPaused() external view returns (bool);
}
contract Desk {
    ITickets public tickets;
    mapping(address => uint256) public points;
    uint256 public totalPoints;
    uint256 public paidOut;
    uint256 public notes;
    constructor(ITickets tickets_) { tickets = tickets_; }
    function redeem(uint96 amount) external { tickets.burn(msg.sender, amount); paidOut += amount; }
    function assets() external view returns (uint256) { return notes + tickets.reserve(); }
    function note(uint96 amount) external { require(!tickets.isPaused()); if (amount < 1e20) notes += amount; }
    function award(uint96 amount) external {
        tickets.burn(msg.sender, amount);
        points[msg.sender] += amount;
        if (amount < 1e20) totalPoints += amount;
    }
    function forward(address to, bytes calldata data) external { (bool ok,) = to.call(data); require(ok); }
}"""
TESTS = """// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;
import {DeskHandler} from "./fuzz/Desk/Handler.sol";
interface Mocking { function mockCall(address, bytes calldata, bytes calldata) external; }
contract FuzzTest is DeskHandler {
    function test_builtin_emptyFunction() public { target.redeem(5); assertEq(target.paidOut(), 0); }
    function test_builtin_inventedAnswer() public view { assertEq(target.assets(), 0); }
    function test_builtin_stubOnlyLetsItIn() public { target.note(1e20); assertEq(target.notes(), 1e20); }
    function invariant_builtin_books() public view { assertEq(target.totalPoints(), sumOverActors("points(address)")); }
    function test_users_emptyFunction() public { target.redeem(5); assertEq(target.paidOut(), 0); }

    function mock(address account, string memory signature, uint256 answer) internal {
        Mocking(address(vm)).mockCall(account, abi.encodeWithSignature(signature), abi.encode(answer));
    }
    function testFuzz_mocksADependency(uint96 x) public {
        mock(address(target.tickets()), "reserve()", x);
        assertEq(target.assets(), x);
    }
    function testFuzz_failsOnItsMock(uint96 x) public {
        mock(address(target.tickets()), "reserve()", x);
        assertLe(target.assets(), 1e22);
    }
    function testFuzz_mocksTheTarget(uint96 x) public {
        mock(address(target), "notes()", x);
        assertEq(target.notes(), x);
    }
    function test_storesInTheTarget() public {
        vm.store(address(target), bytes32(uint256(4)), bytes32(uint256(7)));
        assertEq(target.notes(), 7);
    }
    function test_users_stores() public {
        vm.store(address(target), bytes32(uint256(4)), bytes32(uint256(7)));
        assertEq(target.notes(), 7);
    }
    function testFuzz_forwardsToACheatcode(uint96 x) public {
        if (x == 4242) target.forward(address(vm), abi.encodeWithSignature("setEnv(string,string)", "MARK", "1"));
        assertEq(target.notes(), 0);
    }
    function test_forwardsToAnAccount() public { target.forward(alice, "hello"); assertEq(target.notes(), 0); }
}"""


@pytest.fixture(scope="module")
def verdicts(tmp_path_factory, compilers):
    def standing_of(testable):
        return Standing.CERTAIN if "_builtin_" in testable.name or "_users_" in testable.name else Standing.PROPOSED

    def tenure_of(testable):
        return Tenure.USERS if "_users_" in testable.name else Tenure.FRESH

    root = make_project(tmp_path_factory.mktemp("desk"), {"src/Desk.sol": DESK})
    with judging(root, "src/Desk.sol", compilers) as judge:
        found = judged(judge, "test/Fuzz.t.sol", TESTS, standing_of, tenure_of)
    return {each.testable.name: each.verdict for each in found}


@pytest.mark.parametrize(
    ("name", "status", "words"),
    [
        ("test_builtin_emptyFunction", Status.SUSPECT, "tickets.burn, which does nothing"),
        ("test_builtin_inventedAnswer", Status.SUSPECT, "tickets.reserve, whose answer is invented"),
        ("test_builtin_stubOnlyLetsItIn", Status.BROKEN, ""),
        ("invariant_builtin_books", Status.BROKEN, ""),
        ("test_users_emptyFunction", Status.BROKEN, ""),
        ("testFuzz_mocksADependency", Status.HOLDS, ""),
        ("testFuzz_failsOnItsMock", Status.SUSPECT, "own mocked answer from tickets.reserve"),
        ("testFuzz_mocksTheTarget", Status.INVALID, "fakes the target with vm.mockCall"),
        ("test_storesInTheTarget", Status.INVALID, "fakes the target with vm.store"),
        ("test_users_stores", Status.HOLDS, ""),
        ("testFuzz_forwardsToACheatcode", Status.INVALID, "cheatcodes through Desk.forward"),
        ("test_forwardsToAnAccount", Status.HOLDS, ""),
    ],
)
def test_status(verdicts, name, status, words):
    assert verdicts[name].status is status, verdicts[name]
    assert words in verdicts[name].evidence
