"""A test for each function that was seen to work, so that a change which makes it always revert is noticed."""

import re
from collections.abc import Iterable

from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.solidity.contract import Function
from tui_fuzzer.solidity.members import contracts_in, with_member
from tui_fuzzer.solidity.names import unused
from tui_fuzzer.templates import render

LIVENESS = "test_liveness_"


def has_own_effect(study: Study, function: Function) -> bool:
    effects = study.effects(function)
    return bool(effects.writes or effects.sends or study.inflows(function))


def with_liveness(builtins: str, signatures: Iterable[str]) -> str:
    names: set[str] = set()
    for signature in sorted(signatures):
        name = signature.partition("(")[0]
        names.add(unique_name := unused(name, names))
        test = render("builtins/liveness.j2", name=name, unique_name=unique_name, signature=signature)
        builtins = with_member(builtins, contracts_in(builtins)[-1], test)
    return builtins


def live_in(builtins: str) -> set[str]:
    return set(re.findall(r'canSucceed\(\s*"([\w$(),\[\]]+)"', builtins))
