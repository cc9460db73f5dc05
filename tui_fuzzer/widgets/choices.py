"""The lists that the user picks from. Each may block, so it is built in a thread."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.settings import NO_MODEL, Mode
from tui_fuzzer.widgets.picker import Choices, Picker

MODES: dict[Mode, str] = {
    "auto": "by what the model can do",
    "tools": "the model writes Solidity",
    "claims": "the model answers questions about the contract",
}
EVERY_FUNCTION = "*"


def contracts(cancel: CancelToken) -> Choices:
    from tui_fuzzer.foundry.project import Project
    from tui_fuzzer.solidity.syntax import name_of, parse

    project = Project.containing(Path.cwd(), cancel)
    found = {}
    for file in project.own_sources():
        cancel.check()
        with suppress(FuzzerError):  # One unreadable file must not hide the others.
            for node in parse(project.read(file)).children:
                if node.type in ("contract_declaration", "library_declaration"):
                    kind = node.children[0].type
                    remark = file if kind == "contract" else f"{file} ({kind})"
                    found[f"{project.root / file}:{name_of(node)}"] = (name_of(node), remark)
    if not found:
        remedy = "Name one wherever it is, as in `tui-fuzzer lib/token/Token.sol`."
        raise FuzzerError(f"There is no contract in {project.source_dir}/.", remedy)
    return found


def model_picker(host: str | None) -> Picker:
    def installed(cancel: CancelToken) -> Choices:
        from tui_fuzzer.toolchain.ollama import open_server

        with open_server(host, cancel) as server:
            models = {name: (name, "installed") for name in server.models()}
        return models | {NO_MODEL: (NO_MODEL, "built-in properties only")}

    return Picker("Model", "Filter, or type any model's name", installed, free_text=True)


def function_picker(signatures: Iterable[str]) -> Picker:
    choices = {EVERY_FUNCTION: ("every function", "")}
    for signature in signatures:
        name, bracket, rest = signature.partition("(")
        choices.setdefault(name, (name, bracket + rest))
    return Picker("Function", "Filter, or type a function's name", lambda _: choices, free_text=True)


def mode_picker() -> Picker:
    return Picker("How to ask the model", "Filter", lambda _: {mode: (mode, does) for mode, does in MODES.items()})
