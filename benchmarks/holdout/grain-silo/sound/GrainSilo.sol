// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {Owned} from "solmate/auth/Owned.sol";
import {ERC20} from "solmate/tokens/ERC20.sol";
import {ERC4626} from "solmate/tokens/ERC4626.sol";
import {FixedPointMathLib} from "solmate/utils/FixedPointMathLib.sol";
import {SafeTransferLib} from "solmate/utils/SafeTransferLib.sol";

/// @title GrainSilo
/// @notice An ERC-4626 store of tokenized grain. The warden adds each harvest, which raises the worth of
/// every receipt, and may close the intake. Taking grain out is always possible.
/// @dev Grain sent here directly is not counted. One virtual share and asset keep the first price fixed.
contract GrainSilo is ERC4626, Owned {
    using FixedPointMathLib for uint256;
    using SafeTransferLib for ERC20;

    uint256 public totalHarvested;
    bool public intakeClosed;
    uint256 private stored;

    constructor(ERC20 grain) ERC4626(grain, "Silo Receipt", "SILO") Owned(msg.sender) {}

    /// @notice Adds the warden's grain for the benefit of all holders.
    function harvest(uint256 bushels) external onlyOwner {
        require(totalSupply > 0, "EMPTY");
        asset.safeTransferFrom(msg.sender, address(this), bushels);
        stored += bushels;
        totalHarvested += bushels;
    }

    /// @notice Closes or reopens the intake. Warden only.
    function closeIntake(bool closed) external onlyOwner {
        intakeClosed = closed;
    }

    function totalAssets() public view override returns (uint256) {
        return stored;
    }

    function convertToShares(uint256 assets) public view override returns (uint256) {
        return assets.mulDivDown(totalSupply + 1, stored + 1);
    }

    function convertToAssets(uint256 shares) public view override returns (uint256) {
        return shares.mulDivDown(stored + 1, totalSupply + 1);
    }

    function previewMint(uint256 shares) public view override returns (uint256) {
        return shares.mulDivUp(stored + 1, totalSupply + 1);
    }

    function previewWithdraw(uint256 assets) public view override returns (uint256) {
        return assets.mulDivUp(totalSupply + 1, stored + 1);
    }

    function maxDeposit(address) public view override returns (uint256) {
        return intakeClosed ? 0 : type(uint256).max;
    }

    function maxMint(address) public view override returns (uint256) {
        return intakeClosed ? 0 : type(uint256).max;
    }

    function afterDeposit(uint256 assets, uint256) internal override {
        require(!intakeClosed, "CLOSED");
        stored += assets;
    }

    function beforeWithdraw(uint256 assets, uint256) internal override {
        stored -= assets;
    }
}
