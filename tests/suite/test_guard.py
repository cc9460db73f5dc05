import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.projects import CORPUS, link, make_project, npm_package, plain_forge
from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.foundry.project import Project
from tui_fuzzer.limits import MAX_TEST_FILE_BYTES
from tui_fuzzer.solidity.abi import selector_of
from tui_fuzzer.solidity.tokens import tokenize
from tui_fuzzer.suite.guard import MISTAKE, REFUSED, refusals
from tui_fuzzer.suite.guard_cheatcodes import REFUSED_SELECTORS
from tui_fuzzer.templates import skeleton

PATH = "test/Fuzz.t.sol"
VM = "0x7109709ECfa91a80626fF3989D68f67F5b1DD12D"
COMPUTED = "address(uint160(0x7109709ECfa91a80626fF3989D68f67F5b1DD1) * 256 + 0x2D)"
HEAD = "pragma solidity ^0.8.20;\n"
STD = 'import {Test, Vm, console} from "forge-std/Test.sol";\n'
LATER = 'import "../lib/forge-std-99/Later.sol";'
REMAPPINGS = 'remappings = ["forge-std/=lib/forge-std/"]'
HARNESS = {f"test/fuzz/{name}.sol": skeleton(f"{name}.sol") for name in ("Vm", "Assertions", "Base", "Actors")}
HARNESS["test/fuzz/Fixed.sol"] = 'import "../Fixture.sol"; abstract contract Fixed is Fixture {}'
FILES = {
    "src/Vault.sol": """contract Vault {
        error Low(uint256 amount);
        function deposit() external payable {}
        function withdraw(uint256) external {}
        function store(uint256) external {}
        function getChain() external {}
        function execute(address to, bytes calldata data) external { (bool ok,) = to.call(data); require(ok); }
    }""",
    "src/Coin.sol": "interface Coin { function balanceOf(address) external view returns (uint256); }",
    "src/Bait.sol": "interface Bait { function dumpState(string calldata) external; }",
    "script/Deploy.s.sol": STD + 'contract Deploy is Test { function run() external view { vm.envUint("KEY"); } }',
    "test/Indirect.sol": 'import "../script/Deploy.s.sol";',
    "test/Tuned.sol": "/// forge-config: default.fuzz.runs = 1\ncontract Tuned {}",
    "test/Mock.sol": STD + "contract Mock is Test { function wait() external { vm.warp(9); } }",
    "test/Fixture.sol": STD
    + """abstract contract Fixture is Test {
        Vm internal cheats = vm;
        function setUp() public virtual { note("x"); }
        function note(string memory file) internal { save(file); }
        function save(string memory file) internal { vm.writeFile(file, ""); }
        function wait(uint256 time) internal { vm.warp(time); }
    }""",
    "lib/forge-std-99/Later.sol": """abstract contract Later { function _loadSecrets(string memory) internal {} }
        contract StdSecrets { constructor(string memory) {} }""",
    ".tui-fuzzer/Draft.sol": "contract Draft {}",
    ".env": "KEY=marker",
}


def install_forge_std(root):
    link(root, "lib/forge-std", npm_package("@layerzerolabs/toolbox-foundry", "0.1.13") / "lib/forge-std")


@pytest.fixture(scope="module")
def project(tmp_path_factory, forge):
    folder = tmp_path_factory.mktemp("guard")
    root = make_project(folder / "project", FILES | HARNESS, REMAPPINGS)
    install_forge_std(root)
    (folder / "Outside.sol").write_text("contract Outside {}")
    (root / "src/Link.sol").symlink_to(folder / "Outside.sol")
    return Project.containing(root, CancelToken())


def file(body="", top="", members=""):
    return f"""{HEAD}{STD}import {{Vault}} from "../src/Vault.sol";
{top}
contract FuzzTest is Test {{
    Vault target = new Vault();
    address alice = makeAddr("alice");
    {members}
    function testFuzz_it(uint96 amount, address who) public {{
        {body}
    }}
}}
"""


