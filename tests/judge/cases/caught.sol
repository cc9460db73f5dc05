// SPDX-License-Identifier: MIT
pragma solidity >=0.8.0 <0.9.0;

import {Bank} from "../src/Bank.sol";
import {BankHandler} from "./fuzz/Bank/Handler.sol";

contract FuzzTest is BankHandler {
    function _takes(uint256 x) internal returns (bool ok) {
        target.put(1e20);
        (ok,) = address(target).call(abi.encodeCall(Bank.take, (x)));
    }

    // expect invalid: Bank.take refused the call (short)
    function testFuzz_lowLevel(uint96 x) public { assertTrue(_takes(x)); }

    // expect invalid: refused the call
    function testFuzz_failInCatch(uint96 x) public { target.put(1e20); try target.take(x) {} catch { fail(); } }

    // expect invalid: refused the call
    function testFuzz_flag(uint96 x) public {
        target.put(1e20);
        bool reverted;
        try target.take(x) {} catch { reverted = true; }
        assertFalse(reverted, target.total() > 0 ? "some" : "none");
    }

    // expect invalid: refused the call
    function testFuzz_wrongLimit(uint96 x) public { assertEq(_takes(x), x <= 1e28); }

    // expect invalid: refused the call
    function testFuzz_effectOfASwallowedCall(uint96 x) public {
        _takes(x);
        target.put(x);
        assertEq(target.total(), 1e20);
    }

    // expect invalid: refused the call
    function testFuzz_ruleWantsSuccess(uint256 seed) public rule { assertTrue(perform(nextCall(seed, "take(uint256)"))); }

    // expect invalid: refused the call
    function testFuzz_ruleIgnoresFailure(uint256 seed) public rule {
        Call memory call = nextCall(seed, "take(uint256)");
        uint256 before = target.credit(call.caller);
        perform(call);
        assertEq(before - target.credit(call.caller), abi.decode(call.arguments, (uint256)));
    }

    // expect broken: gift(
    function testFuzz_refusalBesideABug(uint96 x) public {
        target.gift(x);
        try target.take(2 ** 100) { fail(); } catch {}
        assertEq(target.total(), x);
    }

    // expect broken: gift(
    function testFuzz_expectedRevertBesideABug(uint96 x) public {
        target.gift(x);
        vm.expectRevert();
        target.take(2 ** 100);
        assertEq(target.total(), x);
    }

    // expect broken: audit(
    function testFuzz_catchesAFailedAssert(uint96 x) public view { try target.audit(x) {} catch { fail(); } }

    // expect broken as certain of users
    function testFuzz_usersWord(uint96 x) public { assertTrue(_takes(x)); }
}
