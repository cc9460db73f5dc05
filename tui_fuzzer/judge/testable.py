"""One property in a compiled test file."""

import re
from dataclasses import dataclass
from typing import Literal

from tui_fuzzer.harness.builtins.confidence import INFERRED_MARK
from tui_fuzzer.harness.model import GUESS_MARK, RESTATEMENT_MARK
from tui_fuzzer.judge.sites import Site
from tui_fuzzer.solidity.abi import AbiFunction
from tui_fuzzer.solidity.ast import Node, documentation
from tui_fuzzer.solidity.contract import Contract
from tui_fuzzer.solidity.names import words
from tui_fuzzer.text import one_line, shorten

Form = Literal["plain", "state", "call", "end", "handler"]


@dataclass(frozen=True)
class Defect:
    """What is wrong with a test before it is run, and what plain forge does with it."""

    text: str
    forge: Literal["skips", "fails", "runs"]


@dataclass(frozen=True, eq=False)
class Testable:
    """`plain` tests are forge's to fuzz. The others are checked in one campaign: after each call, on a call, at the end
    of a run, or inside a handler's function."""

    __test__ = False

    name: str
    contract: Contract
    node: Node
    abi: AbiFunction | None
    form: Form
    sites: tuple[Site, ...]
    about: str = ""
    """For `call`, the signature that it is about. Empty for any."""
    defect: Defect | None = None
    touches_target: bool = True
    may_swallow: bool = False
    """Whether every call that could change state is one whose revert it ignores."""
    wastes_prank: bool = False

    @property
    def statement(self) -> str:
        doc = re.split(r"@(?:dev|param|custom)|\n\s*From\b", documentation(self.node))[0].replace("@notice", "")
        fallback = " ".join(words(re.sub(r"^(testFuzz|test|invariant)_?", "", self.node["name"]))).capitalize() + "."
        return shorten(one_line(doc) or fallback, 400)

    @property
    def is_rule(self) -> bool:
        return has_rule_modifier(self.node)

    @property
    def is_guess(self) -> bool:
        return self.is_restatement or GUESS_MARK in documentation(self.node)

    @property
    def is_inferred(self) -> bool:
        return INFERRED_MARK in documentation(self.node)

    @property
    def is_restatement(self) -> bool:
        return RESTATEMENT_MARK in documentation(self.node)


def has_rule_modifier(node: Node) -> bool:
    return any(each["modifierName"].get("name") == "rule" for each in node["modifiers"])
