"""Finds the totals that should equal the sum of some accounts' parts."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

from tui_fuzzer.harness.builtins.confidence import Confidence, Exemption, Unchecked
from tui_fuzzer.harness.builtins.documentation import (
    is_named_a_holding,
    is_named_a_total,
    is_named_after,
    is_said_to_be_current,
    why_cumulative,
)
from tui_fuzzer.harness.builtins.ledgers import Booking, move_together
from tui_fuzzer.harness.model import Deployment
from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.harness.study.terms import Term, declaration_of
from tui_fuzzer.solidity.ast import type_string, walk


@dataclass(frozen=True)
class Sum:
    total: Quantity
    parts: tuple[Quantity, ...]
    confidence: Confidence
    starts_apart: bool
    """Whether the deployment gives the total a value that no part has."""
    exemptions: tuple[Exemption, ...] = ()

    @property
    def claim(self) -> str:
        return f"that {self.total.name} equals {described(self.parts)}"


def described(quantities: tuple[Quantity, ...]) -> str:
    return " plus ".join(f"the sum of {each.name}" if each.keys else each.name for each in quantities)


def is_summable(study: Study, quantity: Quantity) -> bool:
    """Whether we know all of its keys: accounts, or ids that the contract counts out."""
    if not (quantity.is_amount and quantity.place and len(quantity.keys) == 1):
        return False
    writes = [write for f in study.writers(quantity.place) for write in study.effects(f).writes_to(quantity.place)]
    keys = [write.target.operands[0] for write in writes if write.change != "lower" and write.keyed]
    if quantity.keys == ("address",):
        return not any(map(_is_calculated, keys))
    counted = [key for key in keys if key.places and not key.has("argument") and not key.is_operation("keccak256()")]
    preset = (place for key in counted for place in key.places & study.set_at_deployment)
    starts = [declaration_of(study.contract.program, place) for place in preset]
    starts_low = all((variable.get("value") or {}).get("value") in ("0", "1") for variable in starts)
    return quantity.keys[0].startswith("uint") and bool(counted) and starts_low


def _is_calculated(account: Term) -> bool:
    """An account that is looked up is one that we named, however its index was found."""
    is_call = account.kind == "operation" and str(account.name).endswith("()")
    return is_call or (not account.place and any(map(_is_calculated, account.operands)))


def find_sums(study: Study, settled: set[str]) -> Iterator[Sum | Unchecked]:
    """A total and a ledger are a pair if any function moves them alike. A standard has the totals named `settled`."""
    stored = [q for q in study.quantities if q.is_amount and q.place and study.getter_of(q.place) is q]
    totals = [each for each in stored if not each.keys]
    ledgers = [each for each in stored if is_summable(study, each)]
    pools = [each for each in stored if each.keys == ("uint256",)]
    shares = [each for each in stored if sorted(each.keys) == ["address", "uint256"]]
    pairs: dict[tuple[Quantity, frozenset[Quantity]], list[Booking]] = {}
    for total, part in (*product(totals, ledgers), *product(pools, shares)):
        if bookings := _bookings(study, total, part):
            pairs[total, frozenset(bookings[0].parts)] = bookings
    exact = [bookings for bookings in pairs.values() if all(each.is_in_step for each in bookings)]
    for bookings in pairs.values():
        is_explained = bookings not in exact and any(_explains(partner, bookings) for partner in exact)
        if bookings[0].total.name not in settled and not is_explained:
            yield _sum(study, bookings)


def _explains(exact: list[Booking], other: list[Booking]) -> bool:
    """Two ledgers often move together for a while. An exact partner shows why the other pairing is off."""
    total, part = other[0].total, other[0].parts[0]
    if not {total, part} & {exact[0].total, *exact[0].parts}:
        return False
    # A side that is never lowered by mistake is also in step with any tally of what came in.
    is_forgotten = is_said_to_be_current(total, part) or any(b.of_total and b.is_plainly_out_of_step for b in other)
    return _ever_falls(exact) or not is_forgotten


def _ever_falls(bookings: list[Booking]) -> bool:
    return any(write.change != "raise" for each in bookings for write in each.of_total)


def _bookings(study: Study, total: Quantity, part: Quantity) -> list[Booking]:
    """One for each function that writes either side. None if they are no pair, or we cannot read all of it."""
    if not any(move_together(study.effects(f), total.place, part.place) for f in study.writers(total.place)):
        return []
    siblings = [study.getter_of(place) for place in dict.fromkeys(_siblings(study, total, part))]
    parts = (part, *(each for each in siblings if each and (not each.keys or is_summable(study, each))))
    if len(parts) <= len(siblings) or (siblings and total.keys):
        return []
    writers = dict.fromkeys(function for each in (total, *parts) for function in study.writers(each.place))
    return [Booking(study, function, total, parts) for function in writers]


def _sum(study: Study, bookings: list[Booking]) -> Sum | Unchecked:
    total, parts = bookings[0].total, bookings[0].parts
    preset = study.set_at_deployment
    found = Sum(total, parts, Confidence.INFERRED, total.place in preset and not any(p.place in preset for p in parts))
    odd = [each for each in bookings if not each.is_in_step]
    ever_falls = _ever_falls(bookings)
    if not ever_falls and (reason := _why_only_grows(bookings)):
        return Unchecked(found.claim, reason)
    exemptions = tuple(Exemption(each.function, reason) for each in odd if (reason := each.excuse()))
    if exemptions:
        exemptions += tuple(_overwriters(bookings))
        checked = [each for each in bookings if each.function not in {exempt.function for exempt in exemptions}]
        kept_changes = {write.change for each in checked if each.is_in_step for write in each.of_total}
        if total.keys or len(kept_changes) < 2:
            return Unchecked(found.claim, f"of {exemptions[0].function.abi.name}: {exemptions[0].reason}")
        return replace(found, confidence=Confidence.GUESS, exemptions=exemptions)
    is_said = is_said_to_be_current(total, parts[0])
    is_meant = (is_said or (ever_falls and is_named_a_total(total))) and not why_cumulative(total)
    is_plain = all(each.is_plainly_out_of_step or (each.of_total and each.of_parts) for each in odd)
    is_forked = any(each.is_paired for each in odd)
    is_inferred = not odd or (is_meant and is_plain and not is_forked)
    return found if is_inferred else replace(found, confidence=Confidence.GUESS)


def _overwriters(bookings: list[Booking]) -> Iterator[Exemption]:
    """An entry that left the total but stayed on record may be written over when its account comes back."""
    if any(not each.of_parts and each.lowers_total and each.excuse() for each in bookings):
        for each in bookings:
            if each.is_in_step and any(write.change == "set" for write in each.of_parts):
                yield Exemption(each.function, "it may replace an entry that no longer counts")


def _why_only_grows(bookings: list[Booking]) -> str:
    """Why a total that no function lowers may be right to differ from the ledger."""
    total, part = bookings[0].total, bookings[0].parts[0]
    changes = {write.change for each in bookings for write in each.of_parts}
    is_overwritten = part.keys == ("address",) and changes == {"set"}
    if all(each.is_in_step for each in bookings) and not is_overwritten:
        return ""
    if reason := why_cumulative(total):
        return reason
    if is_said_to_be_current(total, part):
        return ""
    keys = (key for each in bookings for write in each.effects.writes for key in write.target.operands)
    if any(total.place in key.places for key in keys):
        return f"{total.name} counts out ids"
    if is_overwritten:
        return "" if is_named_after(total, part) else f"{part.name} keeps only the latest amount"
    if is_named_after(total, part) or is_named_a_holding(total):
        return ""
    return f"nothing lowers {total.name}, and neither its name nor its comment says that it is what is there now"


def _siblings(study: Study, total: Quantity, part: Quantity) -> Iterator[int]:
    """Where amounts go that leave the part but stay in the total, such as a stake that waits to be withdrawn."""
    for function in study.writers(part.place):
        effects = study.effects(function)
        if effects.writes_to(total.place) or not effects.writes_to(part.place, "lower"):
            continue
        for place in sorted(effects.written - {part.place}):
            leaves_total = any(move_together(study.effects(f), total.place, place) for f in study.writers(place))
            if leaves_total and effects.writes_to(place, "raise", "set"):
                yield place


def other_holders(study: Study, deployment: Deployment) -> Iterator[str]:
    """Besides the actors, every account that the contract could credit."""
    yield from (f"address({name})" for name in ("target", *(each.name for each in deployment.stand_ins)))
    yield from (q.read() for q in study.addresses if q.place)
    program, numbers = study.contract.program, set()
    for node in walk({"nodeType": "", "members": study.contract.members}, "Literal", "FunctionCall"):
        literal = node["arguments"][0] if node.get("kind") == "typeConversion" else node
        if type_string(node).startswith("address") and literal.get("kind") == "number":
            numbers.add(int(program.text_of(literal).replace("_", ""), 0))
    yield from (f"address({number})" for number in sorted(numbers - {0}))
