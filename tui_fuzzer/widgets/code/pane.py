"""The test file as it is written, its earlier versions, the harness and the target."""

from collections.abc import Sequence
from pathlib import PurePosixPath
from typing import ClassVar

from textual.binding import Binding, BindingType
from textual.content import Content

from tui_fuzzer import events
from tui_fuzzer.commands import RestoreVersion
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.files import read_source
from tui_fuzzer.text import one_line
from tui_fuzzer.widgets.code.listing import Listing
from tui_fuzzer.widgets.marks import ACCENT, BAD, DOUBTFUL, QUIET, dotted, hints, plain
from tui_fuzzer.widgets.messages import Send
from tui_fuzzer.widgets.rows import Block, CursorPane
from tui_fuzzer.widgets.state import RunState

_CONTEXT_ROWS = 8


class CodePane(CursorPane):
    LABEL = "Code"
    BINDINGS: ClassVar[list[BindingType]] = [
        Binding("t", "show_test", "Show the test file"),
        Binding("h", "show_harness", "Show the harness, file by file"),
        Binding("c", "show_target", "Show the target contract"),
        Binding("left_square_bracket", "version(-1)", "Earlier version of the test file"),
        Binding("right_square_bracket", "version(1)", "Later version of the test file"),
        Binding("r", "restore", "Restore the version shown"),
        Binding("n", "next_mark", "Next marked line"),
        Binding("e", "screen.edit", "Open $EDITOR at the line"),
    ]

    def __init__(self, state: RunState) -> None:
        super().__init__(state)
        self._other_file: str | None = None
        self._old_version: events.TestFileChanged | None = None
        self._draft: events.DraftStreamed | events.DraftRejected | None = None
        self._saved: str | None = None
        """The test file on disk, while the engine has not taken it in yet."""
        self._judged = False
        self._on_disk: dict[str, str] = {}
        self._listing = Listing("")
        self.blocks = [Block(plain("The test file appears once the harness compiles.", QUIET))]

    @property
    def file(self) -> str | None:
        return self._other_file or self._test_file

    @property
    def _test_file(self) -> str | None:
        return self.state.harness.test_file if self.state.harness else None

    @property
    def _live(self) -> bool:
        return not (self._other_file or self._old_version)

    def take(self, batch: Sequence[events.Event]) -> None:
        was_writing = isinstance(self._draft, events.DraftStreamed)
        news = [event for event in batch if self._note(event)]
        if not news:
            return
        # The view moves to what is new, except while the user reads here.
        moves = self._live and not self.has_focus
        writing = isinstance(self._draft, events.DraftStreamed)
        self.following = self._live and writing and (self.following if was_writing else moves)
        self._rebuild()
        if moves and not writing and any(isinstance(e, events.TestFileChanged | events.DraftRejected) for e in news):
            self._select_news()

    def file_saved(self, path: str) -> None:
        before = self._on_disk.pop(path, None)
        try:
            text = self._read(path)
        except FuzzerError:
            return  # Some editors remove a file for a moment while they save it.
        if path == self._test_file and self.state.versions:
            self._saved = None if text == self.state.versions[-1].text else text
            if isinstance(self._draft, events.DraftRejected) and self._saved not in (None, self._draft.text):
                self._draft = None
        elif self.state.harness and path == self.state.harness.target_file and text != before:
            self.state.score = None  # Its lines are those of the old text.
        self._rebuild()
        if self._saved is not None and self._live and not self.has_focus:
            self._select_news()

    def jump_to(self, file: str, line: int) -> None:
        self._view(None if file == self._test_file else file)
        self.select(line - 1, _CONTEXT_ROWS)

    def leave_other_file(self) -> None:
        if self._other_file:
            self._view(None)
            self._select_news()

    def action_show_test(self) -> None:
        self._view(None)

    def action_show_harness(self) -> None:
        if files := self.state.harness and self.state.harness.harness_files:
            following = files.index(self._other_file) + 1 if self._other_file in files else 0
            self._view(files[following % len(files)])

    def action_show_target(self) -> None:
        if self.state.harness:
            self._view(self.state.harness.target_file)

    def action_version(self, step: int) -> None:
        versions = self.state.versions
        last = len(versions) - 1
        shown = versions.index(self._old_version) if self._old_version in versions else last
        wanted = max(shown + (0 if self._live and self._draft else step), 0)
        self._view(None, versions[wanted] if wanted < last else None)
        self._select_news()

    def action_restore(self) -> None:
        if self._old_version:
            self.post_message(Send(RestoreVersion(self._old_version.version)))
            self._view(None)
        else:
            self.notify("Step back to an earlier version first, with [ in the code pane.", markup=False)

    def action_next_mark(self) -> None:
        starts_of_changes = {line for line in self._listing.changed if line - 1 not in self._listing.changed}
        if lines := sorted({*self._listing.marked, *starts_of_changes}):
            self.select(next((line for line in lines if line > self.cursor + 1), lines[0]) - 1, _CONTEXT_ROWS)

    def user_selected(self, index: int) -> None:
        self.following = False
        super().user_selected(index)

    def on_focus(self) -> None:
        self._label()

    def on_blur(self) -> None:
        self.border_subtitle = ""

    def _note(self, event: events.Event) -> bool:
        match event:
            case events.DraftStreamed() | events.DraftRejected():
                self._draft = event
            case events.TestFileChanged():
                self._draft, self._saved, self._judged = None, None, False
            case events.PropertiesJudged():
                self._judged = True
            case events.HarnessReady():
                self._on_disk.clear()
            case events.RunEnded() | events.PhaseChanged(phase=events.IDLE):
                # The errors in the user's own file stay marked.
                if self._draft and self._draft.text != self._current_text():
                    self._draft = None
            case events.MutantsJudged() if self.state.harness:
                self._on_disk.pop(self.state.harness.target_file, None)
                self._text_or_problem(self.state.harness.target_file)
            case _:
                return False
        return True

    def _view(self, file: str | None, version: events.TestFileChanged | None = None) -> None:
        if file != self._other_file:
            self.select(0)
        self._other_file, self._old_version, self.following = file, version, False
        if not file:
            self._draft = None
        self._rebuild()

    def _select_news(self) -> None:
        listing = self._listing
        if lines := (isinstance(self._draft, events.DraftRejected) and listing.notes) or listing.changed:
            self.select(min(lines) - 1, _CONTEXT_ROWS)

    def _rebuild(self) -> None:
        if self._other_file or self._draft or self.state.versions:
            self._listing = self._file_listing(self._other_file) if self._other_file else self._test_listing()
            self.show(self._listing.blocks())
            self._label()

    def _file_listing(self, file: str) -> Listing:
        listing = Listing(self._text_or_problem(file))
        listing.mark_properties((judged for judged in self.state.properties if judged.file == file), lines_apply=True)
        if self.state.score and self.state.harness and file == self.state.harness.target_file:
            listing.mark_mutants(self.state.score)
        return listing

    def _test_listing(self) -> Listing:
        if self._draft and not self._old_version:
            listing = Listing(self._draft.text)
            listing.mark_changes(self._current_text())
            if isinstance(self._draft, events.DraftRejected):
                listing.mark_errors(error for error in self._draft.diagnostics if error.file == self._test_file)
            return listing
        versions = self.state.versions
        if self._old_version:
            listing = Listing(self._old_version.text)
            earlier = [version for version in versions if version.version < self._old_version.version]
        else:
            listing = Listing(self._current_text())
            earlier = versions[:-1] if self._saved is None else versions
            own = (judged for judged in self.state.properties if judged.file == self._test_file)
            listing.mark_properties(own, lines_apply=self._judged and self._saved is None)
        if earlier:
            listing.mark_changes(earlier[-1].text)
        return listing

    def _current_text(self) -> str:
        if self._saved is not None:
            return self._saved
        return self.state.versions[-1].text if self.state.versions else ""

    def _read(self, file: str) -> str:
        if file not in self._on_disk:
            self._on_disk[file] = read_source(self.state.root / file)
        return self._on_disk[file]

    def _text_or_problem(self, file: str) -> str:
        try:
            return self._read(file)
        except FuzzerError as error:
            return f"// {one_line(str(error))}"

    def _label(self) -> None:
        if self.file:
            self.border_title = dotted(plain(PurePosixPath(self.file).name), self._caption())
        if self.has_focus and self._old_version:
            self.border_subtitle = hints(("[ ]", "versions"), ("r", "restore"), ("t", "latest"))
        elif self.has_focus:
            keys = ("t", "test"), ("h", "harness"), ("c", "target"), ("[ ]", "versions"), ("e", "edit")
            self.border_subtitle = hints(*keys)

    def _caption(self) -> Content:
        harness, versions, score = self.state.harness, self.state.versions, self.state.score
        if self._other_file:
            if not harness or self._other_file != harness.target_file:
                return plain("harness", QUIET)
            return plain("target · ◆ survived ○ unreached" if score else "target", QUIET)
        if old := self._old_version:
            return plain(f"version {old.version} of {versions[-1].version}, by the {old.author}", DOUBTFUL)
        if isinstance(self._draft, events.DraftRejected):
            return plain(f"draft rejected: {one_line(self._draft.reason)}", BAD)
        if self._draft:
            return plain("draft, being written…", ACCENT)
        if self._saved is not None:
            return plain("as you saved it", QUIET)
        return plain(f"version {versions[-1].version}, by the {versions[-1].author}" if versions else "", QUIET)
