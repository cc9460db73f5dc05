"""Tells an entry that is spent and left standing by mistake from one that is kept for the record."""

from collections.abc import Collection

from tui_fuzzer.harness.study.effects import Effects, Write
from tui_fuzzer.harness.study.terms import COMPARISONS, Term


def spends_without_debit(effects: Effects, place: int | None, amounts: Collection[Term]) -> bool:
    """Whether one of the amounts is an entry of the ledger, or limited by one, that can then be spent again."""
    limits = [each for each in effects.demands if each.is_operation(*COMPARISONS) and set(each.operands) & {*amounts}]
    terms = [*amounts, *(side for limit in limits for side in limit.operands if side.operands)]
    entries = [term for term in terms if term.place == place]
    is_booked_elsewhere = any(write.keyed and write.amount in amounts for write in effects.writes)
    if effects.writes_to(place) or is_booked_elsewhere or effects.opaque:
        return False
    return any(not any(_marks_as_spent(effects, write, entry) for write in effects.writes) for entry in entries)


def _marks_as_spent(effects: Effects, write: Write, entry: Term) -> bool:
    """Whether the write is about the entry, and the function's next call would heed it."""
    if write.keyed and entry.operands and not set(write.target.operands) & set(entry.operands):
        return False
    if not write.keyed and len(effects.writes_to(write.place)) > 1:
        return False  # A lock, which is released again.
    consulted = [*effects.conditions, *effects.branches, *(send.amount for send in effects.sends)]
    readers = [term for term in consulted if write.target in term.parts]
    if write.clears:
        # Clearing a deadline does not make it come again.
        return any(not term.has("time") for term in readers)
    if write.change == "raise":
        return any(entry in term.parts or term.has("time") for term in readers)
    return bool(readers) if write.change == "set" else write.keyed
