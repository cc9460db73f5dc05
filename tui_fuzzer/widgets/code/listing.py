"""A file's lines, with what is known about each in the gutter."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from difflib import SequenceMatcher

from textual.content import Content

from tui_fuzzer.results import Diagnostic, MutationScore, Property
from tui_fuzzer.text import one_line, shorten
from tui_fuzzer.widgets import marks
from tui_fuzzer.widgets.marks import BAD, DOUBTFUL, GOOD, QUIET, plain
from tui_fuzzer.widgets.rows import Block


@dataclass
class Listing:
    """Lines count from 1. Of two marks on one line, the first stays."""

    text: str
    changed: set[int] = field(default_factory=set)
    marked: dict[int, Content] = field(default_factory=dict)
    notes: dict[int, list[Content]] = field(default_factory=dict)

    def mark_changes(self, earlier: str) -> None:
        before, after = ([line.strip() for line in text.split("\n")] for text in (earlier, self.text))
        for kind, _, _, start, end in SequenceMatcher(None, before, after).get_opcodes():
            if kind != "equal":
                self.changed.update(range(start + 1, end + 1))

    def mark_errors(self, errors: Iterable[Diagnostic]) -> None:
        for error in errors:
            self._mark(error.line, "E", f"bold {BAD}", shorten(one_line(error.message), 300))

    def mark_properties(self, properties: Iterable[Property], *, lines_apply: bool) -> None:
        """A property's line is that of the text which was judged. In any other text, only its name can find it."""
        for judged in sorted(properties, key=lambda judged: not judged.is_finding):
            declared = re.search(rf"\bfunction\s+{re.escape(judged.name)}\s*\(", self.text)
            if declared or lines_apply:
                line = self.text.count("\n", 0, declared.start()) + 1 if declared else judged.line
                standing = judged.standing
                note = f"{standing}: {one_line(judged.evidence)}".rstrip(": ") if judged.is_finding else ""
                self._mark(line, *marks.STANDINGS[standing], note)

    def mark_mutants(self, score: MutationScore) -> None:
        for mutants, mark, word in ((score.survivors, "◆", "survived"), (score.timeouts, "◇", "timed out")):
            for mutant in mutants:
                self._mark(mutant.line, mark, DOUBTFUL, f"{word}: {marks.change(mutant)}")
        for line in score.unreached_lines:
            self._mark(line, "○", DOUBTFUL)

    def blocks(self) -> list[Block]:
        from tui_fuzzer.widgets.code.highlight import highlighted_lines  # Pygments can wait until there is code.

        lines = highlighted_lines(self.text)
        digits = len(str(len(lines)))
        blocks = []
        for number, line in enumerate(lines, 1):
            change = ("+", GOOD) if number in self.changed else " "
            gutter = Content.assemble(self.marked.get(number, " "), (f" {number:>{digits}}", QUIET), change, " ")
            indent = len(line.plain) - len(line.plain.lstrip())
            notes = [note.pad_left(indent) for note in self.notes.get(number, ())]
            blocks.append(Block(Content("\n").join([line, *notes]) if notes else line, gutter, hang=2))
        return blocks

    def _mark(self, line: int, mark: str, style: str, note: str = "") -> None:
        self.marked.setdefault(line, plain(mark, style))
        if note:
            self.notes.setdefault(line, []).append(plain(f"└ {note}", f"italic {style}"))
