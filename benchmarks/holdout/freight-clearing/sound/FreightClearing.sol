// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Ownable} from "@openzeppelin/contracts/access/Ownable.sol";
import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";
import {Pausable} from "@openzeppelin/contracts/utils/Pausable.sol";

/// @title FreightClearing
/// @notice Shippers lodge money and settle hauls with carriers out of it. The broker keeps 1.5% of each
/// fare. Everyone can draw down their receivable at any time, even during a pause.
contract FreightClearing is Ownable, Pausable {
    using SafeERC20 for IERC20;

    uint256 public constant BROKERAGE_BPS = 150;
    IERC20 public immutable currency;

    mapping(address => uint256) public receivable;
    uint256 public brokerage;
    /// @notice The fares of all hauls so far.
    uint256 public totalTurnover;

    event Settled(address indexed shipper, address indexed carrier, uint256 fare);

    constructor(IERC20 currency_, address broker) Ownable(broker) {
        currency = currency_;
    }

    /// @notice Adds the caller's tokens to their receivable.
    function lodge(uint256 sum) external whenNotPaused {
        currency.safeTransferFrom(msg.sender, address(this), sum);
        receivable[msg.sender] += sum;
    }

    /// @notice Pays `carrier` out of the caller's receivable, less the brokerage.
    function settleHaul(address carrier, uint256 fare) external whenNotPaused {
        require(carrier != address(0), "no carrier");
        receivable[msg.sender] -= fare;
        uint256 cut = fare * BROKERAGE_BPS / 10_000;
        receivable[carrier] += fare - cut;
        brokerage += cut;
        totalTurnover += fare;
        emit Settled(msg.sender, carrier, fare);
    }

    /// @notice Pays out part of the caller's receivable.
    function drawDown(uint256 sum) external {
        receivable[msg.sender] -= sum;
        currency.safeTransfer(msg.sender, sum);
    }

    /// @notice Pays the brokerage to `to`. Broker only.
    function takeBrokerage(address to) external onlyOwner {
        uint256 sum = brokerage;
        brokerage = 0;
        currency.safeTransfer(to, sum);
    }

    /// @notice Stops or resumes new business. Broker only.
    function suspend(bool stopped) external onlyOwner {
        if (stopped) _pause();
        else _unpause();
    }
}
