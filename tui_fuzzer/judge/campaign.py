"""One campaign that checks every stateful property of a test contract."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import Any

from eth_abi.abi import decode, encode

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.foundry.forge_json import TestResult
from tui_fuzzer.foundry.scratch import Verbosity
from tui_fuzzer.harness.arguments import Arguments
from tui_fuzzer.harness.decoding import slots_of
from tui_fuzzer.harness.handler import callable_functions, signature_of
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.judge.actions import Actions, template
from tui_fuzzer.judge.driver import Driver
from tui_fuzzer.judge.steps import NOBODY, Step
from tui_fuzzer.judge.testable import Testable
from tui_fuzzer.results import CallCount
from tui_fuzzer.solidity.abi import selector_of
from tui_fuzzer.solidity.contract import Function
from tui_fuzzer.text import one_line, shorten

DEPTH = 20
# A fixed number, so that a seed gives the same campaign on any machine.
_SHARDS = 4
_CAMPAIGN = (
    "((string,address,bytes,uint256[],uint256)[],(bytes,uint256,uint256)[],(bytes4,uint256,uint256,bool)[],"
    "address[],address[],uint256,uint256,uint256,bool,bool,bool)"
)
_TALLY = (
    "(uint256[],uint256[],uint256[],(uint256,uint256,bytes)[],uint256[],uint256[],(bytes32,uint256,bytes,bytes)[][])"
)
_MOMENTS = {"state": 0, "call": 1, "end": 2}
_ANY_ACTION = 2**32


class NotDeployed(Exception):
    """The test contract's `setUp` reverted."""


@dataclass
class Observed:
    """What a campaign saw of one property."""

    reached: int = 0
    failure: list[Step] = field(default_factory=list)
    ordinary_passes: int = 0
    ordinary_failures: int = 0
    """Both count calls with ordinary values to the function that made it fail."""


@dataclass(frozen=True)
class Revert:
    """One way in which a function reverted."""

    output: bytes
    count: int
    encoded_steps: bytes

    @property
    def steps(self) -> list[Step]:
        """Calls that end in it."""
        return _steps(self.encoded_steps, {})


@dataclass(frozen=True)
class Tally:
    checks: list[Observed]
    foreign: list[Observed]
    calls: dict[str, CallCount]
    reverts: dict[str, list[Revert]]
    """By signature: failed asserts, and every error before the function's first success."""


@dataclass(frozen=True)
class Campaign:
    study: Study
    actions: Actions
    checks: Sequence[Testable]
    focus: str | None = None
    """The name of a function to call most."""
    measures_ordinary: bool = False
    fails_on_revert: bool = False
    """Whether any revert of a function that the test itself aims at is a failure."""

    def run(self, driver: Driver, runs: int, seed: int) -> Tally:
        shares = [share for shard in range(_SHARDS) if (share := (runs + shard) // _SHARDS)]
        jobs = [driver.job(campaign=self.encoded(share, seed * _SHARDS + shard)) for shard, share in enumerate(shares)]
        return self.tally(driver.carry_out(jobs, Verbosity.QUIET))

    def encoded(self, runs: int, seed: int, stops_at_failure: bool = False) -> bytes:
        picked = [(signature, NOBODY, b"", list[int](), self._weight(signature)) for signature in self.actions.picked]
        foreign = [
            ("", each.address, *template(each.abi), self._weight(each.abi.signature)) for each in self.actions.foreign
        ]
        signatures = self.actions.signatures
        checks = [
            (
                Step.checking(each.abi).raw()[2],
                # A rule about a function that nothing calls has a moment that never comes.
                _MOMENTS[each.form] if not each.about or each.about in signatures else 3,
                signatures.index(each.about) if each.about in signatures else _ANY_ACTION,
            )
            for each in self.checks
            if each.abi
        ]
        shapes = [self._shape(function) for function in callable_functions(self.study)]
        people = (self.actions.senders, sorted(self.actions.handlers))
        limits = (seed, runs, DEPTH, self.measures_ordinary, stops_at_failure, self.fails_on_revert)
        return encode([_CAMPAIGN], [([*picked, *foreign], checks, shapes, *people, *limits)])

    def tally(self, results: Sequence[TestResult]) -> Tally:
        succeeded, reverted, reached, failures, passed, failed, reverts = zip(*map(_answer, results), strict=True)
        functions, width = callable_functions(self.study), len(self.actions.signatures)
        counts = zip(functions, _added(succeeded), _added(reverted), strict=True)
        calls = {signature_of(function): CallCount(ok, refused) for function, ok, refused in counts}
        signatures = {selector_of(each): each for each in self.actions.signatures}
        signatures |= {each.abi.selector: each.abi.signature for each in self.checks if each.abi}
        passes, misses, seen = _added(passed), _added(failed), []
        for index, count in enumerate(_added(reached)):
            seen.append(observed := Observed(count))
            if found := [shard[index] for shard in failures if shard[index][1]]:
                action, _, data = min(found, key=lambda failure: failure[1])
                observed.failure = _steps(data, signatures)
                if index < len(self.checks) and (abi := self.checks[index].abi):
                    observed.failure[-1] = Step.checking(abi)
                if action < width and self.measures_ordinary:
                    observed.ordinary_passes, observed.ordinary_failures = (
                        passes[index * width + action],
                        misses[index * width + action],
                    )
        by_function = dict(zip(calls, map(_merged, zip(*reverts, strict=True)), strict=True))
        return Tally(seen[: len(self.checks)], seen[len(self.checks) + len(self.actions.picked) :], calls, by_function)

    def _weight(self, signature: str) -> int:
        """What ends an owner's powers, or only takes a right away, needs few calls."""
        name = signature.partition("(")[0]
        if name == self.focus:
            return 4 * max(len(self.actions.signatures) // 2, 2)
        return 1 if re.match(r"renounce|transferOwnership|revokeRole", name) else 4

    def _shape(self, function: Function) -> tuple[bytes, int, int, bool]:
        arguments = Arguments(self.study, function)
        roles = [arguments.role(slot.parameter, slot.path) if slot.type else "" for slot in slots_of(function)]
        amounts, accounts = (
            sum(1 << index for index, role in enumerate(roles[:64]) if role == kind) for kind in ("amount", "account")
        )
        return selector_of(signature_of(function)), amounts, accounts, function.abi.changes_state


def _steps(data: bytes, signatures: dict[bytes, str]) -> list[Step]:
    return [Step.from_raw(raw, signatures) for raw in decode(["(address,address,bytes)[]"], data)[0]]


def _merged(shards: Sequence[Sequence[tuple[bytes, int, bytes, bytes]]]) -> list[Revert]:
    """The commonest first."""
    kinds: dict[bytes, Revert] = {}
    for kind, count, output, steps in chain(*shards):
        if count:
            known = kinds.get(kind) or Revert(output, 0, steps)
            kinds[kind] = replace(known, count=known.count + count)
    return sorted(kinds.values(), key=lambda each: -each.count)


def _added(shards: Sequence[Sequence[int]]) -> list[int]:
    return [sum(column) for column in zip(*shards, strict=True)]


def _answer(result: TestResult) -> Any:
    if result.reason.endswith("not deployed"):
        raise NotDeployed
    found = re.search(r"0x([0-9a-f]{64,})$", result.reason)
    if not found:
        raise FuzzerError(
            f"The campaign ended early: {shorten(one_line(result.reason), 200)}", "Narrow the run with --function."
        )
    return decode([_TALLY], bytes.fromhex(found[1]))[0]
