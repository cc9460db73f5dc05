// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {CanteenScrip} from "../src/CanteenScrip.sol";

interface Vm {
    function prank(address sender) external;
    function deal(address account, uint256 amount) external;
}

contract ProofTest {
    Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));
    address constant ALICE = address(0xA11CE);

    function test_proof() public {
        CanteenScrip scrip = new CanteenScrip(address(0xC00C));
        scrip.drawRation();
        scrip.approve(ALICE, 10e18);

        vm.prank(ALICE);
        scrip.transferFrom(address(this), ALICE, 10e18);

        require(scrip.allowance(address(this), ALICE) == 0, "part of the allowance is left");
    }
}
