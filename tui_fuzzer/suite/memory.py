"""Verdicts that need not be reached again, because nothing that they rest on has changed."""

from contextlib import suppress
from pathlib import Path

import msgspec

from tui_fuzzer.files import write_atomically
from tui_fuzzer.results import CallCount, Status

_KEPT = 1000
_KEPT_CAMPAIGNS = 16


class Memory(msgspec.Struct):
    passes: dict[str, tuple[Status, str]] = {}
    """A status and its evidence, by the property's fingerprint. A failure is always looked into afresh."""
    calls: dict[str, dict[str, CallCount]] = {}
    """By the fingerprint of the harness, or of the test file's setup."""

    @classmethod
    def load(cls, path: Path) -> "Memory":
        with suppress(FileNotFoundError, msgspec.DecodeError):
            return msgspec.json.decode(path.read_bytes(), type=cls)
        return cls()

    def save(self, path: Path) -> None:
        recent = Memory(dict(list(self.passes.items())[-_KEPT:]), dict(list(self.calls.items())[-_KEPT_CAMPAIGNS:]))
        write_atomically(path, msgspec.json.encode(recent).decode())
