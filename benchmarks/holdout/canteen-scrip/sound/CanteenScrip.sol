// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Owned} from "solmate/auth/Owned.sol";
import {ERC20} from "solmate/tokens/ERC20.sol";

/// @title CanteenScrip
/// @notice Meal money. Anyone may draw a free ration once a day. Each payment carries a levy of up to 3%,
/// taken out of the amount, which goes to the kitchen.
contract CanteenScrip is ERC20, Owned {
    uint256 public constant RATION = 20e18;
    uint256 public constant MAX_LEVY_PERCENT = 3;

    address public immutable kitchen;
    uint256 public levyPercent = 1;
    /// @notice All the levies ever paid.
    uint256 public totalLevied;
    mapping(address => uint256) public nextRationAt;

    constructor(address kitchen_) ERC20("Canteen Scrip", "MEAL", 18) Owned(msg.sender) {
        require(kitchen_ != address(0), "NO_KITCHEN");
        kitchen = kitchen_;
    }

    /// @notice Mints the caller's free daily ration.
    function drawRation() external {
        require(block.timestamp >= nextRationAt[msg.sender], "TOO_SOON");
        nextRationAt[msg.sender] = block.timestamp + 1 days;
        _mint(msg.sender, RATION);
    }

    /// @notice Destroys the caller's scrip in return for a meal.
    function eat(uint256 amount) external {
        _burn(msg.sender, amount);
    }

    /// @notice Changes the levy. Owner only.
    function setLevy(uint256 percent) external onlyOwner {
        require(percent <= MAX_LEVY_PERCENT, "TOO_HIGH");
        levyPercent = percent;
    }

    function transfer(address to, uint256 amount) public override returns (bool) {
        _pay(msg.sender, to, amount);
        return true;
    }

    function transferFrom(address from, address to, uint256 amount) public override returns (bool) {
        uint256 allowed = allowance[from][msg.sender];
        require(allowed >= amount, "NOT_ALLOWED");
        if (allowed != type(uint256).max) allowance[from][msg.sender] = allowed - amount;
        _pay(from, to, amount);
        return true;
    }

    function _levyOn(uint256 amount) private view returns (uint256) {
        return amount * levyPercent / 100;
    }

    function _pay(address from, address to, uint256 amount) private {
        uint256 levy = _levyOn(amount);
        balanceOf[from] -= amount;
        balanceOf[to] += amount - levy;
        balanceOf[kitchen] += levy;
        totalLevied += levy;
        emit Transfer(from, to, amount - levy);
        if (levy > 0) emit Transfer(from, kitchen, levy);
    }
}
