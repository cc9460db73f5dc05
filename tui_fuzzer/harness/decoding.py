"""The arguments of a call, as variables that a rule can name."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tui_fuzzer.harness.deploy.layout import reserved_names
from tui_fuzzer.solidity.abi import Parameter, widest
from tui_fuzzer.solidity.contract import Function
from tui_fuzzer.solidity.names import plain, unused

_RULE_VARIABLES = re.compile(
    r"call|seed|before|caller|account|sum|owed|result|left|right|allowed|(expected|earlier)\d*"
    r"|dice|length|whole|rest|(sum|product)Over"
)


@dataclass(frozen=True)
class Slot:
    """One word at the head of a call's arguments."""

    path: str
    """The parameter's name, or `terms.size` for a struct's member."""
    parameter: Parameter
    type: str
    """The widest type that holds it. Empty for a word that is only part of an array, bytes or the like."""
    variable: str


def slots_of(function: Function) -> list[Slot]:
    slots: list[Slot] = []
    for path, parameter, wide in _words(function.abi.inputs, ""):
        name = plain(path.rpartition(".")[2])
        name = {"receiver": "recipient"}.get(name, name)
        if name in reserved_names() or _RULE_VARIABLES.fullmatch(name):
            name += "Given"
        slots.append(Slot(path, parameter, wide, unused(name, {slot.variable for slot in slots})))
    return slots


def slots_used(function: Function, code: str) -> list[Slot]:
    code = re.sub(r'".*?"', "", code)
    return [slot for slot in slots_of(function) if slot.type and re.search(rf"(?<![\w.]){slot.variable}\b(?!\()", code)]


def decoding(function: Function, code: str) -> str:
    """The statement that declares those arguments which `code` uses, if it uses any."""
    slots, used = slots_of(function), slots_used(function, code)
    if not used:
        return ""
    slots = slots[: slots.index(used[-1]) + 1]
    variables = ", ".join(f"{slot.type} {slot.variable}" if slot in used else "" for slot in slots)
    types = ", ".join(slot.type or "uint256" for slot in slots)
    return f"{f'({variables})' if len(slots) > 1 else variables} = abi.decode(call.arguments, ({types}));"


def _words(parameters: Sequence[Parameter], prefix: str) -> Iterator[tuple[str, Parameter, str]]:
    for parameter in parameters:
        path, abi_type = prefix + parameter.name, parameter.type
        if re.search(r"\[\]|string|bytes\b", abi_type):
            yield path, parameter, ""
        elif fixed := re.fullmatch(r"(.*)\[(\d+)\]", abi_type):
            element = Parameter("", fixed[1], "", "", parameter.components)
            yield from ((path, parameter, "") for _ in range(int(fixed[2])) for _ in _words([element], ""))
        elif parameter.components:
            yield from _words(parameter.components, f"{path}.")
        else:
            yield path, parameter, widest(abi_type)
