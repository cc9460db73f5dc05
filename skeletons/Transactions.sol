// SPDX-License-Identifier: MIT
pragma solidity >=0.8.0 <0.9.0;

import {FuzzActions} from "./Actions.sol";

interface FuzzRecorder {
    struct Write {
        address account;
        bytes32 slot;
        bool isWrite;
        bytes32 previousValue;
        bytes32 newValue;
        bool reverted;
    }

    struct Visit {
        uint256[2] chain;
        uint256 kind;
        address account;
        address accessor;
        bool initialized;
        uint256 oldBalance;
        uint256 newBalance;
        bytes deployedCode;
        uint256 value;
        bytes data;
        bool reverted;
        Write[] writes;
    }

    function startStateDiffRecording() external;
    function stopAndReturnStateDiff() external returns (Visit[] memory);
    function revertToStateAndDelete(uint256 id) external returns (bool);
    function getNonce(address account) external view returns (uint64);
    function setNonceUnsafe(address account, uint64 nonce) external;
}

/// For a target with transient storage, which would otherwise last from one call of a test to the next.
/// No cheatcode clears it. So each call is taken back, and all else that it did is then put in place again.
abstract contract FuzzTransactions is FuzzActions {
    struct LastingAccount {
        bool isChanged;
        address account;
        uint256 balance;
        uint64 nonce;
        /// Only if the call created it.
        bytes code;
    }

    uint256 private constant CREATION_VISIT = 4;

    function sendToTarget(address caller, uint256 value, bytes memory data)
        internal
        virtual
        override
        returns (bool ok, bytes memory result)
    {
        uint256 start = vm.snapshotState();
        FuzzRecorder(address(vm)).startStateDiffRecording();
        (ok, result) = super.sendToTarget(caller, value, data);
        FuzzRecorder.Visit[] memory visits = FuzzRecorder(address(vm)).stopAndReturnStateDiff();
        if (!ok) visits = new FuzzRecorder.Visit[](0);
        LastingAccount[] memory accounts = _lastingAccounts(visits);
        _readLastingValues(visits);
        FuzzRecorder(address(vm)).revertToStateAndDelete(start);
        _restoreAccounts(accounts);
        _restoreValues(visits);
    }

    /// Both ends of each payment, creation and self-destruction.
    function _lastingAccounts(FuzzRecorder.Visit[] memory visits) private view returns (LastingAccount[] memory all) {
        all = new LastingAccount[](2 * visits.length);
        for (uint256 i; i < all.length; i++) {
            FuzzRecorder.Visit memory visit = visits[i / 2];
            bool isCreation = visit.kind == CREATION_VISIT;
            if (visit.value == 0 && !isCreation) continue;
            address account = i % 2 == 0 ? visit.account : visit.accessor;
            bytes memory code = isCreation && account == visit.account ? account.code : bytes("");
            all[i] = LastingAccount(true, account, account.balance, FuzzRecorder(address(vm)).getNonce(account), code);
        }
    }

    function _readLastingValues(FuzzRecorder.Visit[] memory visits) private view {
        for (uint256 i; i < visits.length; i++) {
            for (uint256 j; j < visits[i].writes.length; j++) {
                FuzzRecorder.Write memory write = visits[i].writes[j];
                if (write.isWrite) write.newValue = vm.load(write.account, write.slot);
            }
        }
    }

    function _restoreAccounts(LastingAccount[] memory accounts) private {
        for (uint256 i; i < accounts.length; i++) {
            LastingAccount memory each = accounts[i];
            if (!each.isChanged) continue;
            vm.deal(each.account, each.balance);
            FuzzRecorder(address(vm)).setNonceUnsafe(each.account, each.nonce);
            if (each.code.length > 0) vm.etch(each.account, each.code);
        }
    }

    function _restoreValues(FuzzRecorder.Visit[] memory visits) private {
        for (uint256 i; i < visits.length; i++) {
            for (uint256 j; j < visits[i].writes.length; j++) {
                FuzzRecorder.Write memory write = visits[i].writes[j];
                if (write.isWrite) vm.store(write.account, write.slot, write.newValue);
            }
        }
    }
}
