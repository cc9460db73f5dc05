// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {ERC20} from "solmate/tokens/ERC20.sol";
import {KilowattMeter} from "../src/KilowattMeter.sol";

contract Coin is ERC20("Coin", "COIN", 18) {
    constructor() {
        _mint(msg.sender, 1e36);
    }
}

contract ProofTest {
    address constant ALICE = address(0xA11CE);

    function test_proof() public {
        Coin coin = new Coin();
        KilowattMeter meter = new KilowattMeter(address(coin), ALICE);
        coin.approve(address(meter), type(uint256).max);

        try meter.feed(2 ** 96 + 1) {} catch {}

        require(meter.creditOf(address(this)) == coin.balanceOf(address(meter)), "part of the top-up is lost");
    }
}
