"""The stages of a contract's life, or of one of its items, as its functions' checks show them."""

from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.harness.study.terms import Term, negated
from tui_fuzzer.solidity.contract import Function

_OF_THE_CALL = {"argument", "sender", "value"}


def gates_of(study: Study, function: Function) -> list[Term]:
    """What it demands of the state, whoever calls it and with whatever amount."""
    conditions = map(_without_ids, study.effects(function).demands)
    return [each for each in conditions if each.places and not {part.kind for part in each.parts} & _OF_THE_CALL]


def _without_ids(term: Term) -> Term:
    """`campaigns[id].deadline` is the same gate in every function, whatever the argument is called."""
    if term.place and all(key.kind == "argument" for key in term.operands):
        return Term("place", term.name)
    return Term(term.kind, term.name, tuple(map(_without_ids, term.operands))) if term.height <= 8 else term


def closes(study: Study, function: Function) -> bool:
    """Whether it can be called only up to a deadline, in one stage, or until a flag is raised for good."""

    def is_final(gate: Term) -> bool:
        if gate.is_operation("<", "<=", ">", ">="):
            lesser = gate.operands[0 if gate.is_operation("<", "<=") else 1]
            return lesser.has("time")
        if gate.is_operation("!") and (flag := gate.operands[0].place):
            writes = [write for each in study.writers(flag) for write in study.effects(each).writes_to(flag)]
            return bool(writes) and all(write.amount.number for write in writes)
        return gate.is_operation("==") or gate.has("time")

    return any(map(is_final, gates_of(study, function)))


def never_together(study: Study, one: Function, other: Function) -> bool:
    """Whether they belong to different outcomes, such as a goal that was met and one that was missed."""

    def clash(first: Term, second: Term) -> bool:
        if first.is_operation("==") and second.is_operation("=="):
            return first.operands[0] == second.operands[0] and first != second
        # A flag such as `paused` is no outcome, and neither is the time.
        return len(first.operands) == 2 and not first.has("time") and negated(first) == second

    return any(clash(first, second) for first in gates_of(study, one) for second in gates_of(study, other))
