// SPDX-License-Identifier: MIT
pragma solidity >=0.8.0 <0.9.0;

import {FuzzBase} from "./fuzz/Base.sol";

contract Bank {
    uint256 public total;
    function put(uint256 amount) external { total += amount; }
}

contract Copied is FuzzBase {
    Bank target = new Bank();

    // expect unexercised: never calls the target
    function testFuzz_copyPasses(uint96 x) public { target.put(x); assertEq(target.total(), x); }

    // expect invalid: without calling the target
    function testFuzz_copyFails(uint96 x) public { target.put(x); assertLt(target.total(), 1e20); }

    // expect unexercised: the target
    function invariant_copyHolds() public view { assertLt(address(target).balance, 1); }

    // expect invalid: without calling the target
    function invariant_copyFails() public view { assertLt(target.total(), 1e20); }
}
