"""What a run comes to."""

from collections.abc import Iterator, Sequence

from tui_fuzzer.results import WAIVED, Origin, Outcome, Property, Status
from tui_fuzzer.suite.reach import never_succeeded
from tui_fuzzer.suite.suite import Suite
from tui_fuzzer.text import counted, one_line, shorten


def conclude(suite: Suite, rules: Sequence[str], stopped: bool) -> tuple[Outcome, str]:
    """The outcome, and a summary of it. It rests on the final file, the built-in properties and the locked findings."""
    tried = suite.verdicts.listed()
    present = [each for each in tried if each.file and each.dismissed is None]
    broken = [each.name for each in present if each.status is Status.BROKEN]
    suspect = [each for each in present if each.status is Status.SUSPECT]
    gaps = [*_unreached(suite), *_not_running(suite, present)]
    if broken:
        outcome, reasons = Outcome.COUNTEREXAMPLE, [f"{_listed(broken)} broke.", *gaps]
    elif suspect:
        outcome, reasons = Outcome.SUSPECT, [*_suspicions(suspect), *gaps]
    else:
        reasons = [*_cut_short(suite, stopped), *_nothing_holds(present), *_unchecked(rules, tried), *gaps]
        outcome = Outcome.INCONCLUSIVE if reasons else Outcome.HELD
    return outcome, " ".join([*reasons, *_tally(suite, tried)])


def _suspicions(suspect: Sequence[Property]) -> Iterator[str]:
    if others := [each.name for each in suspect if not each.snapshot]:
        yield f"{_listed(others)} failed, but may be a wrong expectation."
    if snapshots := [each.name for each in suspect if each.snapshot]:
        yield f"{_listed(snapshots)} noticed a change in the code. If you meant it, run with --accept-changes."


def _cut_short(suite: Suite, stopped: bool) -> Iterator[str]:
    if stopped:
        yield "The run was stopped."
    if suite.timed_out:
        yield "The last forge run timed out."
    if suite.builtins_timed_out:
        yield "The built-in properties timed out."


def _nothing_holds(present: Sequence[Property]) -> Iterator[str]:
    holding = [each for each in present if each.status is Status.HOLDS]
    if not holding:
        yield "No property was shown to hold."
    elif all(each.snapshot for each in holding):
        yield "Only snapshots hold, and they restate the code, bugs included. Add a test or a --rule, or use a model."


def _unchecked(rules: Sequence[str], tried: Sequence[Property]) -> Iterator[str]:
    checked = {each.source for each in tried if each.file and (each.status is Status.HOLDS or each.status.failed)}
    # One rule may take several properties.
    checked -= {p.source for p in tried if p.origin is Origin.USER and p.status in (Status.UNEXERCISED, Status.INVALID)}
    for rule in dict.fromkeys(rules):
        if rule not in checked:
            yield f'Your rule "{shorten(one_line(rule), 80)}" was not checked.'


def _unreached(suite: Suite) -> Iterator[str]:
    if sentences := never_succeeded(suite.verdicts.own_calls()):
        yield from sentences
        yield f"Add the missing steps to {suite.judge.harness.deployment.setup_path}, or pass --waive FUNCTION."


def _not_running(suite: Suite, present: Sequence[Property]) -> Iterator[str]:
    """What was kept, and no longer checks anything."""
    if suite.problem:
        yield f"{suite.file.path} does not compile."
    for each in present:
        if each.status is Status.INVALID:
            yield f"{each.name} in {each.file} cannot be judged: {one_line(each.evidence)}"
    if lost := suite.file.ledger.lost:
        yield f"{_listed(lost)} went missing with the test file. Restore it, or run with --accept-changes."
    yield from suite.doubts.values()


def _tally(suite: Suite, tried: Sequence[Property]) -> Iterator[str]:
    holding = [each for each in tried if each.file and each.status is Status.HOLDS]
    snapshots = sum(each.snapshot for each in holding)
    held = counted(len(holding) - snapshots, "property", "properties")
    held += f" and {counted(snapshots, 'snapshot')}" if snapshots else ""
    calls = sum(count.ok + count.reverted for count in suite.verdicts.calls.values())
    yield f"{held} held over {counted(calls, 'call')}."
    if dropped := sum(p.status is Status.INVALID and p.origin is Origin.MODEL and not p.file for p in tried):
        yield f"{counted(dropped, 'proposal')} dropped as invalid."
    if dismissed := sum(each.dismissed is not None for each in tried):
        yield f"{counted(dismissed, 'finding')} dismissed."
    if waived := sum(count.excuse == WAIVED for count in suite.verdicts.own_calls().values()):
        yield f"{counted(waived, 'function')} waived."


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
