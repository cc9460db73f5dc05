import os
import pty
import select
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.widgets import scripted
from tui_fuzzer.app import FuzzerApp

# The run takes a while to end, and draws all the time, as a real one does.
PROGRAM = """
import fcntl, sys, termios, time
from pathlib import Path
import tui_fuzzer.toolchain.setup
from tests.widgets import scripted
from tui_fuzzer import events
from tui_fuzzer.app import run_app

class BusyRun(scripted.ScriptedRun):
    def run(self):
        for event in self.script:
            self.emit(event)
        while not self.quit.wait(0.01):
            self.emit(events.ReplyChunk("streaming "))
        time.sleep(0.2)
        return scripted.REPORT

fcntl.ioctl(0, termios.TIOCSCTTY, 0)
tui_fuzzer.toolchain.setup.missing_parts = lambda *_: []
root = Path(sys.argv[1])
report, number = run_app(scripted.SETTINGS, BusyRun(scripted.opening(root)))
(root / "result").write_text(f"{report.outcome} {number}")
"""


def read_until(terminal, wanted):
    seen = b""
    while wanted not in seen:
        assert select.select([terminal], [], [], 60)[0], seen
        seen += terminal.read(65536)


@pytest.mark.parametrize("ending", [None, signal.SIGHUP, signal.SIGTERM], ids=["quit", "closed terminal", "signal"])
def test_the_session_finishes_its_report_however_the_app_ends(tmp_path, ending):
    outer, inner = pty.openpty()
    command = [sys.executable, "-c", PROGRAM, tmp_path]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), inner)
    process = subprocess.Popen(command, cwd=Path(__file__).parents[1], start_new_session=True, **streams)
    os.close(inner)
    try:
        with os.fdopen(outer, "r+b", buffering=0) as terminal:
            read_until(terminal, b"streaming")
            if ending is None:
                terminal.write(b"\x11")
            elif ending is signal.SIGTERM:
                process.terminate()
            if ending is not signal.SIGHUP:
                read_until(terminal, b"\x1b[?1049l")  # The main screen is back.
                process.wait(60)
        assert process.wait(60) == 0
    finally:
        process.kill()
    assert (tmp_path / "result").read_text() == f"counterexample {ending}"


def test_the_first_paint_waits_for_nothing_slow():
    program = "import sys, tui_fuzzer.app; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout.split()
    slow = {"watchfiles", "httpx", "ollama", "tui_fuzzer.session", "tui_fuzzer.toolchain", "tui_fuzzer.solidity"}
    assert "tui_fuzzer.app" in loaded
    assert not slow.intersection(loaded)


async def test_the_bell_rings_when_a_run_ends_but_not_for_its_history(tmp_path, monkeypatch):
    scripted.hold_steady(monkeypatch)
    rings = []
    monkeypatch.setattr(FuzzerApp, "bell", lambda app: rings.append(app))
    async with scripted.driving(history=[*scripted.opening(tmp_path), *scripted.FINDING_TURN]) as screen:
        assert scripted.REPORT.summary in screen.text("Conversation")
        assert not rings
        await screen.emit(*scripted.FINDING_TURN)
        assert len(rings) == 1
