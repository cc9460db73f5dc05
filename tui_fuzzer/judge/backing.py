"""Whether a failure is a counterexample, a suspect, or only a wrong guess. docs/verdicts.md gives the rules."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from tui_fuzzer.judge.campaign import Observed
from tui_fuzzer.judge.shrink import accounts_in, leaves, numbers_in, with_arguments
from tui_fuzzer.judge.steps import NOBODY, Step, is_address
from tui_fuzzer.results import Status

_ORDINARY = (10**3, 10**4, 10**6, 10**9, 10**15, 10**18, 5 * 10**18, 10**21, 10**24)
_VARIANTS = 24
_MANY_CALLS = 20


class Standing(StrEnum):
    CERTAIN = "certain"
    """A standard, a built-in rule that surely applies, or what the user wrote or confirmed."""
    UNSURE = "unsure"
    """A built-in rule that is a guess for this contract."""
    PROPOSED = "proposed"
    """Solidity from the model."""
    STATED = "stated"
    """A claim that restates the contract's documentation or the user's rule, as the model read it."""
    SKETCHED = "sketched"
    """A guarantee in the model's own words, which no name or comment backs."""
    GUESSED = "guessed"


class Tenure(StrEnum):
    FRESH = "fresh"
    """A proposal, or a built-in property that has not held yet."""
    KEPT = "kept"
    """It held when it was kept."""
    USERS = "users"
    """The user wrote, edited or confirmed it."""


def is_proposal(standing: Standing, tenure: Tenure) -> bool:
    """Whether the model has just written it."""
    return tenure is Tenure.FRESH and standing not in (Standing.CERTAIN, Standing.UNSURE)


@dataclass(frozen=True)
class Circumstances:
    observed: Observed
    is_equality: bool
    is_rounding: bool
    is_innocent: bool
    always_fails: bool = False
    """Whether it fails on every ordinary call that was tried."""
    is_revert: bool = False
    """Whether it fails by something other than an assertion about the target."""
    is_inferred: bool = False


def is_plainly_wrong(standing: Standing, observed: Observed) -> bool:
    """A guess that ordinary calls often break is dropped without a closer look."""
    return standing is Standing.GUESSED and observed.ordinary_passes < max(10, 20 * observed.ordinary_failures)


def weigh(standing: Standing, tenure: Tenure, facts: Circumstances) -> tuple[Status, str]:
    if tenure is Tenure.KEPT:
        return _weigh_kept(standing, facts)
    if tenure is Tenure.USERS and facts.is_revert:
        return Status.BROKEN, "Plain forge fails it too."
    return _weigh_assertion(Standing.CERTAIN if tenure is Tenure.USERS else standing, facts)


def _weigh_kept(standing: Standing, facts: Circumstances) -> tuple[Status, str]:
    """A rare failure may only have been missed before. One on every ordinary call is new."""
    is_backed = standing is Standing.CERTAIN or (facts.always_fails and standing is not Standing.UNSURE)
    if facts.is_revert:
        return Status.BROKEN if is_backed else Status.SUSPECT, "It used to hold, and now reverts."
    status, evidence = _weigh_assertion(standing, facts)
    if is_backed and status is not Status.BROKEN:
        return Status.BROKEN, "It used to hold, and now fails for ordinary values."
    return (status, evidence) if status.failed else (Status.SUSPECT, "It used to hold, and now fails.")


def _weigh_assertion(standing: Standing, facts: Circumstances) -> tuple[Status, str]:
    passes, failures = facts.observed.ordinary_passes, facts.observed.ordinary_failures
    if standing is Standing.CERTAIN:
        return Status.BROKEN, "It fails, and the failure replays."
    if standing is Standing.UNSURE and facts.is_inferred and facts.observed.reached >= _MANY_CALLS:
        return Status.BROKEN, f"It held after {facts.observed.reached:,} calls, and fails after these."
    if standing is Standing.UNSURE:
        return Status.SUSPECT, "It fails, but the rule is only a guess for this contract."
    excuse = (
        "It misses only by rounding."
        if facts.is_rounding
        else "It fails only on an edge such as zero, paying oneself or a documented threshold."
    )
    is_excused = facts.is_rounding or facts.is_innocent
    if standing is Standing.SKETCHED:
        return (Status.INVALID, excuse) if facts.is_equality and is_excused else _weigh_sketch(facts)
    if standing is Standing.GUESSED:
        if is_excused or not facts.is_equality:
            return (
                Status.INVALID,
                f"An undocumented guess. {excuse if is_excused else 'Nothing says that it should hold.'}",
            )
        if failures:
            return (
                Status.SUSPECT,
                f"An undocumented guess, though it held on {passes:,} of {passes + failures:,} ordinary calls.",
            )
    if standing is Standing.PROPOSED and facts.is_equality and is_excused:
        return Status.SUSPECT, excuse
    if not passes:
        return (
            Status.SUSPECT,
            "It never held after an ordinary call of what breaks it, so it may be a wrong expectation.",
        )
    if standing is Standing.STATED and (passes < 4 * failures or (is_excused and facts.is_equality)):
        return (
            Status.SUSPECT,
            "It fails on many ordinary calls, so the sentence may have been misread. Accept it if it is right.",
        )
    return Status.BROKEN, "It holds for ordinary values and fails for these."


def _weigh_sketch(facts: Circumstances) -> tuple[Status, str]:
    passes, failures = facts.observed.ordinary_passes, facts.observed.ordinary_failures
    total = passes + failures
    # A wrong formula often holds in a first or empty state, so an equality must hold nearly always.
    if passes < (_MANY_CALLS if facts.is_equality else 1) * failures:
        return Status.INVALID, f"Ordinary calls break it ({failures:,} of {total:,}), so the guarantee is wrong."
    if passes >= _MANY_CALLS and not (failures or facts.is_rounding or facts.is_innocent):
        return Status.BROKEN, "It holds for ordinary values and fails for these."
    held = f"It held on {passes:,} of {total:,} ordinary calls."
    return Status.SUSPECT, f"The model's own guarantee, which no comment states. {held} Accept it if it is right."


def is_innocent_edge(step: Step) -> bool:
    """Shrinking has already tried ordinary values and distinct accounts, so an edge that is left is needed."""
    accounts = accounts_in(step)
    return 0 in numbers_in(step) or NOBODY in accounts or len(set(accounts)) < len(accounts)


def ordinary_variants(step: Step, accounts: Sequence[str]) -> list[Step]:
    """The same test with amounts from 1e3 to 1e24 and distinct accounts. Its flags stay as they were."""
    if not any(type(value) is int or is_address(value) for value in leaves(step.arguments)):
        return []
    dice = random.Random(0)

    def variant(uniform: int | None) -> Step:
        people = iter([*accounts] * len(list(leaves(step.arguments))))

        def ordinary(value: object) -> object:
            if isinstance(value, tuple):
                return tuple(map(ordinary, value))
            if type(value) is int:
                return uniform or dice.choice(_ORDINARY)
            return next(people) if is_address(value) else value

        # A narrow type keeps the last of these that fits.
        fitted = step
        for number in (100, 1000):
            fitted = with_arguments(fitted, [_filled(each, number) for each in step.arguments])
        return with_arguments(fitted, [ordinary(each) for each in step.arguments])

    return [variant(uniform) for uniform in (*_ORDINARY, *[None] * (_VARIANTS - len(_ORDINARY)))]


def _filled(value: object, number: int) -> object:
    if isinstance(value, tuple):
        return tuple(_filled(item, number) for item in value)
    return number if type(value) is int else value
