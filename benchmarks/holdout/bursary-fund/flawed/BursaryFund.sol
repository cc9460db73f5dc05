// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {OwnableUpgradeable} from "@openzeppelin/contracts-upgradeable/access/OwnableUpgradeable.sol";
import {PausableUpgradeable} from "@openzeppelin/contracts-upgradeable/utils/PausableUpgradeable.sol";

/// @title BursaryFund
/// @notice Alumni endow the fund with ether, which they cannot take back. The dean grants bursaries out of
/// it, and students collect them. Deployed behind a proxy.
contract BursaryFund is OwnableUpgradeable, PausableUpgradeable {
    uint256 public largestBursary;
    /// @notice Granted and not yet collected.
    uint256 public totalGranted;
    mapping(address => uint256) public granted;
    /// @notice What each benefactor has ever given.
    mapping(address => uint256) public endowedBy;

    event Granted(address indexed student, uint256 amount);

    error BadAmount();
    error NotSent();

    /// @custom:oz-upgrades-unsafe-allow constructor
    constructor() {
        _disableInitializers();
    }

    /// @param dean Grants the bursaries.
    /// @param largestBursary_ The most that one grant may be.
    function initialize(address dean, uint256 largestBursary_) external reinitializer(_getInitializedVersion() + 1) {
        if (largestBursary_ == 0) revert BadAmount();
        __Ownable_init(dean);
        __Pausable_init();
        largestBursary = largestBursary_;
    }

    /// @notice Gives the ether sent to the fund.
    function endow() external payable whenNotPaused {
        endowedBy[msg.sender] += msg.value;
    }

    /// @notice Sets ether aside for `student`. Dean only.
    function grant(address student, uint256 amount) external onlyOwner {
        if (amount > largestBursary || amount > address(this).balance - totalGranted) revert BadAmount();
        granted[student] += amount;
        totalGranted += amount;
        emit Granted(student, amount);
    }

    /// @notice Pays the caller all that they were granted.
    function collect() external whenNotPaused {
        uint256 amount = granted[msg.sender];
        granted[msg.sender] = 0;
        totalGranted -= amount;
        (bool sent,) = msg.sender.call{value: amount}("");
        if (!sent) revert NotSent();
    }

    /// @notice Closes the fund for the vacation, or reopens it. Dean only.
    function recess(bool closed) external onlyOwner {
        if (closed) _pause();
        else _unpause();
    }
}
