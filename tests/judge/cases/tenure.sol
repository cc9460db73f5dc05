// SPDX-License-Identifier: MIT
pragma solidity >=0.8.0 <0.9.0;

import {Bank} from "../src/Bank.sol";
import {FuzzBase} from "./fuzz/Base.sol";
import {BankHandler} from "./fuzz/Bank/Handler.sol";

interface Outside { function readFile(string calldata) external view returns (string memory); }

abstract contract Deployed is FuzzBase {
    Bank internal bank = new Bank();
}

contract UsersTests is Deployed {
    enum Tier { None, Basic, Gold }

    // expect holds as certain of users
    function testFuzz_sound(uint96 x) public { bank.put(x); assertEq(bank.total(), x); }

    // expect broken as certain of users: refused the call (short)
    function testFuzz_tripsAGuard(uint96 x) public { bank.take(x); assertEq(bank.total(), 0); }

    // expect broken as certain of users: own arithmetic
    function testFuzz_overflows(uint256 x) public view { assertLe(bank.total(), x * 2 ** 200); }

    // expect broken as certain of users: bound(
    function testFuzz_exhaustsAssume(uint256 x) public view {
        vm.assume(keccak256(abi.encode(x)) == 0);
        assertEq(bank.total(), x);
    }

    // expect broken as certain of users: does not depend on the target
    function test_neverCallsTheTarget() public pure { assertEq(uint256(1), 2); }

    // expect broken as certain of users: another error
    function test_expectsAnotherError() public { vm.expectRevert(bytes("poor")); bank.take(1); }

    // expect broken as certain of users: no member of the enum UsersTests.Tier
    function testFuzz_takesAnEnum(Tier tier) public view { assertLe(bank.total(), uint256(tier)); }

    // expect invalid: no member of the enum UsersTests.Tier
    function testFuzz_proposalTakesAnEnum(Tier tier) public view { assertLe(bank.total(), uint256(tier)); }

    // expect broken as certain of users: testFail
    function testFail_old() public { bank.take(1); }

    // expect invalid as certain of users: denied here
    function test_needsAFile() public view {
        assertEq(bank.total(), bytes(Outside(address(vm)).readFile("foundry.toml")).length);
    }

    // expect invalid as certain of users: public
    function test_isInternal() internal view { assertEq(bank.total(), 1); }
}

contract SetUpFails is Deployed {
    function setUp() public { bank.take(1); }

    // expect broken as certain of users: setUp() reverted (short)
    function test_users() public view { assertEq(bank.total(), 0); }

    // expect broken of kept: setUp() reverted (short)
    function invariant_kept() public view { assertEq(bank.total(), 0); }

    // expect suspect as unsure of kept: used to hold
    function test_keptGuess() public view { assertEq(bank.total(), 0); }
}

// expect broken as certain of users: no function to call
contract NothingToCall is Deployed {
    function setUp() public { targetContract(address(0xdead)); }
    function invariant_it() public view { assertEq(bank.total(), 0); }
}

contract Drawer {
    Bank bank;
    constructor(Bank given) { bank = given; }
    function draw(uint96 x) public { bank.put(1e20); bank.take(x); }
}
// expect broken as certain of users on Drawer.draw: refused the call (short)
contract FailsOnRevert is Deployed {
    function setUp() public { targetContract(address(new Drawer(bank))); }
    // expect holds as certain of users
    /// forge-config: default.invariant.fail-on-revert = true
    function invariant_strict() public view { assertEq(bank.funded(), 0); }
}

contract KeptTests is BankHandler {
    // expect broken of kept: used to hold, and now reverts
    function testFuzz_alwaysReverts(uint96 x) public { target.take(uint256(x) + 1); assertEq(target.total(), 0); }

    // expect suspect of kept: used to hold, and now reverts
    function testFuzz_seldomReverts(uint96 x) public { target.put(1e20); target.take(x); assertLe(target.total(), 1e20); }

    // expect broken of kept: used to hold, and now reverts
    function testFuzz_caughtRevert(uint96 x) public { try target.take(uint256(x) + 1) {} catch { fail(); } }

    // expect broken of kept: now fails for ordinary values
    function testFuzz_alwaysFails(uint96 x) public { target.put(x); assertEq(target.total(), 2 * uint256(x)); }

    // expect broken as certain of kept: used to hold, and now reverts
    function invariant_overflows() public view { assertGe(type(uint256).max - 1e18 + target.total(), 1); }

    // expect suspect as unsure of kept: used to hold, and now reverts
    function invariant_snapshotOverflows() public view { assertGe(type(uint256).max - 1e18 + target.total(), 1); }

    // expect suspect as guessed of kept: used to hold
    function testFuzz_guess(uint256 seed) public rule {
        Call memory call = nextCall(seed, "gift(uint256)");
        uint256 before = target.total();
        if (perform(call)) assertGe(target.total(), before + abi.decode(call.arguments, (uint256)) / 2);
    }

    // expect suspect of kept: reverts before its assertion
    function testFuzz_ruleReverts(uint256 seed) public rule {
        playCalls(seed);
        target.take(target.total() + 2 ** 255);
        assertEq(target.total(), 1);
    }

    // expect unexercised of kept: never reached
    function testFuzz_ruleReturnsEarly(uint256 seed) public rule {
        playCalls(seed);
        if (target.funded() == type(uint256).max) assertEq(target.total(), 1);
    }
}
