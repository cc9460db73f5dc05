// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {AccessControl} from "@openzeppelin/contracts/access/AccessControl.sol";
import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";
import {SafeERC20} from "@openzeppelin/contracts/token/ERC20/utils/SafeERC20.sol";

/// @title SongbookLicensing
/// @notice Venues buy performance licences by the day. The takings go to a collecting society that the
/// publisher names. Whoever forwards them earns a tip of 0.5%.
contract SongbookLicensing is AccessControl {
    using SafeERC20 for IERC20;

    bytes32 public constant PUBLISHER = keccak256("PUBLISHER");
    uint256 public constant TIP_BPS = 50;

    IERC20 public immutable tender;
    address public society;
    uint256 public dayRate = 5e18;
    uint256 public totalForwarded;
    mapping(address => uint256) public licensedUntil;
    mapping(address => address) public bookingAgent;

    event Licensed(address indexed venue, uint256 until);

    constructor(IERC20 tender_, address society_) {
        require(society_ != address(0), "no society");
        tender = tender_;
        society = society_;
        _grantRole(DEFAULT_ADMIN_ROLE, msg.sender);
        _grantRole(PUBLISHER, msg.sender);
    }

    /// @notice Extends the caller's licence by up to a year. There are no refunds.
    function license(uint256 dayCount) external {
        require(dayCount > 0 && dayCount <= 365, "bad term");
        uint256 start = licensedUntil[msg.sender] > block.timestamp ? licensedUntil[msg.sender] : block.timestamp;
        licensedUntil[msg.sender] = start + dayCount * 1 days;
        tender.safeTransferFrom(msg.sender, address(this), dayCount * dayRate);
        emit Licensed(msg.sender, licensedUntil[msg.sender]);
    }

    /// @notice Sends the takings to the society. Anyone may call it, and keeps the tip.
    function forward() external {
        uint256 takings = tender.balanceOf(address(this));
        uint256 tip = takings * TIP_BPS / 10_000;
        totalForwarded += takings - tip;
        tender.safeTransfer(society, takings - tip);
        tender.safeTransfer(msg.sender, tip);
    }

    /// @notice Records the caller's own booking agent.
    function setBookingAgent(address agent) external {
        bookingAgent[msg.sender] = agent;
    }

    /// @notice Changes the price of a day.
    function reprice(uint256 rate) external onlyRole(PUBLISHER) {
        require(rate <= 1_000e18, "too dear");
        dayRate = rate;
    }

    /// @notice Names the society that receives the takings.
    function affiliate(address newSociety) external {
        require(newSociety != address(0), "no society");
        society = newSociety;
    }
}
