"""From a failing input to a verdict: replay it, find whose fault it is, shrink it, and weigh it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from tui_fuzzer.foundry.traces import CHEATCODES, Frame
from tui_fuzzer.harness.builtins.documentation import has_stated_threshold
from tui_fuzzer.judge.artifacts import Artifacts
from tui_fuzzer.judge.backing import (
    Circumstances,
    Standing,
    Tenure,
    is_innocent_edge,
    is_plainly_wrong,
    is_proposal,
    ordinary_variants,
    weigh,
)
from tui_fuzzer.judge.calls import CONSOLE, calls_of_last_step, changes_made, lasting_prank, repeats
from tui_fuzzer.judge.campaign import Observed
from tui_fuzzer.judge.cheating import Audit
from tui_fuzzer.judge.driver import Driver, Replay
from tui_fuzzer.judge.inventions import StubInquiry, mocked_answer
from tui_fuzzer.judge.refusals import refusal_behind
from tui_fuzzer.judge.shrink import accounts_in, shrink, substituted, with_arguments
from tui_fuzzer.judge.steps import SUBJECT, Step
from tui_fuzzer.judge.story import tell
from tui_fuzzer.judge.testable import Testable
from tui_fuzzer.judge.triage import FAILED_ASSERT, Cause, misses_by_rounding, refused, triage
from tui_fuzzer.judge.wording import PLAIN_ACCOUNTS, Catalogue, Names
from tui_fuzzer.results import Status
from tui_fuzzer.solidity.abi import selector_of

_FORGE_ACCOUNTS = (CHEATCODES, CONSOLE, "0x4e59b44847b379578588920ca78fbf26c0b4956c")
_LAST_PRECOMPILE = 0x100
_OUTSIDER = f"0x{0xD00DAD:040x}"
_SHARED_SELECTORS = (FAILED_ASSERT[:4], selector_of("Error(string)"))
_MODELS_OWN_WORD = (Standing.PROPOSED, Standing.SKETCHED, Standing.GUESSED)
_SEEDS_OF_A_RULE = (1, 7, 13, 24)


@dataclass(frozen=True)
class Failure:
    steps: Sequence[Step]
    output: bytes
    labels: dict[str, str]
    story: tuple[str, ...]
    leaves_prank: bool
    """Whether `setUp` leaves a prank running."""
    failed_assert: str = ""
    """The signature of the function in which an assert of the target failed, if that is what the failure is."""


@dataclass(frozen=True)
class Verdict:
    status: Status
    evidence: str
    story: tuple[str, ...] = ()
    failure: Failure | None = None


@dataclass(frozen=True)
class _Examined:
    steps: Sequence[Step]
    replay: Replay
    trace: Frame
    cause: Cause
    names: Names


@dataclass(frozen=True)
class Investigator:
    driver: Driver
    artifacts: Artifacts
    catalogue: Catalogue
    audit: Audit
    handlers: Collection[str] = ()

    def why_not_deployed(self) -> Cause:
        return self._examine([], None).cause

    def always_reverts(self, rule: Testable) -> str:
        """Why a rule's body reverts after each of a few histories, which its modifier hides. Empty if it does not."""
        assert rule.abi
        cases = [[Step.on_subject(rule.abi.signature, seed)] for seed in _SEEDS_OF_A_RULE]
        traces = [each.trace for each in self.driver.replay(cases, traced=True) if each.trace]
        bodies = [[frame for frame in trace.walk() if frame.data[:4] == rule.abi.selector][1:] for trace in traces]
        if not (bodies and all(body and not body[0].success for body in bodies)):
            return ""
        return refused(bodies[0][0].revert_origin(), Names(self.catalogue, traces[0])).text

    def investigate(self, testable: Testable, standing: Standing, tenure: Tenure, observed: Observed) -> Verdict:
        is_fresh = tenure is Tenure.FRESH
        if is_fresh and not testable.touches_target:
            return Verdict(Status.INVALID, "It fails without calling the target. Test the contract under test.")
        if is_fresh and is_plainly_wrong(standing, observed):
            return Verdict(Status.INVALID, "An undocumented guess that ordinary calls break.")
        first = self._examine(observed.failure, testable)
        if first.replay.passed or not first.replay.deployed:
            unsteady = "It failed once, and passed on the same input. Make it deterministic."
            evidence = unsteady if first.replay.passed else first.cause.text
            return Verdict(Status.INVALID if is_fresh else Status.SUSPECT, evidence)
        if first.cause.kind == "unrunnable":
            return Verdict(Status.INVALID, first.cause.text)
        if is_fresh and (fault := self._fault_of(testable, standing, first)):
            return Verdict(Status.INVALID, fault)
        shrunk = self._shrunk(first, testable)
        if is_fresh and (fault := self._fault_of(testable, standing, shrunk) or _special_account(testable, shrunk)):
            return Verdict(Status.INVALID, fault)
        return self._weighed(testable, standing, tenure, observed, first, shrunk)

    def _fault_of(self, testable: Testable, standing: Standing, failure: _Examined) -> str:
        if is_proposal(standing, Tenure.FRESH) and (objection := self.audit.objection(failure.trace)):
            return objection
        if failure.cause.kind in ("invalid", "unrunnable"):
            return failure.cause.hint
        if testable.wastes_prank and standing is Standing.PROPOSED and failure.cause.kind == "assertion":
            return "A getter in the arguments used up vm.prank. Read it into a variable first."
        return ""

    def _shrunk(self, first: _Examined, testable: Testable) -> _Examined:
        def fail_alike(cases: list[list[Step]]) -> list[bool]:
            return [_is_same(first.replay, each) for each in self.driver.replay(cases)]

        return self._examine(shrink(first.steps, fail_alike, _ordinary_accounts(first.names)), testable)

    def _weighed(
        self,
        testable: Testable,
        standing: Standing,
        tenure: Tenure,
        observed: Observed,
        first: _Examined,
        shrunk: _Examined,
    ) -> Verdict:
        facts, passes = self._circumstances(observed, first, shrunk), list[Frame]()
        if testable.form == "plain" and standing is not Standing.CERTAIN:
            facts, passes = self._with_ordinary_values(facts, testable, standing, shrunk)
        cause = shrunk.cause
        if standing in _MODELS_OWN_WORD and (call := _refusal(testable, first, shrunk, passes)):
            cause = refused(call.revert_origin(), shrunk.names)
            if tenure is Tenure.FRESH:
                return Verdict(Status.INVALID, cause.hint)
        facts = replace(facts, is_revert=cause.kind == "invalid", is_inferred=testable.is_inferred)
        status, evidence = weigh(Standing.CERTAIN if cause.kind == "target assert" else standing, tenure, facts)
        if not status.failed:
            return Verdict(status, f"{evidence} {cause.text}" if standing is Standing.SKETCHED else evidence)
        if facts.is_revert:
            evidence = f"{evidence} {cause.text}"
        if status is Status.BROKEN and tenure is not Tenure.USERS and (doubt := self._invention(standing, shrunk)):
            status, evidence = Status.SUSPECT, doubt
        story = (*tell(shrunk.trace, shrunk.names, self.handlers), cause.text)
        return Verdict(status, evidence, story, _as_failure(shrunk, story))

    def _circumstances(self, observed: Observed, first: _Examined, shrunk: _Examined) -> Circumstances:
        breaking = _last_call(shrunk.steps)
        is_edge = bool(breaking and (is_innocent_edge(breaking) or self._has_threshold(breaking)))
        is_rounding = misses_by_rounding(first.replay) and misses_by_rounding(shrunk.replay)
        always_fails = not breaking or (observed.ordinary_failures > 0 and not observed.ordinary_passes)
        # If it is false before any call, no call breaks it.
        seen = observed if breaking else Observed()
        return Circumstances(seen, shrunk.cause.is_equality, is_rounding, is_edge, always_fails)

    def _invention(self, standing: Standing, failure: _Examined) -> str:
        is_models = standing not in (Standing.CERTAIN, Standing.UNSURE)
        if is_models and (mocked := mocked_answer(failure.trace, failure.names)):
            return mocked
        return StubInquiry(
            self.driver, self.artifacts, failure.steps, failure.trace, failure.cause, failure.names
        ).doubt()

    def _has_threshold(self, step: Step) -> bool:
        study = self.artifacts.harness.study
        called = (each for each in study.changers if each.abi.signature == step.signature)
        return any(has_stated_threshold(study, each) for each in called)

    def _with_ordinary_values(
        self, facts: Circumstances, testable: Testable, standing: Standing, shrunk: _Examined
    ) -> tuple[Circumstances, list[Frame]]:
        """A pass counts only if it got as far as the failing assertion, through real calls of all that broke it."""
        site, step = shrunk.cause.site, shrunk.steps[-1]
        counted = {each.id for each in testable.sites if each.counts}
        wanted = {site.id} if site and site.name != "fail" else counted
        ordinary = ordinary_variants(step, _ordinary_accounts(shrunk.names))
        variants = self.driver.replay([[each] for each in ordinary], traced=True)
        passes = [each.trace for each in variants if each.trace and each.passed and wanted & each.probed.passed.keys()]
        count, is_self_call = len(passes), False
        if (changes := changes_made(shrunk.trace)) and not (site and site.expects_refusal):
            alike = [made for made in map(changes_made, passes) if repeats(made, changes)]
            count = len(alike)
            is_self_call = changes[-1].names_its_caller and not any(made[-1].names_its_caller for made in alike)
        is_innocent = facts.is_innocent or is_self_call or self._needs_its_accounts(shrunk.replay, step)
        # The test contract is no ordinary account, whatever is asserted about it.
        count = 0 if SUBJECT in accounts_in(step) else count
        failures = sum(_is_same(shrunk.replay, each) for each in variants)
        always_fails = failures == len(variants)
        # A real threshold fails many of these variants, so they only tell against what nothing else backs.
        # With no pass at all, such a test has lost its set-up.
        against = failures if count else max(len(variants), 1)
        observed = Observed(ordinary_passes=count, ordinary_failures=against if standing is Standing.SKETCHED else 0)
        return replace(facts, observed=observed, is_innocent=is_innocent, always_fails=always_fails), passes

    def _needs_its_accounts(self, first: Replay, step: Step) -> bool:
        """Whether a fuzzed address must be one that the test also names, as when the caller pays itself."""
        others = [with_arguments(step, substituted(step.arguments, each, _OUTSIDER)) for each in accounts_in(step)]
        return not all(_is_same(first, each) for each in self.driver.replay([[other] for other in others]))

    def _examine(self, steps: Sequence[Step], testable: Testable | None) -> _Examined:
        (replay,) = self.driver.replay([steps], traced=True)
        assert replay.trace
        names, test = Names(self.catalogue, replay.trace), testable.abi if testable else None
        cause = Cause("assertion", "") if replay.passed else triage(replay, self.artifacts.survey.sites, names, test)
        return _Examined(steps, replay, replay.trace, cause, names)


