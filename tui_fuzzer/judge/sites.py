"""The places in a test where it can fail."""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from tui_fuzzer.files import digest
from tui_fuzzer.judge.dependence import Dependence
from tui_fuzzer.judge.tautologies import Tautologies
from tui_fuzzer.solidity.ast import Node, Program, span, type_string, walk, with_ancestors
from tui_fuzzer.solidity.calls import callee_of, changes_state, is_outward, kind_called, name_called

Kind = Literal["assertion", "require", "expectation", "branch", "try", "success"]


@dataclass(frozen=True, eq=False)
class Site:
    """A `branch` or `try` decides whether a `fail()` is reached. `success` follows a call whose revert is ignored."""

    kind: Kind
    node: Node
    function: int
    path: str
    counts: bool
    """Whether passing it says something about the target."""
    name: str = ""

    @property
    def id(self) -> int:
        return int(digest(f"{self.path} {self.node['src'].rpartition(':')[0]} {self.kind}")[:12], 16)

    @property
    def condition(self) -> Node:
        """The first argument of an assertion."""
        call = self.node.get("expression", {}) if self.kind in ("assertion", "require") else {}
        return next(iter(call.get("arguments", [])), {})

    @property
    def equality(self) -> Node | None:
        """The `a == b` that it asserts."""
        is_asserted = self.name in ("assert", "assertTrue", "require")
        return self.condition if is_asserted and self.condition.get("operator") == "==" else None

    @property
    def expects_refusal(self) -> bool:
        """Also `assertFalse(ok)` and `assertTrue(reverted)`."""
        names = list(walk(self.condition or None, "Identifier"))
        is_about_a_flag = self.counts and bool(names) and all(type_string(name) == "bool" for name in names)
        return is_about_a_flag or self.name == "fail" or self.kind == "expectation"


def find_sites(
    program: Program, function: Node, dependence: Dependence, in_test: bool, own: Collection[int]
) -> list[Site]:
    """In a handler or a mock, `require` is a guard. `own` are the functions of the test files."""
    return list({site.id: site for site in _Finder(program, function, dependence, in_test, own).sites()}.values())


class _Finder:
    def __init__(
        self, program: Program, function: Node, dependence: Dependence, in_test: bool, own: Collection[int]
    ) -> None:
        self._program = program
        self._function = function
        self._dependence = dependence
        self._in_test = in_test
        self._own = own
        self._tautologies = Tautologies(program, function)

    def sites(self) -> Iterator[Site]:
        for node, ancestors in with_ancestors(self._function):
            call = node.get("errorCall") or node.get("expression") or node.get("initialValue") or {}
            if node["nodeType"] == "TryStatement" and changes_state(node["externalCall"]):
                yield self._site("success", node["clauses"][0]["block"], False)
            elif call.get("nodeType") != "FunctionCall" or ancestors[-1].get("loopExpression") is node:
                continue
            elif node["nodeType"] == "ExpressionStatement" and _is_low_level(call):
                yield self._site("success", node, False)
            elif node["nodeType"] in ("ExpressionStatement", "Return", "RevertStatement"):
                yield from self._at_statement(node, call, ancestors)
            elif _keeps_success(node, call) and ancestors[-1]["nodeType"] == "Block":
                yield self._site("success", node, False)

    def _at_statement(self, node: Node, call: Node, ancestors: Sequence[Node]) -> Iterator[Site]:
        name = "revert" if node["nodeType"] == "RevertStatement" else name_called(call)
        if callee_of(call).get("referencedDeclaration") in self._own:
            return
        if re.fullmatch(r"expect(Revert|PartialRevert|Emit|Call)\w*", name):
            yield self._site("expectation", node, True, name)
        is_revert = name in ("require", "revert") and self._in_test
        if not (is_revert or (re.fullmatch(r"assert([A-Z]\w*)?|fail", name) and not is_outward(call))):
            return
        kind: Kind = "require" if is_revert else "assertion"
        if is_revert and self._is_precondition(node, call, ancestors):
            yield self._site(kind, node, False, name)
        elif node["nodeType"] == "RevertStatement" or self._tautologies.cannot_pass(call):
            deciders = self._dependence.deciders(ancestors) or self._earlier_exits(node)
            yield self._site(kind, node, bool(deciders), "fail")
            for decider in deciders[-1:]:
                if decider["nodeType"] in ("IfStatement", "TryStatement"):
                    yield self._site("try" if decider["nodeType"] == "TryStatement" else "branch", decider, True)
        else:
            arity = 1 if name in ("assert", "assertTrue", "assertFalse", "require") else 3 if "Approx" in name else 2
            depends = any(map(self._dependence.depends, call["arguments"][:arity])) or self._is_decided(
                node, call, ancestors
            )
            yield self._site(kind, node, depends and not self._tautologies.cannot_fail(call), name)

    def _is_decided(self, node: Node, call: Node, ancestors: Sequence[Node]) -> bool:
        """`try target.f(x) { assertLe(x, cap); }` says when the target accepts."""
        deciders = self._dependence.deciders(ancestors) or self._earlier_exits(node)
        return bool(deciders) and any(any(walk(each, "Identifier")) for each in call["arguments"])

    def _earlier_exits(self, node: Node) -> list[Node]:
        """`if (...) return; fail();` is as much the target's doing as a `fail()` inside the branch."""
        exits = (
            above
            for each, above in with_ancestors(self._function)
            if each["nodeType"] == "Return" and span(each) < span(node)
        )
        return [decider for above in exits for decider in self._dependence.deciders(above)]

    def _is_precondition(self, node: Node, call: Node, ancestors: Sequence[Node]) -> bool:
        """A `require` before the action, or on whether the action went through, only says which inputs to use."""
        later = [each for each in walk(self._function, "FunctionCall") if span(each)[0] >= span(node)[1]]
        flags = {
            each["declarations"][0]["id"]
            for each in walk(self._function)
            if _keeps_success(each, each.get("initialValue") or {})
        }
        condition = call["arguments"][0] if name_called(call) == "require" else {}
        is_about_success = condition.get("referencedDeclaration") in flags or (
            condition.get("nodeType") == "FunctionCall" and changes_state(condition)
        )
        is_in_try = any(each["nodeType"] == "TryStatement" for each in ancestors)
        return is_about_success or (not is_in_try and any(is_outward(each) and changes_state(each) for each in later))

    def _site(self, kind: Kind, node: Node, counts: bool, name: str = "") -> Site:
        return Site(kind, node, self._function["id"], self._program.path_of(self._function), counts, name)


def _keeps_success(node: Node, call: Node) -> bool:
    """`(bool ok,) = target.call(...)`."""
    return _is_low_level(call) and node["nodeType"] == "VariableDeclarationStatement" and bool(node["declarations"][0])


def _is_low_level(call: Node) -> bool:
    return call.get("nodeType") == "FunctionCall" and "t_function_barecall_" in kind_called(call)
