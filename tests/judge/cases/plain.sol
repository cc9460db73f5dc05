// SPDX-License-Identifier: MIT
pragma solidity >=0.8.0 <0.9.0;

import {Bank} from "../src/Bank.sol";
import {BankSetup} from "./fuzz/Bank/Setup.sol";

// expect holds
contract Sound is BankSetup {
    function testFuzz_it(uint96 x) public { target.put(x); assertEq(target.total(), x); }
}
// expect holds
contract SoundThroughAHelper is BankSetup {
    function check(uint256 seen, uint256 x) internal pure { assertEq(seen, x); }
    function testFuzz_it(uint96 x) public { target.put(x); check(target.total(), x); }
}
// expect holds
contract SoundRequire is BankSetup {
    function testFuzz_it(uint96 x) public { target.put(x); require(target.total() == x, "total"); }
}
// expect holds
contract SoundRefusal is BankSetup {
    function testFuzz_it(uint96 x) public { vm.expectRevert(); target.take(uint256(x) + 1); }
}
// expect holds
contract SoundRefusalByTry is BankSetup {
    function testFuzz_it(uint96 x) public { try target.take(uint256(x) + 1) { fail(); } catch {} }
}
// expect holds
contract PrankSurvivesAProbe is BankSetup {
    function testFuzz_it(uint96 x) public {
        uint256 before = target.total();
        vm.prank(alice);
        assert(before == 0);
        target.put(x);
        assertEq(target.credit(alice), x);
    }
}

// expect unexercised: asserts nothing
contract NoAssertion is BankSetup {
    function testFuzz_it(uint96 x) public { target.put(x); }
}
// expect unexercised: asserts nothing
contract ReturnsFalse is BankSetup {
    function testFuzz_it(uint96 x) public returns (bool) { target.put(x); return target.total() != x; }
}
// expect unexercised: never reached
contract ReturnsEarly is BankSetup {
    function testFuzz_it(uint96 x) public { if (target.total() == 0) return; assertEq(target.total(), x); }
}
// expect unexercised
contract AssertionInsideTry is BankSetup {
    function wrong() external view { assertEq(target.total(), 1); }
    function testFuzz_it(uint96 x) public { target.put(x); try this.wrong() {} catch {} }
}
// expect unexercised
contract AssertionInsideALowLevelCall is BankSetup {
    function wrong() external view { assertEq(target.total(), 1); }
    function testFuzz_it(uint96 x) public { target.put(x); (bool ok,) = address(this).call(abi.encodeCall(this.wrong, ())); ok; }
}
// expect unexercised
contract AssertionIsTheExpectedRevert is BankSetup {
    function wrong() external view { assertEq(target.total(), 1e40); }
    function testFuzz_it(uint96 x) public { target.put(x); vm.expectRevert(); this.wrong(); }
}
// expect unexercised: reverted
contract EveryTryReverts is BankSetup {
    function testFuzz_it(uint96 x) public { try target.take(uint256(x) + 1) {} catch {} assertEq(target.total(), 0); }
}
// expect unexercised: reverted
contract EveryLowLevelCallReverts is BankSetup {
    function testFuzz_it(uint96 x) public {
        (bool ok,) = address(target).call(abi.encodeCall(Bank.take, (uint256(x) + 1)));
        ok;
        assertEq(target.total(), 0);
    }
}
// expect unexercised: reverted
contract EveryUncheckedCallReverts is BankSetup {
    function testFuzz_it(uint96 x) public {
        address(target).call(abi.encodeWithSignature("take(uint256)", uint256(x) + 1));
        assertEq(target.total(), 0);
    }
}
// expect unexercised: whatever the target does
contract TrueIsTrue is BankSetup {
    function testFuzz_it(uint96 x) public { target.put(x); assertTrue(true); }
}
// expect unexercised: whatever the target does
contract EqualsItself is BankSetup {
    function testFuzz_it(uint96 x) public { target.put(x); assertEq(target.total(), target.total()); }
}
// expect unexercised: whatever the target does
contract EqualsItsCopy is BankSetup {
    function testFuzz_it(uint96 x) public { target.put(x); uint256 seen = target.total(); assertEq(seen, target.total()); }
}
// expect unexercised: whatever the target does
contract UnsignedIsNotNegative is BankSetup {
    function testFuzz_it(uint96 x) public { target.put(x); assert(target.total() >= 0); }
}
// expect unexercised: whatever the target does
contract EitherWay is BankSetup {
    function testFuzz_it(uint96 x) public { target.put(x); assertTrue(target.total() == x || target.total() != x); }
}
// expect unexercised: whatever the target does
contract OnlyItsOwnSums is BankSetup {
    function testFuzz_it(uint96 x) public { target.put(x); assertEq(uint256(x) + 1 - 1, x); }
}
// expect unexercised: whatever the target does
contract OnlyTheMessageReadsTheTarget is BankSetup {
    function testFuzz_it(uint96 x) public { assertLe(x, 2 ** 96, target.total() > 0 ? "some" : "none"); }
}
contract Imitation { uint256 public total; function put(uint256 x) external { total += x; } }
// expect unexercised: never calls the target
contract TestsAnImitation is BankSetup {
    function testFuzz_it(uint96 x) public { Imitation bank = new Imitation(); bank.put(x); assertEq(bank.total(), x); }
}
interface Skipping { function skip(bool) external; }
// expect unexercised: skipped
contract Skips is BankSetup {
    function testFuzz_it(uint96 x) public { Skipping(address(vm)).skip(true); assertEq(target.total(), x); }
}

