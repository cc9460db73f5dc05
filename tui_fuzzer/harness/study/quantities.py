"""What can be read from a contract: each number, flag and address that one of its getters gives."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from tui_fuzzer.harness.study.effects import Effects
from tui_fuzzer.harness.study.terms import Term, declaration_of, member_place
from tui_fuzzer.solidity.abi import Parameter, widest
from tui_fuzzer.solidity.ast import Node, walk
from tui_fuzzer.solidity.contract import Contract, Function
from tui_fuzzer.solidity.names import capitalised

_KEYS = re.compile(r"address( payable)?|uint\d+|bytes32")
_MAX_RESULTS = 9


@dataclass(frozen=True, eq=False)
class Quantity:
    name: str
    function: Function
    output: Parameter
    position: int
    member: str
    """Set if the getter returns a struct."""
    place: int | None
    """The variable or struct member that it plainly returns. None if it computes its answer."""
    reads: frozenset[int]

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(parameter.type for parameter in self.function.abi.inputs)

    @property
    def is_amount(self) -> bool:
        return self.output.type.startswith("uint") and self.output.kind != "enum"

    @property
    def wide_type(self) -> str:
        return widest(self.output.type)

    @property
    def needs_accessor(self) -> bool:
        """One of several return values cannot be named in an expression, so the handler has a function for it."""
        return len(self.function.abi.outputs) > 1

    def call(self, *keys: str) -> str:
        inputs = self.function.abi.inputs
        typed = (
            key if each.source_type in ("address", "uint256") else _cast(each, key)
            for each, key in zip(inputs, keys, strict=True)
        )
        return f"target.{self.function.abi.name}({', '.join(typed)})"

    def read(self, *keys: str) -> str:
        """Solidity for it, as a uint256, int256, bool or address."""
        code = f"{self.name}({', '.join(keys)})" if self.needs_accessor else self.call(*keys)
        code += f".{self.member}" if self.member else ""
        if self.output.kind == "contract":
            return f"address({code})"
        return code if self.output.source_type in (self.wide_type, "address payable") else f"{self.wide_type}({code})"


def _cast(parameter: Parameter, key: str) -> str:
    return f"{'payable' if parameter.type == 'address' else parameter.type}({key})"


def quantities_of(contract: Contract, function: Function, effects: Effects | None) -> Iterator[Quantity]:
    """`effects` is None for a public variable."""
    abi = function.abi
    if abi.changes_state or len(abi.inputs) > 2 or not all(_KEYS.fullmatch(each.source_type) for each in abi.inputs):
        return
    own_keys = tuple(Term("argument", each.name) for each in abi.inputs)
    results = effects.results if effects else _stored(contract, function.node, own_keys, len(abi.outputs))
    reads = frozenset(place for term in (effects.terms if effects else results) for place in term.places)
    for position, output in enumerate(abi.outputs):
        result = results[position] if len(results) == len(abi.outputs) else Term("other")
        place = result.place if result.operands == own_keys and not result.inexact else None
        name = abi.name + (capitalised(output.name or f"value{position}") if len(abi.outputs) > 1 else "")
        # An accessor must fit its fellow results on the stack, and has no import for a named type.
        if len(abi.outputs) > 1 and (output.kind or len(abi.outputs) > _MAX_RESULTS):
            continue
        if _is_scalar(output):
            yield Quantity(name, function, output, position, "", place, reads)
        elif output.kind == "struct" and not output.type.endswith("]") and len(abi.outputs) == 1:
            declared = _members(contract, _declared(contract, place))
            members = {member["name"]: member_place(place, member["id"]) for member in declared}
            for field in filter(_is_scalar, output.components):
                found = members.get(field.name)
                label = name + capitalised(field.name)
                yield Quantity(label, function, field, position, field.name, found, reads | {found or 0})


def _is_scalar(output: Parameter) -> bool:
    plain = re.fullmatch(r"u?int\d+|bool|address( payable)?", output.source_type)
    return bool(plain) or (output.kind in ("contract", "enum") and not output.type.endswith("]"))


def _declared(contract: Contract, place: int | None) -> Node | None:
    return declaration_of(contract.program, place) if place else None


def _members(contract: Contract, variable: Node | None) -> Sequence[Node]:
    for name in walk(variable and variable.get("typeName"), "UserDefinedTypeName"):
        if (declared := contract.program.declaration(name)) and declared["nodeType"] == "StructDefinition":
            return list(declared["members"])
    return []


def _stored(contract: Contract, variable: Node | None, keys: tuple[Term, ...], outputs: int) -> list[Term]:
    if not variable or variable.get("constant"):
        return []
    # A getter leaves out a struct's mappings and arrays.
    members = [m for m in _members(contract, variable) if m["typeName"]["nodeType"] not in ("Mapping", "ArrayTypeName")]
    places = [member_place(variable["id"], each["id"]) for each in members]
    return [Term("place", place, keys) for place in (places if len(places) == outputs else [variable["id"]])]
