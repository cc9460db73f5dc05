def kinds(deployment):
    return {stand_in.name: stand_in.kind for stand_in in deployment.stand_ins}


def test_plain_addresses_are_told_apart_by_what_is_called_on_them(deployed):
    source = """
    interface A { function transferFrom(address, address, uint256) external returns (bool); }
    interface B { function ownerOf(uint256) external view returns (address); }
    interface C { function deposit() external payable; function withdraw(uint256) external; }
    interface D { function convertToAssets(uint256) external view returns (uint256); }
    interface E { function latestAnswer() external view returns (int256); }
    interface F { function onERC721Received(address, address, uint256, bytes calldata) external; }
    library Move { function safeTransfer(address t, address to, uint256 n) internal { assembly { pop(t) } } }
    contract T {
        address p; address q; address r; address s; address t; address u; address v;
        constructor(address a, address b, address c, address d, address e, address f, address g) {
            (p, q) = (a, b); r = c; s = d; t = e; u = f; v = g;
        }
        receive() external payable {}
        function first() internal view returns (address) { return p; }
        function use() external {
            A(first()).transferFrom(msg.sender, address(this), 1);
            B(q).ownerOf(1); C(r).withdraw(0); D(s).convertToAssets(1); E(t).latestAnswer();
            if (u.code.length > 0) F(u).onERC721Received(u, u, 1, "");
            Move.safeTransfer(v, u, 1);
        }
    }"""
    deployment, _ = deployed(source, "vm.prank(stranger); target.use();")
    assert kinds(deployment) == {"a": "erc20", "b": "erc721", "c": "weth", "d": "erc4626", "e": "feed", "g": "erc20"}


def test_a_function_that_only_shares_a_tokens_name_makes_no_token(deployed):
    source = """
    interface Safe { struct Order { uint256 n; } function transfer(Order calldata) external; }
    interface Coin { function transfer(address, uint256) external; function mint(uint256) external; }
    contract T {
        constructor(Safe safe, Coin coin, address tokenOwner, address rewardTokenAddress) {
            safe.transfer(Safe.Order(1)); coin.mint(1);
        }
    }"""
    assert kinds(deployed(source)[0]) == {"safe": "stub", "coin": "erc20", "rewardToken": "erc20"}


def test_a_stub_answers_usefully(deployed):
    source = """
    interface Coin { function transfer(address, uint256) external returns (bool); function issue(address) external; }
    interface Hub {
        struct Info { uint256 a; }
        function coin() external view returns (Coin);
        function getChief() external view returns (address);
        function isOperator(address) external view returns (bool);
        function paused() external view returns (bool);
        function getPrice(Coin) external view returns (int128 price, uint64 updatedAt, uint8 decimals);
        function report(Info calldata, string calldata) external returns (bool, Info memory);
    }
    contract T {
        Hub hub; Coin public coin; address public chief;
        constructor(Hub target) { hub = target; coin = hub.coin(); chief = hub.getChief(); }
        function use() external returns (int256) {
            require(hub.isOperator(msg.sender) && !hub.paused());
            (bool ok,) = hub.report(Hub.Info(1), "");
            coin.issue(msg.sender);
            (int128 price, uint64 at, uint8 decimals) = hub.getPrice(coin);
            require(ok && at == block.timestamp && decimals == 18 && coin.transfer(msg.sender, 0));
            return price;
        }
    }"""
    body = """assertEq(target.chief(), admin); assertEq(coin.balanceOf(bob), TOKENS_EACH);
        targetStub.setStandInPrice(7); vm.prank(admin); assertEq(target.use(), 7);
        vm.prank(stranger); vm.expectRevert(); target.use();"""
    assert kinds(deployed(source, body)[0]) == {"coin": "erc20", "targetStub": "stub"}


def test_the_projects_own_implementation_is_preferred_and_shares_tokens(deployed):
    shared = """interface Coin { function transfer(address, uint256) external returns (bool); }
        interface Book { function note() external returns (address); }"""
    book = """import "./Shared.sol"; contract PaperBook is Book {
        Coin coin; constructor(Coin coin_, uint8 pages) { require(pages > 20); coin = coin_; }
        function note() external view returns (address) { return address(coin); } }"""
    source = """import "./Shared.sol"; contract T {
        Book public book; constructor(Coin coin, Book book_) { book = book_; book.note(); } }"""
    files = {"src/Shared.sol": shared, "src/PaperBook.sol": book}
    deployment, checks = deployed(source, "assertEq(target.book().note(), address(coin));", files)
    assert (kinds(deployment), checks) == ({"coin": "erc20", "book": "project"}, 1)


def test_tokens_that_are_set_later_or_created_reach_the_actors(deployed):
    source = """import {ERC20, IERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";
    contract Slip is ERC20("", "") {}
    contract T {
        IERC20 stake; Slip public slip = new Slip();
        function choose(IERC20 chosen) external { stake = chosen; }
        function use() external { stake.transferFrom(msg.sender, address(this), 1); }
    }"""
    deployed(source, "vm.prank(bob); target.use(); assertGt(target.slip().allowance(bob, address(target)), 0);")


def test_a_fixed_supply_is_shared_out(deployed):
    source = """import {ERC20} from "@openzeppelin/contracts/token/ERC20/ERC20.sol";
    contract T is ERC20("", "") { constructor(address treasury, uint256 supply) { _mint(treasury, supply); } }"""
    deployed(source, "assertGt(target.balanceOf(bob), 0);")
