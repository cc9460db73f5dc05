"""One compiled contract: its ABI joined to its AST."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from tui_fuzzer.solidity.abi import AbiEntry, AbiFunction
from tui_fuzzer.solidity.ast import Node, Program, documentation


@dataclass(frozen=True, eq=False)
class Function:
    abi: AbiFunction
    node: Node | None
    """The function or public variable that implements it. None for an implicit constructor."""
    doc: str
    """Its NatSpec, or that of the function it overrides."""


@dataclass(frozen=True, eq=False)
class Contract:
    program: Program
    node: Node
    abi: Sequence[AbiEntry]

    @property
    def name(self) -> str:
        return str(self.node["name"])

    @property
    def path(self) -> str:
        return self.program.path_of(self.node)

    @property
    def label(self) -> str:
        return f"{self.path}:{self.name}"

    @property
    def kind(self) -> str:
        """`contract`, `abstract`, `library` or `interface`."""
        kind = str(self.node["contractKind"])
        incomplete = self.node.get("abstract") or not self.node.get("fullyImplemented", True)
        return "abstract" if kind == "contract" and incomplete else kind

    @property
    def doc(self) -> str:
        return documentation(self.node)

    @cached_property
    def members(self) -> list[Node]:
        """Everything declared in it and in its bases, most derived first."""
        return [member for base in self.program.bases(self.node) for member in base["nodes"]]

    @cached_property
    def state_variables(self) -> list[Node]:
        return [member for member in self.members if member["nodeType"] == "VariableDeclaration"]

    @cached_property
    def functions(self) -> list[Function]:
        """The external functions and getters, inherited ones included."""
        entries = (AbiFunction.from_abi(entry) for entry in self.abi if entry["type"] == "function")
        return [self._joined(abi, [node for node in self.members if _implements(node, abi)]) for abi in entries]

    @cached_property
    def constructor(self) -> Function:
        return self._special("constructor", self.node["nodes"]) or Function(
            AbiFunction("constructor", (), (), "nonpayable"), None, ""
        )

    @cached_property
    def receive(self) -> Function | None:
        """What takes a plain transfer of ether, if anything does."""
        found = self._special("receive", self.members) or self._special("fallback", self.members)
        return found if found and found.abi.payable else None

    def function(self, signature: str) -> Function | None:
        return next((function for function in self.functions if function.abi.signature == signature), None)

    def _special(self, kind: str, members: Sequence[Node]) -> Function | None:
        entry = next((entry for entry in self.abi if entry["type"] == kind), None)
        nodes = [member for member in members if member.get("kind") == kind]
        return self._joined(AbiFunction.from_abi(entry), nodes) if entry else None

    @staticmethod
    def _joined(abi: AbiFunction, nodes: Sequence[Node]) -> Function:
        docs = (doc for doc in map(documentation, nodes) if doc and not doc.lstrip().startswith("@inheritdoc"))
        return Function(abi, nodes[0] if nodes else None, next(docs, ""))


def _implements(node: Node, abi: AbiFunction) -> bool:
    if "functionSelector" in node:
        return bool(node["functionSelector"] == abi.selector.hex())
    # solc before 0.6 records no selectors.
    if node.get("name") != abi.name or node.get("visibility") not in ("public", "external"):
        return False
    return node["nodeType"] == "VariableDeclaration" or len(node["parameters"]["parameters"]) == len(abi.inputs)
