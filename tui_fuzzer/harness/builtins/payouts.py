"""Finds where a stranger could take what is not its own: the contract's funds, or another account's balance."""

from collections.abc import Iterator
from dataclasses import dataclass

from tui_fuzzer.harness.builtins.confidence import Confidence, Exemption, Unchecked
from tui_fuzzer.harness.builtins.documentation import why_named_open, why_open, why_perhaps_open
from tui_fuzzer.harness.study.effects import Effects, Payment
from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.harness.study.terms import COMPARISONS, SENDER, VALUE, Term
from tui_fuzzer.harness.values import Values
from tui_fuzzer.solidity.contract import Function


@dataclass(frozen=True)
class Payout:
    function: Function
    confidence: Confidence
    prices: tuple[str, ...]
    """Solidity for what it charges in other assets than it pays. What costs nothing is a gift."""
    may_be_paid_for: bool
    """Whether the caller may pay someone other than the contract."""


def find_payouts(study: Study, functions: list[Function], has_other_assets: bool) -> Iterator[Payout | Unchecked]:
    """Functions that pay whomever the caller likes: an amount that it names, all there is, or another's entry."""
    for function in (each for each in functions if not study.is_privileged(each)):
        effects = study.effects(function)
        is_chosen = any(_is_chosen(send, effects) for send in effects.sends)
        if not (is_chosen or _pays_anothers_entry(study, function)):
            continue
        claim = f"that a stranger gets nothing for free from {function.abi.name}"
        prices = [Values(study, function).before_the_call(each) for each in prices_of(study, function)]
        if reason := _why_gives(study, function):
            yield Unchecked(claim, reason)
        elif has_other_assets and study.charges(function):
            yield Unchecked(claim, "it may be paid with something that the harness does not count")
        elif not all(price and price.type in ("uint256", "") for price in prices):
            yield Unchecked(claim, "it charges a price that may be zero")
        else:
            is_sure = is_chosen and (_draws_on_own_entry(effects) or not why_perhaps_open(function))
            is_sure = is_sure and not _is_loan(effects)
            codes = tuple(price.code for price in prices if price and price.type)
            confidence = Confidence.CERTAIN if is_sure else Confidence.GUESS
            yield Payout(function, confidence, codes, bool(prices) or effects.hands_on_caller)


def prices_of(study: Study, function: Function) -> list[Term]:
    """What it charges in one asset, if it pays out another."""
    effects = study.effects(function)
    prices = []
    for charge in study.charges(function):
        if all(send.asset == charge.asset for send in effects.sends):
            continue
        if charge.amount != VALUE:
            prices.append(charge.amount)
            continue
        for check in (each for each in effects.conditions if VALUE in each.parts):
            is_plain = check.is_operation(*COMPARISONS) and VALUE in check.operands
            prices.append(check.operand_other_than(VALUE) if is_plain else check)
    return prices


def _why_gives(study: Study, function: Function) -> str:
    """Why it may pay anyone by design. Words do not excuse a function that draws on the caller's own balance."""
    effects = study.effects(function)
    if _draws_on_own_entry(effects):
        return ""
    if _is_rationed(effects):
        return "it allows each account a ration"
    return why_open(function) or why_named_open(function)


def why_profits(study: Study, function: Function) -> str:
    """Why anyone may come out of it ahead, as from a bounty or a liquidation. Empty if nothing shows that."""
    effects = study.effects(function)
    pays_caller = effects.may_pay or any(send.party.kind in ("sender", "argument") for send in effects.sends)
    if not pays_caller or study.is_privileged(function):
        return ""
    return _why_gives(study, function) or ("" if _draws_on_own_entry(effects) else why_perhaps_open(function))


def _is_chosen(send: Payment, effects: Effects) -> bool:
    debited = {key for write in effects.writes if write.change == "lower" for key in write.target.operands}
    # Anyone may have an account paid what the books say that it is due.
    entitled = {
        key for term in (send.amount, *effects.conditions) for part in term.parts if part.place for key in part.operands
    }
    is_anyone = send.party == SENDER or (send.party.kind == "argument" and send.party not in debited | entitled)
    is_pot = any(not write.keyed for write in effects.writes_to(send.amount.place, "lower")) and not effects.guards[1:]
    return is_anyone and (send.amount.kind == "argument" or send.amount.has("balance") or is_pot)


def _pays_anothers_entry(study: Study, function: Function) -> bool:
    """As a `cancel(id)` does that refunds its caller, and never asks whose the deposit was."""
    effects = study.effects(function)
    may_be_earned = any(each.has("sender") or each.has("time") for each in (*effects.conditions, *effects.branches))
    if may_be_earned or effects.hands_on_caller or study.charges(function):
        return False
    entries = [send.amount for send in effects.sends if send.party == SENDER and send.amount.place]
    named = [entry for entry in entries if entry.has("argument") and not entry.has("sender")]
    funders = (study.effects(each) for entry in named for each in study.writers(entry.place) if study.inflows(each))
    return any(SENDER in (write.amount, *write.target.operands) for each in funders for write in each.writes)


def _own_entries(terms: list[Term]) -> set[Term]:
    return {part for term in terms for part in term.parts if part.place and SENDER in part.operands}


def _draws_on_own_entry(effects: Effects) -> bool:
    return any(write.change == "lower" and SENDER in write.target.operands for write in effects.writes)


def _is_rationed(effects: Effects) -> bool:
    """Whether all that it asks about the caller is how much it has had, or when it last came."""
    asked = _own_entries(effects.conditions)
    noted = {write.target for write in effects.writes if write.change == "raise" or write.amount.has("time")}
    return bool(asked) and asked <= noted


def _is_loan(effects: Effects) -> bool:
    return any(write.change == "raise" and write.keyed for write in effects.writes) and not effects.lowers_anything


def takers_by_design(study: Study, functions: list[Function], quantity: Quantity) -> Iterator[Exemption]:
    """Those of the functions with which anyone may lower another account's quantity."""
    for function in (each for each in functions if not study.is_privileged(each)):
        if reason := _why_takes(study, function, quantity):
            yield Exemption(function, reason)


def _why_takes(study: Study, function: Function, quantity: Quantity) -> str:
    effects = study.effects(function)
    writes = [write for write in effects.writes if write.place in quantity.reads and write.change != "raise"]
    debits = [write for write in writes if SENDER not in write.target.operands]
    if not (debits or (effects.opaque and not quantity.reads and function.abi.inputs)):
        return ""
    holders = {key for write in debits for key in write.target.operands}
    if study.charges(function) and (not debits or any(write.change == "lower" for write in debits)):
        return "the caller pays for it"
    if any(send.party in holders for send in effects.sends):
        return "it pays that account"
    deadlines = [each for each in effects.conditions if each.has("time")]
    is_own_deadline = any(part.place and part.operands for each in deadlines for part in each.parts)
    if is_own_deadline or (deadlines and not any(write.amount.kind == "argument" for write in debits)):
        return "it collects what has fallen due"
    # "Anyone can burn what they were allowed to" is kept by an allowance, which a stranger lacks.
    is_by_allowance = any(len(entry.operands) > 1 for entry in _own_entries(effects.terms))
    return "" if is_by_allowance else why_open(function) or why_named_open(function)
