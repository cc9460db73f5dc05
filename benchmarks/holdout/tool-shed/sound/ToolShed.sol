// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// @title ToolShed
/// @notice Neighbours put down a surety in ether and may then borrow one tool at a time. The steward fines
/// a member who holds a tool for more than a week. Members without a tool can leave with what remains.
contract ToolShed {
    uint256 public constant LOAN_PERIOD = 7 days;
    uint256 public constant FINE = 0.01 ether;

    address public immutable steward;
    uint256 public fines;
    mapping(address => uint256) public surety;
    /// @notice When a member's tool is due, or 0 if they hold none.
    mapping(address => uint256) public dueAt;

    event Left(address indexed member, uint256 refund);

    constructor(address steward_) {
        require(steward_ != address(0), "no steward");
        steward = steward_;
    }

    /// @notice Adds the ether sent to the caller's surety.
    function putDown() external payable {
        surety[msg.sender] += msg.value;
    }

    /// @notice Takes a tool out. The surety must cover a fine.
    function takeTool() external {
        require(dueAt[msg.sender] == 0 && surety[msg.sender] >= FINE, "cannot borrow");
        dueAt[msg.sender] = block.timestamp + LOAN_PERIOD;
    }

    /// @notice Brings the caller's tool back.
    function returnTool() external {
        require(dueAt[msg.sender] != 0, "no tool");
        dueAt[msg.sender] = 0;
    }

    /// @notice Fines an overdue member and writes the tool off. Steward only.
    function fine(address member) external {
        require(msg.sender == steward, "not the steward");
        require(dueAt[member] != 0 && block.timestamp > dueAt[member], "not overdue");
        dueAt[member] = 0;
        surety[member] -= FINE;
        fines += FINE;
    }

    /// @notice Sends the fines to the steward. Anyone may call it.
    function emptyJar() external {
        uint256 amount = fines;
        fines = 0;
        _send(steward, amount);
    }

    /// @notice Returns the caller's whole surety.
    function leave() external {
        uint256 refund = surety[msg.sender];
        require(refund > 0 && dueAt[msg.sender] == 0, "cannot leave");
        surety[msg.sender] = 0;
        _send(msg.sender, refund);
        emit Left(msg.sender, refund);
    }

    function _send(address to, uint256 amount) private {
        (bool sent,) = to.call{value: amount}("");
        require(sent, "not sent");
    }
}
