"""How quick the screen is, measured from outside through a pseudo-terminal: python -m benchmarks.screen_speed

Times depend on the machine, so each figure is a ratio of two medians that are measured in turns.
"""

import fcntl
import os
import pty
import select
import struct
import subprocess
import sys
import tempfile
import termios
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from statistics import median

STARTS = 15
KEYS = "αβγδεζηθικλμνξοπρστυφχψω"
EVENT_COUNTS = (100, 10_000, 30_000)
FIRST_PAINT_TARGET = 1.5
KEY_TO_PAINT_TARGET = 2

EMPTY_APP = """
from textual.app import App
App().run()
"""
OUR_APP = """
from tui_fuzzer.cli import main
main()
"""
# Whole turns, with drafts, forge output and verdicts, at a pace that lets the screen draw them.
AFTER_EVENTS = """
import itertools, sys, time
from pathlib import Path
import tui_fuzzer.toolchain.setup
from tests.widgets import scripted
from tui_fuzzer import events
from tui_fuzzer.app import run_app

def stream():
    yield from scripted.opening(Path(sys.argv[1]))
    for turn in itertools.count(2):
        text = scripted.WRITTEN + f"// turn {turn}\\n"
        yield from (events.ReplyChunk(f"word{word} ") for word in range(5))
        yield from scripted.FIRST_TURN + scripted.REJECTION + scripted.FINDING_TURN
        yield events.DraftStreamed(text)
        yield events.TestFileChanged(text, turn, "model")
        time.sleep(0.02)

tui_fuzzer.toolchain.setup.missing_parts = lambda *_: []
script = itertools.chain(itertools.islice(stream(), int(sys.argv[2])), [events.Notice("all-sent")])
run_app(scripted.SETTINGS, scripted.ScriptedRun(script))
"""
# Textual moves the cursor to the last row as it paints a whole screen of 48.
LAST_ROW = "\x1b[48;1H"


@dataclass
class Terminal:
    descriptor: int
    pid: int

    def wait_for(self, text: str) -> None:
        tail = b""
        while text.encode() not in tail:
            if not select.select([self.descriptor], [], [], 60)[0]:
                raise TimeoutError(f"The app never drew {text!r}.")
            tail = tail[-64:] + os.read(self.descriptor, 65536)

    def key_to_paint(self, key: str) -> float:
        while select.select([self.descriptor], [], [], 0.1)[0]:
            os.read(self.descriptor, 65536)
        start = time.perf_counter()
        os.write(self.descriptor, key.encode())
        self.wait_for(key)
        return time.perf_counter() - start

    def megabytes(self) -> float:
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(self.pid)])) / 1024


@contextmanager
def running(program: str, *arguments: str) -> Iterator[Terminal]:
    outer, inner = pty.openpty()
    fcntl.ioctl(inner, termios.TIOCSWINSZ, struct.pack("4H", 48, 160, 0, 0))
    command = [sys.executable, "-c", program, *arguments]
    process = subprocess.Popen(command, cwd=Path(__file__).parents[1], stdin=inner, stdout=inner, stderr=inner)
    os.close(inner)
    try:
        yield Terminal(outer, process.pid)
    finally:
        os.close(outer)
        process.terminate()
        process.wait()


def first_paint(last_text: str, program: str, *arguments: str) -> float:
    start = time.perf_counter()
    with running(program, *arguments) as terminal:
        terminal.wait_for(last_text)
        return time.perf_counter() - start


def compare(name: str, ours: float, base: float, target: float) -> bool:
    print(f"{name}: {ours * 1000:.1f} ms against {base * 1000:.1f} ms, {ours / base:.2f}x (target {target}x)")
    return ours / base <= target


def measure(project: Path) -> bool:
    (project / "foundry.toml").write_text("[profile.default]\n")
    (project / "Empty.sol").write_text("pragma solidity ^0.8.0;\ncontract Empty {}\n")
    command = OUR_APP, str(project / "Empty.sol"), "--model", "none"
    starts = [(first_paint("help", *command), first_paint(LAST_ROW, EMPTY_APP)) for _ in range(STARTS)]
    ours, empty = map(median, zip(*starts, strict=True))
    met = compare("First paint, against an empty Textual app", ours, empty, FIRST_PAINT_TARGET)
    with ExitStack() as stack:
        terminals = []
        for count in EVENT_COUNTS:
            terminals.append(stack.enter_context(running(AFTER_EVENTS, str(project / str(count)), str(count))))
            terminals[-1].wait_for("all-sent")
            print(f"Memory after {count:,} events: {terminals[-1].megabytes():.0f} MB")
        times = [[terminal.key_to_paint(key) for terminal in terminals[:2]] for key in KEYS]
    few, many = map(median, zip(*times, strict=True))
    met &= compare("Key to paint after 10,000 events, against 100", many, few, KEY_TO_PAINT_TARGET)
    return met


def main() -> int:
    # An installed package has its bytecode, and a checkout may not. Both apps get theirs from the first start.
    with tempfile.TemporaryDirectory() as scratch:
        os.environ.update(PYTHONPYCACHEPREFIX=f"{scratch}/bytecode", PYTHONDONTWRITEBYTECODE="")
        return 0 if measure(Path(scratch)) else 1


if __name__ == "__main__":
    sys.exit(main())
