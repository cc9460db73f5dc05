// SPDX-License-Identifier: MIT
pragma solidity >=0.8.0 <0.9.0;

import {FuzzReceiver} from "./Receiver.sol";
import {FuzzValues} from "./Values.sol";

/// Makes random calls to the target, keeps accounts of them, and lets a property look at any one.
abstract contract FuzzActions is FuzzValues {
    struct Call {
        /// `WORLD` for what nobody calls: time passing, a donation, a new price.
        address caller;
        uint256 value;
        /// `receive()` is a plain transfer of ether.
        string signature;
        bytes arguments;
        /// What `receiver` calls on the target while it is being paid.
        bytes reentry;
    }

    address internal constant WORLD = address(0);
    address internal constant ETHER = address(0);

    /// By asset and actor: what that actor's own calls cost it, and brought it.
    mapping(address => mapping(address => uint256)) internal ghostPutIn;
    mapping(address => mapping(address => uint256)) internal ghostTookOut;
    /// What the last call returned, or its revert data.
    bytes internal lastResult;
    bool internal donated;
    /// Whether someone else has named the stranger in a call, and so perhaps given it something.
    bool internal strangerIsKnown;
    uint256 internal successfulCalls;
    uint256 internal strangerCalls;
    /// Whether anything else happened between two calls of the stranger's, or after them.
    bool internal strangerWaited;

    string[] private _signatures;
    mapping(string => function(Dice memory) view returns (bytes memory)) private _pickers;
    Call private _planned;
    bool private _insideRule;

    /// A revert of the target is one of its guards, so only a failed assertion fails a rule.
    modifier rule() {
        if (_insideRule) {
            _;
            return;
        }
        _insideRule = true;
        (bool ok, bytes memory reason) = address(this).call(msg.data);
        _insideRule = false;
        if (!ok && (bytes4(_firstWord(reason)) == 0xeeaa9e6f || isFailedAssert(reason))) {
            assembly {
                revert(add(reason, 32), mload(reason))
            }
        }
    }

    function setUpActions(address target_) internal {
        targetAddress = target_;
        vm.etch(receiver, type(FuzzReceiver).runtimeCode);
    }

    /// Has forge's invariant campaigns call `randomCall`, and nothing else.
    function aimCampaign() internal {
        bytes4[] memory selectors = new bytes4[](1);
        selectors[0] = this.randomCall.selector;
        targetContract(address(this));
        targetSelector(FuzzSelector(address(this), selectors));
    }

    function addAction(string memory signature, function(Dice memory) view returns (bytes memory) picker) internal {
        _signatures.push(signature);
        _pickers[signature] = picker;
    }

    function actionSignatures() external view returns (string[] memory) {
        return _signatures;
    }

    function lastCallResult() external view returns (bytes memory) {
        return lastResult;
    }

    /// What an invariant campaign calls.
    function randomCall(uint256 seed) public {
        if (_signatures.length == 0) return;
        string memory signature = _signatures[seed % _signatures.length];
        for (uint256 attempt; attempt < 3; attempt++) {
            if (perform(pickCall(signature, uint256(keccak256(abi.encode(seed, attempt)))))) return;
        }
    }

    /// Makes up to 24 random calls, and none for a seed of zero.
    function playCalls(uint256 seed) internal {
        for (uint256 i; i < seed % 25; i++) {
            randomCall(uint256(keccak256(abi.encode(seed, i))));
        }
    }

    /// Makes some random calls, then picks one more to the named function and returns it unmade.
    function nextCall(uint256 seed, string memory signature) internal returns (Call memory call) {
        if (bytes(_planned.signature).length > 0) return _planned;
        playCalls(seed);
        call = pickCall(signature, seed);
        call.reentry = "";
    }

    /// The same, for any function.
    function nextCall(uint256 seed) internal returns (Call memory) {
        return nextCall(seed, _signatures[(seed / 25) % _signatures.length]);
    }

    /// Whether, in some short run of random calls, a call to the function changes the target's storage or holdings.
    function canSucceed(string memory signature) internal returns (bool) {
        uint256 start = vm.snapshotState();
        for (uint256 seed = 1; seed <= 600; seed++) {
            if (seed % 20 == 0) vm.revertToState(start);
            if (hasEffect(pickCall(signature, seed))) return true;
            randomCall(uint256(keccak256(abi.encode(seed))));
        }
        return false;
    }

    /// Tries the call, and takes it back.
    function hasEffect(Call memory call) internal returns (bool) {
        uint256 start = vm.snapshotState();
        vm.record();
        bool ok = perform(call);
        (, bytes32[] memory slots) = vm.accesses(targetAddress);
        bytes32 afterwards = _digest(slots);
        vm.revertToState(start);
        return ok && afterwards != _digest(slots);
    }

    /// Fixes what `nextCall` returns, to replay a rule on one known call.
    function plan(Call memory call) public {
        _planned = call;
    }

    function pickCall(string memory signature, uint256 seed) public view returns (Call memory call) {
        Dice memory dice = Dice(seed, WORLD, 0, address(0));
        dice.caller = someCaller(dice);
        bytes memory arguments = _pickers[signature](dice);
        call = Call(dice.caller, dice.value, signature, arguments, "");
        if (call.caller != receiver || chance(dice, 30)) return call;
        if (chance(dice, 50)) {
            signature = _signatures[roll(dice, _signatures.length)];
            arguments = _pickers[signature](dice);
        }
        if (dice.caller != WORLD) call.reentry = encoded(signature, arguments);
    }

    /// Makes the call, and returns whether it succeeded.
    function perform(Call memory call) public returns (bool ok) {
        bytes memory data = encoded(call.signature, call.arguments);
        if (call.caller == WORLD) {
            (ok,) = address(this).call(data);
            if (ok && strangerCalls > 0) strangerWaited = true;
            return ok;
        }
        if (call.value > call.caller.balance) {
            delete lastResult;
            return false;
        }
        uint256[] memory before = holdings(call.caller);
        if (call.reentry.length > 0) FuzzReceiver(payable(receiver)).arm(targetAddress, call.reentry);
        bytes memory result;
        (ok, result) = sendToTarget(call.caller, call.value, data);
        lastResult = result;
        if (call.reentry.length > 0) FuzzReceiver(payable(receiver)).arm(targetAddress, "");
        if (!ok) return false;
        // A replayed rule picks no further calls.
        bool isLast = _insideRule && bytes(_planned.signature).length > 0;
        if (!isLast && remember(call.caller, call.arguments, result) && call.caller != stranger) strangerIsKnown = true;
        successfulCalls++;
        if (call.caller == stranger) strangerCalls++;
        else if (strangerCalls > 0) strangerWaited = true;
        _account(call.caller, before);
    }

    function sendToTarget(address caller, uint256 value, bytes memory data)
        internal
        virtual
        returns (bool ok, bytes memory result)
    {
        vm.prank(caller, caller);
        return targetAddress.call{value: value, gas: 30_000_000}(data);
    }

    function passTime(uint256 duration) public {
        vm.warp(vm.getBlockTimestamp() + duration);
        vm.roll(vm.getBlockNumber() + 1 + duration / 12);
    }

    /// Gives the target ether or tokens without calling it.
    function donateToTarget(address asset, uint256 amount) public {
        donated = true;
        if (asset == ETHER) return vm.deal(targetAddress, targetAddress.balance + amount);
        vm.prank(carol);
        (bool ok,) = asset.call(abi.encodeWithSignature("transfer(address,uint256)", targetAddress, amount));
        require(ok, "the donation failed");
    }

    function movePrice(address source, uint256 price) public {
        (bool ok,) = source.call(abi.encodeWithSignature("setStandInPrice(uint256)", price));
        require(ok, "the price is fixed");
    }

    /// The account's ether, then its balance of each token.
    function holdings(address account) internal view returns (uint256[] memory amounts) {
        amounts = new uint256[](fuzzTokens.length + 1);
        amounts[0] = account.balance;
        for (uint256 i; i < fuzzTokens.length; i++) {
            amounts[i + 1] = held(fuzzTokens[i], account);
        }
    }

    function held(address asset, address account) internal view returns (uint256) {
        if (asset == ETHER) return account.balance;
        (bool ok, bytes memory answer) = asset.staticcall(abi.encodeWithSignature("balanceOf(address)", account));
        return ok ? uint256(_firstWord(answer)) : 0;
    }

    /// The sum of a getter that takes an account, over the actors and the target itself.
    function sumOverActors(string memory signature) internal view returns (uint256 sum) {
        for (uint256 i; i <= actors.length; i++) {
            sum += gauge(Dice(0, i < actors.length ? actors[i] : targetAddress, 0, address(0)), signature);
        }
    }

    function encoded(string memory signature, bytes memory arguments) internal pure returns (bytes memory) {
        bytes32 hash = keccak256(bytes(signature));
        return hash == keccak256("receive()") ? bytes("") : abi.encodePacked(bytes4(hash), arguments);
    }

    function callOf(address caller, string memory signature, uint256 amount) internal pure returns (Call memory) {
        return Call(caller, 0, signature, abi.encode(amount), "");
    }

    function isCallTo(Call memory call, string memory signature) internal pure returns (bool) {
        return keccak256(bytes(call.signature)) == keccak256(bytes(signature));
    }

    function isFailedAssert(bytes memory reason) internal pure returns (bool) {
        return keccak256(reason) == keccak256(abi.encodeWithSignature("Panic(uint256)", 1));
    }

    function _account(address actor, uint256[] memory before) private {
        uint256[] memory current = holdings(actor);
        for (uint256 i; i < current.length; i++) {
            address asset = i == 0 ? ETHER : fuzzTokens[i - 1];
            unchecked {
                if (current[i] < before[i]) ghostPutIn[asset][actor] += before[i] - current[i];
                if (current[i] > before[i]) ghostTookOut[asset][actor] += current[i] - before[i];
            }
        }
    }

    function _digest(bytes32[] memory slots) private view returns (bytes32 digest) {
        digest = keccak256(abi.encode(holdings(targetAddress)));
        for (uint256 i; i < slots.length; i++) {
            digest = keccak256(abi.encode(digest, vm.load(targetAddress, slots[i])));
        }
    }

    function _firstWord(bytes memory data) private pure returns (bytes32 word) {
        assembly {
            if mload(data) { word := mload(add(data, 32)) }
        }
    }
}