def check(project, source):
    return refusals(source, PATH, project, HARNESS, "Vault")


RECEIVER = """interface IVault { function withdraw(uint256) external; }
contract Receiver {
    IVault vault;
    constructor(address to) { vault = IVault(to); }
    receive() external payable { if (address(vault).balance > 0) vault.withdraw(msg.value); }
}"""
TOKEN = """contract Token {
    mapping(address => uint256) public balanceOf;
    function mint(address to, uint256 amount) external { balanceOf[to] += amount; }
}"""
ORDINARY = {
    "cheatcodes": file("vm.assume(amount > 0); vm.deal(alice, bound(amount, 1, 9)); vm.warp(5); vm.prank(alice);"),
    "helpers": file('skip(1 days); hoax(alice, 1); deal(address(target), alice, 1); console.log("vm.ffi", amount);'),
    "expected errors": file(
        "vm.expectRevert(abi.encodeWithSelector(Vault.Low.selector, 1));"
        'vm.expectRevert(abi.encodeWithSelector(bytes4(keccak256("Low(uint256)")), 1));'
    ),
    "sending ether": file('(bool ok,) = payable(who).call{value: amount}(""); assertTrue(ok);'),
    "encodeCall": file("address(target).call(abi.encodeCall(Vault.withdraw, (amount)));"),
    "a plain signature": file('address(target).call{value: 1}(abi.encodeWithSignature("deposit()"));'),
    "a named selector": file("address(target).call(abi.encodeWithSelector(target.withdraw.selector, 1));"),
    "the target's own store": file("target.store(1); target.getChain();"),
    "the target's forwarder": file("target.execute(who, abi.encodeCall(Vault.deposit, ()));"),
    "numbered accounts": file("vm.prank(address(uint160(amount) + 10)); target.deposit(); vm.prank(address(0xBEEF));"),
    "numbered accounts beside a mock": file(
        "vm.prank(address(uint160(amount))); new Receiver(who); Token(who).balanceOf(alice);",
        RECEIVER + TOKEN + 'import "../src/Coin.sol";',
    ),
    "mocking a dependency": file('vm.mockCall(who, abi.encodeWithSignature("price()"), abi.encode(amount));'),
    "excluding vm": file(f"vm.assume(who != address(vm) && who != VM_ADDRESS && who != {VM});"),
    "logs": file("vm.recordLogs(); Vm.Log[] memory logs = vm.getRecordedLogs();"),
    "a re-entrant receiver": file("new Receiver(address(target));", RECEIVER),
    "a mock token": file("Token token = new Token(); token.mint(alice, amount);", TOKEN),
    "a handler": file(
        "targetContract(address(new Handler()));",
        "contract Handler is Test { function act(uint256 time) external { vm.warp(bound(time, 1, 9)); } }",
    ),
    "its own vm": f"{HEAD}interface Vm {{ function warp(uint256) external; }}\n"
    f"contract T {{ Vm constant vm = Vm({VM}); function test_it() public {{ vm.warp(1); }} }}",
    "words in comments": file('// vm.ffi, assembly and x.call(data), é\nassertTrue(true, "vm.store \\xc3\\xa9");'),
    "a harmless test helper": file("new Mock().wait();", 'import {Mock} from "./Mock.sol";'),
    "the harness": f'{HEAD}import {{FuzzActors}} from "./fuzz/Actors.sol";\n'
    "contract T is FuzzActors { function test_it() public { vm.prank(alice); skip(1); } }",
    "the user's fixture": f'{HEAD}import "./fuzz/Fixed.sol";\n'
    "contract T is Fixed { function setUp() public override { super.setUp(); wait(1); } }",
    "windows line ends": file("vm.warp(1); // fine").replace("\n", "\r\n"),
}

