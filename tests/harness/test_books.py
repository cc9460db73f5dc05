import pytest

from benchmarks.projects import make_project, plain_forge
from tests.support.running import run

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
        assert ran.report.outcome == "held"
        assert {name for name in ran.statuses if "books" in name} == {"testFuzz_books_order"}
    assert [line.split()[-1] for line in text.splitlines() if "Left out" in line] == ["testFuzz_books_note"]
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
