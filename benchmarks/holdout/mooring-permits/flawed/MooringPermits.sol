// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

interface IPermitReceiver {
    function onERC721Received(address, address, uint256, bytes calldata) external returns (bytes4);
}

/// @title MooringPermits
/// @notice ERC-721 permits for a harbour's berths. Anyone may lease the next berth for a fixed tariff,
/// which belongs to the harbourmaster at once.
contract MooringPermits {
    uint256 public constant TARIFF = 0.05 ether;
    address public immutable harbourmaster = msg.sender;
    uint256 public berths;

    mapping(address => mapping(address => bool)) public isApprovedForAll;
    mapping(uint256 => address) private skipper;
    mapping(uint256 => address) private delegate;
    mapping(address => uint256) private fleet;

    event Transfer(address indexed from, address indexed to, uint256 indexed berth);
    event Approval(address indexed owner, address indexed approved, uint256 indexed berth);
    event ApprovalForAll(address indexed owner, address indexed operator, bool approved);

    /// @notice Gives the caller the permit for the next berth.
    function lease() external payable returns (uint256 berth) {
        require(msg.value == TARIFF, "wrong tariff");
        berth = ++berths;
        skipper[berth] = msg.sender;
        fleet[msg.sender]++;
        emit Transfer(address(0), msg.sender, berth);
    }

    /// @notice Sends the tariffs to the harbourmaster. Anyone may call it.
    function remit() external {
        (bool sent,) = harbourmaster.call{value: address(this).balance}("");
        require(sent, "not sent");
    }

    function supportsInterface(bytes4 id) external pure returns (bool) {
        return id == 0x01ffc9a7 || id == 0x80ac58cd;
    }

    function balanceOf(address holder) external view returns (uint256) {
        require(holder != address(0), "zero address");
        return fleet[holder];
    }

    function ownerOf(uint256 berth) public view returns (address holder) {
        holder = skipper[berth];
        require(holder != address(0), "no such berth");
    }

    function getApproved(uint256 berth) external view returns (address) {
        ownerOf(berth);
        return delegate[berth];
    }

    function approve(address to, uint256 berth) external {
        address holder = ownerOf(berth);
        require(msg.sender == holder || isApprovedForAll[holder][msg.sender], "not allowed");
        delegate[berth] = to;
        emit Approval(holder, to, berth);
    }

    function setApprovalForAll(address operator, bool approved) external {
        isApprovedForAll[msg.sender][operator] = approved;
        emit ApprovalForAll(msg.sender, operator, approved);
    }

    function transferFrom(address from, address to, uint256 berth) public {
        require(ownerOf(berth) == from && to != address(0), "wrong party");
        require(msg.sender == from || msg.sender == delegate[berth] || isApprovedForAll[from][msg.sender], "not allowed");
        fleet[from]--;
        fleet[to]++;
        skipper[berth] = to;
        emit Transfer(from, to, berth);
    }

    function safeTransferFrom(address from, address to, uint256 berth) external {
        safeTransferFrom(from, to, berth, "");
    }

    function safeTransferFrom(address from, address to, uint256 berth, bytes memory data) public {
        transferFrom(from, to, berth);
        if (to.code.length == 0) return;
        bytes4 answer = IPermitReceiver(to).onERC721Received(msg.sender, from, berth, data);
        require(answer == IPermitReceiver.onERC721Received.selector, "refused");
    }
}
