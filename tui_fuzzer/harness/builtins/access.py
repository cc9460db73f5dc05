"""Finds what a stranger should not be able to do."""

from collections.abc import Iterator
from dataclasses import dataclass

from tui_fuzzer.harness.builtins.documentation import is_open, is_said_to_be_restricted
from tui_fuzzer.harness.builtins.standards import Standards
from tui_fuzzer.harness.handler import signature_of
from tui_fuzzer.harness.study.effects import Effects, Write
from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.harness.study.terms import COMPARISONS, SENDER, ZERO, Term, declaration_of, operation
from tui_fuzzer.solidity.contract import Function
from tui_fuzzer.solidity.names import hints

_AUTHORITIES = r"owner|admin|gov\w*|manager|operator|controller|minter|guardian|authority|oracle|treasury"


@dataclass(frozen=True)
class Restriction:
    function: Function
    certain: bool


def find_restrictions(study: Study) -> list[Restriction]:
    """The functions that a stranger's call must leave without effect."""
    found = ((function, _certainty(study, function)) for function in study.changers)
    return [Restriction(function, certain) for function, certain in found if certain is not None]


def _certainty(study: Study, function: Function) -> bool | None:
    effects = study.effects(function)
    about_caller = [guard.condition for guard in effects.guards if SENDER in guard.condition.parts]
    asks_elsewhere = any(
        str(part.name).endswith("()") and SENDER in part.operands for c in about_caller for part in c.parts
    )
    if asks_elsewhere and effects.callees:
        return None  # Another contract decides, and ours is a stand-in.
    if study.is_privileged(function):
        roles = (place for condition in about_caller for place in condition.places)
        givers = (each for place in roles for each in study.writers(place) if not study.is_privileged(each))
        return None if any(map(is_open, givers)) else True
    is_about_own_things = any(part.operands for condition in about_caller for part in condition.parts if part.place)
    if is_said_to_be_restricted(study, function) and not is_about_own_things:
        return not about_caller and not effects.opaque
    is_free_for_all = not about_caller and not effects.opaque and not study.inflows(function)
    is_signed = any(each.type == "bytes" for each in function.abi.inputs) or study.mentions(function, "recover")
    if (
        not is_free_for_all
        or is_signed
        or is_open(function)
        or any(SENDER in w.target.operands for w in effects.writes)
    ):
        return None
    verdicts = [_is_setting(study, function, effects, write) for write in effects.writes]
    return True if any(verdicts) else False if False in verdicts else None


def _is_setting(study: Study, function: Function, effects: Effects, write: Write) -> bool | None:
    """Whether an unchecked write surely belongs to an admin, perhaps does, or (None) shows no sign of it."""
    if ((getter := study.getter_of(write.place)) and is_open(getter.function)) or _is_first_come(study, effects, write):
        return None
    others = [each for each in study.changers if each is not function]
    guards = [guard.condition for each in others for guard in study.effects(each).guards]
    is_chosen = write.amount.kind in ("argument", "sender")
    if write.change != "raise" and any(
        write.place in c.places and study.is_role_check(c) for g in guards for c in g.split("||")
    ):
        is_role = is_chosen or any(key.kind == "argument" for key in write.target.operands)
        return True if is_role else None
    if not study.has_admin:
        return None
    # A step that anyone may take has conditions: the time has come, or the goal was met.
    if any(guard.condition.has("time") or _is_about_state(guard.condition, effects) for guard in effects.guards):
        return None
    fellow_writers = [each for each in study.writers(write.place) if each is not function]
    is_admins = bool(fellow_writers) and all(map(study.is_privileged, fellow_writers))
    matters = any(_consults(study.effects(each), write.place) for each in others)
    if write.change == "raise":
        balance = study.getter_of(write.place)
        return True if is_chosen and balance and balance.name == "balanceOf" and not effects.lowers_anything else None
    if write.keyed:
        is_given = write.change == "set" and all(key.kind == "argument" for key in write.target.operands)
        return is_admins if is_given and matters and len(effects.written) == 1 else None
    if is_chosen and write.change == "set":
        # The latest caller may be on record for others to see or to pay.
        is_steering = matters and write.amount != SENDER
        # An admin who can only clear it is a moderator.
        is_admins = is_admins and any(study.effects(each).writes_to(write.place, "set") for each in fellow_writers)
        return True if is_steering or is_admins or write.place in study.set_at_deployment else None
    is_switch = write.amount.number is not None or write.amount == write.target
    return True if is_switch and is_admins and not effects.sends else None


def _consults(effects: Effects, place: int) -> bool:
    """Clearing a place lowers it by itself, which is no use of its value."""
    cleared = sum(write.amount == write.target for write in effects.writes_to(place))
    return sum(place in term.places for term in effects.terms) > cleared


def _is_first_come(study: Study, effects: Effects, write: Write) -> bool:
    """Whether the caller takes, or stamps with the time, a free place that carries no authority."""
    is_free = operation("==", write.target, ZERO) in (guard.condition for guard in effects.guards)
    name = declaration_of(study.contract.program, write.place)["name"]
    return is_free and write.amount.kind in ("sender", "time") and (write.keyed or not hints(name, _AUTHORITIES))


def _is_about_state(condition: Term, effects: Effects) -> bool:
    if condition.is_operation(*COMPARISONS) and all(side.place for side in condition.operands):
        return bool(condition.places - effects.written)
    return not condition.has("argument") and bool(condition.places - effects.written or condition.has("balance"))


def find_payouts(study: Study) -> list[Function]:
    """Functions that send whomever the caller likes an amount that the caller names, or all that there is."""

    def is_payout(function: Function) -> bool:
        effects = study.effects(function)
        debited = {key for write in effects.writes if write.change == "lower" for key in write.target.operands}
        is_loan = any(each.change == "raise" and each.keyed for each in effects.writes) and not effects.lowers_anything
        return not is_loan and any(
            (send.party == SENDER or (send.party.kind == "argument" and send.party not in debited))
            and (send.amount.kind == "argument" or send.amount.has("balance") or _is_pot(send.amount.place, effects))
            for send in effects.sends
        )

    return [f for f in study.changers if not study.is_privileged(f) and not is_open(f) and is_payout(f)]


def _is_pot(place: int | None, effects: Effects) -> bool:
    return any(not write.keyed for write in effects.writes_to(place, "lower")) and not effects.guards[1:]


def may_take(study: Study, standards: Standards, quantity: Quantity) -> Iterator[str]:
    """The functions that may lower another account's quantity: open by design, or paying that account for it."""
    for function in study.changers:
        effects = study.effects(function)
        holders = {key for write in effects.writes_to(quantity.place, "lower") for key in write.target.operands} - {
            SENDER
        }
        is_repaid = any(send.party in holders for send in effects.sends)
        is_due = any(guard.condition.has("time") for guard in effects.guards)
        is_excused = study.inflows(function) or (holders and (is_repaid or is_due))
        if function in standards.open_to_others or (is_excused and function.abi.signature not in standards.functions):
            yield signature_of(function)
