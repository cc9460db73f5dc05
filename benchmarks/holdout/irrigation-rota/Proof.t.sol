// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {IrrigationRota} from "../src/IrrigationRota.sol";

interface Vm {
    function prank(address sender) external;
    function deal(address account, uint256 amount) external;
}

contract ProofTest {
    Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));
    address constant ALICE = address(0xA11CE);

    function test_proof() public {
        IrrigationRota rota = new IrrigationRota();
        rota.enrol();
        vm.prank(ALICE);
        rota.enrol();
        rota.dropOut();

        vm.prank(ALICE);
        rota.dropOut();
    }
}
