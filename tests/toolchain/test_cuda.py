"""The CUDA build is stood in for by a folder of the shape that its recipe installs."""

import pytest

from tests.support.scripted_ollama import ScriptedOllama
from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.toolchain import conda
from tui_fuzzer.toolchain.fetching import quietly
from tui_fuzzer.toolchain.ollama_process import fetch_ollama
from tui_fuzzer.toolchain.setup import missing_parts

CUDA = ["cuda_v12/libggml-cuda.so"]
CPU = ["libggml-base.so", "libggml-base.so.0", "libggml-cpu-haswell.so"]


def install(_name, specs, folder, *_):
    for library in CUDA if "cuda" in specs[0] else CPU:
        (folder / "lib/ollama" / library).parent.mkdir(parents=True, exist_ok=True)
        (folder / "lib/ollama" / library).touch()
    return folder


@pytest.fixture
def libraries(tmp_path, monkeypatch):
    monkeypatch.setenv("TUI_FUZZER_CACHE", str(tmp_path))
    monkeypatch.setattr(conda, "has_cuda", lambda: True)
    monkeypatch.setattr(conda, "install", install)
    folder = tmp_path / "ollama/lib/ollama"
    return lambda: sorted(str(file.relative_to(folder)) for file in tmp_path.rglob("libggml*"))


def test_the_cuda_build_comes_with_the_cpu_libraries(libraries):
    fetch_ollama(CancelToken())
    assert libraries() == CUDA + CPU


def test_setup_completes_a_cuda_build_that_was_fetched_without_them(libraries, tmp_path):
    install("Ollama", ["cuda"], tmp_path / "ollama")
    with ScriptedOllama() as server:

        def lacking():
            return [part for part in missing_parts(server.name, server.url, CancelToken()) if "CPU" in part.name]

        lacking()[0].fetch(CancelToken(), quietly)
        assert libraries() == CUDA + CPU and not lacking()
