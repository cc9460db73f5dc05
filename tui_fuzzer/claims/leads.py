"""Whether a model's claim that fails on every call is a lead for the user, and not just a wrong guess."""

import re
from typing import Literal

from tui_fuzzer.claims import english
from tui_fuzzer.harness.builtins.documentation import sentences
from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.harness.study.terms import Term
from tui_fuzzer.solidity.contract import Function
from tui_fuzzer.solidity.names import hints

Change = Literal["raise", "lower"]

_FEWEST_WORDS = 3
_NEARLY_ALL = 0.75
_DENIAL = re.compile(r"(?i)\b(never|no|not|nobody|cannot)\b")


def is_backed(study: Study, function: Function, quantity: Quantity, change: Change) -> bool:
    """Of the claim that a call raises or lowers `quantity` by just the amount that it is given."""
    effects, given = study.effects(function), [each.name for each in function.abi.inputs if "int" in each.type]
    given += ["value"] if function.abi.payable else []
    if len(given) != 1 or not hints(given[0], "amount|value"):
        return False
    writes = effects.writes_to(quantity.place)
    if not writes:
        is_untouched = not quantity.reads & effects.written and not effects.opaque
        return is_untouched and _is_named(quantity, function)
    # `redeem(amount)` promises `amount`, unless a comment, a setting or a branch gives a reason for something else.
    is_explained = re.search(r"\d|%|fee", function.doc, re.IGNORECASE)
    return not is_explained and all(
        write.change == change and not write.conditional and _is_bare(write.amount) for write in writes
    )


def is_documented(study: Study, function: Function, guarantee: str, assertion: str) -> bool:
    """Whether one sentence of the comments says nearly all that `guarantee` says, of something that is asserted."""
    said = english.stems(guarantee) - english.stems(f"after successful never {function.abi.name}")

    def states_it(sentence: str) -> bool:
        stated = english.stems(sentence)
        agrees = bool(_DENIAL.search(sentence)) == bool(_DENIAL.search(guarantee))
        return agrees and len(said & stated) >= _NEARLY_ALL * len(said) and bool(stated & english.stems(assertion))

    comments = (each for doc in (function.doc, study.contract.doc) for each in sentences(doc))
    return len(said) >= _FEWEST_WORDS and any(map(states_it, comments))


def _is_named(quantity: Quantity, function: Function) -> bool:
    """In the function's name, or in the main clause of the sentence that says what it does."""
    clauses = [
        re.split(r"[,;]| (?:that|which|when|if|for|at|up to|by|with) ", each)[0] for each in sentences(function.doc)[:1]
    ]
    wanted = english.stems(quantity.name) - {"total"}
    return bool(wanted) and wanted <= english.stems(" ".join([function.abi.name, *clauses]))


def _is_bare(amount: Term) -> bool:
    """Made of one of the call's values and of numbers, by plain arithmetic."""
    given = {part for part in amount.parts if part.kind in ("argument", "value")}
    is_plain = all(part in given or part.kind == "number" or part.is_operation(*"+-*/") for part in amount.parts)
    return len(given) == 1 and is_plain and not amount.inexact
