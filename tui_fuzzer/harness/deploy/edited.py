"""Reads a setup that the user has edited."""

from collections.abc import Mapping
from dataclasses import replace

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.foundry.target import describe_errors
from tui_fuzzer.foundry.workspace import Workspace
from tui_fuzzer.harness.deploy.layout import Layout
from tui_fuzzer.harness.deploy.spelling import abi_imports, definition
from tui_fuzzer.harness.deploy.standards import STANDARDS
from tui_fuzzer.harness.model import Deployment, StandIn, StandInKind
from tui_fuzzer.solidity.abi import Parameter
from tui_fuzzer.solidity.ast import Node, Program, walk
from tui_fuzzer.solidity.calls import name_called

_REMEDY = "Correct it, or delete it to have it generated again."


def read_edited(workspace: Workspace, generated: Deployment, kept: Mapping[str, str]) -> Deployment:
    path, name = generated.setup_path, generated.setup_contract
    build = workspace.analyse([path], {**generated.files, **kept})
    if build.errors:
        raise FuzzerError(f"{path} does not compile:\n{describe_errors(build.errors)}", _REMEDY)
    setup, program = next((each for each in build.contracts(path) if each.name == name), None), build.program(path)
    variables = [each for each in (setup.state_variables if setup else ()) if each["visibility"] != "private"]
    types = {each["name"]: definition(program, each["typeName"]) for each in variables if not each["constant"]}
    types = {variable: node for variable, node in types.items() if node["nodeType"] == "ContractDefinition"}
    if not setup or not (held := types.pop("target", None)):
        raise FuzzerError(f"{path} must have a contract {name} that keeps the contract in `target`.", _REMEDY)
    deployed, imports = generated.deployed, dict(generated.type_imports)
    if imports.get(held["name"]) != program.path_of(held):
        deployed = build.contract(program.path_of(held), held["name"])
        imports = abi_imports(deployed)
    actors = Layout(workspace.project, generated.target.name).shared("Actors")
    types = {variable: node for variable, node in types.items() if program.path_of(node) != actors}
    stand_ins = tuple(_stand_in(program, variable, node) for variable, node in types.items())
    imports |= {node["name"]: program.path_of(node) for node in types.values()}
    initializer = generated.initializer and deployed.function(generated.initializer.abi.signature)
    calls = (call for call in walk(setup.node, "FunctionCall") if initializer)
    called = (call for call in calls if initializer and name_called(call) == initializer.abi.name)
    arguments = next((call["arguments"] for call in called if _is_self_contained(program, call)), None)
    fallback = tuple(map(_zero, initializer.abi.inputs)) if initializer else ()
    return replace(
        generated,
        deployed=deployed,
        stand_ins=stand_ins,
        type_imports=imports,
        initializer=initializer,
        initializer_arguments=tuple(map(program.text_of, arguments)) if arguments else fallback,
    )


def _stand_in(program: Program, variable: str, contract: Node) -> StandIn:
    bases = program.bases(contract)
    members = {member.get("name") for base in bases for member in base["nodes"]}
    kinds = (standard.kind for base in bases for standard in STANDARDS if standard.type == base["name"])
    other: StandInKind = "stub" if contract["name"].endswith("Stub") else "project"
    return StandIn(variable, contract["name"], next(kinds, other), {"standInPrice", "setStandInPrice"} <= members)


def _is_self_contained(program: Program, call: Node) -> bool:
    """Whether the arguments mean the same in a contract that inherits the setup."""
    used = (program.declaration(name) for argument in call["arguments"] for name in walk(argument, "Identifier"))
    local = (node for node in used if node and node["nodeType"] == "VariableDeclaration" and not node["stateVariable"])
    return not call["names"] and not any(local)


def _zero(parameter: Parameter) -> str:
    return f"abi.decode(new bytes(1024), ({parameter.source_type.removesuffix(' payable')}))"
