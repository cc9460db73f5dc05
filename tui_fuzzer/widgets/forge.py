"""The tail of forge's output."""

from collections import deque
from collections.abc import Sequence

from tui_fuzzer.events import Event, ForgeRan
from tui_fuzzer.text import shorten
from tui_fuzzer.widgets.marks import BAD, DOUBTFUL, GOOD, QUIET, plain
from tui_fuzzer.widgets.rows import Block, Pane
from tui_fuzzer.widgets.state import RunState

KEPT_LINES = 500
_LINE_LENGTH = 2_000
_HIGHLIGHTS = {
    r"^\s*\[PASS\]|\bok\b|\b[1-9]\d* passed": GOOD,
    r"^\s*\[FAIL.*|^\w*Error\b[^:]*:|\bFAILED\b|\b[1-9]\d* failed": BAD,
    r"^\s*\[SKIP\]|^Warning\b": DOUBTFUL,
    r"\((?:runs|gas): .*|^Ran .*": QUIET,
}


class ForgeTail(Pane):
    LABEL = "Forge"

    def __init__(self, state: RunState) -> None:
        super().__init__(state)
        self._lines: deque[Block] = deque(maxlen=KEPT_LINES)
        self._runs = 0
        self.blocks = [Block(plain("Forge has not run yet.", QUIET))]

    def take(self, batch: Sequence[Event]) -> None:
        outputs = [event.text for event in batch if isinstance(event, ForgeRan)]
        for output in outputs:
            self._runs += 1
            if self._lines:
                self._lines.append(Block(plain(f"── run {self._runs} ──", QUIET)))
            self._lines.extend(map(_coloured, output.strip("\n").split("\n")[-KEPT_LINES:]))
        if outputs:
            self.show(list(self._lines))


def _coloured(line: str) -> Block:
    content = plain(shorten(line, _LINE_LENGTH))
    for pattern, style in _HIGHLIGHTS.items():
        content = content.highlight_regex(pattern, style=style)
    return Block(content, hang=2)