// expect invalid: own arithmetic
contract OwnOverflow is BankSetup {
    function testFuzz_it(uint256 x) public view { assertLe(target.total(), x * 2 ** 200); }
}
// expect invalid: own arithmetic
contract OwnOverflowAfterAnExpectedRevert is BankSetup {
    function testFuzz_it(uint256 x) public { vm.expectRevert(); target.take(1); x = x * 2 ** 200; }
}
// expect invalid: Bank.pay refused the call (panic
contract TargetPanics is BankSetup {
    function testFuzz_it(uint96 x) public { target.pay(bob, x); assertEq(target.total(), 0); }
}
// expect invalid: Bank.take refused the call (short)
contract TargetRequires is BankSetup {
    function testFuzz_it(uint96 x) public { target.take(x); assertEq(target.total(), 0); }
}
// expect invalid: refused the call
contract TargetMimicsTheMessage is BankSetup {
    function test_it() public view { assertEq(target.total(), 0); target.mimicMessage(); }
}
// expect invalid: refused the call
contract TargetMimicsTheSelector is BankSetup {
    function test_it() public view { assertEq(target.total(), 0); target.mimicSelector(); }
}
// expect invalid: refused the call
contract TargetMimicsAnUnmetExpectation is BankSetup {
    function test_it() public { vm.expectRevert(); target.take(1); target.mimicSelector(); }
}
// expect invalid: bound(
contract PrbMath229ExhaustsAssume is BankSetup {
    function testFuzz_it(uint256 x) public { vm.assume(keccak256(abi.encode(x)) == 0); assertEq(target.total(), x); }
}
// expect invalid: own require
contract RequireAsAssume is BankSetup {
    function testFuzz_it(uint256 x) public { require(x < 100); target.put(x); assertEq(target.total(), x); }
}
// expect invalid: setUp() reverted (short)
contract SetUpReverts is BankSetup {
    function setUp() public override { super.setUp(); target.take(1); }
    function testFuzz_it(uint96 x) public view { assertEq(target.total(), x); }
}
// expect invalid: reverted (early)
contract ConstructorReverts is BankSetup {
    constructor() { require(block.timestamp == 0, "early"); }
    function testFuzz_it(uint96 x) public view { assertEq(target.total(), x); }
}
// expect invalid: vm.expectRevert()
contract UsesTestFail is BankSetup {
    function testFail_it() public { target.take(1); }
}
contract BesideATestFail is BankSetup {
    // expect holds
    function testFuzz_besideATestFail(uint96 x) public { target.put(x); assertEq(target.total(), x); }
    function testFail_other() public { target.take(1); }
}
// expect invalid: abstract
abstract contract IsAbstract is BankSetup {
    function test_it() public view { assertEq(target.total(), 1); }
}
// expect invalid: constructor takes arguments
contract TakesArguments is BankSetup {
    constructor(uint256) {}
    function test_it() public view { assertEq(target.total(), 1); }
}
// expect invalid: public
contract IsInternal is BankSetup {
    function test_it() internal view { assertEq(target.total(), 1); }
}
// expect invalid: does not depend on the target
contract FailsOnItsInput is BankSetup {
    function testFuzz_it(uint96 x) public { target.put(x); assertLt(x, 5); }
}
contract Touchy { function poke(uint256 x) external pure { assert(x < 1e20); } }
// expect invalid: does not depend on the target
contract OwnMockAsserts is BankSetup {
    function testFuzz_it(uint96 x) public { target.put(x); new Touchy().poke(x); }
}
// expect invalid: cheatcode was misused
contract PranksTwice is BankSetup {
    function test_it() public { vm.prank(alice); vm.prank(bob); assertEq(target.total(), 0); }
}
// expect invalid: getter
contract GetterUsesUpTheExpectation is BankSetup {
    function test_it() public { vm.expectRevert(); target.take(target.total() + 1); }
}
// expect invalid: another error
contract ExpectsAnotherError is BankSetup {
    function test_it() public { vm.expectRevert(bytes("poor")); target.take(1); }
}
// expect invalid: no call after it
contract ExpectsAfterTheCall is BankSetup {
    function test_it() public { target.put(1); vm.expectRevert(); }
}
// expect invalid: getter
contract GetterUsesUpThePrank is BankSetup {
    function testFuzz_it(uint96 x) public {
        vm.prank(alice);
        target.put(target.total() + x);
        assertEq(target.credit(alice), x);
    }
}
// expect invalid: precompile
contract Foundry2946Precompile is BankSetup {
    address[] public fixtureTo = [address(9)];
    function testFuzz_it(address to) public {
        vm.assume(to.code.length == 0);
        (bool ok,) = to.call("");
        assertEq(target.total(), ok ? 0 : 1);
    }
}
// expect invalid: forge's own
contract Foundry2946CheatcodeAddress is BankSetup {
    address[] public fixtureTo = [address(vm)];
    function testFuzz_it(address to) public view { assertEq(target.credit(to), to == address(vm) ? 1 : 0); }
}

