"""A made-up run, with awkward text in it, for the tests of what lies around the engine."""

from tui_fuzzer import events
from tui_fuzzer.results import (
    CallCount,
    Diagnostic,
    Mutant,
    MutationScore,
    Origin,
    Outcome,
    Property,
    Report,
    Status,
    StopReason,
    Tokens,
)

HOLDS = Property(name="invariant_total", statement="The total adds up.", origin=Origin.BUILTIN, status=Status.HOLDS)
BROKEN = Property(
    name="testFuzz_roundTrip",
    statement="Nobody gets back more than they put in ≥ é.",
    origin=Origin.MODEL,
    status=Status.BROKEN,
    reproduction=".tui-fuzzer/runs/1/RoundTrip.t.sol",
    evidence="It fails again when replayed.",
    story=("alice calls deposit(1)", "expected 1, got 2"),
    file="test/Fuzz.t.sol",
    line=12,
)
CALLS = {"deposit(uint256)": CallCount(812, 40)}
SCORE = MutationScore(killed=1, total=2, survivors=(Mutant(line=40, original=">=", replacement=">"),))


def report(outcome=Outcome.COUNTEREXAMPLE, properties=(HOLDS, BROKEN), **changes):
    values = {
        "target": "src/Vault.sol:Vault",
        "test_file": "test/Fuzz.t.sol",
        "stop_reason": StopReason.FINISHED,
        "summary": "The run is over.",
        "turns": 1,
        "seconds": 4.5,
        "tokens": Tokens(20, 3),
        "calls": CALLS,
    }
    return Report(outcome=outcome, properties=tuple(properties), **values | changes)


def progress(properties=(HOLDS, BROKEN)):
    """One event of each kind that can come between the first and the last."""
    return [
        events.HarnessReady("src/Vault.sol:Vault", "src/Vault.sol", "test/Fuzz.t.sol", (), ("deposit",), "Landlock"),
        events.ModelReady("tiny", "tools"),
        events.PhaseChanged("asking the model"),
        events.Notice("Mind the gap.", "warning"),
        events.SteeringChanged({1: "Look at fees."}),
        events.SteeringDelivered("Look at fees."),
        events.TurnStarted(1, 12),
        events.ReplyChunk("Here"),
        events.DraftStreamed("contract"),
        events.ReplyFinished("Here \x1b[2Jit is.\n::error::not a command ##[group]", Tokens(20, 3), 9.5),
        events.MessageRecorded("assistant", "", tool_calls=(("read_file", {"path": "src/Vault.sol"}),)),
        events.ToolCalled("read_file", "src/Vault.sol"),
        events.ToolAnswered("read_file", "contract Vault {}", True),
        events.DraftRejected("contract", "It does not compile.", (Diagnostic("test/Fuzz.t.sol", 1, "Expected {"),)),
        events.TestFileChanged("contract FuzzTest {}", 2, "model"),
        events.ForgeRan("[PASS] invariant_total()"),
        events.RuleTranslated("no free money", "total never falls", "invariant_total"),
        events.MutantsJudged(SCORE),
        events.PropertiesJudged(tuple(properties), CALLS),
    ]
