// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Ownable} from "solady/auth/Ownable.sol";
import {SafeCastLib} from "solady/utils/SafeCastLib.sol";
import {SafeTransferLib} from "solady/utils/SafeTransferLib.sol";

/// @title KilowattMeter
/// @notice Households keep tokens on their meter. The utility bills against them, at most once a day for
/// each household, and a household can take back whatever has not been billed.
contract KilowattMeter is Ownable {
    using SafeTransferLib for address;

    struct Meter {
        uint96 credit;
        uint40 lastBilledAt;
    }

    uint256 public constant MAX_BILL = 50e18;

    address public immutable token;
    uint256 public revenue;
    mapping(address => Meter) private meters;

    event Billed(address indexed household, uint256 amount);

    error NotEnoughCredit();
    error BillRefused();

    constructor(address token_, address utility) {
        token = token_;
        _initializeOwner(utility);
    }

    function creditOf(address household) external view returns (uint256) {
        return meters[household].credit;
    }

    /// @notice Puts `amount` of the caller's tokens on their meter.
    function feed(uint256 amount) external {
        token.safeTransferFrom(msg.sender, address(this), amount);
        meters[msg.sender].credit += uint96(amount);
    }

    /// @notice Returns unbilled credit to the caller.
    function takeBack(uint256 amount) external {
        _debit(msg.sender, amount);
        token.safeTransfer(msg.sender, amount);
    }

    /// @notice Charges a household for a day's electricity. Utility only.
    function bill(address household, uint256 amount) external onlyOwner {
        if (amount > MAX_BILL || block.timestamp < meters[household].lastBilledAt + 1 days) revert BillRefused();
        meters[household].lastBilledAt = SafeCastLib.toUint40(block.timestamp);
        _debit(household, amount);
        revenue += amount;
        emit Billed(household, amount);
    }

    /// @notice Pays the revenue to the utility.
    function bank() external onlyOwner {
        uint256 amount = revenue;
        revenue = 0;
        token.safeTransfer(msg.sender, amount);
    }

    function _debit(address household, uint256 amount) private {
        if (amount > meters[household].credit) revert NotEnoughCredit();
        meters[household].credit -= uint96(amount);
    }
}
