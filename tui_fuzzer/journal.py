"""A run's events on disk: a header with the format's version, then a line of JSON per event, only ever appended."""

import fcntl
import json
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import msgspec
from msgspec.structs import replace

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.events import Event, RunStarted
from tui_fuzzer.settings import Task

FORMAT = 1
"""Raise it when an older release would misread a journal. New events, and fields with defaults, need no new format."""


class _Header(msgspec.Struct):
    format: int


class Entry(msgspec.Struct, frozen=True, omit_defaults=True):
    at: Annotated[float, msgspec.Meta(ge=0, lt=1e11)]
    """Seconds since the epoch."""
    event: Event
    task: Task = "fuzz"


class Journal:
    """The one writer of a journal. Its lock tells other processes that the run is alive, and dies with the process."""

    def __init__(self, path: Path) -> None:
        self._file = path.open("ab+", buffering=0)
        try:
            fcntl.flock(self._file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            self._file.close()
            raise
        self._unwritten = bytearray()
        if not (size := self._file.tell()):
            self._unwritten += msgspec.json.encode(_Header(FORMAT)) + b"\n"
        else:
            self._file.seek(size - 1)
            if self._file.read(1) != b"\n":
                self._unwritten += b"\n"  # Ends a torn line, so that it cannot spoil the next.

    def append(self, event: Event, task: Task) -> None:
        """Raises OSError on a full disk. The event is kept and goes out with the next, so there is never a gap."""
        self._unwritten += _encoded(Entry(round(time.time(), 3), _without_password(event), task)) + b"\n"
        while self._unwritten:
            del self._unwritten[: self._file.write(self._unwritten)]

    def close(self) -> None:
        self._file.close()


def read_journal(path: Path) -> list[Entry]:
    """Every entry that can be read. A line that was torn, or that only a later release knows, is passed over."""
    entries = []
    decoder = msgspec.json.Decoder(Entry)
    try:
        with path.open("rb") as file:
            _check_format(path, file.readline())
            for line in file:
                with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
                    entries.append(decoder.decode(line))
    except OSError as error:
        raise FuzzerError(f"Cannot read {path}: {error.strerror}.") from error
    return entries


def is_being_written(path: Path) -> bool:
    with path.open("rb") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def _check_format(path: Path, header: bytes) -> None:
    if not header.endswith(b"\n"):
        return  # The run died before its first event.
    try:
        found = msgspec.json.decode(header, type=_Header).format
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise FuzzerError(f"{path} is not a journal of tui-fuzzer.", "Name another run.") from error
    if found > FORMAT:
        cause = f"{path} has format {found}, and this release reads formats up to {FORMAT}."
        raise FuzzerError(cause, "Upgrade tui-fuzzer to open it.")


def _encoded(entry: Entry) -> bytes:
    try:
        return msgspec.json.encode(entry)
    except UnicodeEncodeError:  # A model can send half a surrogate pair.
        return json.dumps(msgspec.to_builtins(entry), ensure_ascii=False).encode(errors="replace")


def _without_password(event: Event) -> Event:
    """Journals get uploaded as CI artifacts."""
    if isinstance(event, RunStarted) and event.settings.host:
        return replace(event, settings=replace(event.settings, host=re.sub(r"[^/]*@", "", event.settings.host)))
    return event
