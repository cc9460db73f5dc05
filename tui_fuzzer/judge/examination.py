"""Runs the properties of one test contract and reaches a verdict on each."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from tui_fuzzer.foundry.forge_json import TestResult
from tui_fuzzer.foundry.scratch import Scratch
from tui_fuzzer.harness.model import Harness
from tui_fuzzer.judge.actions import Actions, discover
from tui_fuzzer.judge.artifacts import Artifacts
from tui_fuzzer.judge.backing import Standing, Tenure, is_proposal
from tui_fuzzer.judge.blockers import failed_asserts, with_blockers
from tui_fuzzer.judge.campaign import Campaign, NotDeployed, Observed, Tally
from tui_fuzzer.judge.cheating import Audit, Function
from tui_fuzzer.judge.driver import Driver
from tui_fuzzer.judge.investigation import Investigator, Verdict
from tui_fuzzer.judge.locating import Locator
from tui_fuzzer.judge.probes import read_probes
from tui_fuzzer.judge.sites import Site
from tui_fuzzer.judge.steps import SENDER, SUBJECT, Step
from tui_fuzzer.judge.survey import Survey
from tui_fuzzer.judge.testable import Testable
from tui_fuzzer.judge.wording import Catalogue, Names
from tui_fuzzer.results import CallCount, Status
from tui_fuzzer.solidity.ast import documentation
from tui_fuzzer.solidity.contract import Contract
from tui_fuzzer.text import counted, one_line, shorten

_INLINE_FAIL_ON_REVERT = re.compile(r"forge-config:\s*default\.invariant\.fail[-_]on[-_]revert\s*=\s*(true|false)")
_SHORTEST_CAMPAIGN = {"FOUNDRY_INVARIANT_RUNS": "1", "FOUNDRY_INVARIANT_DEPTH": "1"}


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
    tenure_of: Callable[[Testable], Tenure]
    fails_on_revert: bool
    """The project's setting for invariants."""
    calls: dict[str, CallCount] = field(default_factory=dict)

    def verdicts(self, testables: Sequence[Testable], always_explores: bool) -> Iterator[tuple[Testable, Verdict]]:
        settled = {each: verdict for each in testables if (verdict := self._by_defect(each))}
        settled |= self._cheating([each for each in testables if each not in settled])
        yield from settled.items()
        plain = [each for each in testables if each not in settled and each.form == "plain"]
        stateful = [each for each in testables if each not in settled and each.form != "plain"]
        if plain:
            yield from self._fuzzed(plain)
        if stateful or always_explores:
            yield from self._explored(stateful, always_explores)

    @cached_property
    def _investigator(self) -> Investigator:
        driver, catalogue = Driver.of(self.scratch, self.contract), Catalogue(self.survey.build)
        artifacts = Artifacts(self.scratch, self.survey, self.harness)
        return Investigator(driver, artifacts, catalogue, Audit(driver, artifacts, catalogue))

    @cached_property
    def _actions(self) -> Actions:
        return discover(self._investigator.driver, self.survey, self.contract, self.harness)

    @cached_property
    def _locator(self) -> Locator:
        return Locator(self._investigator.driver, self._investigator.artifacts)

    def _by_defect(self, testable: Testable) -> Verdict | None:
        defect = testable.defect
        if not defect or (defect.forge == "runs" and self.tenure_of(testable) is not Tenure.FRESH):
            return None
        if defect.forge == "fails":
            return self._failed_by_forge(testable, defect.text)
        return Verdict(Status.INVALID, defect.text)

    def _failed_by_forge(self, testable: Testable, why: str) -> Verdict:
        """For a failure that has no calls to replay."""
        tenure = self.tenure_of(testable)
        if tenure is Tenure.FRESH:
            return Verdict(Status.INVALID, why)
        is_guess = tenure is Tenure.KEPT and self.standing_of(testable) is Standing.UNSURE
        lead = "Plain forge fails it too." if tenure is Tenure.USERS else "It used to hold, and now forge fails it."
        return Verdict(Status.SUSPECT if is_guess else Status.BROKEN, f"{lead} {why}", (why,))

    def _cheating(self, testables: Sequence[Testable]) -> dict[Testable, Verdict]:
        """What a handler of the model's does counts against every property that it serves."""
        proposals = [each for each in testables if is_proposal(self.standing_of(each), self.tenure_of(each))]
        if not proposals:
            return {}
        audit, in_handlers = self._investigator.audit, ""
        if any(each.form != "plain" for each in proposals):
            own = [each for each in self._actions.foreign if each.contract.path in self.survey.own_files]
            objections = audit.objections([Function(each.address, each.abi, each.contract.node) for each in own])
            in_handlers = next(filter(None, objections), "")
        objections = audit.objections([Function(SUBJECT, each.abi, each.node) for each in proposals if each.abi])
        found = {
            each: objection or (in_handlers if each.form != "plain" else "")
            for each, objection in zip(proposals, objections, strict=True)
        }
        return {each: Verdict(Status.INVALID, objection) for each, objection in found.items() if objection}

    def _forge_results(self, testables: Sequence[Testable], runs: int) -> dict[str, TestResult]:
        names = [each.node["name"] for each in testables]
        ran = self.scratch.test(
            self.contract.name, only=names, env=_SHORTEST_CAMPAIGN, seed=self.effort.seed, fuzz_runs=runs
        )
        return {result.signature: result for result in ran if result.contract == self.contract.label}

    def _not_deployed(
        self, testables: Sequence[Testable], results: Mapping[str, TestResult]
    ) -> Iterator[tuple[Testable, Verdict]]:
        """`results` are forge's own, which show whether the fault is only in our way of deploying."""
        cause = self._investigator.why_not_deployed()
        early = next((results[each] for each in ("setUp()", "constructor()") if each in results), None)
        why = cause.text or f"setUp() did not finish ({shorten(one_line(early.reason if early else ''), 160)})."
        is_failure = early and early.status == "Failure" and cause.kind != "unrunnable"
        for each in testables:
            yield each, self._failed_by_forge(each, why) if is_failure else Verdict(Status.INVALID, why)

    def _fuzzed(self, testables: Sequence[Testable]) -> Iterator[tuple[Testable, Verdict]]:
        results = self._forge_results(testables, self.effort.runs)
        ran = {each: results[each.abi.signature] for each in testables if each.abi and each.abi.signature in results}
        if missing := [each for each in testables if each not in ran]:
            yield from self._not_deployed(missing, results)
        yield from ((each, self._by_result(each, result)) for each, result in ran.items())

    def _by_result(self, testable: Testable, result: TestResult) -> Verdict:
        abi = testable.abi
        assert abi
        if result.status == "Skipped":
            return Verdict(Status.UNEXERCISED, "It was skipped.")
        if result.passed:
            return _passed_fuzzing(testable, result, self.survey.sites)
        if abi.inputs and not result.counterexample:
            hint = "vm.assume rejected too many inputs. Use bound(value, low, high), and alice or bob for addresses."
            return self._failed_by_forge(testable, hint)
        step = Step.from_raw((SENDER, SUBJECT, result.counterexample or abi.selector), {abi.selector: abi.signature})
        return self._investigator.investigate(
            testable, self.standing_of(testable), self.tenure_of(testable), Observed(failure=[step])
        )

    def _explored(self, testables: Sequence[Testable], counts_calls: bool) -> Iterator[tuple[Testable, Verdict]]:
        actions, investigator = self._actions, self._investigator
        measures = any(self.standing_of(each) not in (Standing.CERTAIN, Standing.UNSURE) for each in testables)
        is_strict = any(map(self._fails_on_revert, testables))
        campaign = Campaign(self.harness.study, actions, testables, self.effort.focus, measures, is_strict)
        try:
            tally = campaign.run(investigator.driver, self.effort.runs, self.effort.seed)
        except NotDeployed:
            yield from self._not_deployed(testables, self._forge_results(testables, runs=1) if testables else {})
            return
        self.calls = tally.calls
        if counts_calls:
            self.calls = with_blockers(tally, self._locator, Names(investigator.catalogue, None))
        for testable, observed in zip(testables, tally.checks, strict=True):
            yield testable, self._by_campaign(testable, self.tenure_of(testable), observed, tally)
        for action, observed in zip(actions.foreign, tally.foreign, strict=True):
            inner = self.survey.handler_function(self.contract, action.contract, action.abi)
            if inner and (observed.failure or any(site.counts for site in inner.sites)):
                tenure = Tenure.USERS if is_strict else self.tenure_of(inner)
                yield inner, self._by_campaign(inner, tenure, observed, tally)

    def _fails_on_revert(self, testable: Testable) -> bool:
        if self.tenure_of(testable) is not Tenure.USERS or testable.is_rule:
            return False
        inline = _INLINE_FAIL_ON_REVERT.findall(f"{self.contract.doc}\n{documentation(testable.node)}")
        return inline[-1] == "true" if inline else self.fails_on_revert

    def _by_campaign(self, testable: Testable, tenure: Tenure, observed: Observed, tally: Tally) -> Verdict:
        if observed.failure:
            investigator = replace(self._investigator, handlers=self._actions.handlers)
            verdict = investigator.investigate(testable, self.standing_of(testable), tenure, observed)
            places = failed_asserts(verdict.failure.failed_assert, tally, self._locator) if verdict.failure else ""
            return replace(verdict, evidence=f"{verdict.evidence} {places}".strip())
        if not self._actions.signatures and tenure is not Tenure.FRESH and testable.form == "state":
            results = self._forge_results([testable], runs=1).values()
            if any(each.status == "Failure" for each in results):
                return self._failed_by_forge(testable, "The campaign has no function to call.")
        is_unreached_rule = tenure is Tenure.KEPT and testable.is_rule and not observed.reached
        if is_unreached_rule and (why := self._investigator.always_reverts(testable)):
            return Verdict(Status.SUSPECT, f"It used to hold, and now reverts before its assertion. {why}", (why,))
        has_succeeded = any(count.ok for count in tally.calls.values())
        if not has_succeeded and testable.form != "call" and any(site.counts for site in testable.sites):
            return Verdict(Status.UNEXERCISED, "No call to the target succeeded, so it only saw the first state.")
        return _passed(testable, observed.reached)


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
    if testable.defect:
        return Verdict(Status.UNEXERCISED, testable.defect.text)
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
