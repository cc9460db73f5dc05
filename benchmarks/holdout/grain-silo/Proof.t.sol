// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {ERC20} from "solmate/tokens/ERC20.sol";
import {GrainSilo} from "../src/GrainSilo.sol";

contract Coin is ERC20("Coin", "COIN", 18) {
    constructor() {
        _mint(msg.sender, 1e36);
    }
}

contract ProofTest {

    function test_proof() public {
        Coin grain = new Coin();
        GrainSilo silo = new GrainSilo(grain);
        grain.approve(address(silo), type(uint256).max);
        silo.deposit(100, address(this));
        silo.harvest(100);

        require(silo.withdraw(1, address(this), address(this)) > 0, "assets left for no shares");
    }
}
