"""`forge fmt`, with its default settings."""

import tempfile
from collections.abc import Sequence
from pathlib import Path

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.foundry.confined import run_confined
from tui_fuzzer.toolchain.forge import find_forge


def formatted(texts: Sequence[str], cancel: CancelToken) -> list[str]:
    """A text that does not parse comes back as it was."""
    with tempfile.TemporaryDirectory(prefix="tui-fuzzer-") as name:
        folder = Path(name)
        (folder / "foundry.toml").touch()
        files = [folder / f"{index}.sol" for index in range(len(texts))]
        for file, text in zip(files, texts, strict=True):
            file.write_bytes(text.encode())
        run_confined([str(find_forge()), "fmt", *(file.name for file in files)], folder, folder, {}, 60, cancel)
        return [file.read_bytes().decode() for file in files]
