from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.harness.excuses import BANK, JAR, OWNED, PRELUDE
from tests.support.choosing import choices
from tui_fuzzer.harness.builtins.documentation import why_open
from tui_fuzzer.solidity.abi import AbiFunction
from tui_fuzzer.solidity.contract import Function

SHOP = Path(__file__).parent.parent / "faults/only-restatements/src/Shop.sol"
CLAIM = (
    OWNED
    + """mapping(uint256 => address) public taker;
function free(uint256 id) external { require(msg.sender == owner && taker[id] != address(0)); delete taker[id]; }
function take(uint256 id) external { %s taker[id] = msg.sender; }"""
)
RAISE = """mapping(address => uint256) public given; uint256 public totalGiven; uint256 public stage;
address payable immutable host = payable(msg.sender);
function end(bool won) external { require(msg.sender == host && stage == 0); stage = won ? 1 : 2; }
function give() external payable { %s given[msg.sender] += msg.value; totalGiven += msg.value; }
function undo(uint256 n) external { require(stage == 0); given[msg.sender] -= n; totalGiven -= n; send(msg.sender, n); }
function refund(uint256 n) external { require(stage == 2); given[msg.sender] -= n; send(msg.sender, n); }
function collect() external { %s host.transfer(address(this).balance); }
"""
STAGED, UNSTAGED = RAISE % ("require(stage == 0);", "require(stage == 1);"), RAISE % ("", "")
OFFERS = """struct Offer { address maker; uint256 amount; } mapping(uint256 => Offer) public offers; uint256 next;
function make() external payable { offers[next++] = Offer(msg.sender, msg.value); }
%s function cancel(uint256 id) external { %s uint256 n = offers[id].amount; delete offers[id]; send(msg.sender, n); }"""
DUES = """mapping(address => uint256) public weight; mapping(address => uint256) public had;
receive() external payable {}
function release(address to) external {
    uint256 n = address(this).balance * weight[to] / 100 - had[to]; had[to] += n; send(to, n);
}"""
POT = """uint256 public pot; uint256 public fees; mapping(address => uint256) public won;
function enter() external payable { pot += msg.value; }
function draw() external { uint256 fee = pot / 20; fees += fee; won[msg.sender] += pot - fee; pot = 0; }
function claim() external { uint256 n = won[msg.sender]; won[msg.sender] = 0; send(msg.sender, n); }
function collect() external { send(address(1), fees); }"""
TAKINGS = """uint256 public raised; function give() external payable { raised += msg.value; }
function collect() external { require(block.timestamp > 2e9); send(address(1), raised); }"""
STAFF = """address owner = msg.sender; uint256 public cost;
mapping(address => uint256) public pay; mapping(address => bool) public hired;
function hire(address who, uint64 n) external {
    require(msg.sender == owner); hired[who] = true; pay[who] = n; cost += n;
}
function cut(address who, uint64 n) external { require(msg.sender == owner); pay[who] -= n; cost -= n; }
function add(address who, uint64 n) external { require(msg.sender == owner); pay[who] += n; cost += n; }
function change(address who, uint64 n) external { cost = cost - pay[who] + n; pay[who] = n; }
function fire(address who) external {
    require(msg.sender == owner && hired[who]); hired[who] = false; cost -= pay[who];
}"""
TALLIED = """mapping(address => uint256) public credit; uint256 public pool; uint256 public cameIn;
function put() external payable { credit[msg.sender] += msg.value; pool += msg.value; cameIn += msg.value; }
function take() external { uint256 n = credit[msg.sender]; %s pool -= n; send(msg.sender, n); }"""
TEST = "uint256 public x; function f(uint256 a) external { %s }"
CASES = [
    (CLAIM % "", "access_take", "suspect"),
    (CLAIM % "require(taker[id] == address(0));", "access_take", None),
    (UNSTAGED, "sum_totalGiven", "broken"),
    (STAGED, "sum_totalGiven", None),
    (UNSTAGED, "solvency_given", "suspect"),
    (STAGED, "solvency_given", None),
    (BANK, "solvency_credit", "broken"),
    (
        JAR + "function take(uint256 n) external { require(n <= credit[msg.sender]); send(msg.sender, n); }",
        "solvency_credit",
        "broken",
    ),
    (OWNED + "function seize() external { owner = msg.sender; }", "access_seize", "broken"),
    (OWNED + "function resign() external { delete owner; }", "access_resign", "suspect"),
    (OWNED + "function resume() external { paused = false; }", "access_resume", "suspect"),
    (OWNED + "/// Set on purpose.\nfunction setFee(uint256 n) external { fee = n; }", "access_setFee", "suspect"),
    (OWNED + "/// Pays only the owner.\nfunction flush() external { send(owner, 1); }", "access_flush", None),
    (OWNED + "function sweep() external { send(msg.sender, address(this).balance); }", "funds_sweep", "broken"),
    (
        BANK + "uint256 public limit = 5; function setLimit(uint256 n) external { limit = n; }",
        "access_setLimit",
        "suspect",
    ),
    (
        OWNED + "/// Owner only, not anyone.\nfunction f() external { require(msg.sender != owner); }",
        "access_f",
        "broken",
    ),
    (OFFERS % ("", ""), "funds_cancel", "suspect"),
    (OFFERS % ("", "require(msg.sender == offers[id].maker);"), "funds_cancel", None),
    (OFFERS % ("/// Only the maker may.\n", ""), "access_cancel", "broken"),
    (TALLIED % "", "sum_pool", "suspect"),
    (TALLIED % "credit[msg.sender] = 0;", "sum_cameIn", None),
    (DUES, "funds_release", None),
    (POT, "solvency_won", "broken"),
    (TAKINGS, "solvency_raised", None),
    (STAFF, "access_change", "suspect"),
    (TEST % "require(a > 1); x = a;", "books_f", "snapshot"),
    (TEST % "uint256 start = block.timestamp; require(start >= block.timestamp);", "books_f", None),
    (TEST % "require(a >= 0 && block.timestamp + 60 > block.timestamp); x += 0;", "books_f", None),
    (TEST % f"x = {'+'.join('a' * 400)};", "books_f", None),
    (TEST % f"{'a = a * 3 + x;' * 600} x = a;", "books_f", None),
    (TEST % f"{'if (a == 1) x = 2; else ' * 130} x = a;", "books_f", None),
]


