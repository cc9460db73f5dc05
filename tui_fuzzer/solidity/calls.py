"""What a call in solc's AST calls, and whether that leaves the contract."""

import re

from tui_fuzzer.solidity.ast import Node, type_string


def callee_of(call: Node) -> Node:
    callee: Node = call["expression"]
    return callee["expression"] if callee["nodeType"] == "FunctionCallOptions" else callee


def name_called(call: Node) -> str:
    callee = callee_of(call)
    return str(callee.get("memberName") or callee.get("name", ""))


def kind_called(call: Node) -> str:
    return str(callee_of(call).get("typeDescriptions", {}).get("typeIdentifier") or "")


def is_cheatcode(call: Node) -> bool:
    return bool(
        re.search(r"\b(Vm\w*|Hevm|Cheat[cC]odes|console2?)\b", type_string(callee_of(call).get("expression") or {}))
    )


def is_outward(call: Node) -> bool:
    """Whether it leaves the contract, for anything but a cheatcode."""
    kind = kind_called(call)
    kinds = (
        "t_function_external",
        "t_function_bare",
        "t_function_creation",
        "t_function_delegatecall",
        "t_function_send",
    )
    return kind.startswith((*kinds, "t_function_transfer")) and not is_cheatcode(call)


def changes_state(call: Node) -> bool:
    kind = kind_called(call)
    return bool(re.match(r"t_function_\w+?_(nonpayable|payable)", kind)) and not is_cheatcode(call)
