// SPDX-License-Identifier: MIT
pragma solidity >=0.8.0 <0.9.0;

import "forge-std/Test.sol";
import {Bank} from "../src/Bank.sol";

abstract contract Deployed is Test {
    Bank internal bank = new Bank();
}

// Old versions of forge-std have no `targetContract`, so these answer forge's questions themselves.
abstract contract Aimed is DSTestOrAssertions {
    Bank internal bank = new Bank();
    address[] internal aims;

    function targetContracts() public view returns (address[] memory) { return aims; }
}

// expect holds
contract StdSound is Deployed {
    function testFuzz_it(uint256 x) public { x = bound(x, 1, 1e30); bank.put(x); assertEq(bank.total(), x); }
}
// expect broken
contract StdRareBreak is Deployed {
    function testFuzz_it(uint96 x) public { bank.gift(x); assertEq(bank.total(), x); assertTrue(true); }
}
// expect holds
contract DefaultTargetsSound is Deployed {
    function invariant_it() public { assertLe(bank.funded(), address(bank).balance); }
}
// expect broken on Auditor.audit: assert failed
contract HandlerMeetsATargetsAssert is Aimed {
    function invariant_it() public { assertLe(bank.funded(), address(bank).balance); }
    function setUp() public { aims.push(address(new Auditor(bank))); }
}
contract Auditor {
    Bank bank;
    constructor(Bank given) { bank = given; }
    function audit(uint96 x) public { bank.put(x); bank.audit(x); }
}
// expect broken as certain: gift(
contract PrankLeftRunning is Deployed {
    function setUp() public { vm.startPrank(address(0xA11CE)); }
    function testFuzz_it(uint96 x) public {
        bank.gift(x);
        if (bank.credit(address(0xA11CE)) > 0) assertEq(bank.total(), x);
    }
}

contract Giver {
    Bank bank;
    uint256 public given;
    constructor(Bank to) { bank = to; }
    function put(uint96 x) public { bank.put(x); given += x; }
    function gift(uint96 x) public { bank.gift(x); given += x; }
    function overdraw(uint96 x) public { bank.take(given + x + 1); }
}
// expect broken: gift(
contract HandlerFindsARareBreak is Aimed {
    Giver giver = new Giver(bank);
    function setUp() public { aims.push(address(giver)); }
    function invariant_it() public { assertEq(bank.total(), giver.given()); }
}
abstract contract Selecting is Aimed {
    struct Selection { address account; bytes4[] selectors; }

    Giver giver = new Giver(bank);
    Selection[] chosen;

    function choose(bytes4 selector) internal {
        aims.push(address(giver));
        chosen.push().account = address(giver);
        chosen[0].selectors.push(selector);
    }
    function targetSelectors() public view returns (Selection[] memory) { return chosen; }
}
// expect holds
contract SelectorLeavesOutTheBug is Selecting {
    function setUp() public { choose(Giver.put.selector); }
    function invariant_it() public { assertEq(bank.total(), giver.given()); }
}
// expect unexercised: No call to the target succeeded
contract EveryCallReverts is Selecting {
    function setUp() public { choose(Giver.overdraw.selector); }
    function invariant_it() public { assertEq(bank.total(), giver.given()); }
}
// expect unexercised: No call to the target succeeded
contract NoTargets is Aimed {
    function setUp() public { aims.push(address(0xdead)); }
    function invariant_it() public { assertEq(bank.total(), 0); }
}
// expect invalid: setUp() reverted
contract InvariantSetUpReverts is Aimed {
    function setUp() public { bank.take(1); }
    function invariant_it() public { assertEq(bank.total(), 0); }
}

contract Asserting is DSTestOrAssertions {
    Bank bank;
    constructor(Bank given) { bank = given; }
    function grown(uint96 x) internal returns (uint256) { uint256 before = bank.total(); bank.gift(x); return bank.total() - before; }
    function bare(uint96 x) public { assertEq(grown(x), x); }
    function worded(uint96 x) public { assertEq(grown(x), x, "the total grows"); }
    function native(uint96 x) public { assert(grown(x) == x); }
    function sound(uint96 x) public { bank.put(x); assertGe(bank.credit(address(this)), x); }
}
// expect broken on Asserting.bare
// expect broken on Asserting.worded
// expect broken on Asserting.native
// expect holds on Asserting.sound
contract Foundry4718SwallowedAssertion is Aimed {
    function setUp() public { aims.push(address(new Asserting(bank))); }
    function invariant_it() public { assertLe(bank.funded(), address(bank).balance); }
}