@pytest.fixture(scope="module")
def chosen(tmp_path_factory, compilers):
    contracts = "".join(f"contract C{number} {{\n{body}\n}}\n" for number, (body, _, _) in enumerate(CASES))
    contracts += f"contract Pot {{\n{POT}\n}}\ncontract Staff {{\n{STAFF}\n}}\n"
    shop = "contract" + SHOP.read_text().partition("contract")[2]
    return choices(tmp_path_factory.mktemp("cases"), PRELUDE + contracts + shop, compilers)


@pytest.mark.parametrize("number", range(len(CASES)), ids=[name for _, name, _ in CASES])
def test_a_rule_is_as_sure_as_its_evidence(chosen, number):
    _, name, gravest = CASES[number]
    assert chosen[f"C{number}"].rules.get(name) == gravest


def test_a_snapshot_leaves_every_question_to_the_model(chosen):
    assert chosen["Shop"].rules == {"books_earn": "snapshot", "books_redeem": "snapshot"}
    assert chosen["Shop"].covered == set()


def test_money_is_owed_wherever_it_waits_on_its_way_out(chosen):
    assert "to cover the sum of won plus pot plus fees." in chosen["Pot"].text


def test_an_entry_that_was_left_on_record_may_be_written_over(chosen):
    assert "Apart from fire, change, hire, calls change cost" in chosen["Staff"].text


def documented(doc):
    return Function(AbiFunction("f", (), (), "nonpayable"), None, doc)


OPEN = ["Anyone may call it", "Callable by anybody", "Permissionless", "Settles it; any keeper can", "Open to all"]
NOT_OPEN = [
    "Sets the keeper",
    "Sets the public sale price",
    "Sets the price at which anyone can buy",
    "Works while the sale is open",
    "Any admin may call it",
    "Enables permissionless listing",
    "Anyone can then claim",
    "Anyone with an allowance may burn",
]


@given(
    st.lists(st.sampled_from(OPEN + NOT_OPEN), max_size=4),
    st.sampled_from([". ", ".\n ", ".\r\n @dev "]),
    st.sampled_from([str, str.lower]),
)
def test_only_a_statement_about_who_may_call_opens_a_function(said, joint, case):
    assert bool(why_open(documented(case(joint.join(said))))) == any(each in OPEN for each in said)
