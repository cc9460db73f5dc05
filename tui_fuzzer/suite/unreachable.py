"""Functions whose own code shows that they are meant never to succeed again."""

import re

from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.harness.study.terms import ZERO, Term
from tui_fuzzer.results import Blocker
from tui_fuzzer.solidity.ast import Node, walk
from tui_fuzzer.solidity.calls import callee_of, kind_called
from tui_fuzzer.solidity.contract import Contract, Function

SPENT = "it can only run once, and has"
ALWAYS_REVERTS = "it always reverts"


def why_unreachable(study: Study, function: Function, blocker: Blocker | None) -> str:
    """For a function that no call got through. Empty if it is meant to succeed."""
    if function.node and _Reverts(study.contract).always(function.node):
        return ALWAYS_REVERTS
    error = blocker.error if blocker else ""
    is_refused_as_initialized = study.initializer or re.search("(?i)initiali[sz]", error)
    if "initializer" in study.effects(function).modifiers and is_refused_as_initialized:
        return SPENT
    return SPENT if _is_stopped_by_its_own_latch(study, function, error) else ""


def _is_stopped_by_its_own_latch(study: Study, function: Function, error: str) -> bool:
    """It demands that a variable be unset, it alone sets that, and no other guard can be what stopped it."""
    effects = study.effects(function)
    for guard in effects.guards:
        latch = None if guard.conditional else _demanded_unset(guard.condition)
        is_only_obstacle = len(effects.guards) == 1 and not (effects.opaque or effects.callees or effects.sends)
        has_its_error = guard.error.partition("(")[0] == error.partition("(")[0]
        is_the_blocker = has_its_error if guard.error else is_only_obstacle
        is_unambiguous = sum(other.error == guard.error for other in effects.guards) == 1
        if latch and error and is_the_blocker and is_unambiguous and study.writers(latch) == [function]:
            return True
    return False


def _demanded_unset(condition: Term) -> int | None:
    """The variable in `!x` or `x == 0`."""
    if not (condition.is_operation("!") or (condition.is_operation("==") and ZERO in condition.operands)):
        return None
    return next((each.place for each in condition.operands if each.place and not each.operands), None)


class _Reverts:
    """Says yes only where every path ends in a revert."""

    def __init__(self, contract: Contract) -> None:
        self._contract = contract
        self._known: dict[int, bool] = {}

    def always(self, function: Node) -> bool:
        if function["id"] not in self._known:
            self._known[function["id"]] = False  # Ends a recursion.
            modifiers = (self._implementation(each["modifierName"]) for each in function.get("modifiers") or ())
            in_modifier = any(each and self.always(each) for each in modifiers)
            self._known[function["id"]] = in_modifier or self._statement(function.get("body"))
        return self._known[function["id"]]

    def _statement(self, node: Node | None) -> bool:
        if not node:
            return False
        match node:
            case {"nodeType": "RevertStatement" | "Throw"}:
                return True
            case {"nodeType": "Block" | "UncheckedBlock", "statements": statements}:
                for statement in statements:
                    if self._statement(statement):
                        return True
                    if any(walk(statement, "Return", "InlineAssembly")):
                        return False
            case {"nodeType": "IfStatement"}:
                return self._statement(node["trueBody"]) and self._statement(node.get("falseBody"))
            case {"nodeType": "ExpressionStatement" | "Return", "expression": {"nodeType": "FunctionCall"}}:
                return self._call(node["expression"])
        return False

    def _call(self, call: Node) -> bool:
        kind = kind_called(call)
        if kind.startswith(("t_function_require", "t_function_assert")):
            return bool(call["arguments"][0].get("value") == "false")
        if kind.startswith("t_function_internal"):
            callee = self._implementation(callee_of(call))
            return bool(callee and self.always(callee))
        return kind.startswith("t_function_revert")

    def _implementation(self, reference: Node) -> Node | None:
        program = self._contract.program
        declared = program.declaration(reference)
        if not declared or reference["nodeType"] == "MemberAccess":
            return declared
        return program.implementation(declared, self._contract.node)
