// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {MooringPermits} from "../src/MooringPermits.sol";

contract ProofTest {
    address constant ALICE = address(0xA11CE);

    function test_proof() public {
        MooringPermits permits = new MooringPermits();
        uint256 berth = permits.lease{value: 0.05 ether}();
        permits.approve(address(0xB0B), berth);

        permits.transferFrom(address(this), ALICE, berth);

        require(permits.getApproved(berth) == address(0), "the approval outlived the transfer");
    }
}
