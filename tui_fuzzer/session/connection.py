"""The server and the model of one run."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError, Stopped
from tui_fuzzer.llm.client import Model
from tui_fuzzer.settings import Settings
from tui_fuzzer.toolchain.models import resolve_model
from tui_fuzzer.toolchain.ollama import Server, open_server


@dataclass(frozen=True)
class Connection:
    server: Server
    model: Model
    label: str
    """The model as the user named it, without the hub's prefix."""

    @property
    def remote(self) -> str | None:
        return self.server.remote or self.model.cloud


@contextmanager
def connect(settings: Settings, cancel: CancelToken) -> Iterator[Connection]:
    """The model loads in the background, while the harness is built."""
    with open_server(settings.host, cancel) as server:
        name = resolve_model(server, settings.model, cancel)
        model = Model(server.url, name, cancel, num_ctx=settings.num_ctx, seed=settings.seed)

        def load() -> None:
            # Whatever goes wrong here will go wrong again on the first request, and be reported then.
            with suppress(FuzzerError, Stopped):
                model.load()

        if not model.cloud:
            threading.Thread(target=load, daemon=True).start()
        yield Connection(server, model, settings.model.rpartition("/")[2] or name)
