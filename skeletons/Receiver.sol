// SPDX-License-Identifier: MIT
pragma solidity >=0.8.0 <0.9.0;

/// The code of the actor `receiver`. It accepts ether and tokens, and when armed calls back once as it is paid.
contract FuzzReceiver {
    address private callee;
    bytes private reentry;
    /// Whether it got to call back when it was last armed, and whether that call succeeded.
    bool public calledBack;
    bool public reentered;

    function arm(address callee_, bytes calldata reentry_) external {
        (callee, reentry) = (callee_, reentry_);
        if (reentry_.length > 0) (calledBack, reentered) = (false, false);
    }

    receive() external payable {
        _reenter();
    }

    /// ERC721 and ERC1155 tokens expect their hook's own selector as the answer.
    fallback() external payable {
        _reenter();
        bytes32 answer = msg.sig;
        assembly {
            mstore(0, answer)
            return(0, 32)
        }
    }

    function _reenter() private {
        // `transfer` and `send` leave no gas for it.
        if (gasleft() < 10_000 || reentry.length == 0) return;
        bytes memory data = reentry;
        delete reentry;
        calledBack = true;
        (reentered,) = callee.call(data);
    }
}
