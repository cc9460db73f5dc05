"""A file as a list of named parts, each with the comments that lead up to it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from tree_sitter import Node

from tui_fuzzer.files import digest
from tui_fuzzer.solidity.syntax import Edit, apply_edits, descendants, name_of, parse, text_of

CONTRACTS = ("contract_declaration", "interface_declaration", "library_declaration")
TEST_PREFIXES = ("test", "invariant", "statefulFuzz", "afterInvariant")


@dataclass(frozen=True, eq=False)
class Member:
    contract: str
    """Empty at the top level."""
    node: Node
    start: int
    end: int
    text: str

    @property
    def name(self) -> str:
        return name_of(self.node)

    @property
    def is_function(self) -> bool:
        return self.node.type == "function_definition"

    @property
    def is_test(self) -> bool:
        return self.is_function and bool(self.contract) and self.name.startswith(TEST_PREFIXES)

    @property
    def identity(self) -> str:
        """What two versions of one member share. A test's parameters may change, where a helper's make an overload."""
        parameters = (child for child in self.node.children if child.type == "parameter" and not self.is_test)
        types = ",".join(text_of(parameter.child_by_field_name("type")) for parameter in parameters)
        if self.node.type in ("constructor_definition", "fallback_receive_definition"):
            return text_of(self.node.children[0])
        return f"{self.name}({types})" if types else self.name or "".join(text_of(self.node).split())

    @property
    def code_digest(self) -> str:
        """Unchanged by comments and formatting."""
        return digest("".join(without_comments(text_of(self.node)).split()))

    @property
    def text_digest(self) -> str:
        """Unchanged by formatting."""
        return digest("".join(self.head.split()))

    @property
    def head(self) -> str:
        """Its text, or for a contract its comments, name and bases."""
        body = self.node.child_by_field_name("body") if self.node.type in CONTRACTS else None
        return self.text.encode()[: body.start_byte - self.start].decode() if body else self.text

    @property
    def bases(self) -> list[str]:
        return [
            "".join(text_of(child).split()) for child in self.node.children if child.type == "inheritance_specifier"
        ]

    @property
    def identifiers(self) -> set[str]:
        return {text_of(node) for node in descendants(self.node, "identifier")}


def top_level(source: str) -> list[Member]:
    return list(_members(source, "", parse(source).children))


def members_of(source: str, contract: Member | None = None) -> list[Member]:
    """Of one contract, or of all. A comment that leads up to nothing is a member too."""
    contracts = [contract] if contract else contracts_in(source)
    bodies = ((each.name, each.node.child_by_field_name("body")) for each in contracts)
    return [member for name, body in bodies if body for member in _members(source, name, body.children[1:-1])]


def contracts_in(source: str) -> list[Member]:
    return [member for member in top_level(source) if member.node.type in CONTRACTS]


def without(source: str, members: Iterable[Member]) -> str:
    data = source.encode()
    return apply_edits(source, (Edit(len(data[: member.start].rstrip()), member.end, "") for member in members))


def with_member(source: str, contract: Member, text: str) -> str:
    """`text` as the contract's last member."""
    closing = contract.node.end_byte - 1
    last = len(source.encode()[:closing].rstrip())
    gap = "\n" if source.encode()[last - 1 : last] == b"{" else "\n\n"
    return apply_edits(source, [Edit(last, closing, f"{gap}    {text.strip()}\n")])


def without_comments(code: str) -> str:
    comments = descendants(parse(code), "comment")
    return apply_edits(code, [Edit(comment.start_byte, comment.end_byte, "") for comment in comments])


def _members(source: str, contract: str, nodes: list[Node]) -> Iterator[Member]:
    data, start, position = source.encode(), None, 0
    while position < len(nodes):
        node, position = nodes[position], position + 1
        start = node.start_byte if start is None else start
        if node.type == "comment" and position < len(nodes):
            continue
        end, following = node.end_byte, nodes[position : position + 1]
        if following and following[0].type == "comment" and following[0].start_point.row == node.end_point.row:
            end, position = following[0].end_byte, position + 1
        yield Member(contract, node, start, end, data[start:end].decode())
        start = None
