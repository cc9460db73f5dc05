"""What the model is asked about, one small thing at a time: a function, and one value or its limits."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.harness.study.terms import SENDER, VALUE, Term
from tui_fuzzer.solidity.contract import Function

_VALUES_PER_FUNCTION = 3


@dataclass(frozen=True)
class Topic:
    function: Function
    value: str = ""
    """Solidity for something that the call changes or returns. Empty to ask about its limits."""


class _Difficulty(NamedTuple):
    """Of saying what a call does to a value. The easiest is asked first."""

    is_calculated: bool
    is_derived: bool = False
    is_no_amount: bool = False
    is_total: bool = False


def topics_of(study: Study, functions: Sequence[Function]) -> list[Topic]:
    """Every function has its turn before any has a second. What the author wrote comes before what is inherited."""
    contract, ranked = study.contract, []
    for function in functions:
        is_inherited = not function.node or contract.program.path_of(function.node) != contract.path
        values = sorted(_values(study, function).items(), key=lambda each: each[1])[:_VALUES_PER_FUNCTION]
        asked = [*values[:1], ("", _Difficulty(True)), *values[1:]]
        # Its limits come second, also if nothing shows what it does.
        for place, (value, difficulty) in enumerate(asked, start=0 if values else 1):
            rank = (place + 2 * is_inherited, difficulty.is_calculated, study.is_privileged(function))
            ranked.append((rank, Topic(function, value)))
    return [topic for _, topic in sorted(ranked, key=lambda each: each[0])]


def in_words(code: str) -> str:
    return code.replace("target.", "").replace("()", "")


def spelled(term: Term, study: Study) -> str:
    """As a sketch would say it. Empty if it is not that simple."""
    if term in (SENDER, VALUE):
        return "msg.sender" if term == SENDER else "msg.value"
    if term.kind in ("argument", "number"):
        return str(term.name)
    getter = study.getter_of(term.place)
    return reading(getter, term.operands, study) if getter else ""


def reading(getter: Quantity, keys: Sequence[Term], study: Study) -> str:
    words = [spelled(key, study) for key in keys]
    if not all(words) or len(words) != len(getter.keys):
        return ""
    return getter.read(*words) if getter.needs_accessor or getter.member else getter.call(*words)


def _values(study: Study, function: Function) -> dict[str, _Difficulty]:
    if not function.abi.changes_state:
        return {"result": _Difficulty(True)} if len(function.abi.outputs) == 1 else {}
    found: dict[str, _Difficulty] = {}
    for write in study.effects(function).writes:
        getter, keys = study.getter_of(write.place), write.target.operands
        is_plain = getter and not write.conditional and spelled(write.amount, study)
        for view in [getter] if getter else (each for each in study.quantities if write.place in each.reads):
            if value := reading(view, keys, study):
                found.setdefault(value, _Difficulty(not is_plain, not getter, not view.is_amount, not keys))
    return found
