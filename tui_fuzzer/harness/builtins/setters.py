"""Whether what a function writes, with no check of its caller, is for an admin to write."""

from functools import cached_property

from tui_fuzzer.harness.builtins.confidence import Confidence
from tui_fuzzer.harness.builtins.documentation import why_named_open, why_open
from tui_fuzzer.harness.study.effects import Effects, Write
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.harness.study.terms import COMPARISONS, SENDER, VALUE, ZERO, Term, declaration_of, operation
from tui_fuzzer.solidity.contract import Function
from tui_fuzzer.solidity.names import hints

_ADMINS = r"owner|admin|gov\w*"
_AUTHORITIES = rf"{_ADMINS}|manager|operator|controller|minter|guardian|authority|oracle|treasury"


class Setter:
    def __init__(self, study: Study, function: Function) -> None:
        self._study = study
        self._function = function
        self._effects = study.effects(function)
        self._others = [study.effects(each) for each in study.changers if each is not function]

    def weigh(self, write: Write) -> Confidence | None:
        """It is certain only where a stranger's choice is harm by itself. None if nothing marks it as a setting."""
        if write.change == "raise":
            return self._mint(write) if self._has_admin else None
        if SENDER in write.target.operands:
            return None
        if self._is_role(write.place):
            return self._appointment(write)
        if not self._has_admin or any(SENDER in each.target.operands for each in self._effects.writes):
            return None
        if write.keyed:
            return self._entry(write)
        if write.change == "set" and write.amount.kind in ("argument", "sender"):
            return self._choice(write)
        is_switch = write.amount.number is not None or write.clears
        is_bare = not self._is_step and not self._effects.sends
        return Confidence.GUESS if is_switch and is_bare and self._is_admins_elsewhere(write.place) else None

    def excuse(self, write: Write) -> str:
        """Why the write may be open to all by design. Empty if nothing says so."""
        name = declaration_of(self._study.contract.program, write.place)["name"]
        getter = self._study.getter_of(write.place)
        if getter and why_open(getter.function):
            return f"the comment of {name} says that it is open to anyone"
        if write.change == "raise":
            return why_named_open(self._function)
        is_free = operation("==", write.target, ZERO) in self._effects.conditions
        is_first_come = is_free and write.amount.kind in ("sender", "time")
        if is_first_come and (write.keyed or not hints(name, _AUTHORITIES)):
            return f"whoever comes first may take a free {name}"
        return ""

    def _mint(self, write: Write) -> Confidence | None:
        balance = self._study.getter_of(write.place)
        is_mint = balance and balance.name == "balanceOf" and write.amount.kind == "argument"
        if not is_mint or self._effects.lowers_anything or self._is_step:
            return None
        if not any(SENDER in each.target.operands for each in self._effects.writes):
            return Confidence.CERTAIN
        # A free mint for oneself has some limit.
        return None if any(write.amount in each.parts for each in self._effects.conditions) else Confidence.GUESS

    def _appointment(self, write: Write) -> Confidence | None:
        if write.amount.kind in ("argument", "sender") or any(key.kind == "argument" for key in write.target.operands):
            is_part_of_use = any(SENDER in each.target.operands for each in self._effects.writes)
            return None if is_part_of_use and write.keyed else Confidence.CERTAIN
        # A handover that anyone may complete or cancel.
        return None if self._is_step or write.conditional else Confidence.GUESS

    def _entry(self, write: Write) -> Confidence | None:
        is_given = write.change == "set" and all(key.kind == "argument" for key in write.target.operands)
        if not is_given or self._is_step or not self._matters(write.place):
            return None
        is_admins = self._is_admins_elsewhere(write.place)
        if len(self._effects.written) == 1:
            return Confidence.CERTAIN if is_admins and self._steers_funds(write.place) else Confidence.GUESS
        # A function that also notes who called it, as a bid does, is one for users.
        is_anonymous = all(each.amount != SENDER for each in self._effects.writes)
        return Confidence.GUESS if is_admins and is_anonymous and write.amount.kind == "argument" else None

    def _choice(self, write: Write) -> Confidence | None:
        # An admin who can only clear it is a moderator.
        is_set_by_admin = any(each.writes_to(write.place, "set") for each in self._others)
        is_admins = is_set_by_admin and self._is_admins_elsewhere(write.place)
        is_configured = is_admins or write.place in self._study.set_at_deployment
        if self._is_step:
            is_free_choice = write.amount != SENDER and len(self._effects.written) == 1
            return Confidence.GUESS if is_configured and is_free_choice else None
        # The latest caller may be on record for others to see or to pay.
        if write.amount != SENDER and self._matters(write.place):
            return Confidence.CERTAIN if self._steers_funds(write.place) else Confidence.GUESS
        return Confidence.GUESS if is_configured else None

    @cached_property
    def _has_admin(self) -> bool:
        """An owner who is neither obeyed nor paid has lost the only check that there was."""
        payees = {send.party.place for each in (self._effects, *self._others) for send in each.sends}
        owners = [each for each in self._study.addresses if hints(each.name, _ADMINS) and each.place not in payees]
        return self._study.has_admin or any(each.place in self._study.set_at_deployment for each in owners)

    @cached_property
    def _is_step(self) -> bool:
        """A step that anyone may take has conditions: the time has come, or the goal was met. A pause is none."""
        conditions = [each for each in self._effects.conditions if not self._is_pause(each)]
        return any(each.has("time") or _is_about_state(each, self._effects) for each in conditions)

    def _is_pause(self, condition: Term) -> bool:
        flag = condition.operands[0] if condition.is_operation("!") else None
        return bool(flag and flag.place and self._is_admins_elsewhere(flag.place))

    def _is_role(self, place: int) -> bool:
        checks = (check for each in self._others for condition in each.conditions for check in condition.split("||"))
        return any(place in check.places and self._study.is_role_check(check) for check in checks)

    def _is_admins_elsewhere(self, place: int) -> bool:
        writers = [each for each in self._study.writers(place) if each is not self._function]
        return bool(writers) and all(map(self._study.is_privileged, writers))

    def _matters(self, place: int) -> bool:
        """Clearing a place lowers it by itself, which is no use of its value."""
        return any(
            sum(place in term.places for term in each.terms) > sum(write.clears for write in each.writes_to(place))
            for each in self._others
        )

    def _steers_funds(self, place: int) -> bool:
        """Whether it decides who is paid, how much, or which contract is trusted."""
        for each in self._others:
            payments = [term for payment in each.payments for term in (payment.asset, payment.party, payment.amount)]
            prices = [condition for condition in each.conditions if VALUE in condition.parts]
            if any(place in term.places for term in (*payments, *prices, *each.callees)):
                return True
        return False


def _is_about_state(condition: Term, effects: Effects) -> bool:
    if condition.is_operation(*COMPARISONS) and all(side.place for side in condition.operands):
        return bool(condition.places - effects.written)
    is_about_the_call = condition.has("argument") or condition.has("sender")
    return not is_about_the_call and bool(condition.places - effects.written or condition.has("balance"))
