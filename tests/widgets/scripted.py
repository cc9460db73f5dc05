"""A scripted run for the screen's tests: no forge and no model."""

import asyncio
import threading
from contextlib import asynccontextmanager

from tui_fuzzer import commands, events
from tui_fuzzer.app import FuzzerApp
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
from tui_fuzzer.settings import Settings

SETTINGS = Settings(target="src/Vault.sol:Vault")
TEST_FILE, HARNESS_FILE, TARGET_FILE = "test/Fuzz.t.sol", "test/fuzz/VaultHarness.sol", "src/Vault.sol"

TARGET = """\
// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Vault {
    mapping(address owner => uint256) public shares;
    uint256 public totalShares;

    error TooMuch(uint256 asked);

    function deposit() external payable {
        shares[msg.sender] += msg.value;
        totalShares += msg.value;
    }

    /// @notice Burns `amount` shares and pays them out.
    function withdraw(uint256 amount) external {
        if (amount > shares[msg.sender]) revert TooMuch(amount);
        shares[msg.sender] -= amount;
        payable(msg.sender).transfer(amount);
    }
}
"""
HARNESS = """\
pragma solidity ^0.8.20;

abstract contract VaultHarness {
    function invariant_solvent() public view {}

    function invariant_ownShares() public view {}
}
"""
SKELETON = """\
// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

import {VaultHarness} from "./fuzz/VaultHarness.sol";

contract VaultFuzz is VaultHarness {
}
"""
WRITTEN = (
    SKELETON.removesuffix("}\n")
    + """\
    /// @notice Withdrawing lowers the total by the same amount.
    function testFuzz_withdrawLowersTotal(uint256 amount) public {
        amount = bound(amount, 1, 1_000e18);
        vm.startPrank(alice);
        target.deposit{value: amount}();
        uint256 before = target.totalShares();
        target.withdraw(amount);
        assertEq(target.totalShares(), before - amount, "total");
    }
}
"""
)
MISTAKEN = WRITTEN.replace("uint256 before = target.totalShares()", "uint256 before = totalShares")
FORGE_OUTPUT = """\
Ran 3 tests for test/Fuzz.t.sol:VaultFuzz
[PASS] invariant_solvent() (runs: 256, calls: 12800)
[PASS] invariant_ownShares() (runs: 256, calls: 12800)
[FAIL: total: 1 != 0; counterexample: args=[1]] testFuzz_withdrawLowersTotal(uint256) (runs: 0)
Suite result: FAILED. 2 passed; 1 failed
"""

BUILTINS = (
    Property(
        name="invariant_solvent",
        statement="The vault can pay everyone what they hold.",
        origin=Origin.BUILTIN,
        status=Status.HOLDS,
        evidence="Checked after each of 12,800 calls.",
        file=HARNESS_FILE,
        line=4,
    ),
    Property(
        name="invariant_ownShares",
        statement="Nobody's shares fall through another's call.",
        origin=Origin.BUILTIN,
        status=Status.UNEXERCISED,
        evidence="Its assertion was never reached.",
        file=HARNESS_FILE,
        line=6,
    ),
)
FINDING = Property(
    name="testFuzz_withdrawLowersTotal",
    statement="Withdrawing lowers the total by the same amount.",
    origin=Origin.MODEL,
    status=Status.BROKEN,
    evidence="It fails again on replay.",
    story=("alice calls deposit() with 1 wei", "alice calls withdraw(1)", "expected totalShares() to be 0, got 1"),
    reproduction=".tui-fuzzer/runs/7/WithdrawLowersTotal.t.sol",
    file=TEST_FILE,
    line=8,
)
CALLS = {
    "deposit()": CallCount(6412, 0),
    "withdraw(uint256)": CallCount(4120, 2268),
    "sweep(address)": CallCount(0, 90),
}
SCORE = MutationScore(
    killed=1,
    total=3,
    survivors=(Mutant(line=17, original=">", replacement=">="),),
    timeouts=(Mutant(line=12, original="+=", replacement="*="),),
    kills={"invariant_solvent": (Mutant(line=18, original="-=", replacement="+="),), "invariant_ownShares": ()},
    unreached_lines=(19,),
)
REPORT = Report(
    target=SETTINGS.target,
    test_file=TEST_FILE,
    outcome=Outcome.COUNTEREXAMPLE,
    stop_reason=StopReason.COUNTEREXAMPLE,
    summary="Found a counterexample to 1 property.",
    turns=3,
    seconds=71.2,
    tokens=Tokens(2210, 340),
    properties=(*BUILTINS, FINDING),
    calls=CALLS,
)
HARNESS_READY = events.HarnessReady(
    SETTINGS.target, TARGET_FILE, TEST_FILE, (HARNESS_FILE,), ("deposit()", "withdraw(uint256)"), "landlock"
)
FIRST_TURN = [
    events.TurnStarted(1, 12),
    events.PhaseChanged("waiting for the model"),
    events.ReplyFinished("I will read the contract first.", Tokens(900, 20), 14.2),
    events.ToolCalled("read_file", TARGET_FILE),
    events.ToolAnswered("read_file", TARGET, True),
]
REJECTION = [
    events.TurnStarted(2, 12),
    events.ToolCalled("write_fuzz_test", "16 lines"),
    events.DraftRejected(MISTAKEN, "does not compile", (Diagnostic(TEST_FILE, 12, "Undeclared identifier."),)),
    events.ToolAnswered("write_fuzz_test", "Line 12: Undeclared identifier.", False),
]
FINDING_TURN = [
    events.SteeringDelivered("Look at the total after a withdrawal."),
    events.TurnStarted(3, 12),
    events.ToolCalled("write_fuzz_test", "16 lines"),
    events.TestFileChanged(WRITTEN, 2, "model"),
    events.ToolAnswered("write_fuzz_test", "Written.", True),
    events.ToolCalled("run_forge_test", ""),
    events.ForgeRan(FORGE_OUTPUT),
    events.ToolAnswered("run_forge_test", FORGE_OUTPUT, True),
    events.PropertiesJudged((*BUILTINS, FINDING), CALLS),
    events.RunEnded(REPORT),
    events.PhaseChanged("idle"),
]


