// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {CarbonOffsets} from "../src/CarbonOffsets.sol";

interface Vm {
    function prank(address sender) external;
    function deal(address account, uint256 amount) external;
}

contract ProofTest {
    Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));
    address constant ALICE = address(0xA11CE);

    function test_proof() public {
        CarbonOffsets offsets = new CarbonOffsets(address(this));
        offsets.certify(ALICE, 2024, 10);

        vm.prank(ALICE);
        offsets.dedicate(address(this), 2024, 4);

        require(offsets.totalSupply(2024) == offsets.balanceOf(ALICE, 2024), "supply differs from the balances");
    }
}
