"""Properties that need no model: chosen from the standards that a contract implements and from its structure."""

from tui_fuzzer.harness.builtins.writing import no_builtins, unchecked, write_builtins

__all__ = ["no_builtins", "unchecked", "write_builtins"]
