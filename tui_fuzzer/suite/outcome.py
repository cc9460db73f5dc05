"""What a run comes to."""

from collections.abc import Sequence

from tui_fuzzer.harness.handler import signature_of
from tui_fuzzer.results import Origin, Outcome, Status
from tui_fuzzer.suite.suite import Suite
from tui_fuzzer.text import counted, one_line, shorten


def conclude(suite: Suite, rules: Sequence[str], stopped: bool) -> tuple[Outcome, str]:
    """The outcome, and a summary of it. It rests on the final file, the built-in properties and the locked findings."""
    tried = suite.verdicts.listed()
    present = [each for each in tried if each.file and each.dismissed is None]
    broken, suspect, held = (
        [p.name for p in present if p.status is s] for s in (Status.BROKEN, Status.SUSPECT, Status.HOLDS)
    )
    calls = sum(count.ok + count.reverted for count in suite.verdicts.calls.values())
    tally = f"{counted(len(held), 'property', 'properties')} held over {counted(calls, 'call')}."
    if dropped := sum(each.status is Status.INVALID and each.origin is Origin.MODEL for each in tried):
        tally += f" {counted(dropped, 'proposal')} dropped as invalid."
    if dismissed := sum(each.dismissed is not None for each in tried):
        tally += f" {counted(dismissed, 'finding')} dismissed."
    if broken:
        return Outcome.COUNTEREXAMPLE, f"{_listed(broken)} broke. {tally}"
    if suspect:
        return Outcome.SUSPECT, f"{_listed(suspect)} failed, but may be a wrong expectation. {tally}"
    checked = {each.source for each in tried if each.file and (each.status is Status.HOLDS or each.status.failed)}
    # One rule may take several properties.
    checked -= {p.source for p in tried if p.origin is Origin.USER and p.status in (Status.UNEXERCISED, Status.INVALID)}
    doubts = {
        "The run was stopped.": stopped,
        "The last forge run timed out.": suite.timed_out,
        "The built-in properties timed out.": suite.builtins_timed_out,
        f"{suite.file.path} does not compile.": suite.problem,
        "No property was shown to hold.": not held,
        **{
            f'Your rule "{shorten(one_line(rule), 80)}" was not checked.': True for rule in rules if rule not in checked
        },
        _poor_coverage(suite): _poor_coverage(suite),
    }
    reasons = [reason for reason, applies in doubts.items() if applies]
    return (Outcome.INCONCLUSIVE if reasons else Outcome.HELD), " ".join([*reasons, tally])


def _poor_coverage(suite: Suite) -> str:
    judge, calls = suite.judge, suite.verdicts.calls
    scope = [each for each in judge.harness.study.changers if judge.effort.focus in (None, each.abi.name)]
    failing = [each.abi.name for each in scope if signature_of(each) not in calls or not calls[signature_of(each)].ok]
    if 2 * len(failing) <= len(scope) or not calls:
        return ""
    return f"No call to {_listed(failing)} succeeded: edit {judge.harness.handler_path} or the setup beside it."


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
