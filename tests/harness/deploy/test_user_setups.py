import pytest

from benchmarks.projects import install_forge_std
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.harness.deploy import DeploymentFailed

SETUP = "test/fuzz/T/Setup.sol"
POOL = """import {ERC20, IERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";
interface IT { function put(uint256) external; }
contract Coin is ERC20("", "") { constructor() { _mint(msg.sender, 1e24); } }
contract T is IT {
    IERC20 coin; address public owner; uint256 public size;
    constructor(IERC20 coin_, uint256 size_) {
        require(size_ > 0, "empty"); (coin, owner, size) = (coin_, msg.sender, size_);
    }
    function put(uint256 n) external { coin.transferFrom(msg.sender, address(this), n); }
}"""
USES_IT = "vm.prank(bob); target.put(5); assertEq(target.size(), 77); assertEq(target.owner(), admin);"


def test_an_edited_setup_is_used_as_it_is(deployed):
    generated, _ = deployed(POOL)
    text = generated.files[SETUP].replace("1e18", "77").replace("coin", "cash")
    text = text.replace("T internal target;", "T internal target; FuzzFeed internal feed;")
    text += 'import {FuzzFeed} from "../stand-ins/FuzzFeed.sol";'
    edited, checks = deployed(POOL, USES_IT, kept={SETUP: text})
    assert [(each.name, each.kind, each.has_price) for each in edited.stand_ins] == [
        ("feed", "feed", True),
        ("cash", "erc20", False),
    ]
    assert (edited.files[SETUP], checks) == (generated.files[SETUP], 1)
    with pytest.raises(DeploymentFailed, match="reverts with empty") as raised:
        deployed(POOL, kept={SETUP: text.replace("77", "0")})
    assert raised.value.files[SETUP] == generated.files[SETUP]
    with pytest.raises(FuzzerError, match=r"Setup.sol:\d+: Undeclared"):
        deployed(POOL, kept={SETUP: text.replace("77", "typo")})


def test_a_fixture_without_forge_std(deployed):
    base = """import "../src/T.sol"; abstract contract Base {
        Coin coin; IT pool; function setUp() external { coin = new Coin(); pool = new T(coin, 77); } }"""
    deployed(POOL, USES_IT, {"test/Base.sol": base}, fixture="test/Base.sol:Base")


@pytest.mark.slow
def test_a_fixture_on_forge_std(deployed, tmp_path):
    install_forge_std(tmp_path)
    base = """import "forge-std/Test.sol"; import "../src/T.sol"; contract Base is Test {
        Coin token; IT target; address alice = makeAddr("boss");
        function setUp() public { token = new Coin(); vm.startPrank(alice); target = new T(token, 77); } }"""
    body = USES_IT + 'assertEq(admin, makeAddr("boss")); assertEq(actors[0], admin);'
    deployed(POOL, body, {"test/Base.sol": base}, fixture="test/Base.sol:Base")


def test_a_fixture_that_holds_no_target_is_refused(deployed):
    with pytest.raises(FuzzerError, match="no variable that holds a T"):
        deployed(POOL, files={"test/Base.sol": "contract Base { uint256 n; }"}, fixture="test/Base.sol:Base")
