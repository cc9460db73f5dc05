"""Calls that change nothing, and that a claim of some change therefore leaves out."""

from collections.abc import Callable

from tui_fuzzer.harness.arguments import Arguments
from tui_fuzzer.harness.decoding import Slot, slots_of
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.solidity.contract import Function


def paying_oneself(study: Study, function: Function, spelled: Callable[[Slot], str]) -> list[str]:
    """The condition in Solidity, if the function moves something between two accounts."""
    accounts = ["call.caller", *map(spelled, _slots(study, function, "account"))]
    effects = study.effects(function)
    is_transfer = any(len({write.target for write in effects.writes_to(place)}) > 1 for place in effects.written)
    return [f"{accounts[-1]} == {accounts[-2]}"] if is_transfer and len(accounts) > 1 else []


def zero_amounts(study: Study, function: Function, spelled: Callable[[Slot], str]) -> list[str]:
    amounts = [*map(spelled, _slots(study, function, "amount")), *(["call.value"] if function.abi.payable else [])]
    return [f"{amount} == 0" for amount in amounts]


def _slots(study: Study, function: Function, role: str) -> list[Slot]:
    arguments = Arguments(study, function)
    return [slot for slot in slots_of(function) if slot.type and arguments.role(slot.parameter, slot.path) == role]
