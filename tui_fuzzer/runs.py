"""The numbered runs of a project, under .tui-fuzzer/runs/."""

import fcntl
import itertools
import os
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from msgspec.structs import replace

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.events import DraftStreamed, Emit, Event, Notice, ReplyChunk, RunStarted
from tui_fuzzer.files import digest
from tui_fuzzer.foundry.root import STATE_FOLDER, absolute, locate_target, split_target, state_folder
from tui_fuzzer.journal import Entry, Journal, read_journal
from tui_fuzzer.settings import Settings, Task

if TYPE_CHECKING:
    from tui_fuzzer.session import Session

_JOURNAL = "journal.jsonl"


class Run:
    """A run that this process holds, until `close` or its own end. Paths in `settings` are relative to `root`."""

    def __init__(
        self, root: Path, folder: Path, settings: Settings, journal: Journal, history: Sequence[Event]
    ) -> None:
        self.root = root
        self.folder = folder
        self.number = int(folder.name)
        self.settings = settings
        self.history = history
        """The events from before this process took the run over."""
        self._journal = journal
        self._lock = threading.RLock()
        self._warned = False
        self._claim: BinaryIO | None = None

    def claim_target(self) -> None:
        """Before the first event, so that `report` and `resume` never take a refused run for the latest."""
        path, _ = split_target(self.settings.target)
        with _writing_state(self.root):
            file = state_folder(self.root, "cache") / f"{digest(path)}.run"
            self._claim = os.fdopen(os.open(file, os.O_RDONLY | os.O_CREAT | os.O_NOFOLLOW, 0o666), "rb")
            try:
                fcntl.flock(self._claim, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except BlockingIOError as error:
                raise FuzzerError(f"Another run is working on {path}.", "Wait for it to end, or stop it.") from error

    def open(self, emit: Emit, interactive: bool, task: Task = "fuzz") -> "Session":
        from tui_fuzzer.session import Session  # The engine is slow to import, and the first paint must not wait.

        return Session(
            self.settings,
            self.journalling(emit, task),
            root=self.root,
            run=self.number,
            run_folder=self.folder,
            interactive=interactive,
            history=self.history,
            task=task,
        )

    def journalling(self, emit: Emit, task: Task = "fuzz") -> Emit:
        """`emit`, for any thread, with each event in the journal before anyone sees it."""

        def record(event: Event) -> None:
            with self._lock:
                if not isinstance(event, ReplyChunk | DraftStreamed):
                    try:
                        self._journal.append(event, task)
                    except OSError as error:
                        self._warn_once(error, emit)
                emit(event)

        return record

    def close(self) -> None:
        self._journal.close()
        if self._claim:
            self._claim.close()

    def _warn_once(self, error: OSError, emit: Emit) -> None:
        if not self._warned:
            self._warned = True
            text = (
                f"Cannot write the journal: {error.strerror}. The run goes on, and is saved as soon as there is room."
            )
            emit(Notice(text, "warning"))


def new_run(settings: Settings) -> Run:
    """Paths in `settings` are as the user typed them."""
    root, path, contract = locate_target(settings.target)
    fixture = _fixture_from_root(settings.fixture, root) if settings.fixture else None
    settings = replace(settings, target=f"{path}:{contract}" if contract else path, fixture=fixture)
    with _writing_state(root):
        folder = _claim_folder(root)
        return Run(root, folder, settings, Journal(folder / _JOURNAL), ())


def resumed_run(root: Path, number: int | None, adjust: Callable[[Settings], Settings]) -> Run:
    """Take over a run, by default the latest that fuzzed. `adjust` turns its recorded settings into those to use."""
    number = find_run(root, number, "fuzz")
    with _writing_state(root):
        folder = state_folder(root, "runs") / str(number)
        # A run can come with a cloned repository, and a link in it would turn our writes on other files.
        if any(path.is_symlink() for path in (folder, *folder.rglob("*"))):
            raise FuzzerError(f"The folder of run {number} holds a symbolic link.", "Remove the link, then run again.")
        try:
            journal = Journal(folder / _JOURNAL)
        except BlockingIOError as error:
            raise FuzzerError(f"Run {number} is still going.", "Wait for it to end, or stop it.") from error
    try:
        history = tuple(entry.event for entry in recorded_entries(root, number))
        recorded = [event.settings for event in history if isinstance(event, RunStarted)][-1]
        settings = adjust(recorded)
        _check_target(root, settings.target)
        if settings.fixture and settings.fixture != recorded.fixture:
            settings = replace(settings, fixture=_fixture_from_root(settings.fixture, root))
    except FuzzerError:
        journal.close()
        raise
    return Run(root, folder, settings, journal, history)


def run_numbers(root: Path) -> list[int]:
    """Oldest first."""
    names = (folder.name for folder in (root / STATE_FOLDER / "runs").glob("*"))
    return sorted(int(name) for name in names if name.isdecimal() and name == str(int(name)))


def journal_path(root: Path, number: int) -> Path:
    return root / STATE_FOLDER / "runs" / str(number) / _JOURNAL


def recorded_entries(root: Path, number: int) -> list[Entry]:
    """From the run's first `RunStarted` on, so nothing for a run that never got that far."""
    path = journal_path(root, number)
    entries = read_journal(path) if path.is_file() else []
    return list(itertools.dropwhile(lambda entry: not isinstance(entry.event, RunStarted), entries))


def find_run(root: Path, number: int | None, *tasks: Task) -> int:
    """`number` if there is such a run, and without one the latest run that did one of the tasks."""
    if number is not None:
        if not recorded_entries(root, number):
            raise FuzzerError(f"There is no run {number} in {root}.", "`tui-fuzzer runs` lists them.")
        return number
    for candidate in reversed(run_numbers(root)):
        if any(entry.task in tasks for entry in recorded_entries(root, candidate)):
            return candidate
    raise FuzzerError(f"Nothing has been fuzzed in {root} yet.", "Start with `tui-fuzzer src/YourContract.sol`.")


def _claim_folder(root: Path) -> Path:
    """Making a folder is atomic, so of two runs that want one number, one moves on to the next."""
    runs, number = state_folder(root, "runs"), max(run_numbers(root), default=0)
    while True:
        number += 1
        try:
            (runs / str(number)).mkdir()
        except FileExistsError:
            continue
        return runs / str(number)


def _fixture_from_root(typed: str, root: Path) -> str:
    path, contract = split_target(typed)
    file = next((file for file in (absolute(Path(path)), absolute(root / path)) if file.is_file()), None)
    if not file or not file.is_relative_to(root):
        remedy = "Name it as FILE:Contract, such as test/Base.t.sol:BaseTest."
        raise FuzzerError(f"There is no fixture {path} in {root}.", remedy)
    return file.relative_to(root).as_posix() + (f":{contract}" if contract else "")


def _check_target(root: Path, target: str) -> None:
    path, _ = split_target(target)
    file = absolute(root / path)
    if not (file.is_relative_to(root) and file.is_file()):
        raise FuzzerError(f"The run's target, {path}, is not in this project.", "Put it back, or start a new run.")


@contextmanager
def _writing_state(root: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = f"Cannot write to {root / STATE_FOLDER}: {error.strerror}."
        raise FuzzerError(cause, "Check the free space and the permissions, then run again.") from error