def opening(root):
    """Writes the project's files, and returns the events up to the first turn."""
    for file, text in {TARGET_FILE: TARGET, HARNESS_FILE: HARNESS, TEST_FILE: SKELETON}.items():
        (root / file).parent.mkdir(parents=True, exist_ok=True)
        (root / file).write_text(text)
    return [
        events.RunStarted(7, str(root), SETTINGS),
        HARNESS_READY,
        events.TestFileChanged(SKELETON, 1, "skeleton"),
        events.ModelReady("qwen2.5-coder:7b", "tools"),
        events.PropertiesJudged(BUILTINS, CALLS),
    ]


class ScriptedRun:
    """Stands in for a Run and its Session. It records commands, and keeps the pending messages."""

    def __init__(self, script=(), history=()):
        self.settings, self.script, self.history = SETTINGS, script, history
        self.sent, self.pending = [], {}
        self.running, self.quit = threading.Event(), threading.Event()

    def make(self, settings):
        self.settings = settings
        return self

    def open(self, emit, interactive):
        self.emit = emit
        return self

    def run(self):
        for event in self.script:
            self.emit(event)
        self.running.set()
        self.quit.wait()
        return REPORT

    def send(self, command):
        self.sent.append(command)
        match command:
            case commands.Quit():
                self.quit.set()
            case commands.Steer():
                self.pending[len(self.sent)] = command.text
                self.emit(events.SteeringChanged(dict(self.pending)))
            case commands.Withdraw():
                del self.pending[command.message_id]
                self.emit(events.SteeringChanged(dict(self.pending)))

    def close(self):
        pass


class Driver:
    def __init__(self, pilot, run):
        self.pilot, self.app, self.run = pilot, pilot.app, run

    async def until(self, condition, every=0.02):
        async with asyncio.timeout(30):
            while not condition():
                await asyncio.sleep(every)

    async def started(self):
        await self.until(self.run.running.is_set)
        await self.emit()

    async def emit(self, *script):
        for event in script:
            self.run.emit(event)
        self.app.show_waiting_events()
        # The first pass may change the layout, and the panes then wrap their text anew.
        for _ in range(2):
            await self.pilot.pause(0.01)

    async def press(self, *keys):
        await self.pilot.press(*keys)
        await self.emit()

    def text(self, selector=None):
        """What is on the screen, or in one widget's part of it."""
        screen = self.app.screen
        area = screen.query_one(selector).region if selector else screen.region
        strips = screen._compositor.render_strips()[area.y : area.bottom]
        return "\n".join(strip.crop(area.x, area.right).text for strip in strips)


@asynccontextmanager
async def driving(script=(), size=(160, 48), *, history=(), settings=SETTINGS, wait=True):
    run = ScriptedRun(script, history)
    async with FuzzerApp(settings, run.make).run_test(size=size, notifications=True) as pilot:
        driver = Driver(pilot, run)
        if wait:
            await driver.started()
        yield driver


def hold_steady(monkeypatch):
    """The same screen on any machine: nothing is missing, the clock stands still, and the colours are the default."""
    monkeypatch.setattr("tui_fuzzer.toolchain.setup.missing_parts", lambda *_: [])
    monkeypatch.setattr("tui_fuzzer.widgets.state.monotonic", lambda: 0)
    # The pilot sleeps until the process is idle after each key, which on a busy machine takes long.
    monkeypatch.setattr("textual.app.wait_for_idle", lambda *_: asyncio.sleep(0.005))
    for name in ("NO_COLOR", "COLORFGBG", "TEXTUAL_THEME", "VISUAL"):
        monkeypatch.delenv(name, raising=False)
