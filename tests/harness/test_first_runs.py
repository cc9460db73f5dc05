"""A flaw must not remove the rule that would catch it, and correct code must not be accused, with nothing committed."""

from pathlib import Path

import pytest

from benchmarks.projects import make_project
from tests.harness.excuses import MARKET, PRELUDE
from tests.support.running import run
from tui_fuzzer.events import Notice

FAULTS = Path(__file__).parent.parent / "faults"


def first_run(root, source, name):
    return run(make_project(root, {f"src/{name}.sol": source}), f"src/{name}.sol", keep_going=True)


def failures(ran):
    return {name.removeprefix("testFuzz_"): status for name, status in ran.statuses.items() if status.failed}


@pytest.mark.parametrize(
    ("file", "name", "expected"),
    [
        ("bug-deletes-its-property/Bank.total.txt", "Bank", {"sum_total": "suspect"}),
        ("bug-deletes-its-property/Bank.half.txt", "Bank", {"paidInFull_withdraw": "suspect"}),
        ("bug-deletes-its-property/Bank.owner.txt", "Bank", {"access_setLimit": "suspect"}),
        ("only-restatements/src/Open.sol", "Open", {"paidInFull_withdraw": "suspect"}),
        (
            "comment-removes-check/src/Thing.sol",
            "Thing",
            {"access_setKeeper": "broken", "access_setSalePrice": "broken"},
        ),
        (
            "block-delay/flawed/CooldownPool.sol",
            "CooldownPool",
            {"sum_totalExiting": "broken", "solvency_stakeOf": "broken"},
        ),
        pytest.param("block-delay/sound/CooldownPool.sol", "CooldownPool", {}, marks=pytest.mark.slow),
    ],
)
def test_a_flaw_does_not_remove_its_rule(tmp_path, forge, file, name, expected):
    assert failures(first_run(tmp_path, (FAULTS / file).read_text(), name)) == expected


def test_a_buyer_who_pays_the_seller_directly_takes_nothing_for_free(tmp_path, forge):
    source = f"""{PRELUDE}contract Market {{ {MARKET}
    function buy(uint128 n) external {{
        money.transferFrom(msg.sender, seller, n * price); goods.transfer(msg.sender, n);
    }}
    function buyForEther(uint64 n) external payable {{
        require(msg.value >= n * price); send(seller, msg.value); goods.transfer(msg.sender, n);
    }} }}"""
    ran = first_run(tmp_path, source, "Market")
    assert failures(ran) == {}
    assert ran.statuses["testFuzz_funds_buy"] == ran.statuses["testFuzz_funds_buyForEther"] == "holds"


def test_an_id_counter_and_an_open_setter_are_not_accused(tmp_path, forge):
    source = """pragma solidity ^0.8.20;
    contract Tickets {
        uint256 public nextId = 1; mapping(uint256 => address) public holder; mapping(address => uint256) public count;
        function draw() external { holder[nextId++] = msg.sender; count[msg.sender]++; }
        address public owner = msg.sender; uint256 public motto = 1;
        /// Anyone may set it.
        function setMotto(uint256 next) external { motto = next; }
    }"""
    ran = first_run(tmp_path, source, "Tickets")
    said = 'Not checked: who may call setMotto, because its comment says "Anyone may set it".'
    assert said in [each.text for each in ran.of(Notice)]
    assert (failures(ran), ran.statuses["testFuzz_sum_nextId"]) == ({}, "holds")


def test_a_sum_that_never_held_is_only_suspect(tmp_path, forge):
    source = """pragma solidity ^0.8.20;
    contract Pool {
        mapping(address => uint256) public stake; uint256 public total = 5;
        constructor() { stake[msg.sender] = 1; }
        function put() external payable { stake[msg.sender] += msg.value; total += msg.value; }
    }"""
    assert failures(first_run(tmp_path, source, "Pool")) == {"sum_total": "suspect"}
