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

    def has_line(self, line: int) -> bool:
        return self.node.start_point.row < line <= self.node.end_point.row + 1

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


def parts_of(source: str) -> list[Member]:
    return [*top_level(source), *members_of(source)]


def contracts_in(source: str) -> list[Member]:
    return [member for member in top_level(source) if member.node.type in CONTRACTS]


def without(source: str, members: Iterable[Member]) -> str:
    """Of the two gaps around each member, one stays."""
    data = source.encode()
    for member in sorted(members, key=lambda each: each.start, reverse=True):
        before, after = data[: member.start], data[member.end :]
        is_first = before.rstrip().endswith(b"{") and not after.lstrip().startswith(b"}")
        shares_line = bool(after.partition(b"\n")[0].strip())
        data = before + after.lstrip() if is_first or shares_line else before.rstrip() + after
    return data.decode()


def with_member(source: str, contract: Member, text: str) -> str:
    """`text` as the contract's last member. A closing comment stays last, so that it does not come to describe it."""
    body = contract.node.child_by_field_name("body")
    assert body
    ends = [member.end for member in members_of(source, contract) if member.node.type != "comment"]
    place, gap = (ends[-1], "\n\n") if ends else (body.start_byte + 1, "\n")
    return _inserted(source, place, f"{gap}    {text.strip()}")


def with_item(source: str, text: str) -> str:
    """Like `with_member`, at the top level."""
    ends = [item.end for item in top_level(source) if item.node.type != "comment"]
    return _inserted(source, max(ends, default=0), f"\n\n{text.strip()}")


def _inserted(source: str, place: int, text: str) -> str:
    shares_line = source.encode()[place:].partition(b"\n")[0].strip()
    return apply_edits(source, [Edit(place, place, f"{text}\n" if shares_line else text)])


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
