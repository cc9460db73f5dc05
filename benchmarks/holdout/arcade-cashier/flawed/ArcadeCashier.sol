// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Ownable} from "solady/auth/Ownable.sol";
import {SafeTransferLib} from "solady/utils/SafeTransferLib.sol";

/// @title ArcadeCashier
/// @notice Sells chips for ether, one for each wei, and buys them back at the same price. Chips that are
/// played go into the jackpot, which the operator awards to a player of their choice.
contract ArcadeCashier is Ownable {
    mapping(address => uint256) public chips;
    uint256 public jackpot;
    /// @notice The tune in the hall. Any visitor may change it.
    uint256 public jukeboxTrack;

    event Played(address indexed player, uint256 count);
    event Awarded(address indexed winner, uint256 count);

    error NotEnoughChips();
    error NoPlayer();

    constructor() {
        _initializeOwner(msg.sender);
    }

    /// @notice Buys chips with the ether sent.
    function buyIn() external payable {
        chips[msg.sender] += msg.value;
    }

    /// @notice Sells `count` of the caller's chips.
    function cashOut(uint256 count) external {
        if (count > chips[msg.sender]) revert NotEnoughChips();
        chips[msg.sender] -= count;
        SafeTransferLib.safeTransferETH(msg.sender, count);
    }

    /// @notice Hands `count` of the caller's chips to `friend`.
    function pass(address friend, uint256 count) external {
        if (friend == address(0)) revert NoPlayer();
        uint256 mine = chips[msg.sender];
        if (count > mine) revert NotEnoughChips();
        uint256 theirs = chips[friend];
        chips[msg.sender] = mine - count;
        chips[friend] = theirs + count;
    }

    /// @notice Moves `count` of the caller's chips into the jackpot.
    function play(uint256 count) external {
        if (count > chips[msg.sender]) revert NotEnoughChips();
        chips[msg.sender] -= count;
        jackpot += count;
        emit Played(msg.sender, count);
    }

    /// @notice Gives the whole jackpot to `winner`. Operator only.
    function award(address winner) external onlyOwner {
        if (winner == address(0)) revert NoPlayer();
        emit Awarded(winner, jackpot);
        chips[winner] += jackpot;
        jackpot = 0;
    }

    /// @notice Picks the tune. Open to everyone on purpose.
    function setJukeboxTrack(uint256 track) external {
        jukeboxTrack = track;
    }
}
