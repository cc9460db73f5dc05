import pytest

from benchmarks.projects import install


def test_a_library_is_exposed_with_its_documentation(deployed):
    source = """library T {
        struct Bag { uint256[] items; mapping(uint256 => bool) has; }
        struct Box { uint256 size; }
        /// @notice Adds one.
        /// @param bag Where to.
        /// @param item What.
        /// @return added Whether it was new.
        function add(Bag storage bag, uint256 item) internal returns (bool added) { bag.items.push(item); return true; }
        function size(Bag storage bag) internal view returns (uint256) { return bag.items.length; }
        function size(Box storage box) internal view returns (uint256) { return box.size; }
        function linked(Box memory box, bytes calldata) public pure returns (uint256) { return box.size; }
        function each(function(uint256) internal pure f) internal pure { f(1); }
        function hidden() private {}
    }"""
    body = 'target.add(4); assertEq(target.size(), 1); assertEq(target.linked(T.Box(3), ""), 3);'
    wrapper = deployed(source, body)[0].deployed
    assert {function.abi.name for function in wrapper.functions} == {"add", "size", "sizeBox", "linked"}
    assert "Adds one" in wrapper.function("add(uint256)").doc


def test_an_abstract_token_can_be_minted_by_the_admin_alone(deployed):
    source = """import {ERC20Capped} from "@openzeppelin/contracts/token/ERC20/extensions/ERC20Capped.sol";
    abstract contract T is ERC20Capped { function hook(bytes calldata) internal virtual; }"""
    deployed(source, "vm.prank(admin); target.mint(bob, 5); vm.expectRevert(); target.mint(bob, 5);")


def test_an_abstract_upgradeable_token_is_initialized(deployed, tmp_path):
    install(tmp_path, "@openzeppelin/contracts-upgradeable", "5.7.0")
    source = """import "@openzeppelin/contracts-upgradeable/token/ERC20/extensions/ERC4626Upgradeable.sol";
    abstract contract T is ERC4626Upgradeable {}"""
    deployed(source, 'vm.prank(bob); assertEq(target.deposit(5, bob), 5); assertEq(target.symbol(), "FUZZ");')


@pytest.mark.parametrize(
    ("package", "version", "file"),
    [("solady", "0.1.26", "src/tokens/ERC4626.sol"), ("solmate", "6.8.0", "src/tokens/ERC4626.sol")],
)
def test_an_abstract_vault_gets_an_asset(deployed, tmp_path, package, version, file):
    install(tmp_path, package, version)
    source = f'import {{ERC4626}} from "../node_modules/{package}/{file}"; abstract contract T is ERC4626 {{}}'
    deployed(source, "vm.prank(bob); target.deposit(5, bob); assertEq(target.totalAssets(), 5);")


def test_an_old_contract_is_deployed_from_its_artifact(deployed):
    source = """pragma experimental ABIEncoderV2;
    interface Coin { function transfer(address, uint256) external returns (bool); }
    contract T {
        enum Side { Buy, Sell }
        struct Terms { Coin coin; Side side; string memo; }
        Terms terms; uint8 public n;
        constructor(Terms memory given, uint8 n_, string memory) public payable {
            require(msg.value > 0 && n_ > 50); terms = given; n = n_;
        }
        function read() external view returns (Terms memory) { return terms; }
        function() external payable {}
    }"""
    body = "assertEq(target.read().coin, address(coin)); assertGt(target.n(), 50);"
    assert deployed(source, body, header="pragma solidity 0.5.16;\n")[1] == 1
