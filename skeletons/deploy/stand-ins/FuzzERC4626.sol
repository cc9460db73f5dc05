// SPDX-License-Identifier: MIT
pragma solidity >=0.8.0 <0.9.0;

import {FuzzERC20} from "./FuzzERC20.sol";

/// An ERC4626 vault with no fees and no yield: one share is always worth one asset.
contract FuzzERC4626 is FuzzERC20 {
    FuzzERC20 public immutable asset;

    constructor(string memory name_, FuzzERC20 asset_) FuzzERC20(name_, asset_.decimals()) {
        asset = asset_;
    }

    /// Also mints the assets behind the shares.
    function mint(address to, uint256 shares) public override {
        asset.mint(address(this), shares);
        _mint(to, shares);
    }

    function deposit(uint256 assets, address receiver) public returns (uint256) {
        require(asset.transferFrom(msg.sender, address(this), assets));
        _mint(receiver, assets);
        return assets;
    }

    function mint(uint256 shares, address receiver) external returns (uint256) {
        return deposit(shares, receiver);
    }

    function withdraw(uint256 assets, address receiver, address owner) public returns (uint256) {
        _spendAllowance(owner, assets);
        _burn(owner, assets);
        require(asset.transfer(receiver, assets));
        return assets;
    }

    function redeem(uint256 shares, address receiver, address owner) external returns (uint256) {
        return withdraw(shares, receiver, owner);
    }

    function totalAssets() external view returns (uint256) {
        return totalSupply;
    }

    function convertToShares(uint256 assets) external pure returns (uint256) {
        return assets;
    }

    function convertToAssets(uint256 shares) external pure returns (uint256) {
        return shares;
    }

    function previewDeposit(uint256 assets) external pure returns (uint256) {
        return assets;
    }

    function previewMint(uint256 shares) external pure returns (uint256) {
        return shares;
    }

    function previewWithdraw(uint256 assets) external pure returns (uint256) {
        return assets;
    }

    function previewRedeem(uint256 shares) external pure returns (uint256) {
        return shares;
    }

    function maxDeposit(address) external pure returns (uint256) {
        return type(uint256).max;
    }

    function maxMint(address) external pure returns (uint256) {
        return type(uint256).max;
    }

    function maxWithdraw(address owner) external view returns (uint256) {
        return balanceOf[owner];
    }

    function maxRedeem(address owner) external view returns (uint256) {
        return balanceOf[owner];
    }
}
