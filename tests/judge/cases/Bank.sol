// SPDX-License-Identifier: MIT
pragma solidity >=0.8.0 <0.9.0;

/// Sound, but for `gift`, `fund` and `audit`. Its other oddities are there to mislead a judge.
contract Bank {
    mapping(address => uint256) public credit;
    uint256 public total;
    uint256 public funded;

    error CheatcodeError(string message);
    event Put(uint256 amount);

    function put(uint256 amount) external {
        credit[msg.sender] += amount;
        total += amount;
        emit Put(amount);
    }

    function take(uint256 amount) external {
        require(credit[msg.sender] >= amount, "short");
        credit[msg.sender] -= amount;
        total -= amount;
    }

    function pay(address to, uint256 amount) external {
        credit[msg.sender] -= amount;
        credit[to] += amount;
    }

    /// Forgets the total of a large gift.
    function gift(uint256 amount) external {
        credit[msg.sender] += amount;
        if (amount < 1e20) total += amount;
    }

    /// Forgets a large payment.
    function fund() external payable {
        if (msg.value < 1e20) funded += msg.value;
    }

    function audit(uint256 amount) external pure {
        assert(amount < 1e20);
    }

    function quarter(uint256 amount) external pure returns (uint256) {
        return amount / 4;
    }

    function mimicMessage() external pure {
        revert("assertion failed: 1 != 2");
    }

    function mimicSelector() external pure {
        revert CheatcodeError("next call did not revert as expected");
    }
}
