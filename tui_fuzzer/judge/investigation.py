"""From a failing input to a verdict: replay it, find whose fault it is, shrink it, and weigh it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from tui_fuzzer.foundry.traces import CHEATCODES
from tui_fuzzer.judge.backing import (
    Circumstances,
    Standing,
    is_innocent_edge,
    is_plainly_wrong,
    ordinary_variants,
    weigh,
)
from tui_fuzzer.judge.campaign import Observed
from tui_fuzzer.judge.driver import Driver, Replay
from tui_fuzzer.judge.shrink import accounts_in, shrink, substituted, with_arguments
from tui_fuzzer.judge.steps import SUBJECT, Step
from tui_fuzzer.judge.story import tell
from tui_fuzzer.judge.survey import Survey, Testable
from tui_fuzzer.judge.triage import FAILED_ASSERT, Cause, misses_by_rounding, triage
from tui_fuzzer.judge.wording import PLAIN_ACCOUNTS, Catalogue, Names
from tui_fuzzer.results import Status

_FORGE_ACCOUNTS = (
    CHEATCODES,
    SUBJECT,
    "0x000000000000000000636f6e736f6c652e6c6f67",
    "0x4e59b44847b379578588920ca78fbf26c0b4956c",
)
_LAST_PRECOMPILE = 0x100
_OUTSIDER = f"0x{0xD00DAD:040x}"


@dataclass(frozen=True)
class Failure:
    steps: Sequence[Step]
    output: bytes
    labels: dict[str, str]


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
    handlers: Collection[str] = ()

    def why_not_deployed(self) -> Verdict:
        return Verdict(Status.INVALID, self._examine([])[1].text)

    def investigate(self, testable: Testable, standing: Standing, observed: Observed) -> Verdict:
        if is_plainly_wrong(standing, observed):
            return Verdict(Status.INVALID, "An undocumented guess that ordinary calls break.")
        first, cause, names = self._examine(observed.failure)
        if first.passed:
            return Verdict(Status.INVALID, "It failed once, and passed on the same input. Make it deterministic.")
        if cause.kind == "invalid":
            return Verdict(Status.INVALID, cause.text)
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
        if testable.form == "plain":
            variants = self.driver.replay([[each] for each in ordinary_variants(steps[-1], accounts)])
            counted = {site.id for site in testable.sites if site.counts}
            wanted = {cause.site.id} if cause.site and cause.site.name != "fail" else counted
            observed.ordinary_passes = sum(each.passed and bool(wanted & set(each.sites)) for each in variants)
        breaking = next((step for step in reversed(steps) if step.way != "check"), None)
        is_singled_out = testable.form == "plain" and self._needs_its_accounts(first, steps[-1])
        is_innocent = is_singled_out or bool(breaking and is_innocent_edge(breaking))
        facts = Circumstances(observed, cause.is_equality, misses_by_rounding(first), is_innocent)
        status, evidence = weigh(Standing.CERTAIN if cause.kind == "target assert" else standing, facts)
        if not status.failed:
            return Verdict(status, evidence)
        assert shrunk.trace
        story = (*tell(shrunk.trace, names, self.handlers), cause.text)
        return Verdict(status, evidence, story, Failure(steps, shrunk.output, names.labels))

    def _needs_its_accounts(self, first: Replay, step: Step) -> bool:
        """Whether a fuzzed address must be one that the test also names, as when the caller pays itself."""
        others = [with_arguments(step, substituted(step.arguments, each, _OUTSIDER)) for each in accounts_in(step)]
        return not all(_is_same(first, each) for each in self.driver.replay([[other] for other in others]))

    def _examine(self, steps: Sequence[Step]) -> tuple[Replay, Cause, Names]:
        (replay,) = self.driver.replay([steps], traced=True)
        names = Names(self.catalogue, replay.trace)
        cause = Cause("assertion", "") if replay.passed else triage(replay, self.survey.sites, names)
        return replay, cause, names


def _is_same(first: Replay, other: Replay) -> bool:
    is_alike = other.sites[-1:] == first.sites[-1:] and other.output[:4] == first.output[:4]
    is_same_revert = other.output[:4] != FAILED_ASSERT[:4] or other.output == first.output
    # A real gap must not dwindle into what looks like rounding.
    is_as_large = misses_by_rounding(first) or not misses_by_rounding(other)
    return other.deployed and not other.passed and is_alike and is_same_revert and is_as_large


def _is_special(address: str) -> bool:
    return address in _FORGE_ACCOUNTS or 0 < int(address, 16) <= _LAST_PRECOMPILE
