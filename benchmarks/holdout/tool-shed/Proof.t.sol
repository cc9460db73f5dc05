// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {ToolShed} from "../src/ToolShed.sol";

interface Vm {
    function prank(address sender) external;
    function deal(address account, uint256 amount) external;
}

contract ProofTest {
    Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));
    address constant ALICE = address(0xA11CE);
    ToolShed shed;

    receive() external payable {
        try shed.leave() {} catch {}
    }

    function test_proof() public {
        shed = new ToolShed(ALICE);
        vm.deal(ALICE, 1 ether);
        vm.prank(ALICE);
        shed.putDown{value: 1 ether}();
        shed.putDown{value: 1 ether}();

        shed.leave();

        require(address(shed).balance == 1 ether, "another member's surety is gone");
    }
}
