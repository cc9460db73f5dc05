"""The part of the built-in properties that rests on running them. The file itself is the record of it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from tui_fuzzer.files import digest
from tui_fuzzer.harness.handler import signature_of
from tui_fuzzer.harness.model import RESTATEMENT_MARK
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.results import CallCount
from tui_fuzzer.solidity.members import contracts_in, members_of, with_member, without
from tui_fuzzer.solidity.names import unused
from tui_fuzzer.templates import render

LIVENESS = "test_liveness_"

_LEFT_OUT = "// Left out, as it misreads this version ({}) of the code: "
_FEWEST_SUCCESSES = 5
_MOST_REVERTS_PER_SUCCESS = 20


@dataclass(frozen=True)
class Observed:
    live: frozenset[str] = frozenset()
    """The signatures that get a liveness test, so that a change which makes one always revert is noticed."""
    misread: frozenset[str] = frozenset()
    """The names of restatements that do not compile, or fail on the very code that they were read from."""

    @classmethod
    def recorded_in(cls, builtins: str, study: Study, rules: str) -> "Observed":
        """`rules` is the file as it is generated, before anything is observed."""
        live = set(re.findall(r'canSucceed\(\s*"([\w$(),\[\]]+)"', builtins)) & set(map(signature_of, study.changers))
        misread = re.findall(rf"{re.escape(_left_out(study, rules))}([\w$]+)", builtins)
        return cls(frozenset(live), frozenset(misread))

    def applied_to(self, rules: str, study: Study) -> str:
        builtins = rules
        names: set[str] = set()
        for signature in sorted(self.live):
            name = signature.partition("(")[0]
            names.add(unique_name := unused(name, names))
            values = {"name": name, "unique_name": unique_name, "signature": signature, "mark": RESTATEMENT_MARK}
            builtins = with_member(builtins, contracts_in(builtins)[-1], render("builtins/liveness.j2", **values))
        builtins = without(builtins, [member for member in members_of(builtins) if member.name in self.misread])
        return builtins + "".join(f"{_left_out(study, rules)}{name}\n" for name in sorted(self.misread))


def restatements_at(builtins: str, lines: Sequence[int]) -> frozenset[str]:
    marked = (member for member in members_of(builtins) if RESTATEMENT_MARK in member.text)
    return frozenset(member.name for member in marked if any(map(member.has_line, lines)))


def often_successful(study: Study, calls: Mapping[str, CallCount], known: frozenset[str]) -> frozenset[str]:
    """Only these get a liveness test, so that its own short search is sure to find a way."""

    def is_often(signature: str, count: CallCount) -> bool:
        # One that is already there has a lower bar, so that the file does not change with the seed.
        most_reverts = count.ok * _MOST_REVERTS_PER_SUCCESS * (2 if signature in known else 1)
        return count.ok >= _FEWEST_SUCCESSES and count.reverted < most_reverts

    effective = (f for f in study.changers if study.effects(f).writes or study.effects(f).sends or study.inflows(f))
    return frozenset(each for each in map(signature_of, effective) if is_often(each, calls.get(each, CallCount())))


def _left_out(study: Study, rules: str) -> str:
    """A changed contract or rule gets another try. A wrapper's text does not count, since its stamp comes and goes."""
    sources = (text for path, text in sorted(study.contract.program.sources.items()) if "/fuzz/" not in path)
    return _LEFT_OUT.format(digest("".join("".join([*sources, rules]).split()))[:8])
