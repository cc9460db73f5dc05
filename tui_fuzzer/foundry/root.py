"""Finds the project that a path belongs to. Runs nothing, so it is safe before the first paint."""

import os
from pathlib import Path

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.files import DEPENDENCY_FOLDERS, write_atomically

STATE_FOLDER = ".tui-fuzzer"
_MARKERS = ("foundry.toml", "hardhat.config.js", "hardhat.config.cjs", "hardhat.config.ts")


def absolute(path: Path) -> Path:
    """Without following links, so that a linked dependency stays inside the project."""
    return Path(os.path.normpath(path.absolute()))


def project_root(path: Path) -> Path:
    """The nearest project around `path`. A dependency counts as one only for a user who works inside it."""
    start = absolute(path)
    roots = [folder for folder in (start, *start.parents) if any((folder / name).is_file() for name in _MARKERS)]
    if not roots:
        raise FuzzerError(
            f"{path} is not in a Foundry project: no folder above it has a foundry.toml.",
            "Run tui-fuzzer inside your project, or start one with `forge init`.",
        )
    root = roots[0]
    for outer in roots[1:]:
        if not Path.cwd().is_relative_to(root) and DEPENDENCY_FOLDERS.intersection(root.relative_to(outer).parts):
            root = outer
    return root


def split_target(text: str) -> tuple[str, str | None]:
    """`src/Vault.sol:Vault` as its path and its contract's name."""
    path, colon, name = text.rpartition(".sol:")
    return (f"{path}.sol", name or None) if colon else (text, None)


def locate_target(text: str) -> tuple[Path, str, str | None]:
    """The project root, the target's path from there, and the contract's name if `text` gives one."""
    typed, name = split_target(text)
    file = absolute(Path(typed))
    if file.suffix != ".sol" or file.is_dir():
        raise FuzzerError(f"{typed} is not a Solidity file.", "Name one contract's file, such as src/Vault.sol.")
    if not file.is_file():
        raise FuzzerError(f"There is no file {typed}.", "Check the path, or run tui-fuzzer alone to pick a contract.")
    root = project_root(file.parent)
    return root, file.relative_to(root).as_posix(), name


def state_folder(root: Path, name: str) -> Path:
    """A folder under .tui-fuzzer/, made if need be. A link there would turn our writes on someone else's files."""
    folder = root.resolve() / STATE_FOLDER / name
    if folder.resolve() != folder:
        raise FuzzerError(f"{STATE_FOLDER}/{name} is behind a symbolic link.", "Remove the link, then run again.")
    ignore = folder.parent / ".gitignore"
    if not ignore.is_file():
        write_atomically(ignore, "*\n")
    folder.mkdir(exist_ok=True)
    return folder
