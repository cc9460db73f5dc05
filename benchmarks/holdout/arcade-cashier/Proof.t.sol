// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {ArcadeCashier} from "../src/ArcadeCashier.sol";

contract ProofTest {

    function test_proof() public {
        ArcadeCashier cashier = new ArcadeCashier();
        cashier.buyIn{value: 1 ether}();

        cashier.pass(address(this), 1 ether);

        require(cashier.chips(address(this)) == 1 ether, "chips came from nothing");
    }
}