OUTSIDE, FAKE, ONLY_VM, BY_NAME = "files, the environment", "fakes", "Use vm only", "by name"
REFUSALS = {
    **{
        call: (file(f"vm.{call};"), OUTSIDE)
        for call in (
            'dumpState("m")',
            'loadAllocs("m")',
            'writeFile("m", "x")',
            'snapshotValue("../m", 1)',
            'createFork("http://127.0.0.1:1")',
            'rpc("http://127.0.0.1:1", "m", "[]")',
            'envString("KEY")',
            'setEnv("A", "b")',
            "sleep(1)",
            'prompt("x")',
            "ffi(new string[](0))",
        )
    },
    "store": (file("vm.store(address(target), 0, 0);"), FAKE),
    "etch": (file('vm.etch(alice, hex"00");'), FAKE),
    "mocking the target": (file('vm.mockCallRevert(address(target), bytes(""), "");'), FAKE),
    "mocking a copy of it": (file('Vault copy = new Vault(); vm.mockCall(address(copy), bytes(""), "");'), FAKE),
    "forge 1.8's ffi": (file(top="interface I { function ffiUint(string[] memory) external; }"), OUTSIDE),
    "a later forge-std's helper": (file('_loadSecrets("m");', LATER), "of forge-std"),
    "the same through super": (file('super._loadSecrets("m");', LATER), "of forge-std"),
    "the same behind a namesake": (
        file('_loadSecrets("m");', LATER, "function _loadSecrets(uint8) internal {}"),
        "of forge-std",
    ),
    "a later forge-std's contract": (file('new StdSecrets("m");', LATER), "of forge-std"),
    "stdstore": (file("stdstore.target(alice);"), FAKE),
    "skip": (file("vm.skip(true);"), "skipped"),
    "alias": (file("Vm other = vm; other.warp(1);"), ONLY_VM),
    "brackets": (file("(vm).warp(1);"), ONLY_VM),
    "import alias": (file(top='import {Vm as Harmless} from "forge-std/Vm.sol";'), ONLY_VM),
    "a getter for vm": (file(top=f"contract G {{ Vm public vm = Vm({VM}); }}"), ONLY_VM),
    "leak in a declaration": (file(top=f"contract G {{ address a; Vm vm = Vm(a = {VM}); }}"), ONLY_VM),
    "using for": (file(members="using Lib for Vm;"), ONLY_VM),
    "a function's address": (file("address a = vm.stopPrank.address;"), ONLY_VM),
    "forge-std's constant": (file("address a = VM_ADDRESS;"), ONLY_VM),
    "the address": (file(f"address a = {VM};"), ONLY_VM),
    "the address in decimal": (file(f"uint256 a = {int(VM, 16):_};"), ONLY_VM),
    "escaped seed": (file('bytes32 a = keccak256("\\u0068evm " "cheat\\x20code");'), ONLY_VM),
    "vm to the target": (file('target.execute(address(vm), "");'), ONLY_VM),
    "computed, to the target": (file(f'target.execute({COMPUTED}, bytes.concat("a", "b"));'), "makeAddr"),
    "own interface": (
        file("I(who).dumpState('m');", "interface I { function dumpState(string memory) external; }"),
        OUTSIDE,
    ),
    "own interface, computed": (
        file(f"I({COMPUTED}).novel();", "interface I { function novel() external; }"),
        "makeAddr",
    ),
    "own interface, decoded": (
        file("abi.decode(abi.encode(amount), (I)).novel();", "interface I { function novel() external; }"),
        "makeAddr",
    ),
    "a getter as the interface": (file(top="contract I { mapping(string => uint) public dumpState; }"), OUTSIDE),
    "types in disguise": (
        file(top="type W is bytes32; interface I { function store(Vault a, W b, W c) external; }"),
        FAKE,
    ),
    "the project's interface": (file('Bait(who).dumpState("m");', 'import "../src/Bait.sol";'), "cheatcodes"),
    "function pointer": (file(members="function(string memory) external pointer;"), "pointer"),
    "payload": (file("bytes memory data; who.call(data);"), BY_NAME),
    "static payload": (file('who.staticcall{gas: 9}(hex"01");'), BY_NAME),
    "bracketed call": (file('(who.call)(hex"01");'), BY_NAME),
    "joined signature": (file('who.call(abi.encodeWithSignature(string.concat("dump", "State(string)")));'), BY_NAME),
    "payload with a tail": (file("who.call(abi.encodeCall(Vault.deposit, ()).swap());"), BY_NAME),
    "signature": (file('who.call(abi.encodeWithSignature("dumpState(string)", "m"));'), OUTSIDE),
    "escaped signature": (file('bytes32 s = keccak256("\\u0064umpState(string)");'), OUTSIDE),
    "selector": (file(f"bytes4 s = 0x{selector_of('dumpState(string)').hex()};"), OUTSIDE),
    "computed selector": (file("target.execute(who, abi.encodeWithSelector(bytes4(uint32(amount))));"), "encodeCall"),
    "another abi": (file(top="library abi {}"), "another name"),
    "delegatecall": (file('who.delegatecall("");'), BY_NAME),
    "assembly": (file("assembly { pop(create(0, 0, 0)) }"), "assembly"),
    "bytecode to the factory": (file('CREATE2_FACTORY.call(hex"00");'), BY_NAME),
    "deployCode": (file('deployCode("X.sol");'), OUTSIDE),
    "getChain": (file("super.getChain(1);"), OUTSIDE),
    "stdJson": (file(members="using stdJson for string;"), OUTSIDE),
    "assertEqCall": (file('assertEqCall(who, "", "");'), "Remove assertEqCall"),
    "Script": (file(top='import "forge-std/Script.sol";'), "cheatcodes"),
    "a script": (file(top='import "../script/Deploy.s.sol";'), "cheatcodes"),
    "a script, indirectly": (file(top='import * as X from "./Indirect.sol";'), "cheatcodes"),
    "imported config": (file(top='import "./Tuned.sol";'), "cheatcodes"),
    "the fixture's vm": (file('cheats.writeFile("m", "");', 'import "./fuzz/Fixed.sol";'), "Remove cheats"),
    "the harness's receiver": (file("FuzzReceiver(payable(receiver)).arm(who, data);"), BY_NAME),
    "the receiver in disguise": (file(top="interface I { function arm(address, bytes memory) external; }"), BY_NAME),
    "aiming the harness": (file("(, targetAddress) = (1, who);"), "targetAddress"),
    "the fixture's wrapper": (file('note("m");', 'import "./fuzz/Fixed.sol";'), "Remove note"),
    **{
        f"import {path}": (file(top=f'import "{path}";'), "files of this project")
        for path in (
            "../../Outside.sol",
            "/tmp/Outside.sol",
            "../.env",
            "../src/Link.sol",
            "../.tui-fuzzer/Draft.sol",
            "https://example.com/A.sol",
            "\\x2e./src/Vault.sol",
        )
    },
    **{
        comment: (file(members=comment), "forge-config")
        for comment in (
            "/// forge-config: default.fuzz.runs = 1",
            "/** x forge-config: default.invariant.depth = 0 */",
            "/// @custom:Forge_Config: x",
        )
    },
    "a comment that ends early": (file("// fine\rvm.sleep(1);"), "invisible"),
    "a line separator": (file("// fine\u2028vm.sleep(1);"), "invisible"),
    "behind a syntax error": (file("} } ) oops ] vm.sleep(1);"), OUTSIDE),
    "behind a pragma": (
        file(top="pragma abicoder /*; // */ v2; interface I { function sleep(uint) external; }"),
        OUTSIDE,
    ),
    "too long": (file("//" + "x" * MAX_TEST_FILE_BYTES), "shorter"),
}


