"""Tells an initializer from a function that is only named like one."""

import re

from tui_fuzzer.harness.deploy.flow import Flow
from tui_fuzzer.solidity.ast import Node, walk
from tui_fuzzer.solidity.contract import Function
from tui_fuzzer.solidity.names import hints

_NAME = "init|initialize|initialise|setup"
_MODIFIER = re.compile(r"initiali[sz]er", re.IGNORECASE)


def find_initializer(flow: Flow) -> Function | None:
    functions = [function for function in flow.contract.functions if function.abi.changes_state and function.node]
    marked = [function for function in functions if _MODIFIER.fullmatch(_marker(function))]
    named = [function for function in functions if hints(function.abi.name, _NAME) and _configures(flow, function)]
    again = [function for function in functions if _marker(function)]
    return max(marked or named or again, key=lambda function: len(function.abi.inputs), default=None)


def needs_proxy(flow: Flow, initializer: Function) -> bool:
    """Whether the constructor locks the implementation, or leaves nothing in storage that a proxy would lack."""
    assert initializer.node
    construction = flow.run_by(flow.constructors)
    if any(hints(node["name"], "disable") or hints(node["name"], "initializer") for node in construction):
        return True
    written = _variables_set(flow, construction)
    if written and written <= _variables_set(flow, flow.run_by([initializer.node])):
        return True
    return not written and bool(_marker(initializer))


def _marker(function: Function) -> str:
    names = (modifier["modifierName"]["name"] for modifier in (function.node or {}).get("modifiers", ()))
    return next((name for name in names if _MODIFIER.search(name)), "")


def _configures(flow: Flow, function: Function) -> bool:
    """A function that sets up one pool or market of many writes only under a key."""
    assert function.node
    members = {member["id"] for member in flow.contract.members}
    code = [node for node in flow.run_by([function.node]) if node["nodeType"] == "FunctionDefinition"]
    delegates = any(node["id"] in members and hints(node["name"], _NAME) for node in code[1:])
    return delegates or bool(_variables_set(flow, code, "="))


def _variables_set(flow: Flow, code: list[Node], operator: str = "") -> set[int]:
    assignments = (node for part in code for node in walk(part, "Assignment") if operator in ("", node["operator"]))
    written = (flow.program.declaration(assignment["leftHandSide"]) for assignment in assignments)
    return {node["id"] for node in written if node and node["stateVariable"] and node.get("mutability") != "immutable"}
