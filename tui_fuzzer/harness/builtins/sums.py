"""Finds the totals that should equal the sum of some accounts' parts."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import product

from tui_fuzzer.harness.builtins.documentation import is_cumulative, is_said_to_be_current
from tui_fuzzer.harness.builtins.phases import closes, gates_of
from tui_fuzzer.harness.model import Deployment
from tui_fuzzer.harness.study.effects import Effects, Write
from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.harness.study.terms import declaration_of
from tui_fuzzer.solidity.ast import type_string, walk
from tui_fuzzer.solidity.contract import Function
from tui_fuzzer.solidity.names import hints


@dataclass(frozen=True)
class Sum:
    total: Quantity
    parts: tuple[Quantity, ...]
    certain: bool
    in_step: bool
    """Whether every function that writes one side writes the other."""


def is_summable(study: Study, quantity: Quantity) -> bool:
    """Whether we know all of its keys: accounts, or ids that the contract counts out."""
    if not (quantity.is_amount and quantity.place and len(quantity.keys) == 1):
        return False
    writes = [write for f in study.writers(quantity.place) for write in study.effects(f).writes_to(quantity.place)]
    keys = [write.target.operands[0] for write in writes if write.change != "lower" and write.keyed]
    if quantity.keys == ("address",):
        return not any(part.kind == "operation" and str(part.name).endswith("()") for key in keys for part in key.parts)
    counted = [key for key in keys if key.places and not key.has("argument") and not key.is_operation("keccak256()")]
    preset = (place for key in counted for place in key.places & study.set_at_deployment)
    starts = [declaration_of(study.contract.program, place) for place in preset]
    starts_low = all((variable.get("value") or {}).get("value") in ("0", "1") for variable in starts)
    return quantity.keys[0].startswith("uint") and bool(counted) and starts_low


def find_sums(study: Study) -> list[Sum]:
    totals = [q for q in study.quantities if q.is_amount and q.place and not q.keys and study.getter_of(q.place) is q]
    parts = [q for q in study.quantities if is_summable(study, q) and study.getter_of(q.place) is q]
    stored = [q for q in study.quantities if q.is_amount and q.place and study.getter_of(q.place) is q]
    pools = [each for each in stored if each.keys == ("uint256",)]
    shares = [each for each in stored if sorted(each.keys) == ["address", "uint256"]]
    pairs = [*product(totals, parts), *product(pools, shares)]
    found = [each for total, part in pairs if (each := _sum(study, total, part))]
    # Two ledgers often move together for a while. An exact partner explains why the other pairing is off.
    matched = {side for each in found if each.in_step for side in (each.total, *each.parts)}
    likely = [each for each in found if each.in_step or not {each.total, each.parts[0]} & matched]
    return list({(each.total, frozenset(each.parts)): each for each in likely}.values())


def move_together(effects: Effects, total: int | None, part: int | None) -> bool:
    return any(_alike(one, other) for one in effects.writes_to(total) for other in effects.writes_to(part))


def _alike(total: Write, part: Write) -> bool:
    if total.change == "set":
        return total.target in total.amount.parts and part.target in total.amount.parts
    is_same_way = part.change == total.change or (part.change, total.change) == ("set", "raise")
    return is_same_way and part.amount == total.amount


def _sum(study: Study, total: Quantity, part: Quantity) -> Sum | None:
    if not any(move_together(study.effects(f), total.place, part.place) for f in study.writers(total.place)):
        return None
    siblings = [study.getter_of(place) for place in dict.fromkeys(_siblings(study, total, part))]
    parts = (part, *(each for each in siblings if each and (not each.keys or is_summable(study, each))))
    if len(parts) <= len(siblings) or (siblings and total.keys):
        return None
    places = {each.place for each in parts}
    writers = dict.fromkeys(function for place in (total.place, *places) for function in study.writers(place))
    if any(_has_another_meaning(study, function, total, places) for function in writers):
        return None
    forked = [write for function in writers for write in _forked(study.effects(function), total.place, places)]
    if any(write.change != "lower" for write in forked):
        return None
    lopsided = [function for function in writers if _is_lopsided(study.effects(function), total, places)]
    if not lopsided:
        return Sum(total, parts, certain=not forked, in_step=True)
    if is_cumulative(total) or is_cumulative(part) or _is_frozen(study, total, lopsided):
        return None
    ever_falls = any(study.effects(f).writes_to(total.place, "lower", "set") for f in study.writers(total.place))
    if not ever_falls and not is_said_to_be_current(total):
        # Most likely a running count of all that ever came in, unless its name says what is there now.
        return (
            Sum(total, parts, False, False)
            if hints(total.name, "supply|stake|staked|locked|share|debt|balance")
            else None
        )
    is_total = hints(total.name, "total|sum|supply|outstanding") or is_said_to_be_current(total)
    return Sum(total, parts, certain=is_total, in_step=False)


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


def _forked(effects: Effects, total: int | None, parts: set[int | None]) -> Iterator[Write]:
    """Writes whose counterpart is in another branch, as when one total counts two ledgers, or a part of one."""
    own, others = effects.writes_to(total), [write for write in effects.writes if write.place in parts]
    pairs = [(one, other) for one, other in product(own, others) if _alike(one, other)]
    matched = {write for one, other in pairs if one.branch == other.branch for write in (one, other)}
    return (write for pair in pairs for write in pair if write not in matched)


def _is_frozen(study: Study, total: Quantity, lopsided: list[Function]) -> bool:
    """What a campaign raised stays on record while it is refunded."""
    raisers = [each for each in study.writers(total.place) if study.effects(each).writes_to(total.place, "raise")]
    shared = {gate for each in raisers for gate in gates_of(study, each)}
    comes_later = all(set(gates_of(study, each)) - shared for each in lopsided)
    return comes_later and all(closes(study, each) for each in raisers)


def _is_lopsided(effects: Effects, total: Quantity, parts: set[int | None]) -> bool:
    changes = {write.change for write in effects.writes if write.place in parts}
    is_transfer = "lower" in changes and len(changes) > 1
    return not is_transfer and bool(changes) != bool(effects.writes_to(total.place))


def _has_another_meaning(study: Study, function: Function, total: Quantity, parts: set[int | None]) -> bool:
    """Whether the function shows, by design, that the total is not just the sum of these parts."""
    effects = study.effects(function)
    own = effects.writes_to(total.place)
    others = [write for write in effects.writes if write.place not in parts and write.place != total.place]
    if any(
        write.target == write.amount or (write.change == "set" and write.target not in write.amount.parts)
        for write in own
    ):
        return True
    if own and effects.written & parts:
        # A fee or a rate stands between them, and goes to some other account of the contract's.
        together = any(move_together(effects, total.place, place) for place in parts)
        return not together and bool(effects.takes or any(write.change == "raise" for write in others))
    if own:
        is_payout = all(write.change == "lower" for write in own) and not study.is_privileged(function)
        return any(write.keyed for write in others) or not is_payout
    if not _is_lopsided(effects, total, parts):
        return False
    amounts = {write.amount for write in effects.writes if write.place in parts}
    is_counted_elsewhere = any(write.change == "raise" and write.amount in amounts for write in others)
    return is_counted_elsewhere or any(total.place in term.places for term in effects.terms)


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