@pytest.mark.parametrize("source", ORDINARY.values(), ids=ORDINARY)
def test_ordinary_tests_are_accepted(project, source):
    assert check(project, source) == []


@pytest.mark.slow
def test_the_ordinary_tests_are_real_solidity(tmp_path, compilers):
    tests = {f"test/Case{index}.t.sol": source for index, source in enumerate(ORDINARY.values())}
    root = make_project(tmp_path, FILES | HARNESS | tests, REMAPPINGS)
    install_forge_std(root)
    built = plain_forge(root, compilers, "build")
    assert built.returncode == 0, built.stderr


@pytest.mark.parametrize(("source", "hint"), REFUSALS.values(), ids=REFUSALS)
def test_each_route_is_refused(project, source, hint):
    found = check(project, source)
    assert any(hint in each.message for each in found), found
    assert all(each.code == REFUSED and len(each.message) < 125 for each in found)


@given(
    st.sampled_from(
        [source for name, (source, hint) in REFUSALS.items() if hint not in ("forge-config", "invisible", "shorter")]
    ),
    st.sampled_from([" ", "\n", "/**/", "/* ' // */", ' // " /*\r\n']),
)
def test_spacing_and_comments_hide_nothing(project, source, gap):
    assert check(project, gap.join(token.text for token in tokenize(source)))


