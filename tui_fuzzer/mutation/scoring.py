"""Runs the kept properties against each mutant."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from eth_abi.abi import encode

from tui_fuzzer.foundry.confined import TimedOut
from tui_fuzzer.foundry.forge_json import TestResult
from tui_fuzzer.foundry.scratch import Scratch, Verbosity
from tui_fuzzer.judge.actions import discover
from tui_fuzzer.judge.campaign import Campaign, NotDeployed
from tui_fuzzer.judge.driver import Driver
from tui_fuzzer.judge.judge import Judge
from tui_fuzzer.judge.steps import Step
from tui_fuzzer.judge.survey import Survey
from tui_fuzzer.judge.testable import Testable
from tui_fuzzer.mutation.plant import Planted
from tui_fuzzer.solidity.abi import selector_of
from tui_fuzzer.solidity.contract import Contract

SET_UP = "setUp"

# Most mutants fall at once, so a short campaign comes first. Both are shares of --fuzz-runs.
_STAGES = (1 / 64, 1 / 12)


@dataclass(frozen=True)
class Kept:
    """The properties of one test contract that hold on the real target."""

    survey: Survey
    contract: Contract
    testables: Sequence[Testable]


@dataclass(frozen=True)
class _Failure:
    kept: Kept
    mutant: int
    name: str
    steps: Sequence[Step]


@dataclass
class Trial:
    judge: Judge
    planted: Planted
    kept: Sequence[Kept]
    focus_of: Callable[[int], str | None]
    """The function through which a mutant is best reached."""
    on_progress: Callable[[str], object] = lambda _: None
    kills: dict[int, set[str]] = field(default_factory=dict)
    """For each mutant that compiled, the properties that it failed."""
    timeouts: set[int] = field(default_factory=set)
    _unconfirmed: list[_Failure] = field(default_factory=list)
    """Kills whose calls have yet to be tried on the real code."""

    def run(self, numbers: Sequence[int]) -> None:
        switchable = [number for number in numbers if self.planted.switchable(number)]
        alone = [number for number in numbers if number not in switchable]
        while switchable:
            self.on_progress("compiling mutants")
            scratch, offsets = self.compile(self.planted.switched(switchable))
            if offsets is None and all(Driver.of(scratch, each.contract).deploys() for each in self.kept):
                self.test(scratch, {number: number for number in switchable})
                break
            blamed = {number for offset in offsets or () for number in self.planted.at(switchable, offset)}
            blamed = blamed or set(switchable)
            alone += sorted(blamed)
            switchable = [number for number in switchable if number not in blamed]
        for number in alone:
            self.on_progress(f"mutant {number} of {len(self.planted.mutants)}")
            self.run_alone(number)
        if self._unconfirmed:
            self._confirm(self.compile(self.planted.source)[0])

    def run_alone(self, number: int) -> None:
        scratch, offsets = self.compile(self.planted.alone(number))
        if offsets is None:
            self.test(scratch, {number: 0})

    def compile(self, source: str) -> tuple[Scratch, list[int] | None]:
        """Where in `source` the errors are, or None if there are none."""
        path = self.judge.harness.deployment.target.path
        scratch, errors = self.judge.compile_altered([each.survey for each in self.kept], {path: source})
        return scratch, [error.start for error in errors if error.file == path] if errors else None

    def test(self, scratch: Scratch, switches: Mapping[int, int]) -> None:
        """`switches` gives the setting that selects each mutant."""
        self.kills.update({number: set() for number in switches})
        for stage, share in enumerate(_STAGES):
            runs = max(2, round(self.judge.effort.runs * share))
            alive = {
                number: switch
                for number, switch in switches.items()
                if not self.kills[number] and number not in self.timeouts
            }
            self.on_progress(f"testing {len(alive)} mutants")
            for kept in self.kept:
                if not stage:
                    self._fuzz(scratch, kept, alive)
                self._explore(Driver.of(scratch, kept.contract), kept, alive, runs, self.judge.effort.seed + stage)
            if any(switches.values()):
                self._confirm(scratch)

    def _confirm(self, original: Scratch) -> None:
        """New calls may find a real bug. That is no kill, since the real code fails on them too."""
        for kept in self.kept:
            failures = [each for each in self._unconfirmed if each.kept is kept]
            replays = Driver.of(original, kept.contract).replay([each.steps for each in failures])
            for each, replay in zip(failures, replays, strict=True):
                if not replay.passed:
                    self.kills[each.mutant].discard(each.name)
        self._unconfirmed = []

    def _explore(self, driver: Driver, kept: Kept, switches: Mapping[int, int], runs: int, seed: int) -> None:
        checks = [each for each in kept.testables if each.form in ("state", "call", "end")]
        if not (checks and switches):
            return
        actions = discover(driver, kept.survey, kept.contract, self.judge.harness)
        campaigns = {n: Campaign(self.judge.harness.study, actions, checks, self.focus_of(n)) for n in switches}
        jobs = {
            n: driver.job(campaign=each.encoded(runs, seed, stops_at_failure=True), prelude=_selecting(switches[n]))
            for n, each in campaigns.items()
        }
        failures = []
        for number, result in self._results(driver, jobs):
            try:
                tally = campaigns[number].tally([result])
            except NotDeployed:
                self.kills[number].add(SET_UP)
                continue
            failures += [
                (number, each.name, seen.failure)
                for each, seen in zip(checks, tally.checks, strict=True)
                if seen.failure
            ]
            handlers = zip(actions.foreign, tally.foreign, strict=True)
            failures += [
                (number, f"{each.contract.name}.{each.abi.name}", seen.failure)
                for each, seen in handlers
                if seen.failure
            ]
        for number, name, steps in failures:
            self.kills[number].add(name)
            self._unconfirmed.append(_Failure(kept, number, name, steps))

    def _results(self, driver: Driver, jobs: Mapping[int, bytes]) -> Iterator[tuple[int, TestResult]]:
        numbers = list(jobs)
        try:
            yield from zip(numbers, driver.carry_out(list(jobs.values()), Verbosity.QUIET), strict=True)
        except TimedOut:
            self.timeouts.update(numbers if len(numbers) == 1 else ())
            for half in (numbers[::2], numbers[1::2]) if len(numbers) > 1 else ():
                yield from self._results(driver, {number: jobs[number] for number in half})

    def _fuzz(self, scratch: Scratch, kept: Kept, switches: Mapping[int, int]) -> None:
        plain = {each.node["name"]: each.name for each in kept.testables if each.form == "plain"}
        # The switches cost gas, so a test of a gas budget may fail with no mutant selected.
        if plain and any(switches.values()):
            with suppress(TimedOut):
                unfit = self._failing(scratch, kept, list(plain), switch=0)
                plain = {function: name for function, name in plain.items() if function not in unfit}
        for number, switch in switches.items() if plain else ():
            try:
                failing = self._failing(scratch, kept, list(plain), switch)
                self.kills[number].update(plain.get(function, SET_UP) for function in failing)
            except TimedOut:
                self.timeouts.add(number)

    def _failing(self, scratch: Scratch, kept: Kept, functions: list[str], switch: int) -> set[str]:
        results = scratch.test(
            kept.contract.name,
            only=functions,
            verbosity=Verbosity.QUIET,
            env={"FOUNDRY_BLOCK_COINBASE": f"0x{switch:040x}"},
            seed=self.judge.effort.seed,
            fuzz_runs=self.judge.effort.runs,
        )
        return {each.name for each in results if each.status == "Failure"}


def _selecting(switch: int) -> bytes:
    return selector_of("coinbase(address)") + encode(["uint256"], [switch])
