// SPDX-License-Identifier: MIT
pragma solidity >=0.8.0 <0.9.0;

import {BankHandler} from "./fuzz/Bank/Handler.sol";

contract FuzzTest is BankHandler {
    // expect holds
    function invariant_sound() public view { assertLe(target.funded(), address(target).balance); }

    // expect broken: Bank.gift(
    function invariant_rareBreak() public view { assertGe(target.total(), target.credit(alice)); }

    // expect broken: Bank.fund() with
    function invariant_needsEther() public view { if (!donated) assertEq(target.funded(), address(target).balance); }

    // expect unexercised: asserts nothing
    function invariant_returnsFalse() public view returns (bool) { return target.total() == 1; }

    // expect suspect
    function invariant_returnsANumber() public view returns (int256) { assert(target.funded() == 0); return 1; }

    // expect suspect
    function invariant_falseAtFirst() public view { assertGt(target.total(), 0); }

    // expect invalid: own arithmetic
    function invariant_overflows() public view { assertGe(target.total() - 1 - target.total(), 1); }

    // expect invalid: no parameters
    function invariant_takesAParameter(uint256 x) public view { assertEq(target.total(), x); }

    // expect holds
    function testFuzz_soundRule(uint256 seed) public rule {
        Call memory call = nextCall(seed, "put(uint256)");
        uint256 before = target.total();
        if (perform(call)) assertGe(target.total(), before);
    }

    // expect broken: Bank.gift(
    function testFuzz_rareRule(uint256 seed) public rule {
        Call memory call = nextCall(seed, "gift(uint256)");
        uint256 before = target.total();
        if (perform(call)) assertEq(target.total() - before, abi.decode(call.arguments, (uint256)));
    }

    // expect suspect: wrong expectation
    function testFuzz_totalNeverFalls(uint256 seed) public rule {
        Call memory call = nextCall(seed);
        uint256 before = target.total();
        perform(call);
        assertGe(target.total(), before);
    }

    // expect suspect: paying oneself
    function testFuzz_selfPayOnly(uint256 seed) public rule {
        Call memory call = nextCall(seed, "pay(address,uint256)");
        (, uint256 amount) = abi.decode(call.arguments, (address, uint256));
        uint256 before = target.credit(call.caller);
        if (perform(call)) assertEq(target.credit(call.caller), before - amount);
    }

    // expect unexercised: never reached
    function testFuzz_aboutNoFunction(uint256 seed) public rule {
        perform(nextCall(seed, "absent()"));
        assertEq(target.total(), 1);
    }

    // expect unexercised: never reached
    function testFuzz_revertsBeforeItAsserts(uint256 seed) public rule {
        target.take(seed % 7 + target.total() + 1);
        assertEq(target.total(), 1);
    }

    // expect unexercised: never reached
    function testFuzz_revertsInsideItsAssertion(uint256 seed) public rule {
        playCalls(seed);
        assertEq(target.funded() - type(uint256).max, 1);
    }

    // expect unexercised: never reached
    function testFuzz_fuzzedRuleRevertsInsideItsAssertion(uint256 x, uint256) public rule {
        assertEq(target.funded() - 1, x);
    }
}
