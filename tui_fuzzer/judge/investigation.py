"""From a failing input to a verdict: replay it, find whose fault it is, shrink it, and weigh it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from tui_fuzzer.foundry.traces import CHEATCODES
from tui_fuzzer.harness.builtins.documentation import has_stated_threshold
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.judge.backing import (
    Circumstances,
    Standing,
    is_innocent_edge,
    is_plainly_wrong,
    ordinary_variants,
    weigh,
)
from tui_fuzzer.judge.calls import CONSOLE, changes_made, lasting_prank, repeats
from tui_fuzzer.judge.campaign import Observed
from tui_fuzzer.judge.driver import Driver, Replay
from tui_fuzzer.judge.shrink import accounts_in, shrink, substituted, with_arguments
from tui_fuzzer.judge.steps import SUBJECT, Step
from tui_fuzzer.judge.story import tell
from tui_fuzzer.judge.survey import Survey
from tui_fuzzer.judge.testable import Testable
from tui_fuzzer.judge.triage import FAILED_ASSERT, Cause, misses_by_rounding, triage
from tui_fuzzer.judge.wording import PLAIN_ACCOUNTS, Catalogue, Names
from tui_fuzzer.results import Status

_FORGE_ACCOUNTS = (CHEATCODES, CONSOLE, "0x4e59b44847b379578588920ca78fbf26c0b4956c")
_LAST_PRECOMPILE = 0x100
_OUTSIDER = f"0x{0xD00DAD:040x}"


@dataclass(frozen=True)
class Failure:
    steps: Sequence[Step]
    output: bytes
    labels: dict[str, str]
    story: tuple[str, ...]
    leaves_prank: bool
    """Whether `setUp` leaves a prank running."""


@dataclass(frozen=True)
class Verdict:
    status: Status
    evidence: str
    story: tuple[str, ...] = ()
    failure: Failure | None = None


@dataclass(frozen=True)
class Investigator:
    driver: Driver
    survey: Survey
    catalogue: Catalogue
    handlers: Collection[str]
    study: Study

    def why_not_deployed(self) -> Verdict:
        return Verdict(Status.INVALID, self._examine([])[1].text)

    def investigate(self, testable: Testable, standing: Standing, observed: Observed) -> Verdict:
        if not testable.touches_target:
            return Verdict(Status.INVALID, "It fails without calling the target. Test the contract under test.")
        if is_plainly_wrong(standing, observed):
            return Verdict(Status.INVALID, "An undocumented guess that ordinary calls break.")
        first, cause, names = self._examine(observed.failure)
        if first.passed:
            return Verdict(Status.INVALID, "It failed once, and passed on the same input. Make it deterministic.")
        if cause.kind == "invalid":
            return Verdict(Status.INVALID, cause.text)
        if testable.wastes_prank and standing is Standing.PROPOSED and cause.kind == "assertion":
            return Verdict(Status.INVALID, "A getter in the arguments used up vm.prank. Read it into a variable first.")
        named = [address for address, label in names.labels.items() if label in ("alice", "bob", "carol")]
        accounts = named or list(PLAIN_ACCOUNTS)
        steps = shrink(
            observed.failure, lambda cases: [_is_same(first, each) for each in self.driver.replay(cases)], accounts
        )
        shrunk, cause, names = self._examine(steps)
        if cause.kind == "invalid":
            return Verdict(Status.INVALID, cause.text)
        if testable.form == "plain" and any(map(_is_special, accounts_in(steps[-1]))):
            hint = "It fails only when a fuzzed address is a precompile or one of forge's own. Use alice, bob or carol."
            return Verdict(Status.INVALID, hint)
        breaking = _last_call(steps)
        is_edge = bool(breaking and (is_innocent_edge(breaking) or self._has_threshold(breaking)))
        is_rounding = misses_by_rounding(first) and misses_by_rounding(shrunk)
        facts = Circumstances(observed, cause.is_equality, is_rounding, is_edge)
        if testable.form == "plain" and standing is not Standing.CERTAIN:
            facts = self._with_ordinary_values(facts, testable, cause, shrunk, steps[-1], accounts)
        elif not breaking:
            # It is false before any call, so no call breaks it.
            facts = replace(facts, observed=Observed())
        status, evidence = weigh(Standing.CERTAIN if cause.kind == "target assert" else standing, facts)
        if not status.failed:
            return Verdict(status, f"{evidence} {cause.text}" if standing is Standing.SKETCHED else evidence)
        assert shrunk.trace
        story = (*tell(shrunk.trace, names, self.handlers), cause.text)
        return Verdict(
            status,
            evidence,
            story,
            Failure(steps, shrunk.output, names.labels, story, bool(lasting_prank(shrunk.trace))),
        )

    def _has_threshold(self, step: Step) -> bool:
        called = (each for each in self.study.changers if each.abi.signature == step.signature)
        return any(has_stated_threshold(self.study, each) for each in called)

    def _with_ordinary_values(
        self,
        facts: Circumstances,
        testable: Testable,
        cause: Cause,
        shrunk: Replay,
        step: Step,
        accounts: Sequence[str],
    ) -> Circumstances:
        """A pass counts only if it got as far as the failing assertion, through real calls of all that broke it."""
        counted = {site.id for site in testable.sites if site.counts}
        wanted = {cause.site.id} if cause.site and cause.site.name != "fail" else counted
        variants = self.driver.replay([[each] for each in ordinary_variants(step, accounts)], traced=True)
        passes = [each.trace for each in variants if each.trace and each.passed and wanted & each.probed.passed.keys()]
        count, is_self_call = len(passes), False
        assert shrunk.trace
        if (changes := changes_made(shrunk.trace)) and not (cause.site and cause.site.expects_refusal):
            alike = [made for made in map(changes_made, passes) if repeats(made, changes)]
            count = len(alike)
            is_self_call = changes[-1].names_its_caller and not any(made[-1].names_its_caller for made in alike)
        is_innocent = facts.is_innocent or is_self_call or self._needs_its_accounts(shrunk, step)
        # The test contract is no ordinary account, whatever is asserted about it.
        count = 0 if SUBJECT in accounts_in(step) else count
        return replace(facts, observed=Observed(ordinary_passes=count), is_innocent=is_innocent)

    def _needs_its_accounts(self, first: Replay, step: Step) -> bool:
        """Whether a fuzzed address must be one that the test also names, as when the caller pays itself."""
        others = [with_arguments(step, substituted(step.arguments, each, _OUTSIDER)) for each in accounts_in(step)]
        return not all(_is_same(first, each) for each in self.driver.replay([[other] for other in others]))

    def _examine(self, steps: Sequence[Step]) -> tuple[Replay, Cause, Names]:
        (replay,) = self.driver.replay([steps], traced=True)
        names = Names(self.catalogue, replay.trace)
        cause = Cause("assertion", "") if replay.passed else triage(replay, self.survey.sites, names)
        return replay, cause, names


def _last_call(steps: Sequence[Step]) -> Step | None:
    return next((step for step in reversed(steps) if step.way != "check"), None)


def _is_same(first: Replay, other: Replay) -> bool:
    is_alike = other.probed.open_site == first.probed.open_site and other.output[:4] == first.output[:4]
    is_same_revert = other.output[:4] != FAILED_ASSERT[:4] or other.output == first.output
    # A real gap must not dwindle into what looks like rounding.
    is_as_large = misses_by_rounding(first) or not misses_by_rounding(other)
    return other.deployed and not other.passed and is_alike and is_same_revert and is_as_large


def _is_special(address: str) -> bool:
    return address in _FORGE_ACCOUNTS or 0 < int(address, 16) <= _LAST_PRECOMPILE
