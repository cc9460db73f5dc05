// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

/// @title IrrigationRota
/// @notice Farms take turns at a shared sluice. Any farm may enrol or drop out, and anyone may pass the
/// turn on once the shift is over. The bailiff sets the length of a shift.
contract IrrigationRota {
    uint256 public constant MAX_FARMS = 64;

    address public immutable bailiff = msg.sender;
    uint256 public shift = 6 hours;
    uint256 public shiftEndsAt;
    uint256 public totalShifts;
    address public watering;
    mapping(address => uint256) public shiftsOf;

    address[] private farms;
    /// @dev One more than the farm's index in `farms`, or 0 if it is not enrolled.
    mapping(address => uint256) private place;

    event TurnPassed(address indexed farm);

    /// @notice Adds the caller to the end of the rota.
    function enrol() external {
        require(place[msg.sender] == 0, "already enrolled");
        require(farms.length < MAX_FARMS, "rota is full");
        farms.push(msg.sender);
        place[msg.sender] = farms.length;
    }

    /// @notice Removes the caller. The last farm takes its place.
    function dropOut() external {
        uint256 slot = place[msg.sender];
        require(slot != 0, "not enrolled");
        assert(slot <= farms.length && farms[slot - 1] == msg.sender);
        address last = farms[farms.length - 1];
        farms[slot - 1] = last;
        place[last] = slot;
        farms.pop();
        delete place[msg.sender];
    }

    /// @notice Gives the sluice to the next farm. Anyone may call it.
    function passTurn() external {
        require(farms.length > 0, "no farms");
        require(block.timestamp >= shiftEndsAt, "shift not over");
        watering = farms[totalShifts % farms.length];
        shiftEndsAt = block.timestamp + shift;
        shiftsOf[watering]++;
        totalShifts++;
        emit TurnPassed(watering);
    }

    /// @notice Changes the length of later shifts. Bailiff only.
    function setShift(uint256 length) external {
        require(msg.sender == bailiff, "not the bailiff");
        require(length >= 1 hours && length <= 7 days, "bad length");
        shift = length;
    }

    function farmCount() external view returns (uint256) {
        return farms.length;
    }
}
