"""Runs the properties of one test contract and reaches a verdict on each."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from tui_fuzzer.foundry.forge_json import TestResult
from tui_fuzzer.foundry.scratch import Scratch
from tui_fuzzer.harness.model import Harness
from tui_fuzzer.judge.actions import discover
from tui_fuzzer.judge.backing import Standing
from tui_fuzzer.judge.campaign import Campaign, NotDeployed, Observed
from tui_fuzzer.judge.driver import Driver
from tui_fuzzer.judge.investigation import Investigator, Verdict
from tui_fuzzer.judge.probes import read_probes
from tui_fuzzer.judge.sites import Site
from tui_fuzzer.judge.steps import SENDER, SUBJECT, Step
from tui_fuzzer.judge.survey import Survey
from tui_fuzzer.judge.testable import Testable
from tui_fuzzer.judge.wording import Catalogue
from tui_fuzzer.results import CallCount, Status
from tui_fuzzer.solidity.contract import Contract
from tui_fuzzer.text import counted


@dataclass(frozen=True)
class Effort:
    runs: int
    seed: int
    focus: str | None = None


@dataclass
class Examination:
    scratch: Scratch
    harness: Harness
    survey: Survey
    contract: Contract
    effort: Effort
    standing_of: Callable[[Testable], Standing]
    calls: dict[str, CallCount] = field(default_factory=dict)

    @property
    def driver(self) -> Driver:
        return Driver.of(self.scratch, self.contract)

    def verdicts(self, testables: Sequence[Testable], always_explores: bool) -> Iterator[tuple[Testable, Verdict]]:
        yield from ((each, Verdict(Status.INVALID, each.defect)) for each in testables if each.defect)
        plain = [each for each in testables if not each.defect and each.form == "plain"]
        stateful = [each for each in testables if not each.defect and each.form != "plain"]
        if plain:
            yield from self._fuzzed(plain)
        if stateful or always_explores:
            yield from self._explored(stateful)

    def _fuzz(self, testables: Sequence[Testable]) -> dict[str, TestResult]:
        names = [each.node["name"] for each in testables]
        ran = self.scratch.test(self.contract.name, only=names, seed=self.effort.seed, fuzz_runs=self.effort.runs)
        return {result.signature: result for result in ran if result.contract == self.contract.label}

    def _investigator(self, handlers: Collection[str] = ()) -> Investigator:
        return Investigator(self.driver, self.survey, Catalogue(self.survey.build), handlers, self.harness.study)

    def _fuzzed(self, testables: Sequence[Testable]) -> Iterator[tuple[Testable, Verdict]]:
        results, investigator = self._fuzz(testables), self._investigator()
        for testable in testables:
            assert testable.abi
            signature = testable.abi.signature
            if not (result := results.get(signature)):
                yield testable, investigator.why_not_deployed()
            elif result.status == "Skipped":
                yield testable, Verdict(Status.UNEXERCISED, "It was skipped.")
            elif result.passed:
                yield testable, _passed_fuzzing(testable, result, self.survey.sites)
            elif testable.abi.inputs and not result.counterexample:
                hint = (
                    "vm.assume rejected too many inputs. Use bound(value, low, high), and alice or bob for addresses."
                )
                yield testable, Verdict(Status.INVALID, hint)
            else:
                step = Step.from_raw(
                    (SENDER, SUBJECT, result.counterexample or testable.abi.selector),
                    {testable.abi.selector: signature},
                )
                yield testable, investigator.investigate(testable, self.standing_of(testable), Observed(failure=[step]))

    def _explored(self, testables: Sequence[Testable]) -> Iterator[tuple[Testable, Verdict]]:
        actions = discover(self.driver, self.survey, self.contract, self.harness)
        investigator = self._investigator(actions.handlers)
        measures = any(self.standing_of(each) not in (Standing.CERTAIN, Standing.UNSURE) for each in testables)
        try:
            tally = Campaign(self.harness.study, actions, testables, self.effort.focus, measures).run(
                self.driver, self.effort.runs, self.effort.seed
            )
        except NotDeployed:
            verdict = investigator.why_not_deployed()
            yield from ((each, verdict) for each in testables)
            return
        self.calls = tally.calls
        succeeded = sum(count.ok for count in tally.calls.values())
        watched = list(zip(testables, tally.checks, strict=True))
        for action, observed in zip(actions.foreign, tally.foreign, strict=True):
            inner = self.survey.handler_function(self.contract, action.contract, action.abi)
            if inner and (observed.failure or any(site.counts for site in inner.sites)):
                watched.append((inner, observed))
        for testable, observed in watched:
            if observed.failure:
                yield testable, investigator.investigate(testable, self.standing_of(testable), observed)
            elif not succeeded and testable.form != "call" and any(site.counts for site in testable.sites):
                yield (
                    testable,
                    Verdict(Status.UNEXERCISED, "No call to the target succeeded, so it only saw the first state."),
                )
            else:
                yield testable, _passed(testable, observed.reached)


def _passed_fuzzing(testable: Testable, result: TestResult, sites: Mapping[int, Site]) -> Verdict:
    probed = read_probes(result.logs)
    counted_ids = [site.id for site in testable.sites if site.counts]
    reached = max((probed.passed[each] for each in counted_ids), default=0)
    # A rule ignores a revert of the target, even one among an assertion's arguments.
    swallowed = (probed.entered - probed.passed).keys() & {
        key for key, site in sites.items() if site.kind == "assertion"
    }
    if swallowed and not testable.is_rule:
        return Verdict(Status.UNEXERCISED, "A try or an expectRevert swallowed a failing assertion. Assert outside it.")
    has_succeeded = any(probed.passed[site.id] for site in testable.sites if site.kind == "success")
    if reached and testable.may_swallow and not has_succeeded:
        return Verdict(Status.UNEXERCISED, "Every call that it made reverted. Fund the caller and bound the inputs.")
    return _passed(testable, min(reached, max(result.runs, 1)))


def _passed(testable: Testable, reached: int) -> Verdict:
    if not testable.touches_target:
        return Verdict(Status.UNEXERCISED, "It never calls the target.")
    assertions = [site for site in testable.sites if site.kind != "success"]
    if not assertions:
        return Verdict(Status.UNEXERCISED, "It asserts nothing that could fail it. Add an assertion outside any try.")
    if not any(site.counts for site in assertions):
        return Verdict(Status.UNEXERCISED, "Its assertion is true whatever the target does.")
    if not reached:
        return Verdict(Status.UNEXERCISED, "Its assertion was never reached.")
    return Verdict(Status.HOLDS, f"Checked {counted(reached, 'time')}.")
