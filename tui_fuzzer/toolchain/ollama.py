"""Choosing the Ollama server: the one that the user named, one that is running, or our own."""

import os
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager

import httpx
import msgspec

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.toolchain.fetching import Missing
from tui_fuzzer.toolchain.hosts import connection, parse_host, remote_name, without_password
from tui_fuzzer.toolchain.ollama_process import OllamaProcess, installed_ollama
from tui_fuzzer.toolchain.waiting import T, wait_for

DEFAULT_URL = "http://127.0.0.1:11434"
_START_SECONDS = 60


class _Version(msgspec.Struct):
    version: str


class _Tag(msgspec.Struct):
    name: str


class _Tags(msgspec.Struct):
    models: list[_Tag] | None


class Server:
    def __init__(self, url: str, version: str, cancel: CancelToken, process: OllamaProcess | None = None) -> None:
        self.url = url
        self.version = version
        self.remote = remote_name(url)
        """The host's name, if requests leave this machine."""
        self.owned = process is not None
        self._cancel = cancel
        self._process = process

    def __str__(self) -> str:
        return f"Ollama at {without_password(self.url)}"

    def interrupt(self) -> None:
        """Ollama works on at a prompt after its client has gone, so our own is restarted. Returns at once."""
        if self._process:
            self._process.restart()

    def models(self) -> list[str]:
        tags = wait_for(_ask(self.url, "/api/tags", _Tags, patient=self.owned), self._cancel)
        if tags is None:
            raise FuzzerError(f"{self} does not list its models.", "Check that it is running.")
        return [tag.name for tag in tags.models or ()]


@contextmanager
def open_server(host: str | None, cancel: CancelToken) -> Iterator[Server]:
    named = host or os.environ.get("OLLAMA_HOST", "").strip()
    url = parse_host(named) if named else DEFAULT_URL
    if version := _version_at(url, cancel):
        yield Server(url, version, cancel)
        return
    # OLLAMA_HOST=0.0.0.0 says how to serve, and does not ask for one server in particular.
    if url != DEFAULT_URL:
        raise FuzzerError(
            f"No Ollama answers at {without_password(url)}.", "Start it there, or correct --host or OLLAMA_HOST."
        )
    program = installed_ollama()
    if program is None:
        raise Missing("Ollama is not installed.", "Run `tui-fuzzer setup`, or name a server with --host.")
    with closing(OllamaProcess(program)) as process:
        yield Server(process.url, _await_start(process, cancel), cancel, process)


def _await_start(process: OllamaProcess, cancel: CancelToken) -> str:
    deadline = time.monotonic() + _START_SECONDS
    while process.alive and time.monotonic() < deadline:
        if version := _version_at(process.url, cancel):
            return version
        cancel.sleep(0.05)
    raise FuzzerError(f"Ollama did not start:\n{process.last_words()}", "Start it yourself with `ollama serve`.")


def _version_at(url: str, cancel: CancelToken) -> str | None:
    answer = wait_for(_ask(url, "/api/version", _Version, patient=False), cancel)
    return answer.version if answer else None


async def _ask(url: str, path: str, shape: type[T], *, patient: bool) -> T | None:
    try:
        async with httpx.AsyncClient(base_url=url, **connection(30, patient=patient)) as client:
            response = await client.get(path)
        return msgspec.json.decode(response.raise_for_status().content, type=shape)
    except (httpx.HTTPError, msgspec.DecodeError):
        return None
