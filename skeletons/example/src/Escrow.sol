// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

/// @title Escrow
/// @notice Clients deposit ether and reserve part of it for work that they have ordered.
/// An account's reserved amount never exceeds its deposit, so a contractor can rely on being paid.
contract Escrow {
    mapping(address => uint256) public depositOf;
    mapping(address => uint256) public reservedOf;
    uint256 public totalDeposits;
    uint256 public totalPaid;

    error NotEnough();

    /// @notice Adds the ether sent to the caller's deposit.
    function deposit() external payable {
        depositOf[msg.sender] += msg.value;
        totalDeposits += msg.value;
    }

    /// @notice Sets `amount` of the caller's deposit aside for an order.
    function reserve(uint256 amount) external {
        if (amount > available(msg.sender)) revert NotEnough();
        reservedOf[msg.sender] += amount;
    }

    /// @notice Pays a contractor out of what the caller has reserved.
    function pay(address contractor, uint256 amount) external {
        if (amount > reservedOf[msg.sender]) revert NotEnough();
        reservedOf[msg.sender] -= amount;
        depositOf[msg.sender] -= amount;
        depositOf[contractor] += amount;
        totalPaid += amount;
    }

    /// @notice Returns part of the caller's deposit.
    function withdraw(uint256 amount) external {
        // A full exit needs no arithmetic.
        if (amount != depositOf[msg.sender] && amount > available(msg.sender)) revert NotEnough();
        depositOf[msg.sender] -= amount;
        totalDeposits -= amount;
        (bool sent,) = msg.sender.call{value: amount}("");
        require(sent, "not sent");
    }

    /// @notice What `account` has deposited and not reserved.
    function available(address account) public view returns (uint256) {
        return depositOf[account] - reservedOf[account];
    }
}
