// SPDX-License-Identifier: MIT
pragma solidity >=0.8.0 <0.9.0;

/// A Chainlink-style price feed. Its answer is always as fresh as the current block.
contract FuzzFeed {
    uint8 public immutable decimals;
    uint256 public standInPrice;
    uint80 private _round = 1;

    constructor(uint8 decimals_) {
        decimals = decimals_;
        standInPrice = 2000 * 10 ** decimals_;
    }

    function setStandInPrice(uint256 price) external {
        standInPrice = price;
        _round++;
    }

    function latestRoundData() external view returns (uint80, int256, uint256, uint256, uint80) {
        return getRoundData(_round);
    }

    function getRoundData(uint80 round) public view returns (uint80, int256, uint256, uint256, uint80) {
        return (round, int256(standInPrice), block.timestamp, block.timestamp, round);
    }

    function latestAnswer() external view returns (int256) {
        return int256(standInPrice);
    }

    function latestTimestamp() external view returns (uint256) {
        return block.timestamp;
    }

    function latestRound() external view returns (uint256) {
        return _round;
    }

    function description() external pure returns (string memory) {
        return "Stand-in price";
    }

    function version() external pure returns (uint256) {
        return 1;
    }
}
