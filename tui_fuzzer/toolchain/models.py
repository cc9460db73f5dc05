"""From what the user gives as --model to a model on the server."""

import re
import shlex
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import ollama

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.files import digest
from tui_fuzzer.text import one_line, shorten
from tui_fuzzer.toolchain.cache import cache_folder, exclusively
from tui_fuzzer.toolchain.fetching import Missing, OnProgress, Progress, quietly, registries_only
from tui_fuzzer.toolchain.hosts import connection
from tui_fuzzer.toolchain.hub import download_config, download_repository
from tui_fuzzer.toolchain.importing import import_model, renew_template, why_not_importable
from tui_fuzzer.toolchain.model_files import is_gguf, model_files
from tui_fuzzer.toolchain.ollama import Server
from tui_fuzzer.toolchain.waiting import wait_for

_FAILURES = (ollama.ResponseError, httpx.HTTPError, OSError, ValueError)
_OTHER_SOURCES = "give --model hf:ORG/REPO, a folder or a .gguf file."
_PULL_SILENCE_SECONDS = 600


class CannotPull(FuzzerError):
    """Ollama's own registry is out of reach, or does not have the model."""


def ollama_name(spec: str) -> str:
    """The name that the model has, or will have, in Ollama. Changed local files get a new one."""
    if repository := _repository(spec):
        return f"{_slug(repository.partition('/')[2])}:hf-{digest(repository.lower())[:8]}"
    if path := _local_path(spec):
        try:
            stamps = [(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in model_files(path)]
        except OSError as error:
            raise FuzzerError(f"Cannot read {error.filename}: {error.strerror}.") from error
        return f"{_slug(path.name.removesuffix('.gguf'))}:local-{digest(ascii(stamps))[:8]}"
    if not re.fullmatch(r"\w[\w.:/@-]*", spec, re.ASCII):
        raise FuzzerError(f"'{one_line(spec)}' is not a model's name.", f"Name an Ollama model, or {_OTHER_SOURCES}")
    return spec


def resolve_model(server: Server, spec: str, cancel: CancelToken) -> str:
    cancel.check()
    name = ollama_name(spec)
    if not _is_installed(server, name):
        remedy = f"Run `tui-fuzzer setup --model {shlex.quote(spec)}`, or do without it with --model none."
        raise Missing(f"The model {spec} is not installed.", remedy)
    if name != spec:
        path = None if _repository(spec) else _local_path(spec)
        with suppress(*_FAILURES):  # A server that takes no changes still runs the model as it was imported.
            wait_for(renew_template(server.url, name, model_files(path)[0] if path else None), cancel)
    return name


def fetch_model(server: Server, spec: str, cancel: CancelToken, on_progress: OnProgress = quietly) -> str:
    name = ollama_name(spec)
    downloads = cache_folder() / "downloads" / _slug(name)
    with exclusively(downloads, cancel):
        if _is_installed(server, name):
            return name
        if repository := _repository(spec):
            if config := download_config(repository, downloads, cancel):
                _check_importable(server, name, spec, config, cancel)
            _import(server, name, download_repository(repository, downloads, cancel, on_progress), cancel, on_progress)
            shutil.rmtree(downloads)
        elif path := _local_path(spec):
            if not is_gguf(model_files(path)[0]):
                _check_importable(server, name, spec, path / "config.json", cancel)
            _import(server, name, path, cancel, on_progress)
        else:
            _pull(server, name, cancel, on_progress)
    return name


def _is_installed(server: Server, name: str) -> bool:
    if name.endswith((":cloud", "-cloud")):
        if server.owned:
            raise FuzzerError(
                f"{name} is a cloud model, and the Ollama that tui-fuzzer starts never uses the cloud.",
                "Start your own with `ollama serve`, or use a local model.",
            )
        return True
    return not {name.lower(), f"{name.lower()}:latest"}.isdisjoint(model.lower() for model in server.models())


def _pull(server: Server, name: str, cancel: CancelToken, on_progress: OnProgress) -> None:
    if registries_only():
        raise CannotPull(f"Cannot pull {name}: TUI_FUZZER_REGISTRIES_ONLY is set.", f"Unset it, or {_OTHER_SOURCES}")

    async def pull() -> None:
        layers: dict[str, tuple[int, int]] = {}
        async with ollama.AsyncClient(server.url, **connection(_PULL_SILENCE_SECONDS)) as client:
            async for step in await client.pull(name, stream=True):
                if step.status == "success":
                    return
                if step.digest and step.total:
                    layers[step.digest] = (step.completed or 0, step.total)
                done, total = (sum(layer[index] for layer in layers.values()) for index in (0, 1))
                on_progress(Progress(f"Pulling {name}", done, total or None))
        raise httpx.ReadError("the download ended early")

    try:
        wait_for(pull(), cancel)
    except _FAILURES as error:
        remedy = f"Check the name and the network, or {_OTHER_SOURCES}"
        raise CannotPull(f"Cannot pull {name}: {_reason(error)}", remedy) from error


def _check_importable(server: Server, name: str, spec: str, config: Path, cancel: CancelToken) -> None:
    with _explaining_import(server, spec):
        cause = wait_for(why_not_importable(server.url, name, config), cancel)
    if cause:
        raise FuzzerError(
            f"Ollama {one_line(server.version)} cannot import {spec} from safetensors: {shorten(cause, 300)}.",
            "Give --model a .gguf file of this model, or a repository of them: hf:ORG/REPO-GGUF.",
        )


def _import(server: Server, name: str, path: Path, cancel: CancelToken, on_progress: OnProgress) -> None:
    with _explaining_import(server, path):
        wait_for(import_model(server.url, name, model_files(path), on_progress), cancel)


@contextmanager
def _explaining_import(server: Server, source: str | Path) -> Iterator[None]:
    try:
        yield
    except _FAILURES as error:
        remedy = "Check the free space. If Ollama cannot convert this model, give --model a .gguf file of it."
        raise FuzzerError(f"{server} could not import {source}: {_reason(error)}", remedy) from error


def _reason(error: Exception) -> str:
    words = error.error if isinstance(error, ollama.ResponseError) else error
    return shorten(one_line(str(words)), 300) or "the server stopped answering"


def _repository(spec: str) -> str | None:
    if not spec.startswith("hf:"):
        return None
    if not re.fullmatch(r"hf:\w[\w.-]*/\w[\w.-]*", spec, re.ASCII):
        raise FuzzerError(f"'{one_line(spec)}' is not a Hugging Face model.", "Write it as hf:ORG/REPO.")
    return spec.removeprefix("hf:")


def _local_path(spec: str) -> Path | None:
    """A folder that only happens to share a model's name does not count."""
    spelled_as_path = spec.startswith(("/", ".", "~")) or (spec.lower().endswith(".gguf") and ":" not in spec)
    try:
        path = Path(spec).expanduser().resolve()
        holds_weights = bool(spec) and any(file.suffix in (".safetensors", ".gguf") for file in path.glob("*"))
    except (OSError, RuntimeError, ValueError):
        return None
    return path if spelled_as_path or holds_weights else None


def _slug(text: str) -> str:
    return re.sub(r"[^a-z0-9.]+", "-", text.lower()).strip("-.")[:60] or "model"