def _as_failure(shrunk: _Examined, story: tuple[str, ...]) -> Failure:
    asserting = [each for each in calls_of_last_step(shrunk.trace) if each.output == FAILED_ASSERT and not each.success]
    call = _last_call(shrunk.steps)
    failed_assert = call.signature if call and asserting else ""
    leaves_prank = bool(lasting_prank(shrunk.trace))
    return Failure(shrunk.steps, shrunk.replay.output, shrunk.names.labels, story, leaves_prank, failed_assert)


def _refusal(testable: Testable, first: _Examined, shrunk: _Examined, passes: Sequence[Frame]) -> Frame | None:
    """Shrinking a sequence may turn a call that succeeded into one that is refused, so there both must show it."""
    if shrunk.cause.kind != "assertion":
        return None
    if testable.form != "plain" and not refusal_behind(first.trace, passes, first.cause.site, first.names):
        return None
    return refusal_behind(shrunk.trace, passes, shrunk.cause.site, shrunk.names)


def _special_account(testable: Testable, shrunk: _Examined) -> str:
    if testable.form == "plain" and any(map(_is_special, accounts_in(shrunk.steps[-1]))):
        return "It fails only when a fuzzed address is a precompile or one of forge's own. Use alice, bob or carol."
    return ""


def _ordinary_accounts(names: Names) -> list[str]:
    named = [address for address, label in names.labels.items() if label in ("alice", "bob", "carol")]
    return named or list(PLAIN_ACCOUNTS)


def _last_call(steps: Sequence[Step]) -> Step | None:
    return next((step for step in reversed(steps) if step.way != "check"), None)


def _is_same(first: Replay, other: Replay) -> bool:
    is_alike = other.probed.open_site == first.probed.open_site and other.output[:4] == first.output[:4]
    is_same_revert = other.output[:4] not in _SHARED_SELECTORS or other.output == first.output
    # A real gap must not dwindle into what looks like rounding.
    is_as_large = misses_by_rounding(first) or not misses_by_rounding(other)
    return other.deployed and not other.passed and is_alike and is_same_revert and is_as_large


def _is_special(address: str) -> bool:
    return address in _FORGE_ACCOUNTS or 0 < int(address, 16) <= _LAST_PRECOMPILE
