"""Finds what a contract owes, and in which asset."""

from dataclasses import dataclass

from tui_fuzzer.harness.builtins.sums import is_summable
from tui_fuzzer.harness.model import Deployment
from tui_fuzzer.harness.study.effects import Effects, Payment, Write
from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.harness.study.terms import ETHER, Term
from tui_fuzzer.solidity.contract import Function


@dataclass(frozen=True)
class Asset:
    name: str
    code: str


@dataclass(frozen=True)
class Debt:
    asset: Asset
    owed: tuple[Quantity, ...]
    certain: bool


def asset_of(term: Term, study: Study, deployment: Deployment) -> Asset | None:
    if term == ETHER:
        return Asset("ether", "ETHER")
    if term.kind != "place" or term.operands or study.writers(term.place):
        return None
    if getter := study.getter_of(term.place):
        return Asset(getter.name, getter.read())
    only = deployment.tokens[0].name if len(deployment.tokens) == 1 else None
    return Asset(only, f"address({only})") if only else None


def find_debts(study: Study, deployment: Deployment) -> list[Debt]:
    debts = []
    for term in dict.fromkeys(send.asset for f in study.changers for send in study.effects(f).sends):
        asset = asset_of(term, study, deployment)
        payers = [f for f in study.changers if _payments(study.effects(f), term)]
        candidates = [q for q in study.quantities if _is_owed(study, q, term, payers)]
        for group in _groups(study, candidates):
            unexplained = [f for f in payers if not _is_explained(study.effects(f), term, group)]
            is_closed = not unexplained and not any(study.effects(f).opaque for f in study.changers)
            is_funded = all(_is_funded(study, f, term, group) for q in group for f in _raisers(study, q))
            if asset and not any(_is_by_design(study, function) for function in unexplained):
                debts.append(Debt(asset, group, certain=is_closed and is_funded))
    return debts


def _payments(effects: Effects, asset: Term) -> list[Payment]:
    return [send for send in effects.sends if send.asset == asset]


def _raisers(study: Study, quantity: Quantity) -> list[Function]:
    return [f for f in study.writers(quantity.place) if study.effects(f).writes_to(quantity.place, "raise", "set")]


def _pays_out(effects: Effects, asset: Term, quantity: Quantity) -> bool:
    amounts = [send.amount for send in _payments(effects, asset)]
    is_debited = any(write.amount in amounts for write in effects.writes_to(quantity.place, "lower"))
    is_just_read = any(amount.place == quantity.place for amount in amounts) and bool(quantity.keys)
    return is_debited or (is_just_read and not any(write.keyed for write in effects.writes))


def _is_owed(study: Study, quantity: Quantity, asset: Term, payers: list[Function]) -> bool:
    if not (quantity.is_amount and study.getter_of(quantity.place) is quantity):
        return False
    if (quantity.keys and not is_summable(study, quantity)) or quantity.place in study.set_at_deployment:
        return False
    raisers = _raisers(study, quantity)
    paid_in = [any(inflow.asset == asset for inflow in study.inflows(f)) for f in raisers]
    # What an admin promises without paying in is funded some other way.
    is_promised = any(study.is_privileged(f) and not paid for f, paid in zip(raisers, paid_in, strict=True))
    return any(paid_in) and not is_promised and any(_pays_out(study.effects(f), asset, quantity) for f in payers)


def _is_explained(effects: Effects, asset: Term, owed: tuple[Quantity, ...]) -> bool:
    places = {quantity.place for quantity in owed}
    is_surplus = all(send.amount.has("balance") and send.amount.places & places for send in _payments(effects, asset))
    is_debited = any(write.change != "raise" and write.place in places for write in effects.writes)
    return is_surplus or is_debited or any(_pays_out(effects, asset, quantity) for quantity in owed)


def _is_by_design(study: Study, function: Function) -> bool:
    """A loan, a reward or a settlement keeps books of its own, and an admin's described payout is meant."""
    effects = study.effects(function)
    is_described = study.is_privileged(function) and function.doc
    return bool(effects.writes or (is_described and not any(s.amount.has("balance") for s in effects.sends)))


def _is_funded(study: Study, function: Function, asset: Term, owed: tuple[Quantity, ...]) -> bool:
    places = {quantity.place for quantity in owed}
    is_moved = any(write.change == "lower" and write.place in places for write in study.effects(function).writes)
    return is_moved or any(inflow.asset == asset for inflow in study.inflows(function))


def _groups(study: Study, owed: list[Quantity]) -> list[tuple[Quantity, ...]]:
    """Debts add up, unless two of them count the same thing, as a total and its parts do."""

    def overlap(one: Quantity, other: Quantity) -> bool:
        runs = map(study.effects, study.writers(one.place))
        pairs = (
            (a, b) for effects in runs for a in effects.writes_to(one.place) for b in effects.writes_to(other.place)
        )
        return any(_count_the_same(a, b) for a, b in pairs)

    groups: list[list[Quantity]] = []
    for quantity in sorted(owed, key=lambda each: not each.keys):
        home = next((group for group in groups if not any(overlap(quantity, other) for other in group)), None)
        if home:
            home.append(quantity)
        else:
            groups.append([quantity])
    return [tuple(group) for group in groups]


def _count_the_same(one: Write, other: Write) -> bool:
    is_total_and_part = one.keyed != other.keyed and one.change != "raise"
    return (one.change == "lower") == (other.change == "lower") and (one.amount == other.amount or is_total_and_part)
