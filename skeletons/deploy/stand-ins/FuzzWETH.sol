// SPDX-License-Identifier: MIT
pragma solidity >=0.8.0 <0.9.0;

import {FuzzAssertions} from "../Assertions.sol";
import {FuzzERC20} from "./FuzzERC20.sol";

/// Wrapped ether. Minting also creates the ether behind it, so every holder can always withdraw.
contract FuzzWETH is FuzzERC20("WETH", 18), FuzzAssertions {
    receive() external payable {
        _mint(msg.sender, msg.value);
    }

    function mint(address to, uint256 amount) public override {
        vm.deal(address(this), address(this).balance + amount);
        _mint(to, amount);
    }

    function deposit() external payable {
        _mint(msg.sender, msg.value);
    }

    function withdraw(uint256 amount) external {
        _burn(msg.sender, amount);
        (bool sent,) = msg.sender.call{value: amount}("");
        require(sent, "WETH: ether refused");
    }
}
