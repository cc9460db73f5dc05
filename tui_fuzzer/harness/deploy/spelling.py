"""Spells the target's types in another file, and notes what that file must import."""

from tui_fuzzer.solidity.ast import Node, Program, type_string, walk
from tui_fuzzer.solidity.contract import Contract


def parameters(function: Node | None, side: str = "parameters") -> list[Node]:
    return list(function[side]["parameters"]) if function and side in function else []


def interface_of(function: Node) -> tuple[list[Node], list[Node]]:
    """The parameters and results of a function, or of a public variable's getter."""
    if function["nodeType"] == "FunctionDefinition":
        return parameters(function), parameters(function, "returnParameters")
    keys, type_name = [], function["typeName"]
    index = {"nodeType": "ElementaryTypeName", "typeDescriptions": {"typeString": "uint256"}}
    while inner := type_name.get("valueType") or type_name.get("baseType"):
        keys.append({"typeName": type_name.get("keyType", index)})
        type_name = inner
    return keys, [{"typeName": type_name}]


def external_members(program: Program, contract: Node) -> list[Node]:
    """Its functions and getters that can be called from outside, inherited ones included."""
    members = (member for base in program.bases(contract) for member in base["nodes"])
    named = (each for each in members if each["nodeType"] in ("FunctionDefinition", "VariableDeclaration"))
    return [each for each in named if each["name"] and each["visibility"] in ("public", "external")]


def definition(program: Program, type_name: Node) -> Node:
    """The contract, struct, enum or value type that is named, or the type name itself if it is built in."""
    return program.declaration(type_name) or type_name


def elementary(program: Program, type_name: Node) -> str:
    """The ABI's name for a type that is not an array."""
    defined = definition(program, type_name)
    known = {"ContractDefinition": "address", "EnumDefinition": "uint8", "StructDefinition": "tuple"}.get(
        defined["nodeType"]
    )
    return known or type_string(defined.get("underlyingType", defined)).split()[0]


class Speller:
    """`interface_path` is for a target that cannot be imported: its structs are there, and the rest is elementary."""

    def __init__(self, program: Program, interface_path: str | None = None) -> None:
        self.program = program
        self.imports: dict[str, str] = {}
        self._interface_path = interface_path

    def spell(self, type_name: Node) -> str:
        if type_name["nodeType"] == "ArrayTypeName":
            return f"{self.spell(type_name['baseType'])}[{array_length(type_name) or ''}]"
        if type_name["nodeType"] == "Mapping":
            return f"mapping({self.spell(type_name['keyType'])} => {self.spell(type_name['valueType'])})"
        defined = definition(self.program, type_name)
        if defined is type_name:
            payable = type_name.get("stateMutability") == "payable"
            return "address payable" if payable else type_string(type_name).split()[0]
        if not self._interface_path:
            name = str(defined.get("canonicalName") or defined["name"])
            self.imports.setdefault(name.partition(".")[0], self.program.path_of(defined))
            return name
        if defined["nodeType"] != "StructDefinition":
            return elementary(self.program, type_name)
        self.imports[defined["name"]] = self._interface_path
        return str(defined["name"])

    def declare(self, variable: Node, name: str, location: str = "memory") -> str:
        """A parameter of the variable's type."""
        type_name = variable["typeName"]
        located = location if is_reference(self.program, type_name) else ""
        return " ".join(filter(None, (self.spell(type_name), located, name)))


def array_length(type_name: Node) -> int | None:
    size = type_string(type_name).rpartition("[")[2].partition("]")[0]
    return int(size) if size else None


def is_reference(program: Program, type_name: Node) -> bool:
    composite = definition(program, type_name)["nodeType"] in ("ArrayTypeName", "StructDefinition", "Mapping")
    return composite or type_name.get("name") in ("string", "bytes")


def abi_imports(contract: Contract) -> dict[str, str]:
    """The file of the contract's own name, and of each top-level name that its ABI uses."""
    speller = Speller(contract.program)
    speller.imports[contract.name] = contract.path
    functions = (function.node for function in (*contract.functions, contract.constructor) if function.node)
    waiting = [node.get(part) for node in functions for part in ("parameters", "returnParameters", "typeName")]
    seen = set()
    while waiting:
        for type_name in walk(waiting.pop(0), "UserDefinedTypeName"):
            defined = definition(contract.program, type_name)
            speller.spell(type_name)
            if defined["nodeType"] == "StructDefinition" and defined["id"] not in seen:
                seen.add(defined["id"])
                waiting.append(defined)
    return speller.imports
