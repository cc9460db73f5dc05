"""Real Ollama, fetched into the tool cache if it is missing."""

from contextlib import contextmanager

import pytest

from tests.support.loopback import dead_url
from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.toolchain import ollama
from tui_fuzzer.toolchain.ollama_process import fetch_ollama, installed_ollama

TINY_MODEL = "hf:HuggingFaceTB/SmolLM2-135M-Instruct"


@contextmanager
def no_running_ollama():
    """Keeps a test away from the developer's own server."""
    with pytest.MonkeyPatch.context() as patch, dead_url() as url:
        patch.setattr(ollama, "DEFAULT_URL", url)
        patch.delenv("OLLAMA_HOST", raising=False)
        yield


def ollama_program():
    return installed_ollama() or fetch_ollama(CancelToken())
