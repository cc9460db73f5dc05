"""Where settings come from: flags, then the environment, then the project's file, then the user's."""

import os
import re
import tomllib
from collections.abc import Callable, Mapping
from pathlib import Path

import msgspec
import platformdirs
from msgspec.structs import asdict, replace

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.files import read_source
from tui_fuzzer.settings import NO_MODEL, Settings
from tui_fuzzer.text import one_line

PROJECT_FILE = "tui-fuzzer.toml"

# A project's file comes with a cloned repository, so this is an allowlist.
_PROJECT_KEYS = ("model", "mode", "num_ctx", "max_turns", "fuzz_runs", "timeout", "seed", "keep_going", "builtins")
_USER_KEYS = (*_PROJECT_KEYS, "host")

Values = Mapping[str, object]
Warn = Callable[[str], object]


def user_file() -> Path:
    return platformdirs.user_config_path("tui-fuzzer") / "config.toml"


def chosen(flags: Values, root: Path | None, warn: Warn) -> Values:
    """Every setting that was given somewhere. `flags` holds only those that the user typed."""
    project = _project_values(root / PROJECT_FILE, warn) if root else {}
    typed = _checked(flags, lambda key: f"--{key.replace('_', '-')}")
    return {**_file_values(user_file(), _USER_KEYS, warn), **project, **_environment_values(), **typed}


def as_settings(values: Values) -> Settings:
    return msgspec.convert(values, Settings, strict=False)


def resumed_settings(recorded: Settings, flags: Values, warn: Warn) -> Settings:
    """The recorded settings under `flags`. A journal can come with a clone, so it never sends the source away."""
    from tui_fuzzer.toolchain.hosts import parse_host, remote_name

    own = chosen(flags, None, warn)
    undecided = replace(recorded, accept_changes=False, waive=())
    values = asdict(undecided) | {key: own[key] for key in flags}
    if _is_cloud(str(values["model"])) and values["model"] != own.get("model"):
        cause = f"That run used the cloud model {one_line(recorded.model)}, which receives your source."
        raise FuzzerError(cause, "Name a model again with --model.")
    remote = recorded.host and remote_name(parse_host(recorded.host))
    if remote and "host" not in own and values["model"] != NO_MODEL:
        cause = f"That run sent the source to {remote}."
        raise FuzzerError(cause, "Name a server again with --host, such as --host 127.0.0.1 for this machine.")
    if remote or not recorded.host:
        values["host"] = own.get("host")
    return as_settings(values)


def _environment_values() -> Values:
    # OLLAMA_HOST outranks the user's file. It is read when connecting, so that a resumed run follows it.
    values: dict[str, object] = {"host": None} if os.environ.get("OLLAMA_HOST", "").strip() else {}
    values |= {key: os.environ[_variable(key)] for key in _USER_KEYS if os.environ.get(_variable(key))}
    return _checked(values, _variable)


def _variable(key: str) -> str:
    return f"TUI_FUZZER_{key.upper()}"


def _project_values(path: Path, warn: Warn) -> Values:
    values = dict(_file_values(path, _PROJECT_KEYS, warn))
    if "model" in values and not _is_plain_name(str(values["model"]), path.parent):
        warn(f"Ignoring `model` in {path}: a project may only name a local Ollama model. Use --model for any other.")
        del values["model"]
    return values


def _file_values(path: Path, keys: tuple[str, ...], warn: Warn) -> Values:
    if not path.is_file():
        return {}
    try:
        table = tomllib.loads(read_source(path).removeprefix("\ufeff"))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise FuzzerError(f"{path} is not valid TOML: {error}.", "Correct it, or remove it.") from error
    values = {key.replace("-", "_"): value for key, value in table.items()}
    for key in sorted(values.keys() - keys):
        warn(f"Ignoring `{one_line(key)}` in {path}: that file can only set {', '.join(keys)}.")
    return _checked({key: values[key] for key in keys if key in values}, lambda key: f"`{key}` in {path}")


def _checked(values: Values, place: Callable[[str], str]) -> Values:
    for key, value in values.items():
        try:
            as_settings({key: value})
        except (msgspec.ValidationError, UnicodeError) as error:
            problem = one_line(str(error).partition(" - at ")[0])
            raise FuzzerError(f"{place(key)} is wrong: {problem}.", "See `tui-fuzzer --help`.") from error
    return values


def _is_cloud(model: str) -> bool:
    return model.strip().lower().endswith((":cloud", "-cloud"))


def _is_plain_name(model: str, root: Path) -> bool:
    if not re.fullmatch(r"\w[\w.-]{0,99}(:\w[\w.-]{0,99})?", model, re.ASCII):
        return False
    is_path = model.lower().endswith(".gguf") or (root / model).exists() or Path(model).exists()
    return not (is_path or model.startswith("hf:") or _is_cloud(model))
