import pytest

from tui_fuzzer.harness.deploy import DeploymentFailed

OPAQUE = """contract T {
    uint256 public mode;
    constructor(address keeper, uint256 a, uint256 b) {
        require(keccak256(abi.encode(a)) == keccak256(abi.encode(%s)), "bad a");
        if (keccak256(abi.encode(b)) != keccak256(abi.encode(2))) revert BadB();
        mode = a + b;
    }
    error BadB();
}"""


def test_checks_in_the_constructor_are_met_without_a_search(deployed):
    source = """
    type Rate is uint64;
    abstract contract Bounded {
        uint256 constant LOW = 3 weeks;
        constructor(uint256 q) { _check(q); }
        function _check(uint256 v) private pure { require(v >= LOW && v <= 2 * LOW); }
    }
    contract T is Bounded {
        enum Mode { Off, On }
        struct Leg { address payable to; uint16 cut; }
        modifier ordered(uint40 x, uint40 y) { require(x > block.timestamp && y > x); _; }
        constructor(uint256 p, Leg[] memory legs, uint40 x, uint40 y, Mode mode, Rate rate, int24[2] memory ticks)
            payable Bounded(p) ordered(x, y)
        {
            uint256 sum;
            for (uint256 i; i < legs.length; ++i) sum += legs[i].cut;
            if (sum != 10_000 || legs.length < 3) revert();
            require(mode != Mode.Off && ticks[0] < ticks[1] && msg.value == 0.25 ether);
        }
    }"""
    _, checks = deployed(source, "assertEq(address(target).balance, 0.25 ether);")
    assert checks == 1


def test_accounts_that_must_differ_do(deployed):
    source = """contract T {
        mapping(address => bool) public isSigner;
        constructor(address[] memory signers, uint256 needed, address a, address b, bytes32 root, string memory s) {
            require(needed > 0 && needed <= signers.length && a != b && bytes(s).length > 0);
            for (uint256 i; i < signers.length; i++) { require(!isSigner[signers[i]]); isSigner[signers[i]] = true; }
        }
    }"""
    _, checks = deployed(source, "assertTrue(target.isSigner(admin)); assertFalse(target.isSigner(stranger));")
    assert checks == 1


def test_what_cannot_be_read_is_found_by_running_and_remembered(deployed):
    first, checks = deployed(OPAQUE % 100, "assertEq(target.mode(), 102);")
    assert checks == 2
    second, checks = deployed(OPAQUE % 100)
    assert (second.files, checks) == (first.files, 1)


def test_the_obstacle_is_named_with_its_line(deployed):
    with pytest.raises(DeploymentFailed) as raised:
        deployed(OPAQUE % 987654321)
    failure, path = raised.value, "test/fuzz/T/Setup.sol"
    assert "reverts with bad a" in failure.cause
    assert "The obstacle is `a`." in failure.cause
    line = next(n for n, text in enumerate(failure.files[path].splitlines(), 1) if "edit this" in text)
    assert f"{path}:{line} " in failure.remedy
    assert f"{path}:{line + 1} " in failure.as_written({path: "// header\n" + failure.files[path]}).remedy


def test_a_constructor_that_always_reverts_blames_no_argument(deployed):
    with pytest.raises(DeploymentFailed, match="reverts with wrong chain\nEdit"):
        deployed('contract T { constructor() { require(block.chainid == 1, "wrong chain"); } }')


def test_a_locked_initializer_runs_behind_a_proxy(deployed):
    source = """contract T {
        bool ready; address public boss; address[] public all;
        constructor() { ready = true; }
        function init(address boss_, address[] calldata others) external {
            require(!ready); ready = true; boss = boss_; all = others;
        }
    }"""
    deployment, checks = deployed(source, "assertEq(target.boss(), admin);")
    assert (deployment.initializer.abi.name, checks) == ("init", 1)


def test_a_function_that_opens_one_pool_of_many_is_no_initializer(deployed):
    source = "contract T { mapping(uint => uint) p; function initialize(uint id) external { p[id] = 1; } }"
    assert deployed(source)[0].initializer is None
