"""Each excuse from a built-in rule: correct code that it is for, and a real bug that it must not hide.

Model-written and model-labelled.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Excuse:
    name: str
    shared: str
    correct: str
    said: str
    """A part of what the user is told about the correct contract. Empty if no rule is suggested to begin with."""
    flawed: str
    rule: str
    """The one that fails on the flawed contract."""
    status: str = "suspect"

    def source(self, variant):
        return f"contract {self.contract(variant)} {{\n{self.shared}\n{getattr(self, variant)}\n}}\n"

    def contract(self, variant):
        return "".join(word.capitalize() for word in f"{variant} {self.name}".split())


PRELUDE = """pragma solidity ^0.8.20;
interface IERC20 {
    function transfer(address to, uint256 amount) external returns (bool);
    function transferFrom(address from, address to, uint256 amount) external returns (bool);
}
interface Rights { function check(address account) external view; }
function send(address to, uint256 amount) { (bool ok,) = to.call{value: amount}(""); require(ok); }
"""
OWNED = """address public owner = msg.sender; uint256 public fee; bool public paused;
mapping(address => uint256) public paid;
function hand(address next) external { require(msg.sender == owner); owner = next; }
function pause(bool on) external { require(msg.sender == owner); paused = on; }
function pay() external payable { require(msg.value >= fee); paid[msg.sender] += msg.value; }"""
POT = "address public owner = msg.sender; receive() external payable {}"
BANK = """address public owner = msg.sender; mapping(address => uint256) public credit;
function put() external payable { credit[msg.sender] += msg.value; }
function take(uint256 n) external { credit[msg.sender] -= n; send(msg.sender, n); }"""
JAR = """mapping(address => uint256) public credit;
function put() external payable { credit[msg.sender] += msg.value; }"""
GROWING = """mapping(address => uint256) public credit;
function take(uint256 n) external { credit[msg.sender] -= n; send(msg.sender, n); }"""
PUT = "function put() external payable {{ credit[msg.sender] += msg.value; {0} += msg.value; }}"
STAKED = """address public owner = msg.sender; mapping(address => uint256) public stake; uint256 public totalStaked;
function put() external payable { stake[msg.sender] += msg.value; totalStaked += msg.value; }
function take(uint256 n) external { stake[msg.sender] -= n; totalStaked -= n; send(msg.sender, n); }"""
SHARES = """mapping(address => uint256) public shares; uint256 public totalShares;
function join() external payable { shares[msg.sender] += msg.value; totalShares += msg.value; }"""
CAMPAIGN = """struct Campaign { uint256 pledged; uint256 time; }
mapping(uint256 => Campaign) public campaigns; mapping(uint256 => mapping(address => uint256)) public pledges;
function open(uint256 id) external { require(campaigns[id].time == 0); campaigns[id].time = block.timestamp + 1 hours; }
function pledge(uint256 id) external payable {
    require(block.timestamp %s campaigns[id].time);
    pledges[id][msg.sender] += msg.value; campaigns[id].pledged += msg.value;
}
function unpledge(uint256 id, uint256 n) external {
    pledges[id][msg.sender] -= n; campaigns[id].pledged -= n; send(msg.sender, n);
}
function refund(uint256 which) external {
    require(block.timestamp > campaigns[which].time + 1);
    uint256 n = pledges[which][msg.sender]; pledges[which][msg.sender] = 0; send(msg.sender, n);
}"""
TOKEN = """uint256 public totalSupply = 1e24; mapping(address => uint256) public balanceOf;
mapping(address => mapping(address => uint256)) public allowance;
constructor() { balanceOf[msg.sender] = 1e24; }
function approve(address to, uint256 n) external returns (bool) { allowance[msg.sender][to] = n; return true; }
function transferFrom(address from, address to, uint256 n) external returns (bool) {
    allowance[from][msg.sender] -= n; balanceOf[from] -= n; balanceOf[to] += n; return true;
}"""
MARKET = """IERC20 public immutable goods; IERC20 public immutable money; address public immutable seller = msg.sender;
uint256 public price = 2; constructor(IERC20 goods_, IERC20 money_) { (goods, money) = (goods_, money_); }
function setPrice(uint64 next) external { require(msg.sender == seller); price = next; }
function stock(uint256 n) external { goods.transferFrom(msg.sender, address(this), n); }"""

EXCUSES = [
    Excuse(
        "said to be open",
        OWNED,
        "/// Anyone may set it.\nfunction setFee(uint256 next) external { fee = next; }",
        'who may call setFee, because its comment says "Anyone may set it"',
        "/// Sets the public fee that the keeper gets while the sale is open.\n"
        "function setFee(uint256 next) external { fee = next; }",
        "access_setFee",
        "broken",
    ),
    Excuse(
        "variable said to be open",
        OWNED,
        "/// Anyone can change it.\nuint256 public motto = 1; function set(uint256 next) external { motto = next; }",
        "the comment of motto",
        "/// The most that anyone can buy.\n"
        "uint256 public cap = 1; function set(uint256 next) external { cap = next; }",
        "access_set",
    ),
    Excuse(
        "open in some cases",
        OWNED,
        "/// Only the owner may, until it is paused. After that it is up to anyone.\n"
        "function setFee(uint256 next) external { require(msg.sender == owner || paused); fee = next; }",
        "who may call setFee",
        "/// Only the owner may set it. Anyone can pay it.\nfunction setFee(uint256 next) external { fee = next; }",
        "access_setFee",
        "broken",
    ),
    Excuse(
        "decided elsewhere",
        OWNED + "Rights public rights = Rights(address(1));",
        "/// Only an admin may.\nfunction setFee(uint256 next) external { rights.check(msg.sender); fee = next; }",
        "another contract decides",
        "/// Only an admin may.\nfunction setFee(uint256 next) external { fee = next; }",
        "access_setFee",
        "broken",
    ),
    Excuse(
        "first come",
        OWNED,
        "address public guest; function sit() external { require(guest == address(0)); guest = msg.sender; }\n"
        "function seat(address next) external { require(msg.sender == owner); guest = next; }",
        "whoever comes first",
        "address public minter; function sit() external { require(minter == address(0)); minter = msg.sender; }\n"
        "function seat(address next) external { require(msg.sender == owner); minter = next; }",
        "access_sit",
    ),
    Excuse(
        "a step",
        OWNED + "uint256 public end = block.timestamp + 1 days;",
        "function lapse() external { require(block.timestamp > end); paused = true; }",
        "",
        "function setFee(uint256 next) external { require(!paused); fee = next; }",
        "access_setFee",
        "broken",
    ),
    Excuse(
        "paid for",
        OWNED,
        "function buy(address next) external payable { require(msg.value > 1e30); owner = next; }",
        "",
        "function give(address next) external payable { owner = next; }",
        "access_give",
        "broken",
    ),
    Excuse(
        "proven",
        OWNED + "bytes32 public secret;",
        "function setFee(uint256 next, bytes calldata key) external { require(keccak256(key) == secret); fee = next; }",
        "",
        "function setFee(uint256 next, bytes calldata) external { fee = next; }",
        "access_setFee",
        "broken",
    ),
    Excuse(
        "signed",
        OWNED + "uint256 public recoveryFee;",
        "function setFee(uint256 next, uint8 v, bytes32 r, bytes32 s) external {\n"
        "    require(ecrecover(bytes32(next), v, r, s) == owner); fee = next;\n}",
        "",
        "function setFee(uint256 next) external { fee = next; recoveryFee = next / 2; }",
        "access_setFee",
        "broken",
    ),
    Excuse(
        "own entry",
        OWNED + "mapping(address => uint256) public lastActive;",
        "function visit() external { lastActive[msg.sender] = block.timestamp; }",
        "",
        "function give(address next) external { owner = next; lastActive[msg.sender] = block.timestamp; }",
        "access_give",
        "broken",
    ),
    Excuse(
        "named as a gift",
        POT,
        "function faucet(uint256 n) external { send(msg.sender, n); }",
        "its name suggests",
        "function emptyFaucet(uint256 n) external { send(msg.sender, n); }",
        "funds_emptyFaucet",
        "broken",
    ),
    Excuse(
        "said to be a gift",
        JAR,
        "/// Anyone can take some.\nfunction take(uint256 n) external { send(msg.sender, n); }",
        'from take, because its comment says "Anyone can take some"',
        "/// Anyone can take out their credit.\n"
        "function take(uint256 n) external { credit[msg.sender] = 0; send(msg.sender, n); }",
        "funds_take",
        "broken",
    ),
    Excuse(
        "rationed",
        POT + "mapping(address => uint256) public had;",
        "function take(uint256 n) external { "
        "require(had[msg.sender] + n <= 1e18); had[msg.sender] += n; send(msg.sender, n); }",
        "a ration",
        "function take(uint256 n) external { had[msg.sender] += n; send(msg.sender, n); }",
        "funds_take",
    ),
    Excuse(
        "unknown price",
        MARKET + "uint256 private hidden = 3;",
        "function buy(uint128 n) external { "
        "money.transferFrom(msg.sender, seller, n * hidden); goods.transfer(msg.sender, n); }",
        "a price that may be zero",
        "function buy(uint128 n) external {\n"
        "    if (n > 1e30) money.transferFrom(msg.sender, seller, n * price); goods.transfer(msg.sender, n);\n}",
        "funds_buy",
        "broken",
    ),
    Excuse(
        "taken by design",
        BANK,
        "/// Anyone may, once it is too small to matter.\n"
        "function forget(address who) external { require(credit[who] < 5); credit[who] = 0; }",
        "others keep their credit after forget",
        "/// Clears a credit after the public sale.\nfunction forget(address who) external { credit[who] = 0; }",
        "theft_credit",
        "broken",
    ),
    Excuse(
        "fallen due",
        BANK + "mapping(address => uint256) public due;",
        "function lapse(address who) external { "
        "require(due[who] > 0 && block.timestamp > due[who]); credit[who] = 0; }",
        "fallen due",
        "function cut(address who, uint256 n) external { require(block.timestamp > 1000); credit[who] -= n; }",
        "theft_credit",
        "broken",
    ),
    Excuse(
        "paid to the holder",
        BANK,
        "function flush(address who, uint256 n) external { credit[who] -= n; send(who, n); }",
        "it pays that account",
        "function flush(address who, uint256 n) external { credit[who] -= n; send(owner, n); }",
        "theft_credit",
        "broken",
    ),
    Excuse(
        "said to be cumulative",
        GROWING + PUT.format("total"),
        "/// All that was ever put in.\nuint256 public total;",
        "all that ever came in",
        "/// Ether currently held for everyone.\nuint256 public total;",
        "sum_total",
        "broken",
    ),
    Excuse(
        "named as cumulative",
        GROWING,
        "uint256 public totalRaised;" + PUT.format("totalRaised"),
        "nothing lowers totalRaised",
        "uint256 public totalDeposits;" + PUT.format("totalDeposits"),
        "sum_totalDeposits",
    ),
    Excuse(
        "id counter",
        "mapping(uint256 => address) public holder; mapping(address => uint256) public count;\n"
        "function drop(uint256 id) external { "
        "require(holder[id] == msg.sender); delete holder[id]; count[msg.sender]--; }",
        "uint256 public supply = 1; function make() external { holder[supply++] = msg.sender; count[msg.sender]++; }",
        "supply counts out ids",
        "uint256 public supply; uint256 private next;\n"
        "function make() external { holder[next++] = msg.sender; count[msg.sender]++; supply++; }",
        "sum_supply",
    ),
    Excuse(
        "latest amount",
        "mapping(address => uint256) public tip; uint256 public totalGiven;\n"
        "function give() external payable { tip[msg.sender] = msg.value; totalGiven += msg.value; }",
        "",
        "keeps only the latest",
        "function back(uint256 n) external { tip[msg.sender] -= n; totalGiven -= n; send(msg.sender, n); }",
        "sum_totalGiven",
        "broken",
    ),
    Excuse(
        "final",
        "",
        CAMPAIGN % "<",
        "is final by the time",
        CAMPAIGN % ">",
        "sum_campaignsPledged",
    ),
    Excuse(
        "fixed pot",
        SHARES,
        "uint256 public constant PRIZE = 1e6;\n"
        "function leave() external { "
        "uint256 n = PRIZE * shares[msg.sender] / totalShares; shares[msg.sender] = 0; send(msg.sender, n); }",
        "a share of a fixed pot",
        "function leave() external {\n"
        "    uint256 n = address(this).balance * shares[msg.sender] / totalShares; shares[msg.sender] = 0; "
        "send(msg.sender, n);\n}",
        "sum_totalShares",
    ),
    Excuse(
        "tallied",
        "uint256 public totalOut; function leave(uint256 n) external { "
        "stake[msg.sender] -= n; totalOut += n; send(msg.sender, n); }",
        STAKED.rpartition("\n")[0],
        "it books the amount elsewhere",
        STAKED,
        "sum_totalStaked",
        "broken",
    ),
    Excuse(
        "marked as spent",
        STAKED + "mapping(address => bool) public gone;",
        "function quit() external {\n"
        "    require(!gone[msg.sender]); gone[msg.sender] = true; totalStaked -= stake[msg.sender];\n}",
        "after quit, because it changes totalStaked for no one account",
        "function quit() external { gone[msg.sender] = true; totalStaked -= stake[msg.sender]; }",
        "sum_totalStaked",
        "broken",
    ),
    Excuse(
        "one function excused",
        STAKED + "function reward() external payable { totalStaked += msg.value; }",
        "",
        "after reward, because it changes totalStaked for no one account",
        "function leave() external { uint256 n = stake[msg.sender]; stake[msg.sender] = 0; send(msg.sender, n); }",
        "inStep_totalStaked",
    ),
    Excuse(
        "set afresh",
        STAKED,
        "function restart(address who) external { require(msg.sender == owner); stake[who] = 0; totalStaked = 0; }",
        "sets totalStaked afresh",
        "function leave() external { stake[msg.sender] = 0; totalStaked = 0; }",
        "sum_totalStaked",
        "broken",
    ),
    Excuse(
        "split amount",
        STAKED + "uint256 public tally;",
        "function putFor(address who) external payable {\n"
        "    uint256 cut = msg.value / 50; stake[who] += msg.value - cut; tally += cut; totalStaked += msg.value;\n}",
        "books a part of the amount elsewhere",
        "function putFor(address who) external payable { "
        "stake[who] += msg.value / 2; tally++; totalStaked += msg.value; }",
        "sum_totalStaked",
        "broken",
    ),
    Excuse(
        "two ledgers",
        "uint256 public total; mapping(address => uint256) public home; mapping(address => uint256) public away;",
        "function bet(bool first, uint64 n) external { "
        "if (first) home[msg.sender] += n; else away[msg.sender] += n; total += n; }",
        "counts other amounts",
        "function bet(bool first, uint64 n) external { home[msg.sender] += n; if (first) total += n; }",
        "sum_total",
    ),
    Excuse(
        "described payout",
        BANK + "/// Takes money out to invest it.\n"
        "function invest(uint256 n) external { require(msg.sender == owner); send(owner, n); }",
        "",
        'after invest, because its comment says "Takes money out to invest it"',
        "function putFor(address who) external payable { credit[who] += msg.value; credit[msg.sender] += msg.value; }",
        "staysSolvent_credit",
    ),
    Excuse(
        "loan",
        BANK + "mapping(address => uint256) public debt;\n"
        "function borrow(uint256 n) external {\n"
        "    debt[msg.sender] += n; require(debt[msg.sender] <= credit[msg.sender] / 2); send(msg.sender, n);\n}",
        "",
        "after borrow, because it keeps books of its own",
        "function close() external { send(msg.sender, credit[msg.sender]); }",
        "staysSolvent_credit",
    ),
    Excuse(
        "said to deduct",
        JAR,
        "/// A penalty stays behind.\n"
        "function take(uint256 n) external { credit[msg.sender] -= n; send(msg.sender, n * 9 / 10); }",
        "that take pays all that it takes off credit",
        "/// There is no fee.\n"
        "function take(uint256 n) external { credit[msg.sender] -= n; send(msg.sender, n * 9 / 10); }",
        "paidInFull_take",
    ),
    Excuse(
        "fee on transfer",
        TOKEN,
        "function transfer(address to, uint256 n) external returns (bool) {\n"
        "    balanceOf[msg.sender] -= n; balanceOf[to] += n - n / 50; totalSupply -= n / 50; return true;\n}",
        "it splits the amount",
        "/// No tax is taken, and nothing is burned.\n"
        "function transfer(address to, uint256 n) external returns (bool) {\n"
        "    if (to == msg.sender) return true;\n"
        "    balanceOf[msg.sender] -= n % 1e9; balanceOf[to] += n % 1e9; return true;\n}",
        "erc20_transferMovesTheAmount",
        "broken",
    ),
    Excuse(
        "random number",
        "uint64 public kept;",
        "function keep(uint256 seed) external { kept = uint64(seed); }",
        "named as a random number",
        "function keep(uint256 seedlings) external { kept = uint64(seedlings); }",
        "books_keep",
        "broken",
    ),
    Excuse(
        "qualified formula",
        "",
        "/// Returns `x / 3`. Never zero.\n"
        "function third(uint256 x) external pure returns (uint256) { return x < 3 ? 1 : x / 3; }",
        "may make an exception",
        "/// Returns `x / 3`. Reverts for nothing.\n"
        "function third(uint256 x) external pure returns (uint256) { return x / 4; }",
        "formula_third",
        "broken",
    ),
]
