"""Importing weights through Ollama's API, so that it also works with a server in a container or elsewhere."""

import asyncio
import hashlib
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from typing import Any

import httpx
import ollama

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.text import one_line
from tui_fuzzer.toolchain.chat_templates import SIGNATURE, ChatFormat, format_for, tool_style
from tui_fuzzer.toolchain.fetching import OnProgress, Progress, quietly
from tui_fuzzer.toolchain.hosts import connection
from tui_fuzzer.toolchain.model_files import is_gguf, json_table, own_template

_CHUNK_BYTES = 4 << 20
# Ollama can quantize only floating-point tensors, and says so only once it has them all.
_PACKED_QUANTIZATIONS = ("awq", "bitsandbytes", "gptq", "mxfp4")


async def why_not_importable(url: str, name: str, config: Path) -> str | None:
    """Ask the server to convert the model from its config.json alone.

    It looks at the architecture first. If it knows that, it stops at the missing tokenizer and creates nothing.
    """
    if not config.is_file():
        return "it has no config.json"
    quantization = json_table(config).get("quantization_config")
    if isinstance(quantization, dict) and quantization.get("quant_method") in _PACKED_QUANTIZATIONS:
        return f"its weights are already quantized with {quantization['quant_method']}"
    async with _clients(url) as (http, client):
        blob = await _upload(http, config, quietly)
        try:
            await client.create(f"{name}-draft", files={"config.json": blob, "model.safetensors": blob})
        except ollama.ResponseError as error:
            if error.error.startswith(("unsupported architecture", "unknown architecture", "parse config.json")):
                return one_line(error.error)
    return None


async def import_model(url: str, name: str, files: list[Path], on_progress: OnProgress) -> None:
    """`name` appears only once the model is whole and can chat."""
    draft, own, packed = f"{name}-draft", own_template(files[0]), is_gguf(files[0])
    async with _clients(url) as (http, client):
        # Ollama refuses some file names, and the name of a GGUF file means nothing to it.
        blobs = {"model.gguf" if packed else file.name: await _upload(http, file, on_progress) for file in files}
        on_progress(Progress("Converting the model"))
        async for step in await client.create(draft, files=blobs, quantize=None if packed else "q4_K_M", stream=True):
            if step.total:
                on_progress(Progress("Quantizing the model", step.completed or 0, step.total))
        try:
            await _publish(http, client, draft, name, own)
        finally:
            await client.delete(draft)


async def renew_template(url: str, name: str, weights: Path | None) -> None:
    """Give an earlier import today's template. `weights` is None if the files that it came from are gone."""
    async with _clients(url, read_timeout=60) as (http, client):
        facts = await _show(http, name)
        is_current = any(mark in facts.get("modelfile", "") for mark in (SIGNATURE, ".Tools", "\nRENDERER "))
        if not is_current and (chat := format_for(facts.get("template", ""))):
            await _give_template(http, client, name, name, chat, own_template(weights) if weights else None)


async def _publish(http: httpx.AsyncClient, client: ollama.AsyncClient, draft: str, name: str, own: str) -> None:
    facts = await _show(http, draft)
    chat = format_for(own)
    # With no template Ollama sends the bare text, and the model continues it instead of answering.
    has_template = facts.get("template", "") not in ("", "{{ .Prompt }}")
    if "\nRENDERER " in facts.get("modelfile", "") or (has_template and not chat):
        await client.copy(draft, name)
    elif chat := chat or format_for(await _vocabulary(http, draft)):
        await _give_template(http, client, draft, name, chat, own)
    else:
        raise FuzzerError(
            "The model has no chat format that Ollama or tui-fuzzer knows.",
            "Use an instruction-tuned model, or import this one with `ollama create` and a TEMPLATE.",
        )


async def _give_template(
    http: httpx.AsyncClient, client: ollama.AsyncClient, source: str, name: str, chat: ChatFormat, own: str | None
) -> None:
    tools = tool_style(chat, own, await _vocabulary(http, source) if own is None else ())
    await client.create(name, from_=source, template=chat.template(tools), parameters={"stop": chat.stops})


@asynccontextmanager
async def _clients(
    url: str, read_timeout: float | None = None
) -> AsyncIterator[tuple[httpx.AsyncClient, ollama.AsyncClient]]:
    async with (
        httpx.AsyncClient(base_url=url, **connection(read_timeout)) as http,
        ollama.AsyncClient(url, **connection(read_timeout)) as client,
    ):
        yield http, client


async def _show(http: httpx.AsyncClient, name: str, *, verbose: bool = False) -> dict[str, Any]:
    return dict((await http.post("/api/show", json={"model": name, "verbose": verbose})).raise_for_status().json())


async def _vocabulary(http: httpx.AsyncClient, name: str) -> set[str]:
    facts = await _show(http, name, verbose=True)
    return set(facts.get("model_info", {}).get("tokenizer.ggml.tokens") or ())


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
