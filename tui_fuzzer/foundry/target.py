"""Finds the contract that the user means."""

from collections.abc import Sequence
from pathlib import PurePosixPath

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.foundry.workspace import Workspace
from tui_fuzzer.results import Diagnostic
from tui_fuzzer.solidity.contract import Contract
from tui_fuzzer.text import one_line


def describe_errors(errors: Sequence[Diagnostic]) -> str:
    lines = [f"{f'{e.file}:{e.line}: ' if e.file else ''}{one_line(e.message)}" for e in errors[:3]]
    return "\n".join(lines + ([f"... and {len(errors) - 3} more"] if len(errors) > 3 else []))


def load_target(workspace: Workspace, path: str, name: str | None) -> Contract:
    build = workspace.analyse([path])
    if build.errors:
        raise FuzzerError(f"{path} does not compile:\n{describe_errors(build.errors)}", "Fix that, then run again.")
    contracts = [contract for contract in build.contracts(path) if contract.kind != "interface"]
    if not contracts:
        raise FuzzerError(f"{path} has no contract or library to test.", "Name the file that has the implementation.")
    chosen = [contract for contract in contracts if contract.name == (name or PurePosixPath(path).stem)]
    if not chosen and not name:
        chosen = [contract for contract in contracts if contract.kind == "contract"] or contracts
    if len(chosen) != 1:
        problem = f"has no contract named {name}" if name else "has several contracts"
        raise FuzzerError(f"{path} {problem}.", f"Name one of: {', '.join(contract.label for contract in contracts)}.")
    return chosen[0]
