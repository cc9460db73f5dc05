"""Finds the functions that a stranger should not be able to use."""

from collections.abc import Iterator
from dataclasses import dataclass

from tui_fuzzer.harness.builtins.confidence import Confidence, Unchecked
from tui_fuzzer.harness.builtins.documentation import (
    is_said_to_be_for_a_party,
    is_said_to_be_restricted,
    why_open,
    why_perhaps_open,
)
from tui_fuzzer.harness.builtins.setters import Setter
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.harness.study.terms import SENDER, Term
from tui_fuzzer.solidity.contract import Function


@dataclass(frozen=True)
class Restriction:
    function: Function
    confidence: Confidence
    newcomer_only: bool = False
    """Whether a stranger may earn the right by earlier calls, so that only its first call shows anything."""


def find_restrictions(study: Study, functions: list[Function]) -> Iterator[Restriction | Unchecked]:
    for function in functions:
        found = _enforced(study, function) or _documented(study, function) or _unguarded(study, function)
        if isinstance(found, Restriction) and _asks_another_contract(study, function):
            yield _unchecked(function, "another contract decides that")
        elif found:
            yield found


def _unchecked(function: Function, reason: str) -> Unchecked:
    return Unchecked(f"who may call {function.abi.name}", reason)


def _caller_checks(study: Study, function: Function) -> list[Term]:
    return [each for each in study.effects(function).conditions if SENDER in each.parts]


def _asks_another_contract(study: Study, function: Function) -> bool:
    parts = (part for check in _caller_checks(study, function) for part in check.parts)
    is_asked = any(str(part.name).endswith("()") and SENDER in part.operands for part in parts)
    return is_asked and bool(study.effects(function).callees)


def _enforced(study: Study, function: Function) -> Restriction | None:
    if not study.is_privileged(function):
        return None
    roles = {place for check in _caller_checks(study, function) for place in check.places}
    givers = (each for place in roles for each in study.writers(place) if not study.is_privileged(each))
    # A function that hands out the role unchecked answers for that itself.
    is_there_for_the_taking = any(not _caller_checks(study, each) for each in givers)
    return Restriction(function, Confidence.CERTAIN, newcomer_only=is_there_for_the_taking)


def _documented(study: Study, function: Function) -> Restriction | Unchecked | None:
    is_for_admin = is_said_to_be_restricted(study, function)
    if not (is_for_admin or is_said_to_be_for_a_party(study, function)):
        return None
    effects = study.effects(function)
    checks = [each for each in _caller_checks(study, function) if not _lets_strangers_pass(study, each)]
    looks_at_caller = bool(checks) or effects.hands_on_caller or any(SENDER in each.parts for each in effects.branches)
    # "Only the owner, or anyone once it has expired" takes some check of the caller.
    if looks_at_caller and (reason := why_perhaps_open(function)):
        return _unchecked(function, reason)
    entries = [part for part in (*effects.parts, *(write.target for write in effects.writes)) if part.place]
    has_own_entry = any(SENDER in entry.operands for entry in entries)
    is_about_own_things = has_own_entry or any(part.place and part.operands for c in checks for part in c.parts)
    is_in_doubt = looks_at_caller or (has_own_entry and not is_for_admin)
    confidence = Confidence.GUESS if is_in_doubt else Confidence.CERTAIN
    return Restriction(function, confidence, newcomer_only=is_about_own_things or not is_for_admin)


def _unguarded(study: Study, function: Function) -> Restriction | Unchecked | None:
    checks = _caller_checks(study, function)
    if not all(_lets_strangers_pass(study, each) for each in checks) or _may_check_otherwise(study, function):
        return None
    setter = Setter(study, function)
    settings = {write: confidence for write in study.effects(function).writes if (confidence := setter.weigh(write))}
    if not settings:
        return None
    excuses = {write: why_open(function) or setter.excuse(write) for write in settings}
    if all(excuses.values()):
        return _unchecked(function, next(iter(excuses.values())))
    confidence = max(settings[write] for write, excuse in excuses.items() if not excuse)
    is_in_doubt = why_perhaps_open(function) or study.effects(function).opaque
    return Restriction(function, Confidence.GUESS if is_in_doubt else confidence)


def _lets_strangers_pass(study: Study, check: Term) -> bool:
    """As a blocklist does, and a check that is the wrong way round."""

    def keeps_out_only_some(condition: Term) -> bool:
        if condition.is_operation("!=") and SENDER in condition.operands:
            return True
        return condition.is_operation("!") and study.is_role_check(condition.operands[0])

    return any(map(keeps_out_only_some, check.split("||")))


def _may_check_otherwise(study: Study, function: Function) -> bool:
    """Whether a payment, a signature, a proof or code that we do not follow may be what entitles the caller."""
    effects = study.effects(function)
    proofs = {Term("argument", each.name) for each in function.abi.inputs if each.type in ("bytes", "bytes32[]")}
    is_proven = any(proofs.intersection(each.parts) for each in effects.conditions) or (proofs and effects.opaque)
    is_signed = study.mentions(function, r"^(ecrecover|recover|tryRecover)(Calldata)?$")
    is_branched = any(SENDER in each.parts for each in effects.branches)
    return bool(study.charges(function) or effects.hands_on_caller or is_proven or is_signed or is_branched)
