"""One whole run, from a target's name to its report."""

from tui_fuzzer.session.session import Session

__all__ = ["Session"]
