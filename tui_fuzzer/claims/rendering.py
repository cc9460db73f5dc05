"""A claim as a test function."""

import re
import textwrap
from operator import attrgetter

from tui_fuzzer.claims.edges import paying_oneself, zero_amounts
from tui_fuzzer.claims.language import AfterCall, Always, Claim, Law, Once, Only, Refuses, Relation, RoundTrip
from tui_fuzzer.harness.decoding import decoding
from tui_fuzzer.harness.handler import signature_of
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.solidity.names import capitalised, words
from tui_fuzzer.templates import render
from tui_fuzzer.text import as_comment

_ASSERTIONS: dict[Relation, str] = {
    "==": "assertEq",
    "<=": "assertLe",
    ">=": "assertGe",
    "<": "assertLt",
    ">": "assertGt",
}
_LABELS: dict[Relation, str] = {"==": "Equals", "<=": "AtMost", ">=": "AtLeast", "<": "Below", ">": "Above"}


def statement_of(claim: Claim) -> str:
    """An identifier keeps its case, even at the start."""
    text = claim.words
    return (capitalised(text) if re.match(r"(after|over|only|a|the) ", text) else text) + "."


def name_of(claim: Claim) -> str:
    match claim:
        case AfterCall(change=change) if change:
            label = claim.left.label + "".join(map(capitalised, words(change)))
        case Always() | AfterCall() | Law():
            label = claim.left.label + _LABELS[claim.relation] + claim.right.label
        case Refuses():
            label = f"Refuses{claim.left.label}{_LABELS[claim.relation]}{claim.right.label}"
        case RoundTrip():
            label = f"Then{capitalised(claim.back.abi.name)}Restores{claim.left.label}"
        case Once():
            label = "OnlyOnce"
        case Only(holder=holder):
            label = f"Only{capitalised(holder.name)}" if holder else "RefusesStranger"
    subject = "" if isinstance(claim, Always | Law) or not claim.function else f"{claim.function.abi.name}_"
    return f"testFuzz_{subject}{label[:1].lower()}{label[1:]}"[:80]


def as_solidity(claim: Claim, name: str, source: str, study: Study) -> str:
    body = render(
        "Claim.sol.j2",
        claim=claim,
        kind=type(claim).__name__,
        per_account=isinstance(claim, Always | AfterCall) and (claim.left.per_account or claim.right.per_account),
        assertion=_ASSERTIONS[getattr(claim, "relation", "==")],
        message=claim.left.words if not isinstance(claim, Once | Only) else "",
        # Zero against zero says nothing, unless zero is the point.
        skips_zero=isinstance(claim, Always | AfterCall) and "=" in claim.relation and claim.right.code != "0",
        edges=_innocent_edges(claim, study),
    )
    opening = []
    if not isinstance(claim, Always):
        named = f', "{signature_of(claim.function)}"' if claim.function else ""
        opening = [
            f"Call memory call = nextCall(seed{named});",
            decoding(claim.function, body) if claim.function else "",
        ]
    comments = [as_comment(statement_of(claim)), f'From "{as_comment(source)}"' if source else ""]
    lines = [f"/// {line}" for comment in comments for line in textwrap.wrap(comment, 110)]
    return "\n".join([*lines, f"function {name}(uint256 seed) public rule {{", *filter(None, opening), body + "}"])


def _innocent_edges(claim: Claim, study: Study) -> list[str]:
    if not isinstance(claim, AfterCall) or not claim.function or not claim.right_is_earlier:
        return []
    if claim.relation not in ("<", ">") and " by " not in claim.change:
        return []
    edges = paying_oneself(study, claim.function, attrgetter("variable"))
    return edges if " by " in claim.change else edges + zero_amounts(study, claim.function, attrgetter("variable"))
