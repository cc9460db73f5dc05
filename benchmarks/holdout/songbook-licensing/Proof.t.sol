// SPDX-License-Identifier: MIT
pragma solidity ^0.8.24;

import {SongbookLicensing} from "../src/SongbookLicensing.sol";
import {IERC20} from "@openzeppelin/contracts/token/ERC20/IERC20.sol";

interface Vm {
    function prank(address sender) external;
    function deal(address account, uint256 amount) external;
}

contract ProofTest {
    Vm constant vm = Vm(address(uint160(uint256(keccak256("hevm cheat code")))));
    address constant ALICE = address(0xA11CE);

    function test_proof() public {
        SongbookLicensing songbook = new SongbookLicensing(IERC20(address(0xC014)), address(this));

        vm.prank(ALICE);
        try songbook.affiliate(ALICE) {} catch {}

        require(songbook.society() == address(this), "a stranger redirected the takings");
    }
}
