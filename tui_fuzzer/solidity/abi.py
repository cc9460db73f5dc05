"""ABI types and selectors."""

import re
from dataclasses import dataclass
from typing import Any

from Crypto.Hash import keccak

AbiEntry = dict[str, Any]


def keccak256(data: bytes) -> bytes:
    return keccak.new(digest_bits=256, data=data).digest()


def selector_of(signature: str) -> bytes:
    return keccak256(signature.encode())[:4]


@dataclass(frozen=True)
class Parameter:
    name: str
    """Empty if the source gives none."""
    type: str
    """As the ABI has it, with tuples spelled out: `(address,uint16)[]`."""
    source_type: str
    """As Solidity code names it: `IERC20`, `Pool.Config[]`, `address payable`."""
    kind: str = ""
    """`contract`, `struct` or `enum`, where `source_type` is one or an array of one."""
    components: tuple["Parameter", ...] = ()

    @classmethod
    def from_abi(cls, entry: AbiEntry) -> "Parameter":
        components = tuple(cls.from_abi(component) for component in entry.get("components", ()))
        abi_type = entry["type"].replace("tuple", f"({','.join(component.type for component in components)})")
        internal = entry.get("internalType", abi_type)
        kind, _, named = internal.partition(" ")
        if kind in ("contract", "struct", "enum"):
            return cls(entry["name"], abi_type, named, kind, components)
        return cls(entry["name"], abi_type, internal, "", components)


@dataclass(frozen=True)
class AbiFunction:
    """A function, or a constructor, event or error."""

    name: str
    inputs: tuple[Parameter, ...]
    outputs: tuple[Parameter, ...]
    mutability: str

    @classmethod
    def from_abi(cls, entry: AbiEntry) -> "AbiFunction":
        inputs, outputs = (tuple(map(Parameter.from_abi, entry.get(side, ()))) for side in ("inputs", "outputs"))
        return cls(entry.get("name") or entry["type"], inputs, outputs, entry.get("stateMutability", ""))

    @property
    def signature(self) -> str:
        return f"{self.name}({','.join(parameter.type for parameter in self.inputs)})"

    @property
    def selector(self) -> bytes:
        return selector_of(self.signature)

    @property
    def changes_state(self) -> bool:
        return self.mutability in ("nonpayable", "payable")

    @property
    def payable(self) -> bool:
        return self.mutability == "payable"


def widest(abi_type: str) -> str:
    """An integer type with 256 bits. Any other type stays as it is."""
    return re.sub(r"(?<=int)\d+", "256", abi_type)
