"""The arguments of a constructor or initializer, as a tree whose leaves each have values to choose from."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from tui_fuzzer.harness.deploy import values
from tui_fuzzer.harness.deploy.choices import Choice
from tui_fuzzer.harness.deploy.flow import Flow
from tui_fuzzer.harness.deploy.rehearsal import Known
from tui_fuzzer.harness.deploy.spelling import Speller, array_length, definition, elementary, parameters
from tui_fuzzer.harness.deploy.usage import Usage
from tui_fuzzer.solidity.ast import Node
from tui_fuzzer.solidity.constants import integer_range

LENGTH = "the length of the arrays"
"""All dynamic arrays have the same length, which is a leaf with this label."""
MAX_LENGTH = 3
_MAX_NESTING = 4

Picks = Mapping[str, Choice]
"""By label."""
Addresses = Callable[[Usage, int | None], list[Choice]]


@dataclass(frozen=True, eq=False)
class Leaf:
    label: str
    """As Solidity would reach it: `config.tokens[0]`."""
    type: str
    """Elementary."""
    choices: list[Choice]
    usage: Usage | None = None


@dataclass(frozen=True, eq=False)
class Input:
    """A parameter, or a field or an element of one."""

    label: str
    type_name: Node
    kind: Literal["leaf", "struct", "fixed", "dynamic"]
    leaf: Leaf | None = None
    all_parts: tuple["Input", ...] = ()

    def parts(self, picks: Picks | None) -> tuple["Input", ...]:
        return self.all_parts[: picks[LENGTH].value] if picks and self.kind == "dynamic" else self.all_parts

    def walk(self, picks: Picks | None = None) -> Iterator["Input"]:
        yield self
        for part in self.parts(picks):
            yield from part.walk(picks)

    def leaves(self, picks: Picks | None = None) -> list[Leaf]:
        return [each.leaf for each in self.walk(picks) if each.leaf]

    def known(self, picks: Picks) -> Known | None:
        if self.kind == "struct":
            return Known({part.label.rpartition(".")[2]: part.known(picks) for part in self.all_parts})
        if not self.leaf:
            return Known([part.known(picks) for part in self.parts(picks)], frozenset([LENGTH]))
        if (value := picks[self.label].value) is None:
            return None
        return Known([None] * value if self.leaf.type in ("string", "bytes") else value, frozenset([self.label]))

    def expression(self, picks: Picks, speller: Speller) -> str:
        """A leaf's value, converted to the type that the parameter has."""
        assert self.leaf
        code, defined = picks[self.label].code, definition(speller.program, self.type_name)
        spelled = speller.spell(self.type_name)
        if code.startswith("block.") and self.leaf.type != "uint256":
            code = f"{self.leaf.type}({code if self.leaf.type.startswith('u') else f'int256({code})'})"
        if spelled == self.leaf.type:
            return code
        if defined["nodeType"] == "UserDefinedValueTypeDefinition":
            return f"{spelled}.wrap({code})"
        if spelled == "address payable":
            return f"payable({code})"
        is_contract = defined["nodeType"] == "ContractDefinition"
        members = (m for base in speller.program.bases(defined) for m in base["nodes"]) if is_contract else ()
        return f"{spelled}(payable({code}))" if any(map(takes_ether, members)) else f"{spelled}({code})"


def takes_ether(member: Node) -> bool:
    return member.get("kind") in ("receive", "fallback") and member["stateMutability"] == "payable"


def inputs_of(flow: Flow, function: Node | None, addresses: Addresses, prefix: str = "") -> list[Input]:
    program = flow.program

    def build(label: str, type_name: Node, declaration: Node, index: int | None, depth: int) -> Input:
        defined = definition(program, type_name)
        if defined["nodeType"] == "StructDefinition":
            fields = (build(f"{label}.{m['name']}", m["typeName"], m, index, depth + 1) for m in defined["members"])
            return Input(label, type_name, "struct", all_parts=tuple(fields))
        if defined["nodeType"] == "ArrayTypeName":
            length = array_length(type_name)
            places = range(length or (MAX_LENGTH if depth < _MAX_NESTING else 0))
            items = (build(f"{label}[{n}]", type_name["baseType"], declaration, n, depth + 1) for n in places)
            return Input(label, type_name, "fixed" if length else "dynamic", all_parts=tuple(items))
        usage, abi_type = Usage(flow, declaration), elementary(program, type_name)
        if defined["nodeType"] == "EnumDefinition":
            choices = [Choice(str(n), n, member["name"]) for n, member in enumerate(defined["members"])]
        elif abi_type == "address":
            choices = addresses(usage, index)
        elif integer_range(abi_type):
            choices = values.numbers(usage, abi_type)
        else:
            choices = values.others(label, abi_type, flow.contract.name)
        return Input(label, type_name, "leaf", Leaf(label, abi_type, choices, usage))

    return [
        build(prefix + (each["name"] or f"argument{n + 1}"), each["typeName"], each, None, 0)
        for n, each in enumerate(parameters(function))
    ]
