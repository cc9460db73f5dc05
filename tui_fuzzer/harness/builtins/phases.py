"""The stages of a contract's life, as its functions' checks show them."""

from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.harness.study.terms import Term, negated
from tui_fuzzer.solidity.contract import Function

_OF_THE_CALL = {"argument", "sender", "value"}


def gates_of(study: Study, function: Function) -> list[Term]:
    """What it demands of the contract's state, whoever calls it and with whatever."""
    conditions = study.effects(function).demands
    return [each for each in conditions if each.places and not {part.kind for part in each.parts} & _OF_THE_CALL]


def closes(study: Study, function: Function) -> bool:
    """Whether it can be called only up to a deadline, or in one stage."""
    return any(gate.has("time") or gate.is_operation("==") for gate in gates_of(study, function))


def never_together(study: Study, one: Function, other: Function) -> bool:
    """Whether they belong to different outcomes, such as a goal that was met and one that was missed."""

    def clash(first: Term, second: Term) -> bool:
        if first.is_operation("==") and second.is_operation("=="):
            return first.operands[0] == second.operands[0] and first != second
        # A flag such as `paused` is no outcome, and neither is the time.
        return len(first.operands) == 2 and not first.has("time") and negated(first) == second

    return any(clash(first, second) for first in gates_of(study, one) for second in gates_of(study, other))
