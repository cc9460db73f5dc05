"""Solidity's integer arithmetic, on values that are known before anything runs."""

import operator
import re
from collections.abc import Callable

from tui_fuzzer.solidity.ast import Node, Program, type_string

_OPERATIONS: dict[str, Callable[[int, int], int | None]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda left, right: left // right if right else None,
    "%": lambda left, right: left % right if right else None,
    "**": lambda left, right: left**right if 0 <= right <= 256 else None,
    "<<": lambda left, right: left << right if 0 <= right <= 256 else None,
    ">>": lambda left, right: left >> right if right >= 0 else None,
    "&": operator.and_,
    "|": operator.or_,
    "==": operator.eq,
    "!=": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
    "&&": lambda left, right: left and right,
    "||": lambda left, right: left or right,
}


def operate(symbol: str, left: int, right: int) -> int | None:
    result = _OPERATIONS[symbol](left, right) if symbol in _OPERATIONS else None
    return result if result is not None and result.bit_length() <= 256 else None


def integer_range(type_name: str) -> range | None:
    found = re.fullmatch(r"(u?)int(\d+)", type_name)
    if not found:
        return None
    size = 1 << int(found[2])
    return range(size) if found[1] else range(-size // 2, size // 2)


def constant(program: Program, expression: Node) -> int | None:
    if (literal := _literal(expression)) is not None:
        return literal
    declared = program.declaration(expression)
    if declared and declared.get("constant"):
        return constant(program, declared["value"])
    if declared and declared["nodeType"] == "EnumValue":
        members = (program.declaration(expression["expression"]) or {}).get("members", [])
        return next((n for n, member in enumerate(members) if member is declared), None)
    match expression:
        case {"nodeType": "Literal", "kind": "bool", "value": value}:
            return int(value == "true")
        case {"memberName": "max" | "min" as end} if values := integer_range(type_string(expression)):
            return values[-1] if end == "max" else values[0]
        case {"nodeType": "TupleExpression", "components": [only]} | {"kind": "typeConversion", "arguments": [only]}:
            return constant(program, only)
        case {"nodeType": "BinaryOperation"}:
            return _chain(program, expression)
    return None


def _chain(program: Program, expression: Node) -> int | None:
    """`a + b + c` nests to the left, for longer than Python can recurse."""
    operations = [expression]
    while (left := operations[-1]["leftExpression"])["nodeType"] == "BinaryOperation" and _literal(left) is None:
        operations.append(left)
    value = constant(program, left)
    for each in reversed(operations):
        right = constant(program, each["rightExpression"])
        if value is None or right is None:
            return None
        value = operate(each["operator"], value, right)
    return value


def _literal(expression: Node) -> int | None:
    """What solc has worked out itself."""
    found = re.fullmatch(r"t_rational_(minus_)?(\d+)_by_1", str(expression["typeDescriptions"]["typeIdentifier"]))
    if not found:
        return None
    return -int(found[2]) if found[1] else int(found[2])