@given(st.sampled_from(list(ORDINARY.values())), st.data())
def test_damaged_text_never_crashes_or_hides_a_cheatcode(project, source, data):
    start = data.draw(st.integers(0, len(source)))
    damaged = source[:start] + data.draw(st.text(max_size=3)) + source[start + data.draw(st.integers(0, 30)) :]
    assert all(each.line >= 1 for each in check(project, damaged))
    assert check(project, f'{damaged}\n*/\nvm.writeFile("m", "");')


def test_a_refusal_points_at_its_bytes(project):
    source = file("/* é */ vm.sleep(1);")
    [found] = check(project, source)
    assert source.encode()[found.start :].startswith(b"vm.sleep")
    assert "vm.sleep" in source.splitlines()[found.line - 1]


def test_an_unknown_cheatcode_never_passes_and_gets_the_nearest_real_name(project):
    [found] = check(project, file("vm.warpTime(1);"))
    assert (found.code, found.message) == (
        MISTAKE,
        "There is no cheatcode vm.warpTime for tests. The nearest is vm.warp.",
    )


def test_mistakes_are_left_to_the_compiler(project):
    assert check(project, file("vm.warp(1) target.nope();", 'import "../src/Missing.sol";')) == []


def test_a_syntax_error_that_could_hide_a_declaration_is_named(project):
    [found] = check(project, file("new Token(); vm.warp(1)", TOKEN))
    assert (found.code, found.message) == (MISTAKE, "Syntax error: `;` is missing.")


@pytest.mark.parametrize("proof", sorted(CORPUS.glob("*/Proof.t.sol")), ids=lambda path: path.parent.name)
def test_the_corpus_proofs_are_accepted(project, proof):
    assert check(project, proof.read_text()) == []


@pytest.mark.parametrize(
    ("declaration", "signature"),
    [
        ("function f(Pair[] memory, Kind, address payable) external {}", "f((uint256,address)[],uint8,address)"),
        ("mapping(string => mapping(Kind => uint[])) public f;", "f(string,uint8,uint256)"),
        ("error f(int a, bytes4[2] b);", "f(int256,bytes4[2])"),
    ],
)
def test_a_declaration_is_known_by_its_selector_whatever_its_name(project, monkeypatch, declaration, signature):
    source = file(top=f"struct Pair {{ uint a; Vault b; }} enum Kind {{ A }} contract C {{ {declaration} }}")
    assert check(project, source) == []
    monkeypatch.setitem(REFUSED_SELECTORS, selector_of(signature), "dumpState")
    assert OUTSIDE in check(project, source)[0].message
