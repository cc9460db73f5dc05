"""Runs the kept properties against each mutant."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from eth_abi.abi import encode

from tui_fuzzer.foundry.confined import TimedOut
from tui_fuzzer.foundry.forge_json import TestResult
from tui_fuzzer.foundry.scratch import Scratch, Verbosity
from tui_fuzzer.judge.actions import discover
from tui_fuzzer.judge.campaign import Campaign, NotDeployed
from tui_fuzzer.judge.driver import Driver
from tui_fuzzer.judge.judge import Judge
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

    def run(self, numbers: Sequence[int]) -> None:
        switchable = [number for number in numbers if self.planted.switchable(number)]
        alone = [number for number in numbers if number not in switchable]
        while switchable:
            self.on_progress("compiling mutants")
            scratch, offsets = self.compile(self.planted.switched(switchable))
            if offsets is None:
                self.test(scratch, {number: number for number in switchable})
                break
            blamed = {number for offset in offsets for number in self.planted.at(switchable, offset)} or set(switchable)
            alone += sorted(blamed)
            switchable = [number for number in switchable if number not in blamed]
        for number in alone:
            self.on_progress(f"mutant {number} of {len(self.planted.mutants)}")
            self.run_alone(number)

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
                driver = Driver(scratch, kept.contract.label, has_setup=bool(kept.contract.function("setUp()")))
                self._explore(driver, kept, alive, runs, self.judge.effort.seed + stage)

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
        # New calls may find a real bug. That is no kill, if the real code can be told to fail on them too.
        is_switched = any(switches.values())
        originals = driver.replay([steps for _, _, steps in failures]) if is_switched else []
        for index, (number, name, _) in enumerate(failures):
            if not is_switched or originals[index].passed:
                self.kills[number].add(name)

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
        effort = self.judge.effort
        for number, switch in switches.items() if plain else ():
            env = {"FOUNDRY_BLOCK_COINBASE": f"0x{switch:040x}"}
            try:
                results = scratch.test(
                    kept.contract.name,
                    only=list(plain),
                    verbosity=Verbosity.QUIET,
                    env=env,
                    seed=effort.seed,
                    fuzz_runs=effort.runs,
                )
            except TimedOut:
                self.timeouts.add(number)
                continue
            self.kills[number].update(plain.get(each.name, SET_UP) for each in results if each.status == "Failure")


def _selecting(switch: int) -> bytes:
    return selector_of("coinbase(address)") + encode(["uint256"], [switch])
