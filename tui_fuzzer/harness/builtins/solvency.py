"""Finds what a contract owes, and in which asset."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from tui_fuzzer.harness.builtins.confidence import Confidence, Exemption, Unchecked
from tui_fuzzer.harness.builtins.documentation import quoted
from tui_fuzzer.harness.builtins.phases import never_together
from tui_fuzzer.harness.builtins.records import spends_without_debit
from tui_fuzzer.harness.builtins.sums import described, is_summable
from tui_fuzzer.harness.model import Deployment
from tui_fuzzer.harness.study.effects import Effects, Payment, Write
from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.harness.study.terms import ETHER, Term
from tui_fuzzer.solidity.contract import Function

Places = set[int | None]


@dataclass(frozen=True)
class Asset:
    name: str
    code: str


@dataclass(frozen=True)
class Debt:
    asset: Asset
    owed: tuple[Quantity, ...]
    confidence: Confidence
    exemptions: tuple[Exemption, ...] = ()

    @property
    def is_closed(self) -> bool:
        """Whether every payment in and out is on these books."""
        return self.confidence is Confidence.INFERRED

    @property
    def claim(self) -> str:
        return f"that the contract holds enough {self.asset.name} to cover {described(self.owed)}"


def asset_of(term: Term, study: Study, deployment: Deployment) -> Asset | None:
    if term == ETHER:
        return Asset("ether", "ETHER")
    if term.kind != "place" or term.operands or study.writers(term.place):
        return None
    if any(term in study.effects(function).collections for function in study.changers):
        return None
    if getter := study.getter_of(term.place):
        return Asset(getter.name, getter.read())
    only = deployment.tokens[0].name if len(deployment.tokens) == 1 else None
    return Asset(only, f"address({only})") if only else None


def find_debts(study: Study, deployment: Deployment) -> list[Debt | Unchecked]:
    terms = dict.fromkeys(send.asset for f in study.changers for send in study.effects(f).sends)
    assets = {term: asset for term in terms if (asset := asset_of(term, study, deployment))}
    return [debt for term, asset in assets.items() for debt in _debts_in(study, term, asset)]


def _debts_in(study: Study, term: Term, asset: Asset) -> Iterator[Debt | Unchecked]:
    payers = [function for function in study.changers if _payments(study.effects(function), term)]
    places = _owed_places(study, term, payers)
    readable = [
        q for place in places if (q := study.getter_of(place)) and q.is_amount and (not q.keys or is_summable(study, q))
    ]
    for group in _groups(study, readable):
        # A debt that cannot be read still explains its own payouts, unless it counts the same money as the group.
        hidden = {place for place in places if not any(_overlap(study, place, each.place) for each in group)}
        known = hidden | {each.place for each in group}
        unexplained = [function for function in payers if not _is_explained(study, function, term, known)]
        is_closed = not unexplained and not any(study.effects(function).may_pay for function in study.changers)
        is_funded = all(_is_funded(study, f, term, known) for place in known for f in _raisers(study, place))
        refunds = [function for function in payers if function not in unexplained]
        debt = Debt(asset, group, Confidence.INFERRED if is_closed and is_funded else Confidence.GUESS)
        meant = [Exemption(each, reason) for each in unexplained if (reason := _why_pays(study, each, refunds))]
        if not meant:
            yield debt
            continue
        exemptions = (*meant, *_entangled(study, meant, set(places), hidden))
        bookkeepers = {function for each in group for function in study.writers(each.place)}
        if is_funded and bookkeepers - {each.function for each in exemptions}:
            yield replace(debt, exemptions=exemptions)
        else:
            yield Unchecked(debt.claim, f"of {meant[0].function.abi.name}: {meant[0].reason}")
        return  # The other groups count the same money.


def _entangled(study: Study, meant: list[Exemption], owed: set[int], hidden: set[int]) -> Iterator[Exemption]:
    """Once money may leave by design, only a function whose payments the rule can account for is held to it."""
    functions = [each.function for each in meant]
    other_books = hidden | {place for each in functions for place in study.effects(each).written} - owed
    for function in (each for each in study.changers if each not in functions):
        effects = study.effects(function)
        if effects.may_pay or (effects.sends and effects.written & other_books):
            yield Exemption(function, "it may pay out other money too")


def _payments(effects: Effects, asset: Term) -> list[Payment]:
    return [send for send in effects.sends if send.asset == asset]


def _raisers(study: Study, place: int | None) -> list[Function]:
    return [function for function in study.writers(place) if study.effects(function).writes_to(place, "raise", "set")]


def _before_fees(amounts: list[Term]) -> list[Term]:
    return [*amounts, *(amount.operands[0] for amount in amounts if amount.is_operation("-"))]


def _pays_out(study: Study, function: Function, asset: Term, place: int | None) -> bool:
    effects = study.effects(function)
    amounts = [send.amount for send in _payments(effects, asset)]
    if any(write.amount in _before_fees(amounts) for write in effects.writes_to(place, "lower")):
        return True
    is_passed_through = any(each.asset == asset for each in study.charges(function))
    return not (is_passed_through or _is_all_takings(study, place)) and spends_without_debit(effects, place, amounts)


def _is_all_takings(study: Study, place: int | None) -> bool:
    """A count of all that came in need not be cleared when it is paid out: nothing is left to pay it from again."""
    paid_in = [(each.amount, study.effects(f)) for f in _raisers(study, place) for each in study.inflows(f)]
    return any(write.amount == amount and not write.keyed for amount, run in paid_in for write in run.writes_to(place))


def _owed_places(study: Study, asset: Term, payers: list[Function]) -> list[int]:
    """What is paid in and paid out one for one, and whatever holds the money on its way, such as a pot or a queue."""
    written = sorted(
        {place for each in study.changers for place in study.effects(each).written} - study.set_at_deployment
    )

    def is_filled(place: int, sources: Places) -> bool:
        funded = {function: _is_funded(study, function, asset, sources) for function in _raisers(study, place)}
        # What an admin promises out of nothing is funded some other way.
        is_promised = any(
            not paid and study.is_privileged(f) and not study.effects(f).lowers_anything for f, paid in funded.items()
        )
        is_pot = not any(inflow.asset == asset for function in funded for inflow in study.inflows(function))
        return (all if is_pot else any)(funded.values()) and bool(funded) and not is_promised

    def drains(place: int, sinks: Places) -> bool:
        for run in map(study.effects, study.writers(place)):
            passed_on = _before_fees([w.amount for w in run.writes if w.place in sinks and w.change == "raise"])
            if any(write.amount in passed_on for write in run.writes_to(place, "lower")):
                return True
        return any(_pays_out(study, function, asset, place) for function in payers)

    filled = _grown(written, is_filled)
    draining = _grown([place for place in written if place in filled], drains)
    owed = _grown([place for place in written if place in draining], is_filled)
    return [place for place in written if place in owed]


def _grown(candidates: list[int], joins: Callable[[int, Places], bool]) -> Places:
    """The candidates that join by themselves, or through those that have joined."""
    found: Places = set()
    while more := [place for place in candidates if place not in found and joins(place, found)]:
        found.update(more)
    return found


def _is_explained(study: Study, function: Function, asset: Term, places: Places) -> bool:
    effects = study.effects(function)
    if any(send.amount.has("time") for send in _payments(effects, asset)):
        return False  # Interest or a reward, which must be funded besides.
    is_surplus = all(send.amount.has("balance") and send.amount.places & places for send in _payments(effects, asset))
    is_debited = any(write.change != "raise" and write.place in places for write in effects.writes)
    return is_surplus or is_debited or any(_pays_out(study, function, asset, place) for place in places)


def _why_pays(study: Study, function: Function, refunds: list[Function]) -> str:
    """Why a payment that settles no debt may be meant. Empty if nothing shows that."""
    if refunds and all(never_together(study, function, each) for each in refunds):
        return "nothing can be claimed back once it can be called"
    effects = study.effects(function)
    if effects.writes:
        return "it keeps books of its own, as a loan or a reward does"
    takes_all = any(send.amount.has("balance") for send in effects.sends)
    return quoted(function.doc) if study.is_privileged(function) and not takes_all else ""


def _is_funded(study: Study, function: Function, asset: Term, places: Places) -> bool:
    is_moved = any(write.change == "lower" and write.place in places for write in study.effects(function).writes)
    return is_moved or any(inflow.asset == asset for inflow in study.inflows(function))


def _groups(study: Study, owed: list[Quantity]) -> list[tuple[Quantity, ...]]:
    """Debts add up, unless two of them count the same thing, as a total and its parts do."""

    groups: list[list[Quantity]] = []
    for quantity in sorted(owed, key=lambda each: not each.keys):
        home = next(
            (group for group in groups if not any(_overlap(study, quantity.place, other.place) for other in group)),
            None,
        )
        if home:
            home.append(quantity)
        else:
            groups.append([quantity])
    return [tuple(group) for group in groups]


def _overlap(study: Study, one: int | None, other: int | None) -> bool:
    runs = map(study.effects, study.writers(one))
    return any(
        _count_the_same(a, b) for effects in runs for a in effects.writes_to(one) for b in effects.writes_to(other)
    )


def _count_the_same(one: Write, other: Write) -> bool:
    is_total_and_part = one.keyed != other.keyed and one.change != "raise"
    return (one.change == "lower") == (other.change == "lower") and (one.amount == other.amount or is_total_and_part)
