BANK = """pragma solidity ^0.8.20;
contract Bank {
    address public owner = msg.sender;
    uint256 public totalStaked;
    uint256 public totalPaid;
    uint256 public feeBps;
    mapping(address => uint256) public stakeOf;
    mapping(address => bool) claimed;
    function deposit(uint256 amount) external { stakeOf[msg.sender] += amount; totalStaked += amount; }
    function withdraw(uint256 amount) external {
        stakeOf[msg.sender] -= amount; totalStaked -= amount; totalPaid += amount;
    }
    function claim() external { require(!claimed[msg.sender]); claimed[msg.sender] = true; }
    function setFee(uint256 bps) external { require(msg.sender == owner && bps <= 500); feeBps = bps; }
    function half(uint256 a) external pure returns (uint256) { return a / 2; }
}
"""
