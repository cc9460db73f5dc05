// SPDX-License-Identifier: MIT
pragma solidity >=0.8.0 <0.9.0;

import {FuzzAssertions} from "./Assertions.sol";

/// What a fuzz test needs from a test library: input helpers, and the lists that aim an invariant campaign.
abstract contract FuzzBase is FuzzAssertions {
    struct FuzzSelector {
        address addr;
        bytes4[] selectors;
    }

    address[] private _targetContracts;
    address[] private _excludedContracts;
    address[] private _targetSenders;
    FuzzSelector[] private _targetSelectors;

    function targetContracts() public view returns (address[] memory) {
        return _targetContracts;
    }

    function excludeContracts() public view returns (address[] memory) {
        return _excludedContracts;
    }

    function targetSenders() public view returns (address[] memory) {
        return _targetSenders;
    }

    function targetSelectors() public view returns (FuzzSelector[] memory) {
        return _targetSelectors;
    }

    function targetContract(address account) internal {
        _targetContracts.push(account);
    }

    function excludeContract(address account) internal {
        _excludedContracts.push(account);
    }

    function targetSender(address account) internal {
        _targetSenders.push(account);
    }

    function targetSelector(FuzzSelector memory functions) internal {
        _targetSelectors.push(functions);
    }

    /// `value` itself if it lies from `low` to `high`, and otherwise some value that does.
    function bound(uint256 value, uint256 low, uint256 high) internal pure returns (uint256) {
        require(low <= high, "bound: the upper limit is below the lower");
        if (value >= low && value <= high) return value;
        return value == type(uint256).max ? high : low + (value % (high - low + 1));
    }

    function makeAddr(string memory name) internal returns (address account) {
        account = vm.addr(uint256(keccak256(bytes(name))));
        vm.label(account, name);
    }

    function deal(address account, uint256 balance) internal {
        vm.deal(account, balance);
    }

    function hoax(address sender, uint256 balance) internal {
        vm.deal(sender, balance);
        vm.prank(sender);
    }

    function skip(uint256 time) internal {
        vm.warp(vm.getBlockTimestamp() + time);
    }
}
