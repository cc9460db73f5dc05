import pytest

from tui_fuzzer import config
from tui_fuzzer.config import as_settings, chosen, resumed_settings
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.settings import Settings

REMOTE = "http://models.example:11434"


@pytest.fixture(autouse=True)
def user_file(monkeypatch, tmp_path):
    monkeypatch.delenv("OLLAMA_HOST", raising=False)
    monkeypatch.setattr(config, "user_file", lambda: tmp_path / "user.toml")
    return tmp_path / "user.toml"


def load(root, project="", **flags):
    (root / "tui-fuzzer.toml").write_bytes(project.encode())
    warnings = []
    return as_settings(chosen(flags, root, warnings.append)), warnings


def test_the_order_of_the_sources(tmp_path, user_file, monkeypatch):
    user_file.write_text("seed = 1\nmax_turns = 1\nfuzz_runs = 1\ntimeout = 1")
    monkeypatch.setenv("TUI_FUZZER_SEED", "3")
    monkeypatch.setenv("TUI_FUZZER_MAX_TURNS", "3")
    monkeypatch.setenv("TUI_FUZZER_BUILTINS", "false")
    loaded = load(tmp_path, "\ufeffseed = 2\r\nmax-turns = 2\r\nfuzz_runs = 2\r\nmodel = 'llama3.2:3b'", seed=0)
    assert loaded == (Settings(seed=0, max_turns=3, fuzz_runs=2, timeout=1, builtins=False, model="llama3.2:3b"), [])


def test_ollama_host_outranks_the_users_file(tmp_path, user_file, monkeypatch):
    user_file.write_text(f"host = '{REMOTE}'")
    assert load(tmp_path)[0].host == REMOTE
    monkeypatch.setenv("OLLAMA_HOST", "127.0.0.1:1")
    assert load(tmp_path)[0].host is None


@pytest.mark.parametrize(
    "line",
    [
        f"host = '{REMOTE}'",
        "forge = './evil'",
        "ffi = true",
        "fixture = 'script/Deploy.s.sol:Deploy'",
        *(f"model = '{name}'" for name in ("big:cloud", "big:120b-Cloud", "hf:a/b", "a.gguf", "./w", "w", "hf.co/a/b")),
    ],
)
def test_what_a_project_may_not_set_is_ignored_aloud(tmp_path, line):
    (tmp_path / "w").mkdir()
    settings, [warning] = load(tmp_path, line)
    assert settings == Settings()
    assert f"`{line.split()[0]}`" in warning


@pytest.mark.parametrize("text", ["seed = ", "fuzz_runs = 0", "mode = 'fast'", "timeout = nan", "model = 3"])
def test_a_bad_file_is_named(tmp_path, text):
    with pytest.raises(FuzzerError, match=r"tui-fuzzer\.toml"):
        load(tmp_path, text)


def test_resuming_keeps_the_recorded_settings_under_the_flags(monkeypatch):
    monkeypatch.setenv("TUI_FUZZER_SEED", "3")
    recorded = {"target": "src/A.sol", "seed": 7, "host": "127.0.0.1:9", "model": "hf:a/b"}
    resumed = resumed_settings(Settings(keep_going=True, **recorded), {"keep_going": False}, print)
    assert resumed == Settings(**recorded)


@pytest.mark.parametrize(("key", "value"), [("host", REMOTE), ("model", "big:cloud")])
def test_resuming_sends_the_source_away_only_if_the_user_says_so_again(user_file, key, value):
    recorded = Settings(**{key: value})
    with pytest.raises(FuzzerError, match=f"--{key}"):
        resumed_settings(recorded, {}, print)
    assert resumed_settings(recorded, {"model": "none"}, print) == Settings(model="none")
    assert resumed_settings(recorded, {key: value}, print) == recorded
    user_file.write_text(f"{key} = '{value}'")
    assert resumed_settings(recorded, {}, print) == recorded
