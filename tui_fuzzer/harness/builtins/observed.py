"""The built-in properties that rest on a campaign: a function that often succeeded must go on succeeding."""

from collections.abc import Mapping

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.foundry.formatting import formatted
from tui_fuzzer.harness.handler import signature_of
from tui_fuzzer.harness.model import RESTATEMENT_MARK
from tui_fuzzer.harness.properties import Properties
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.results import CallCount
from tui_fuzzer.solidity.names import unused
from tui_fuzzer.templates import render

LIVENESS = "test_liveness_"

_FEWEST_SUCCESSES = 5
_MOST_REVERTS_PER_SUCCESS = 20


def liveness_tests(study: Study, calls: Mapping[str, CallCount], cancel: CancelToken) -> Properties:
    names: set[str] = set()
    tests = []
    for signature in sorted(_often_successful(study, calls)):
        name = signature.partition("(")[0]
        names.add(unique_name := unused(name, names))
        values = {"name": name, "unique_name": unique_name, "signature": signature, "mark": RESTATEMENT_MARK}
        tests.append(render("builtins/liveness.j2", **values))
    (text,) = formatted(["contract Liveness {\n" + "\n".join(tests) + "}\n"], cancel)
    return Properties(text, "Liveness")


def _often_successful(study: Study, calls: Mapping[str, CallCount]) -> set[str]:
    """Only these get a liveness test, so that its own short search is sure to find a way."""

    def is_often(count: CallCount) -> bool:
        return count.ok >= _FEWEST_SUCCESSES and count.reverted < count.ok * _MOST_REVERTS_PER_SUCCESS

    effective = (f for f in study.changers if study.effects(f).writes or study.effects(f).sends or study.inflows(f))
    return {each for each in map(signature_of, effective) if is_often(calls.get(each, CallCount()))}