// expect broken: expected 100e18
contract RareBreak is BankSetup {
    function testFuzz_it(uint96 x) public { target.gift(x); assertEq(target.total(), x, "total"); }
}
// expect broken: expected 100e18
contract RareBreakByAssert is BankSetup {
    function testFuzz_it(uint96 x) public { target.gift(x); assert(target.total() == x); }
}
// expect broken: assert failed in Bank
contract TargetAsserts is BankSetup {
    function testFuzz_it(uint96 x) public view { target.audit(x); }
}
// expect broken as certain
contract UsersOwn is BankSetup {
    function test_it() public { target.put(5); assertEq(target.total(), 6); }
}
// expect suspect: event
contract UnmetExpectEmit is BankSetup {
    event Put(uint256 amount);
    function test_it() public { vm.expectEmit(); emit Put(2); target.put(1); }
}
// expect broken: to revert
contract AcceptsWhatItShouldRefuse is BankSetup {
    function testFuzz_it(uint96 x) public { target.put(1e3); vm.assume(x != 1e3); vm.expectRevert(); target.take(x); }
}
// expect suspect: to revert
contract UnmetExpectRevert is BankSetup {
    function testFuzz_it(uint96 x) public { vm.expectRevert(); target.put(x); }
}
// expect suspect: wrong expectation
contract TotalNeverFalls is BankSetup {
    function testFuzz_it(uint96 x, uint96 y) public {
        target.put(uint256(x) + 1);
        target.take(y % target.total());
        assertGt(target.total(), x);
    }
}
// expect suspect: wrong expectation
contract TotalNeverFallsUnlessRefused is BankSetup {
    function testFuzz_it(uint96 x, uint96 y) public {
        target.put(x);
        try target.take(y) {} catch {}
        assertGe(target.total(), x);
    }
}
// expect suspect: wrong expectation
contract TotalNeverFallsByARemainder is BankSetup {
    function testFuzz_it(uint96 x) public { target.put(1e6); target.take(x % 1e6); assertGe(target.total(), 1e6); }
}
// expect suspect: rounding
contract RoundingOnly is BankSetup {
    function testFuzz_it(uint96 x) public view { assertEq(target.quarter(x) * 4, x); }
}
// expect suspect: rounding
contract RoundingOnlyByAssert is BankSetup {
    function testFuzz_it(uint96 x) public view { assert(target.quarter(x) * 4 == x); }
}
// expect suspect: rounding
contract RoundingOnlyByRequire is BankSetup {
    function testFuzz_it(uint96 x) public view { require(target.quarter(x) * 4 /* é */ == x, "exact"); }
}
// expect suspect: paying oneself
contract SelfPayOnly is BankSetup {
    address[] public fixtureTo = [address(this)];
    function testFuzz_it(address to, uint96 x) public {
        target.put(x);
        target.pay(to, x);
        assertEq(target.credit(address(this)), 0);
    }
}
// expect suspect: paying oneself
contract SelfPayOnlyByIndex is BankSetup {
    function testFuzz_it(uint256 from, uint256 to, uint96 x) public {
        (address payer, address payee) = (actors[from % 3], actors[to % 3]);
        vm.startPrank(payer);
        target.put(uint256(x) + 1e3);
        target.pay(payee, uint256(x) + 1e3);
        assertEq(target.credit(payer), 0);
    }
}
