// SPDX-License-Identifier: MIT
pragma solidity >=0.8.0 <0.9.0;

import {FuzzActors} from "./Actors.sol";

/// Turns a seed into arguments: mostly ones that a call will accept, and now and then an edge.
abstract contract FuzzValues is FuzzActors {
    /// The randomness of one call, and who makes it with how much ether.
    struct Dice {
        uint256 seed;
        address caller;
        uint256 value;
        /// The account that was picked last.
        address account;
    }

    address public targetAddress;
    /// The ERC20 tokens that the target works with.
    address[] internal fuzzTokens;
    /// Getters of the target whose answers make good amounts.
    string[] internal gauges;

    uint256[] private _earlierArguments;
    uint256[] private _earlierResults;
    address[] private _earlierAccounts;
    /// Who last named each account, perhaps to approve it.
    mapping(address => address) private _namedBy;

    function roll(Dice memory dice, uint256 sides) internal pure returns (uint256) {
        dice.seed = uint256(keccak256(abi.encode(dice.seed)));
        return dice.seed % sides;
    }

    function chance(Dice memory dice, uint256 percent) internal pure returns (bool) {
        return roll(dice, 100) < percent;
    }

    function either(Dice memory dice, uint256 first, uint256 second) internal pure returns (uint256) {
        return chance(dice, 50) ? first : second;
    }

    /// Often someone who took part in a recent call, so that one account's story goes on.
    function someCaller(Dice memory dice) internal view returns (address) {
        uint256 count = _earlierAccounts.length;
        if (count == 0 || chance(dice, 40)) return actors[roll(dice, actors.length)];
        return _earlierAccounts[count - 1 - roll(dice, count < 4 ? count : 4)];
    }

    /// Only the stranger itself ever names the stranger.
    function someAccount(Dice memory dice) internal view returns (address account) {
        account = dice.caller;
        if (chance(dice, 85)) {
            do {
                account = someCaller(dice);
            } while (account == stranger);
        }
        dice.account = account;
    }

    /// Whose funds a call moves.
    function someOwner(Dice memory dice) internal view returns (address) {
        address patron = _namedBy[dice.caller];
        if (patron != address(0) && patron != stranger && chance(dice, 60)) return dice.account = patron;
        return chance(dice, 50) ? dice.account = dice.caller : someAccount(dice);
    }

    function mostly(Dice memory dice, address account) internal view returns (address) {
        return chance(dice, 70) ? account : someAccount(dice);
    }

    function someToken(Dice memory dice) internal view returns (address) {
        return fuzzTokens.length == 0 ? someAccount(dice) : fuzzTokens[roll(dice, fuzzTokens.length)];
    }

    /// A token, or zero for ether.
    function someAsset(Dice memory dice) internal view returns (address) {
        uint256 index = roll(dice, fuzzTokens.length + (targetAddress.balance > 0 || fuzzTokens.length == 0 ? 1 : 0));
        return index < fuzzTokens.length ? fuzzTokens[index] : address(0);
    }

    function someAmount(Dice memory dice) internal view returns (uint256) {
        uint256 kind = roll(dice, 100);
        if (kind < 6) return kind / 3;
        if (kind < 8) return type(uint256).max;
        if (kind < 15) return 2 ** uint256([32, 64, 80, 96, 96, 112, 128, 128][roll(dice, 8)]) + roll(dice, 3) - 1;
        if (kind < 22) return someCount(dice);
        if (kind < 32 && _earlierArguments.length > 0) return _earlierArguments[roll(dice, _earlierArguments.length)];
        if (kind < 50 && gauges.length > 0) return near(dice, gauge(dice, gauges[roll(dice, gauges.length)]));
        return ordinaryAmount(dice);
    }

    /// From 1e3 to 1e24, and a round number half of the time.
    function ordinaryAmount(Dice memory dice) internal pure returns (uint256) {
        uint256 unit = 10 ** (chance(dice, 50) ? 16 + roll(dice, 4) : 3 + roll(dice, 19));
        return (1 + roll(dice, 999)) * unit + (chance(dice, 50) ? roll(dice, unit) : 0);
    }

    /// `limit` itself, one more or less, a part of it, or somewhat more.
    function near(Dice memory dice, uint256 limit) internal view returns (uint256) {
        uint256 kind = roll(dice, 100);
        if (limit == 0 || limit > 2 ** 200) return kind < 20 ? limit : someAmount(dice);
        if (kind < 25) return limit;
        if (kind < 35) return kind < 30 ? limit - 1 : limit + 1;
        if (kind < 75) return 1 + roll(dice, limit);
        if (kind < 88) return limit + roll(dice, limit);
        return someAmount(dice);
    }

    function someCount(Dice memory dice) internal pure returns (uint256) {
        return roll(dice, [4, 20, 100, 1_000, 10_001][roll(dice, 5)]);
    }

    function someId(Dice memory dice) internal view returns (uint256) {
        uint256 kind = roll(dice, 100);
        if (kind < 60 && _earlierResults.length > 0) return _earlierResults[roll(dice, _earlierResults.length)];
        if (kind >= 92 && gauges.length > 0) return near(dice, gauge(dice, gauges[roll(dice, gauges.length)]));
        return roll(dice, kind < 80 ? 3 : 6);
    }

    function someDuration(Dice memory dice) internal pure returns (uint256) {
        uint256 unit = [1, 1 minutes, 1 hours, 1 days, 1 days, 7 days, 30 days, 365 days][roll(dice, 8)];
        return chance(dice, 50) ? unit : roll(dice, 4 * unit);
    }

    function someTime(Dice memory dice) internal view returns (uint256) {
        uint256 time = vm.getBlockTimestamp();
        return chance(dice, 90) ? time + someDuration(dice) : time - someDuration(dice);
    }

    function someEther(Dice memory dice, uint256 wanted) internal view returns (uint256) {
        return wanted <= dice.caller.balance ? wanted : wanted % (dice.caller.balance + 1);
    }

    function someSigned(Dice memory dice, uint256 bits) internal view returns (int256) {
        int256 size = int256(fit(someAmount(dice), bits - 1));
        return chance(dice, 50) ? size : -size;
    }

    function fit(uint256 value, uint256 bits) internal pure returns (uint256) {
        return value & (type(uint256).max >> (256 - bits));
    }

    /// What a getter of the target says about the caller or the account just picked, or zero if it reverts.
    function gauge(Dice memory dice, string memory signature) internal view returns (uint256) {
        address account = dice.account != address(0) && chance(dice, 50) ? dice.account : dice.caller;
        (bool ok, bytes memory answer) = targetAddress.staticcall(abi.encodeWithSignature(signature, account));
        return ok && answer.length >= 32 ? abi.decode(answer, (uint256)) : 0;
    }

    /// Keeps what a successful call used and produced, for later calls. Returns whether it named the stranger.
    function remember(address caller, bytes memory arguments, bytes memory result) internal returns (bool named) {
        _earlierAccounts.push(caller);
        if (result.length >= 32) _earlierResults.push(abi.decode(result, (uint256)));
        for (uint256 end = 32; end <= arguments.length; end += 32) {
            uint256 word;
            assembly {
                word := mload(add(arguments, end))
            }
            address account = address(uint160(word));
            if (word >> 160 > 0 || word >> 140 == 0) {
                _earlierArguments.push(word);
            } else if (account == stranger) {
                named = true;
            } else if (isActor(account)) {
                _earlierAccounts.push(account);
                // A call that just gives someone a right has no third argument.
                if (account != caller && arguments.length == 64 && end == 32) _namedBy[account] = caller;
            }
        }
    }

    function isActor(address account) internal view returns (bool) {
        for (uint256 i; i < actors.length; i++) {
            if (actors[i] == account) return true;
        }
        return false;
    }
}
