"""Finds the functions that pay an account its own balance, which they must do, and do in full."""

from collections.abc import Iterator
from dataclasses import dataclass

from tui_fuzzer.harness.builtins.confidence import Unchecked
from tui_fuzzer.harness.builtins.documentation import why_deducts
from tui_fuzzer.harness.builtins.solvency import Asset, Debt, asset_of
from tui_fuzzer.harness.decoding import slots_of
from tui_fuzzer.harness.model import Deployment
from tui_fuzzer.harness.study.effects import Write
from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.harness.study.terms import SENDER, Term
from tui_fuzzer.solidity.contract import Function


@dataclass(frozen=True)
class Redemption:
    function: Function
    ledger: Quantity
    asset: Asset


def find_withdrawals(study: Study, debts: list[Debt]) -> Iterator[tuple[Function, Quantity, str]]:
    """Functions that pay out the caller's own balance and ask nothing but that it suffices, with their amount."""
    for quantity in (q for debt in debts if debt.is_closed for q in debt.owed if q.keys == ("address",)):
        own = Term("place", quantity.place or 0, (SENDER,))
        for function in study.writers(quantity.place):
            effects, slots = study.effects(function), slots_of(function)
            amount = Term("argument", slots[0].path) if len(slots) == 1 and slots[0].type == "uint256" else own
            is_plain = not (effects.opaque or effects.takes or effects.callees[1:]) and len(slots) == (amount != own)
            sides = {side for guard in effects.guards for side in guard.condition.operands or [guard.condition]}
            debits = [w for w in effects.writes if w.change == "lower" and w.target == own and w.amount == amount]
            is_paid = [(send.party, send.amount) for send in effects.sends] == [(SENDER, amount)]
            if is_plain and debits and is_paid and sides <= {amount, own, Term("number", 0)}:
                yield function, quantity, slots[0].variable if slots else ""


def find_redemptions(study: Study, deployment: Deployment) -> Iterator[Redemption | Unchecked]:
    """Functions that debit a balance which was paid in one for one, and pay out with nowhere to book a rest."""
    for ledger in (q for q in study.quantities if q.is_amount and q.keys == ("address",) and q.place):
        if study.getter_of(ledger.place) is not ledger:
            continue
        for term in _assets_paid_in(study, ledger):
            asset = asset_of(term, study, deployment)
            for function in study.writers(ledger.place):
                debit = _only_debit(study, function, ledger, term)
                if not (asset and debit):
                    continue
                if reason := _why_pays_less(study, function, debit, term):
                    yield Unchecked(f"that {function.abi.name} pays all that it takes off {ledger.name}", reason)
                else:
                    yield Redemption(function, ledger, asset)


def _assets_paid_in(study: Study, ledger: Quantity) -> list[Term]:
    assets = (
        inflow.asset
        for function in study.writers(ledger.place)
        for inflow in study.inflows(function)
        for write in study.effects(function).writes_to(ledger.place, "raise")
        if write.amount == inflow.amount
    )
    return list(dict.fromkeys(assets))


def _only_debit(study: Study, function: Function, ledger: Quantity, asset: Term) -> Write | None:
    effects = study.effects(function)
    writes, sends = effects.writes_to(ledger.place), [send for send in effects.sends if send.asset == asset]
    if len(writes) != 1 or writes[0].change != "lower" or writes[0].target.operands != (SENDER,):
        return None
    if not sends or len(sends) < len(effects.sends) or effects.opaque or study.charges(function):
        return None
    paid = [send.amount for send in sends if not send.conditional]
    # A tally of what was paid is no place for a rest, and nor is a count or a time.
    booked = [write.amount for write in effects.writes if write.change != "lower" and write.amount not in paid]
    return None if any(each.kind not in ("number", "time", "sender") for each in booked) else writes[0]


def _why_pays_less(study: Study, function: Function, debit: Write, asset: Term) -> str:
    amounts = [send.amount for send in study.effects(function).sends]
    if debit.amount in amounts:
        return ""
    if reason := why_deducts(study, function):
        return reason
    if any(each.places - {debit.place} or each.has("time") or each.has("balance") for each in amounts):
        return "what it pays depends on more than the amount"
    for other in study.changers:
        effects = study.effects(other)
        if any(send.asset == asset for send in effects.sends) and not effects.writes_to(debit.place):
            return f"{other.abi.name} can pay out the rest"
    return ""
