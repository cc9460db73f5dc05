// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {BursaryFund} from "../src/BursaryFund.sol";
import {ERC1967Proxy} from "@openzeppelin/contracts/proxy/ERC1967/ERC1967Proxy.sol";

interface Vm {
    function prank(address sender) external;
    function deal(address account, uint256 amount) external;
}

contract ProofTest {
    Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));
    address constant ALICE = address(0xA11CE);

    function test_proof() public {
        bytes memory setup = abi.encodeCall(BursaryFund.initialize, (address(this), 1 ether));
        BursaryFund fund = BursaryFund(address(new ERC1967Proxy(address(new BursaryFund()), setup)));

        vm.prank(ALICE);
        try fund.initialize(ALICE, 1 ether) {} catch {}

        require(fund.owner() == address(this), "it was initialized twice");
    }
}
