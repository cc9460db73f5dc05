"""Importing weights through Ollama's API, so that it also works with a server in a container or elsewhere."""

import asyncio
import hashlib
from collections.abc import AsyncIterator
from pathlib import Path

import httpx
import ollama

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.toolchain.chat_templates import format_for
from tui_fuzzer.toolchain.fetching import OnProgress, Progress
from tui_fuzzer.toolchain.hosts import connection

_CHUNK_BYTES = 4 << 20


def model_files(path: Path) -> list[Path]:
    """What Ollama needs of a GGUF file or a model's folder."""
    if path.is_file() and path.suffix.lower() == ".gguf":
        return [path]
    if weights := sorted(path.glob("model*.safetensors")):
        return [*weights, *sorted(path.glob("*.json")), *path.glob("tokenizer.model")]
    if len(packed := list(path.glob("*.gguf"))) == 1:
        return packed
    cause = f"{path} is not a model." if path.exists() else f"{path} does not exist."
    raise FuzzerError(cause, "Give --model a .gguf file, or a folder with model.safetensors and config.json.")


async def import_model(url: str, name: str, files: list[Path], on_progress: OnProgress) -> None:
    """`name` appears only once the model is whole and can chat."""
    draft = f"{name}-draft"
    async with (
        httpx.AsyncClient(base_url=url, **connection(None)) as http,
        ollama.AsyncClient(url, **connection(None)) as client,
    ):
        # Ollama refuses some file names, and the name of a GGUF file means nothing to it.
        packed = files[0].suffix.lower() == ".gguf"
        blobs = {"model.gguf" if packed else file.name: await _upload(http, file, on_progress) for file in files}
        on_progress(Progress("Converting the model"))
        async for step in await client.create(draft, files=blobs, quantize=None if packed else "q4_K_M", stream=True):
            if step.total:
                on_progress(Progress("Quantizing the model", step.completed or 0, step.total))
        try:
            await _publish(http, client, draft, name)
        finally:
            await client.delete(draft)


async def _publish(http: httpx.AsyncClient, client: ollama.AsyncClient, draft: str, name: str) -> None:
    facts = (await http.post("/api/show", json={"model": draft, "verbose": True})).raise_for_status().json()
    # With no template Ollama sends the bare text, and the model continues it instead of answering.
    if facts.get("template", "") not in ("", "{{ .Prompt }}") or "\nRENDERER " in facts.get("modelfile", ""):
        await client.copy(draft, name)
    elif chat := format_for(facts.get("model_info", {}).get("tokenizer.ggml.tokens") or ()):
        await client.create(name, from_=draft, template=chat.template, parameters={"stop": chat.stops})
    else:
        raise FuzzerError(
            "The model has no chat format that Ollama or tui-fuzzer knows.",
            "Use an instruction-tuned model, or import this one with `ollama create` and a TEMPLATE.",
        )


async def _upload(http: httpx.AsyncClient, file: Path, on_progress: OnProgress) -> str:
    checksum = hashlib.sha256()
    async for chunk in _chunks(file, "Checking", on_progress):
        checksum.update(chunk)
    digest = f"sha256:{checksum.hexdigest()}"
    if not (await http.head(f"/api/blobs/{digest}")).is_success:
        response = await http.post(f"/api/blobs/{digest}", content=_chunks(file, "Importing", on_progress))
        if not response.is_success:
            raise ollama.ResponseError(response.text, response.status_code)
    return digest


async def _chunks(file: Path, verb: str, on_progress: OnProgress) -> AsyncIterator[bytes]:
    total = file.stat().st_size
    with file.open("rb") as source:
        while chunk := source.read(_CHUNK_BYTES):
            on_progress(Progress(f"{verb} {file.name}", source.tell(), total))
            await asyncio.sleep(0)  # Lets a stop through.
            yield chunk
