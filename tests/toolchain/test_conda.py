import subprocess

import pytest

from tests.support.loopback import serving, silent
from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError, Stopped
from tui_fuzzer.toolchain import conda
from tui_fuzzer.toolchain.fetching import quietly
from tui_fuzzer.toolchain.node import fetch_node
from tui_fuzzer.toolchain.pins import NODE_BYTES, OLLAMA_SPEC
from tui_fuzzer.toolchain.programs import first_usable


def leftovers(folder):
    return [path.name for path in folder.iterdir() if path.suffix != ".lock"]


def test_a_refusing_channel_is_explained_and_leaves_nothing(tmp_path, monkeypatch):
    with serving(lambda *_: (403, b"")) as channel, pytest.raises(FuzzerError, match="Cannot fetch Ollama"):
        monkeypatch.setattr(conda, "CHANNEL", f"{channel.url}/channel")
        conda.install("Ollama", [OLLAMA_SPEC], tmp_path / "ollama", CancelToken(), quietly)
    assert channel.requests and not leftovers(tmp_path)


def test_a_stop_ends_the_wait_for_a_silent_channel(tmp_path, monkeypatch):
    cancel = CancelToken()
    with silent(cancel.cancel) as channel, pytest.raises(Stopped):
        monkeypatch.setattr(conda, "CHANNEL", f"{channel.url}/channel")
        conda.install("Ollama", [OLLAMA_SPEC], tmp_path / "ollama", cancel, quietly)
    assert not (tmp_path / "ollama").exists()


@pytest.mark.slow
def test_a_build_that_does_not_suit_gives_way_to_the_next(tmp_path):
    folder = conda.install("Ollama", ["ollama ==0.0.0", OLLAMA_SPEC], tmp_path / "ollama", CancelToken(), quietly)
    assert (folder / "bin/ollama").is_file() and leftovers(tmp_path) == ["ollama"]


@pytest.mark.slow
def test_fetched_node_brings_npm_and_works_where_it_lands(tmp_path, monkeypatch):
    monkeypatch.setenv("TUI_FUZZER_CACHE", str(tmp_path / "my caché"))
    seen = []
    node = fetch_node(CancelToken(), seen.append)
    assert first_usable([node], "24.0.0")
    assert subprocess.run(["npm", "--version"], env={"PATH": str(node.parent)}, capture_output=True).returncode == 0
    assert max(step.done for step in seen) == seen[-1].total == pytest.approx(NODE_BYTES, rel=0.5)
