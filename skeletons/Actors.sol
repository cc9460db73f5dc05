// SPDX-License-Identifier: MIT
pragma solidity >=0.8.0 <0.9.0;

import {FuzzBase} from "./Base.sol";

/// The named accounts that call the target.
abstract contract FuzzActors is FuzzBase {
    /// All actors together hold about as much ether as exists, so that a `uint96` of ether is no fault.
    uint256 internal constant ETHER_EACH = 20_000_000 ether;
    /// Enough of each token to pass the edge of a `uint128`.
    uint256 internal constant TOKENS_EACH = 2 ** 132;

    /// Deploys the target, and is given every role that the deployment hands out.
    address internal admin = makeAddr("admin");
    address internal alice = makeAddr("alice");
    address internal bob = makeAddr("bob");
    address internal carol = makeAddr("carol");
    /// A contract that accepts ether and tokens, and can call the target again while it is being paid.
    address internal receiver = makeAddr("receiver");
    /// Funded like the others, but nobody gives it a role, an allowance or a payment.
    address internal stranger = makeAddr("stranger");

    /// Every account that the tests can make a holder, the stranger included.
    address[] internal actors = [admin, alice, bob, carol, receiver, stranger];

    /// Runs before the target is deployed.
    function setUpActors() internal virtual {
        vm.warp(1_750_000_000);
        for (uint256 i; i < actors.length; i++) {
            vm.deal(actors[i], ETHER_EACH);
        }
    }
}
