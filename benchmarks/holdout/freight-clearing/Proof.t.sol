// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {ERC20} from "solmate/tokens/ERC20.sol";
import {FreightClearing} from "../src/FreightClearing.sol";
import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";

contract Coin is ERC20("Coin", "COIN", 18) {
    constructor() {
        _mint(msg.sender, 1e36);
    }
}

contract ProofTest {
    address constant ALICE = address(0xA11CE);

    function test_proof() public {
        Coin coin = new Coin();
        FreightClearing clearing = new FreightClearing(IERC20(address(coin)), address(this));
        coin.approve(address(clearing), 100e18);
        clearing.lodge(100e18);

        clearing.settleHaul(ALICE, 100e18);

        uint256 owed = clearing.receivable(ALICE) + clearing.brokerage();
        require(coin.balanceOf(address(clearing)) >= owed, "more is owed than held");
    }
}
