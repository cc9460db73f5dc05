import pytest

from benchmarks.projects import make_project, plain_forge
from tests.support.running import run
from tui_fuzzer.events import Notice
from tui_fuzzer.harness import values
from tui_fuzzer.harness.study.terms import VALUE

BUILTINS = "test/fuzz/Shop/Builtins.t.sol"
SHOP = """pragma solidity ^0.8.20;
contract Shop {
    error TooMany(uint256 most);
    uint256 public orders;
    uint256 public revenue;
    uint256 public lastBlock;
    mapping(uint256 => uint256) public sizeOf;
    function order(uint8 count) external returns (uint256 id) {
        if (count > 3) revert TooMany(3);
        id = orders++;
        sizeOf[id] = count;
        revenue += uint256(count) * 7 / 2;
    }
    function ring(bool loud) external {
        uint256 tip;
        if (loud) tip = 5;
        revenue += tip;
        lastBlock = block.number;
    }
    // A call through a pointer is not followed, so this looks as if it raised the revenue.
    function note(uint64 amount) external {
        revenue += amount;
        function() internal undo = reset;
        undo();
    }
    function reset() private { revenue = 0; }
}
"""


@pytest.fixture(scope="module")
def shop(tmp_path_factory, forge):
    root = make_project(tmp_path_factory.mktemp("shop"), {"src/Shop.sol": SHOP})
    return root, run(root, "src/Shop.sol")


def test_a_restatement_that_misreads_the_code_is_left_out_and_stays_out(shop):
    root, first = shop
    text = (root / BUILTINS).read_text()
    again = run(root, "src/Shop.sol")
    for ran in (first, again):
        assert not any(each.is_finding for each in ran.report.properties)
        assert {name for name in ran.statuses if "books" in name} == {"testFuzz_books_order"}
        assert "Left out for misreading the code: testFuzz_books_note." in [each.text for each in ran.of(Notice)]
    assert "books_note" not in text
    assert (root / BUILTINS).read_text() == text


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        ("", "", ""),
        ("count > 3", "count >= 3", "order refused what it should allow"),
        ("count > 3", "count > 90", "order went through although it should refuse"),
        ("sizeOf[id]", "sizeOf[orders]", "sets sizeOf(orders) to count"),
        ("7 / 2", "7 / 3", "raises revenue"),
    ],
)
def test_the_kept_file_notices_a_later_change(shop, compilers, old, new, complaint):
    root, _ = shop
    (root / "src/Shop.sol").write_text(SHOP.replace(old, new))
    try:
        done = plain_forge(root, compilers, "test", "--match-test", "books", "--fuzz-seed", "1")
    finally:
        (root / "src/Shop.sol").write_text(SHOP)
    assert done.returncode == bool(complaint), done.stdout + done.stderr
    assert complaint in done.stdout


def contract(root, body):
    return make_project(root, {"src/C.sol": f"pragma solidity ^0.8.20;\n{body}"}), "src/C.sol"


def test_truncation_is_reported_however_it_is_spelled(tmp_path, forge):
    source = """library Casts { function toUint64(uint256 x) internal pure returns (uint64) { return uint64(x); } }
    contract C {
        uint64 public a; uint64 public b; uint64 public c; uint64 public d; int64 public e;
        function spelledOut(uint256 n) external { a = a + uint64(n); }
        function byLibrary(uint256 n) external { b = Casts.toUint64(n); }
        function scaled(uint128 n) external { c = uint64(uint256(n) * 100); }
        function wrapping(uint64 n) external { unchecked { d += n; } }
        function signed(int256 n) external { e = int64(n); }
    }"""
    statuses = run(*contract(tmp_path, source)).statuses
    assert {name.removeprefix("testFuzz_books_"): each for name, each in statuses.items() if "books" in name} == {
        "spelledOut": "broken",
        "byLibrary": "broken",
        "signed": "broken",
        "scaled": "suspect",
        "wrapping": "suspect",
    }


def test_correct_code_that_looks_like_truncation_or_a_shared_ledger_is_not_accused(tmp_path, forge):
    source = """contract C {
        struct Account { uint128 amount; uint128 cap; }
        mapping(address => Account) public checking;
        mapping(address => Account) public savings;
        mapping(address => mapping(address => uint128)) private limits;
        uint256 public total; uint16 public low; uint240 public high; int256 public net;
        function deposit() external payable { checking[msg.sender].amount += fit(msg.value); total += msg.value; }
        function save() external payable { savings[msg.sender].amount += fit(msg.value); total += msg.value; }
        function unsave(uint256 n) external {
            savings[msg.sender].amount -= fit(n);
            total -= n;
            payable(msg.sender).transfer(n);
        }
        function limitOf(address user, address other) external view returns (uint256) { return limits[other][user]; }
        function limit(address other, uint256 n) external { limits[other][msg.sender] = fit(n); }
        /// Anyone may.
        function unpack(uint256 word) external { low = uint16(word); high = uint240(word >> 16); }
        function move(int256 n) external { require(n >= 0 && uint256(n) < 2 ** 255); net += n; }
        function fit(uint256 n) private pure returns (uint128) { require(n < 2 ** 128); return uint128(n); }
    }"""
    root, target = contract(tmp_path, source)
    ran = run(root, target)
    assert ran.report.outcome == "held"
    assert {ran.statuses[f"testFuzz_books_{name}"] for name in ("deposit", "save", "unsave", "move")} == {"holds"}
    assert not any("Left out" in each.text for each in ran.of(Notice))


def test_a_restatement_that_does_not_compile_costs_only_itself_until_it_is_mended(tmp_path, forge, monkeypatch):
    source = """contract C {
        uint256 public paid; uint256 public count;
        function pay() external payable { paid += msg.value; }
        function add(uint8 n) external { count += n; }
    }"""
    root, target = contract(tmp_path, source)
    with monkeypatch.context() as patch:
        patch.setitem(values._KNOWN, VALUE, values.Value("call.nonsense", "uint256", "the ether sent"))
        spoiled = run(root, target)
    assert {name for name in spoiled.statuses if "books" in name} == {"testFuzz_books_add"}
    assert "Left out for misreading the code: testFuzz_books_pay." in [each.text for each in spoiled.of(Notice)]
    assert run(root, target).statuses["testFuzz_books_pay"] == "holds"
