"""What is missing on this machine, and how to fetch it."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.settings import DEFAULT_MODEL, NO_MODEL
from tui_fuzzer.toolchain.bubblewrap import fetch_bubblewrap
from tui_fuzzer.toolchain.fetching import Missing, OnProgress, registries_only
from tui_fuzzer.toolchain.forge import fetch_forge, installed_forge
from tui_fuzzer.toolchain.models import CannotPull, fetch_model, ollama_name, resolve_model
from tui_fuzzer.toolchain.node import fetch_node, installed_node
from tui_fuzzer.toolchain.ollama import open_server
from tui_fuzzer.toolchain.ollama_process import (
    fetch_cpu_libraries,
    fetch_ollama,
    lacks_cpu_libraries,
    ollama_download_bytes,
)
from tui_fuzzer.toolchain.pins import (
    BUBBLEWRAP_BYTES,
    FORGE_BYTES,
    MODEL_BYTES,
    NODE_BYTES,
    OLLAMA_BYTES,
    SOLC_BYTES,
    SOLC_VERSION,
)
from tui_fuzzer.toolchain.sandbox import active_sandbox, bubblewrap_may_help
from tui_fuzzer.toolchain.solc import Compilers, installed_compilers

__all__ = ["FALLBACK_MODEL", "CannotPull", "Part", "demo_model", "missing_parts", "needs_node", "sandbox_parts"]

FALLBACK_MODEL = "hf:HuggingFaceTB/SmolLM2-1.7B-Instruct"


@dataclass(frozen=True)
class Part:
    name: str
    size: int | None
    """Bytes to download, roughly. None if that is not known beforehand."""
    fetch: Callable[[CancelToken, OnProgress], object]


def missing_parts(model: str, host: str | None, cancel: CancelToken) -> list[Part]:
    """In the order to fetch them. Nothing is downloaded here."""
    parts = []
    if needs_node() and not installed_node():
        parts.append(Part("Node.js", NODE_BYTES, fetch_node))
    if not installed_forge():
        parts.append(Part("forge", FORGE_BYTES, fetch_forge))
    if not installed_compilers():
        parts.append(Part("solc", SOLC_BYTES if registries_only() else None, _fetch_solc))
    if model == NO_MODEL:
        return parts
    if lacks_cpu_libraries():
        parts.append(Part("Ollama's CPU libraries", OLLAMA_BYTES, fetch_cpu_libraries))
    return parts + _missing_for_model(model, host, cancel)


def sandbox_parts() -> list[Part]:
    """What may improve the sandbox. Unlike the missing parts, a run can do without these."""
    return [Part("bubblewrap", BUBBLEWRAP_BYTES, _fetch_sandbox)] if bubblewrap_may_help() else []


def demo_model(host: str | None, cancel: CancelToken) -> str:
    """The default model, or FALLBACK_MODEL if it is absent and known to be out of reach.

    Fetching the default may still raise CannotPull. The demo then says so and goes on with FALLBACK_MODEL.
    """
    return FALLBACK_MODEL if registries_only() and _missing_for_model(DEFAULT_MODEL, host, cancel) else DEFAULT_MODEL


def needs_node() -> bool:
    """forge is fetched with npm, and the WebAssembly solc runs on Node."""
    return not installed_forge() or registries_only() or "WebAssembly" in installed_compilers().values()


def _missing_for_model(model: str, host: str | None, cancel: CancelToken) -> list[Part]:
    ollama_name(model)  # A mistyped path is refused before anything is fetched for it.
    parts = [Part("Ollama", ollama_download_bytes(), fetch_ollama)]
    with suppress(Missing), open_server(host, cancel) as server:
        parts = []
        resolve_model(server, model, cancel)
        return []
    return [*parts, Part(model, MODEL_BYTES.get(model), partial(_fetch_model, model, host))]


def _fetch_sandbox(cancel: CancelToken, on_progress: OnProgress) -> None:
    fetch_bubblewrap(cancel, on_progress)
    active_sandbox.cache_clear()


def _fetch_solc(cancel: CancelToken, on_progress: OnProgress) -> None:
    compilers = Compilers(cancel, on_progress)
    try:
        compilers.fetch(SOLC_VERSION)
    except Missing:
        # forge's own download failed, so Node is needed after all.
        fetch_node(cancel, on_progress)
        compilers.fetch(SOLC_VERSION)


def _fetch_model(model: str, host: str | None, cancel: CancelToken, on_progress: OnProgress) -> None:
    with open_server(host, cancel) as server:
        fetch_model(server, model, cancel, on_progress)
