"""What a campaign's reverts come to: what stopped a function that never succeeded, and which asserts failed."""

from msgspec.structs import replace

from tui_fuzzer.judge.campaign import Tally
from tui_fuzzer.judge.locating import Locator
from tui_fuzzer.judge.triage import FAILED_ASSERT
from tui_fuzzer.judge.wording import Names, revert_reason
from tui_fuzzer.results import Blocker, CallCount

_MAX_ASSERTS_TRIED = 24


def with_blockers(tally: Tally, locator: Locator, names: Names) -> dict[str, CallCount]:
    commonest = {
        signature: tally.reverts[signature][0]
        for signature, count in tally.calls.items()
        if not count.ok and tally.reverts[signature]
    }
    calls = dict(tally.calls)
    for (signature, revert), place in zip(commonest.items(), locator.places(list(commonest.values())), strict=True):
        error = revert_reason(revert.output, names)
        blocker = Blocker(error, place.file, place.line) if place else Blocker(error)
        calls[signature] = replace(calls[signature], blocker=blocker)
    return calls


def failed_asserts(signature: str, tally: Tally, locator: Locator) -> str:
    """A sentence on where they are. One property covers all the asserts of a function, and tells the story of one."""
    reverts = [each for each in tally.reverts.get(signature, ()) if each.output == FAILED_ASSERT]
    places = sorted(set(filter(None, locator.places(reverts[:_MAX_ASSERTS_TRIED]))))
    listed = " and ".join(f"{each.file}:{each.line}" for each in places)
    return f"{'Asserts fail' if len(places) > 1 else 'The assert fails'} at {listed}." if places else ""
