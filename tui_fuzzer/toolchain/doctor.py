"""What was found, its version, and what to do about the rest."""

from collections.abc import Callable
from dataclasses import dataclass

from semantic_version import Version

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.settings import NO_MODEL
from tui_fuzzer.text import one_line
from tui_fuzzer.toolchain.forge import installed_forge
from tui_fuzzer.toolchain.hosts import without_password
from tui_fuzzer.toolchain.models import resolve_model
from tui_fuzzer.toolchain.node import installed_node
from tui_fuzzer.toolchain.ollama import Server, open_server
from tui_fuzzer.toolchain.ollama_process import lacks_cpu_libraries
from tui_fuzzer.toolchain.pins import OLDEST_FORGE, OLDEST_NODE
from tui_fuzzer.toolchain.sandbox import NO_SANDBOX, active_sandbox, bubblewrap_may_help, no_sandbox_error
from tui_fuzzer.toolchain.setup import needs_node
from tui_fuzzer.toolchain.solc import installed_compilers

_SETUP = "Run `tui-fuzzer setup`."


@dataclass(frozen=True)
class Check:
    name: str
    ok: bool
    detail: str
    remedy: str = ""


def checkup(model: str, host: str | None, cancel: CancelToken) -> list[Check]:
    """Always these six: forge, solc, Node, sandbox, Ollama, model."""
    examinations = {"forge": _forge, "solc": _solc, "Node": _node, "sandbox": _sandbox}
    return [_check(name, examine) for name, examine in examinations.items()] + _model_checks(model, host, cancel)


def _check(name: str, examine: Callable[[], str]) -> Check:
    try:
        return Check(name, True, examine())
    except FuzzerError as error:
        return Check(name, False, error.cause, error.remedy)


def _forge() -> str:
    if forge := installed_forge():
        return f"{forge.version} at {forge.path}"
    raise FuzzerError(f"No forge {OLDEST_FORGE} or newer was found.", "Run `tui-fuzzer setup`, or `foundryup`.")


def _solc() -> str:
    if compilers := installed_compilers():
        return ", ".join(f"{version} ({compilers[version]})" for version in sorted(compilers, key=Version))
    raise FuzzerError("No compiler was found.", _SETUP)


def _node() -> str:
    if node := installed_node():
        return f"{node.version} at {node.path}"
    if needs_node():
        raise FuzzerError(f"No Node.js {OLDEST_NODE} or newer was found.", _SETUP)
    return "not needed"


def _sandbox() -> str:
    sandbox = active_sandbox()
    if sandbox is NO_SANDBOX:
        raise no_sandbox_error()
    if not sandbox.gap:
        return sandbox.name
    remedy = " `tui-fuzzer setup` fetches bubblewrap, which closes that." if bubblewrap_may_help() else ""
    return f"{sandbox.name}: a contract can still {sandbox.gap}.{remedy}"


def _model_checks(model: str, host: str | None, cancel: CancelToken) -> list[Check]:
    if model == NO_MODEL:
        return [Check("Ollama", True, "not needed"), Check("model", True, NO_MODEL)]
    try:
        with open_server(host, cancel) as server:
            return [_check("Ollama", lambda: _server(server)), _check("model", lambda: _model(server, model, cancel))]
    except FuzzerError as error:
        unchecked = Check("model", False, f"{one_line(model)} cannot be looked for without Ollama.")
        return [Check("Ollama", False, error.cause, error.remedy), unchecked]


def _server(server: Server) -> str:
    version = one_line(server.version)
    if server.owned and lacks_cpu_libraries():
        raise FuzzerError(f"{version} lacks its CPU libraries, without which it cannot use the GPU either.", _SETUP)
    if server.owned:
        return f"{version}, started on loopback for each run"
    return f"{version} at {without_password(server.url)}" + (
        f"; your source is sent to {server.remote}" if server.remote else ""
    )


def _model(server: Server, model: str, cancel: CancelToken) -> str:
    name = resolve_model(server, model, cancel)
    return name if name == model else f"{model}, imported as {name}"
