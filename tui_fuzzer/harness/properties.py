"""A test contract as properties that can be taken out, or copied to another, each with the code that it needs."""

import re
from collections.abc import Collection, Iterable
from functools import cached_property

from tree_sitter import Node

from tui_fuzzer.files import digest
from tui_fuzzer.harness.source import imports_of, like, with_imports, with_names, without_unused_imports
from tui_fuzzer.harness.stamps import code_digest
from tui_fuzzer.solidity.members import Member, contracts_in, members_of, with_member, without
from tui_fuzzer.solidity.names import unused
from tui_fuzzer.solidity.syntax import Edit, apply_edits, descendants, text_of

_GATHERED = re.compile(r"this\s*\.\s*test[\w$]*\(0\);")
_IDLE = re.compile(r"super\.setUp\(\);|[{}\s]")
_EMPTY_BLOCK = re.compile(r"\s*\bunchecked\s*\{\s*\}")


class Properties:
    """`setUp`, and an invariant that only calls rules, are *lists*: each statement belongs to the member it names."""

    def __init__(self, text: str, contract: str) -> None:
        self.text = text
        self._name = contract
        self._words: dict[str, set[str]] = {}
        self._contract = next((each for each in contracts_in(text) if each.name == contract), None)
        members = members_of(text, self._contract) if self._contract else []
        self._lists = {each.name: each for each in members if _is_list(each)}
        self.members = {each.name: each for each in members if each.name and each.name not in self._lists}
        self.tests = {name: each for name, each in self.members.items() if each.is_test}

    def with_text(self, text: str) -> "Properties":
        return Properties(text, self._name)

    def needs(self, names: Iterable[str]) -> list[str]:
        """These members and all that they use, in the file's order."""
        found = list(names)
        for name in found:  # Grows as it goes.
            found += self._words_in(name).intersection(self.members).difference(found)
        return [name for name in self.members if name in found]

    def version(self, name: str) -> str:
        """Changes with the member's code, or that of anything that it uses."""
        return digest("".join(code_digest(self.members[each].text) for each in sorted(self.needs([name]))))

    def tests_at(self, lines: Collection[int]) -> set[str]:
        """Those that need one of the lines."""
        words = {name for each in imports_of(self.text) if any(map(each.has_line, lines)) for name in each.identifiers}
        faulty = {name for name in self.members if words & self._words_in(name) or self._has_any(name, lines)}
        return {name for name in self.tests if faulty.intersection(self.needs([name]))}

    def without(self, tests: Collection[str], disposable: Collection[str]) -> "Properties":
        """Helpers that only these tests use go too, if they are `disposable`."""
        spare = set(self.needs(tests)).intersection(disposable).difference(self.tests) | set(tests)
        gone = spare - set(self.needs(name for name in self.members if name not in spare)) | set(tests)
        data, statements = self.text.encode(), (node for name in gone for _, node in self._statements.get(name, []))
        cuts = [Edit(len(data[: node.start_byte].rstrip()), node.end_byte, "") for node in statements]
        cut = self.with_text(_EMPTY_BLOCK.sub("", apply_edits(self.text, cuts)))
        emptied = [each for each in cut._lists.values() if not _IDLE.sub("", text_of(_body(each)))]
        text = without(cut.text, [*(cut.members[name] for name in gone), *emptied])
        text = without_unused_imports(text, {word for name in gone for word in self._words_in(name)})
        return self.with_text(like(self.text, text))

    def with_members(self, other: "Properties", wanted: Collection[str]) -> "Properties":
        """Nothing that is here changes: a newcomer whose name is taken by other code gets a new one."""
        if not (wanted and self._contract):
            return self
        needed = [name for name in other.needs(wanted) if name in wanted or not self._can_share(other, name)]
        names: dict[str, str] = {}
        for name in needed:
            others = {*self.members, *names.values(), *other.members.keys() - {name}}
            names[name] = unused(name, others)
        result = self._with_member("\n\n    ".join(with_names(other.members[name].text, names) for name in needed))
        for name in needed:
            for home, statement in other._statements.get(name, []):
                result = result._with_statement(home, statement, with_names(text_of(statement), names))
        words = {word for name in needed for word in other._words_in(name)}
        imports = [text_of(each.node) for each in imports_of(other.text) if each.identifiers & words]
        return self.with_text(like(self.text, with_imports(result.text, imports)))

    @cached_property
    def _statements(self) -> dict[str, list[tuple[Member, Node]]]:
        found: dict[str, list[tuple[Member, Node]]] = {}
        for home in self._lists.values():
            for statement in descendants(home.node, "expression_statement"):
                if owner := next((word for word in _words(statement) if word in self.members), None):
                    found.setdefault(owner, []).append((home, statement))
        return found

    def _nodes(self, name: str) -> list[Node]:
        return [self.members[name].node, *(statement for _, statement in self._statements.get(name, []))]

    def _words_in(self, name: str) -> set[str]:
        if name not in self._words:
            self._words[name] = {word for node in self._nodes(name) for word in _words(node)}
        return self._words[name]

    def _has_any(self, name: str, lines: Collection[int]) -> bool:
        return any(
            node.start_point.row < line <= node.end_point.row + 1 for node in self._nodes(name) for line in lines
        )

    def _can_share(self, other: "Properties", name: str) -> bool:
        return name in self.members and name not in other._statements and self.version(name) == other.version(name)

    def _with_member(self, text: str) -> "Properties":
        assert self._contract
        return self.with_text(with_member(self.text, self._contract, text))

    def _with_statement(self, home: Member, original: Node, statement: str) -> "Properties":
        if home.name in self.members:  # The user has made more of it than a list, so it is theirs.
            return self
        if home.name not in self._lists:
            head = home.text.encode()[: _body(home).start_byte - home.start].decode()
            start = "\n        super.setUp();" if home.name == "setUp" else ""
            return self._with_member(f"{head}{{{start}\n    }}")._with_statement(home, original, statement)
        if _is_unchecked(original):
            statement = f"unchecked {{\n            {statement}\n        }}"
        end = len(self.text.encode()[: _body(self._lists[home.name]).end_byte - 1].rstrip())
        return self.with_text(apply_edits(self.text, [Edit(end, end, f"\n        {statement}")]))


def _is_list(member: Member) -> bool:
    if not (member.is_function and member.node.child_by_field_name("body")):
        return False
    only_gathers = member.name.startswith("invariant") and not _IDLE.sub("", _GATHERED.sub("", text_of(_body(member))))
    return member.name == "setUp" or only_gathers


def _body(function: Member) -> Node:
    body = function.node.child_by_field_name("body")
    assert body
    return body


def _words(node: Node) -> list[str]:
    return [text_of(each) for each in descendants(node, "identifier")]


def _is_unchecked(node: Node | None) -> bool:
    return node is not None and (text_of(node).startswith("unchecked") or _is_unchecked(node.parent))
