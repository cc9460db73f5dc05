"""Solidity syntax trees, for text that has not been compiled yet or never will be."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache

import tree_sitter_solidity
from tree_sitter import Language, Node, Parser

_LANGUAGE = Language(tree_sitter_solidity.language())


@dataclass(frozen=True, order=True)
class Edit:
    """Replace the bytes from `start` up to `end`."""

    start: int
    end: int
    text: str


@lru_cache(maxsize=512)
def parse(source: str) -> Node:
    return Parser(_LANGUAGE).parse(source.encode()).root_node


def text_of(node: Node | None) -> str:
    return node.text.decode() if node and node.text else ""


def name_of(node: Node) -> str:
    return text_of(node.child_by_field_name("name"))


def descendants(node: Node, *types: str) -> Iterator[Node]:
    """The node and everything under it in source order, or only the nodes of the given types."""
    waiting = [node]
    while waiting:
        current = waiting.pop()
        if not types or current.type in types:
            yield current
        waiting.extend(reversed(current.children))


def imported_paths(source: str) -> list[str]:
    directives = (node for node in parse(source).children if node.type == "import_directive")
    return [text_of(directive.child_by_field_name("source"))[1:-1] for directive in directives]


def version_pragmas(source: str) -> list[str]:
    """Each `pragma solidity` range, such as `^0.8.20`."""
    directives = (node for node in parse(source).children if node.type == "pragma_directive")
    tokens = (token for directive in directives for token in descendants(directive, "solidity_pragma_token"))
    return [text_of(token).removeprefix("solidity").strip() for token in tokens]


def apply_edits(source: str, edits: Iterable[Edit]) -> str:
    """Edits must not overlap. Insertions at one place keep their given order."""
    original, pieces, position = source.encode(), [], 0
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        pieces += [original[position : edit.start], edit.text.encode()]
        position = edit.end
    return b"".join([*pieces, original[position:]]).decode()


def line_at(source: str, byte_offset: int) -> int:
    return source.encode().count(b"\n", 0, byte_offset) + 1
