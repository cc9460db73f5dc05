import pytest

from tests.support.loopback import dead_url, refusing_proxy
from tests.support.real_ollama import no_running_ollama
from tests.support.scripted_ollama import ScriptedOllama
from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.settings import DEFAULT_MODEL
from tui_fuzzer.toolchain import solc
from tui_fuzzer.toolchain.doctor import checkup
from tui_fuzzer.toolchain.fetching import quietly
from tui_fuzzer.toolchain.pins import SOLC_VERSION
from tui_fuzzer.toolchain.sandbox import active_sandbox
from tui_fuzzer.toolchain.setup import FALLBACK_MODEL, CannotPull, demo_model, missing_parts


@pytest.fixture(autouse=True)
def _isolated():
    with no_running_ollama():
        yield


@pytest.fixture
def bare(tmp_path, monkeypatch):
    """A machine with nothing installed."""
    active_sandbox()  # Its answer is kept, and must not be that of this empty PATH.
    for name in ("HOME", "PATH", "XDG_DATA_HOME", "TUI_FUZZER_CACHE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.delenv("TUI_FUZZER_FORGE", raising=False)
    return tmp_path


def names(model, host=None):
    return [part.name for part in missing_parts(model, host, CancelToken())]


def test_a_bare_machine_needs_everything_and_nothing_is_fetched_unasked(bare, monkeypatch):
    with refusing_proxy(monkeypatch) as proxy:
        parts = missing_parts(DEFAULT_MODEL, None, CancelToken())
    assert [part.name for part in parts] == ["Node.js", "forge", "solc", "Ollama", DEFAULT_MODEL]
    assert parts[-1].size > 10**9
    assert not proxy.requests and not list(bare.iterdir())


def test_no_model_needs_no_ollama(bare):
    assert names("none") == ["Node.js", "forge", "solc"]


def test_a_running_server_replaces_the_program(bare):
    with ScriptedOllama() as scripted:
        assert names(scripted.name, scripted.url) == ["Node.js", "forge", "solc"]
        *_, before, model = missing_parts("other", scripted.url, CancelToken())
        assert (before.name, model.name, model.size) == ("solc", "other", None)
        with pytest.raises(CannotPull):
            model.fetch(CancelToken(), quietly)


def test_node_is_not_needed_while_forge_can_download_solc(forge, bare, monkeypatch):
    monkeypatch.setenv("TUI_FUZZER_FORGE", str(forge))
    assert names("none") == ["Node.js", "solc"]
    monkeypatch.delenv("TUI_FUZZER_REGISTRIES_ONLY")
    assert names("none") == ["solc"]


def test_a_mistyped_path_is_refused_before_anything_is_offered(bare):
    with pytest.raises(FuzzerError, match="does not exist"):
        names("./absent.gguf")


def test_webassembly_takes_over_when_forge_cannot_download_solc(forge, tmp_path, monkeypatch):
    for name in ("HOME", "XDG_DATA_HOME", "TUI_FUZZER_CACHE"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.delenv("TUI_FUZZER_REGISTRIES_ONLY")
    # It stands in for forge's download alone, which would leave the machine.
    offline = tmp_path / "forge"
    offline.write_text(f'#!/bin/sh\n[ "$1" = --version ] && exec "{forge}" "$1"\necho "$@" > "$0.asked"\nexit 1\n')
    offline.chmod(0o755)
    monkeypatch.setenv("TUI_FUZZER_FORGE", str(offline))
    monkeypatch.setattr(solc, "unpack_package", lambda package, into, *_: (into / "soljson.js").touch())

    [part] = missing_parts("none", None, CancelToken())
    part.fetch(CancelToken(), quietly)
    assert SOLC_VERSION in (tmp_path / "forge.asked").read_text()
    assert solc.installed_compilers() == {SOLC_VERSION: "WebAssembly"}


def test_the_demo_falls_back_only_when_the_default_is_absent_and_out_of_reach(bare, monkeypatch):
    assert demo_model(None, CancelToken()) == FALLBACK_MODEL
    with ScriptedOllama(name=DEFAULT_MODEL) as scripted:
        assert demo_model(scripted.url, CancelToken()) == DEFAULT_MODEL
    monkeypatch.delenv("TUI_FUZZER_REGISTRIES_ONLY")
    assert demo_model(None, CancelToken()) == DEFAULT_MODEL


def test_doctor_gives_remedies_on_a_bare_machine(bare):
    checks = {check.name: check for check in checkup(DEFAULT_MODEL, None, CancelToken())}
    assert list(checks) == ["forge", "solc", "Node", "sandbox", "Ollama", "model"]
    for name in ("forge", "solc", "Node", "Ollama"):
        assert not checks[name].ok and "tui-fuzzer setup" in checks[name].remedy
    assert not checks["model"].ok


def test_doctor_names_versions_on_a_working_machine(compilers):
    compilers.fetch(SOLC_VERSION)
    with ScriptedOllama() as scripted:
        checks = {check.name: check for check in checkup(scripted.name, scripted.url, CancelToken())}
    assert all(check.ok for name, check in checks.items() if name != "sandbox")
    assert SOLC_VERSION in checks["solc"].detail
    assert checks["Ollama"].detail == f"0.24.0 at {scripted.url}"


def test_doctor_reports_bad_settings_instead_of_failing(bare, monkeypatch):
    monkeypatch.setenv("TUI_FUZZER_FORGE", "/absent")
    with dead_url() as url:
        checks = {check.name: check for check in checkup(DEFAULT_MODEL, url, CancelToken())}
    assert "/absent" in checks["forge"].detail and url in checks["Ollama"].detail
