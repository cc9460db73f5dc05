"""An interactive session of the real engine on a small contract, driven as the screen drives it."""

import threading
from contextlib import contextmanager

from benchmarks.projects import make_project
from tests.support.running import Ran
from tui_fuzzer import commands, events
from tui_fuzzer.runs import new_run
from tui_fuzzer.settings import Settings

TARGET, TEST_FILE = "src/Tally.sol", "test/Fuzz.t.sol"
FLAW = "amount > 1e27 ? amount * 2 : amount"
TALLY = f"""// SPDX-License-Identifier: MIT
pragma solidity ^0.8.20;

contract Tally {{
    uint256 public total;

    function add(uint256 amount) external {{
        require(amount <= 1e30);
        total += {FLAW};
    }}

    function clear() external {{
        total = 0;
    }}
}}
"""


def tally(root):
    return make_project(root, {TARGET: TALLY})


def adds(name, high="1000", on="target"):
    """A test that holds for small amounts, and finds the flaw if `high` allows."""
    return f"""function {name}(uint256 amount) public {{
    amount = bound(amount, 1, {high});
    uint256 before = {on}.total();
    {on}.add(amount);
    assertEq({on}.total(), before + amount);
}}
"""


class Live:
    def __init__(self, run):
        self.events = []
        self.root = run.root
        self._changed = threading.Condition()
        self._seen = 0
        self.session = run.open(self._record, interactive=True)
        self.thread = threading.Thread(target=self.session.run, daemon=True)

    def _record(self, event):
        with self._changed:
            self.events.append(event)
            self._changed.notify_all()

    def until(self, matches):
        """Waits for a matching event after the last one waited for. Returns the events up to it."""

        def found():
            return next((i + 1 for i in range(self._seen, len(self.events)) if matches(self.events[i])), None)

        with self._changed:
            end = self._changed.wait_for(found, 180)
        assert end, self.events[-5:]
        start, self._seen = self._seen, end
        return self.events[start:end]

    def phase(self, name):
        return self.until(lambda event: event == events.PhaseChanged(name))

    def ended(self, *sent):
        self.send(*sent)
        seen = self.until(lambda event: isinstance(event, events.RunEnded))
        return Ran(seen[-1].report, seen)

    def idle(self, command):
        self.send(command)
        return self.phase("idle")

    def send(self, *sent):
        for command in sent:
            self.session.send(command)


def notices(seen):
    return "\n".join(event.text for event in seen if isinstance(event, events.Notice))


def started(root, ollama=None, **changes):
    model = {"model": ollama.name, "host": ollama.url} if ollama else {"model": "none"}
    defaults = {"seed": 1, "fuzz_runs": 16, "builtins": False}
    return new_run(Settings(target=str(root / TARGET), **{**defaults, **model, **changes}))


@contextmanager
def live(run):
    driven = Live(run)
    driven.thread.start()
    try:
        yield driven
    finally:
        driven.send(commands.Quit())
        driven.thread.join()
        run.close()
