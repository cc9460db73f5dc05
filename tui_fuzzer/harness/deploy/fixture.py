"""A setup that runs the user's own base test. It holds one instead of inheriting it: forge-std's names are ours too."""

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.foundry.root import locate_target, split_target
from tui_fuzzer.foundry.target import load_target
from tui_fuzzer.foundry.workspace import Workspace
from tui_fuzzer.harness.deploy.arguments import takes_ether
from tui_fuzzer.harness.deploy.layout import Layout, reserved_names
from tui_fuzzer.harness.deploy.spelling import definition, external_members, parameters
from tui_fuzzer.harness.model import StandIn
from tui_fuzzer.solidity.ast import Node, type_string, walk
from tui_fuzzer.solidity.contract import Contract
from tui_fuzzer.solidity.names import hints, plain, unused

_ADMIN = "owner|admin|governor|governance|deployer"


def write_fixture(
    workspace: Workspace, layout: Layout, deployed: Contract, type_path: str, fixture: str
) -> tuple[dict[str, str], tuple[StandIn, ...]]:
    base = _load(workspace, fixture)
    variables = [each for each in base.state_variables if each["visibility"] != "private" and not each["constant"]]
    holder = max(variables, key=lambda variable: _fit(base, variable, deployed), default=None)
    if not holder or not _fit(base, holder, deployed):
        remedy = "Keep it in a public or internal state variable there."
        raise FuzzerError(f"The fixture {base.label} has no variable that holds a {layout.name}.", remedy)
    tokens: dict[str, str] = {}
    for variable in variables:
        if variable is not holder and {"transfer", "approve", "balanceOf"} <= _offers(base, variable):
            tokens[unused(plain(variable["name"]), {*reserved_names(), *tokens})] = variable["name"]
    getters = (f.abi for f in deployed.functions if not f.abi.inputs and not f.abi.changes_state)
    owners = [abi.name for abi in getters if abi.name in _ADMIN.split("|") and abi.outputs[0].type == "address"]
    accounts = [
        each["name"]
        for each in variables
        if type_string(each).startswith("address") and "baseType" not in each["typeName"]
    ]
    functions = [member for member in base.members if member["nodeType"] == "FunctionDefinition"]
    set_up = next((each for each in functions if each["name"] == "setUp" and each["implemented"]), None)
    values = {
        "name": layout.name,
        "type": deployed.name,
        "payable": any(map(takes_ether, deployed.members)),
        "base": base.name,
        "set_up": set_up,
        "holder": holder["name"],
        "tokens": tokens,
        "owner_getter": next(iter(owners), None),
        "admin": next((name for name in accounts if hints(name, _ADMIN)), None),
        "can_deal": any(each["name"] == "deal" and len(parameters(each)) == 4 for each in functions),
    }
    path = layout.own("Fixture")
    imports = {deployed.name: type_path, f"{layout.name}FuzzFixture": path, "FuzzActors": layout.shared("Actors")}
    imports |= {"FuzzERC20": layout.stand_in("FuzzERC20")} if tokens else {}
    files = {
        path: layout.render("Fixture", path, {base.name: base.path}, **values),
        layout.setup: layout.render("FixtureSetup", layout.setup, imports, **values),
    }
    return files, tuple(StandIn(name, "FuzzERC20", "erc20") for name in tokens)


def _load(workspace: Workspace, fixture: str) -> Contract:
    path, name = split_target(fixture)
    if not (workspace.project.root / path).is_file() or path.startswith(("/", ".")):
        root, path, name = locate_target(fixture)
        if root != workspace.project.root:
            raise FuzzerError(f"The fixture {fixture} is not in the target's project.", "Name one of its own tests.")
    base = load_target(workspace, path, name)
    if base.constructor.abi.inputs or base.kind == "library":
        cause = f"The fixture {base.label} cannot be deployed by itself."
        raise FuzzerError(cause, "Name a contract whose constructor takes no arguments.")
    return base


def _offers(base: Contract, variable: Node) -> set[str]:
    held = definition(base.program, variable["typeName"])
    members = external_members(base.program, held) if held["nodeType"] == "ContractDefinition" else []
    return {member["name"] for member in members}


def _fit(base: Contract, variable: Node, deployed: Contract) -> float:
    """How surely the variable holds the target. Behind a proxy, the one that is not the implementation does."""
    held = definition(base.program, variable["typeName"])
    is_contract = held["nodeType"] == "ContractDefinition"
    if not is_contract and held.get("name") != "address":
        return 0
    assignments = (node for member in base.members for node in walk(member, "Assignment"))
    values = [
        n["rightHandSide"] for n in assignments if n["leftHandSide"].get("referencedDeclaration") == variable["id"]
    ]
    created = [type_string(new["typeName"]) for value in values for new in walk(value, "NewExpression")]
    offered, wanted = _offers(base, variable), {function.abi.name for function in deployed.functions}
    is_target = is_contract and any(each["name"] == deployed.name for each in base.program.bases(held))
    if is_target or f"contract {deployed.name}" in created:
        return 2 if hints(variable["name"], "impl|implementation|logic") else 4 - (not is_target)
    made_as_another = created and not any("Proxy" in name for name in created)
    return len(offered) / len(wanted) if offered and offered <= wanted and not made_as_another else 0
