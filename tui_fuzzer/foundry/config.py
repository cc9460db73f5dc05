"""What we take from the project's forge settings, and the settings that we give forge in their place."""

import json
import os
import re
import tempfile
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tomli_w

from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.files import read_source
from tui_fuzzer.foundry.confined import run_confined
from tui_fuzzer.foundry.imports import Remapping
from tui_fuzzer.text import printable, shorten
from tui_fuzzer.toolchain.forge import find_forge

# An allowlist: whatever else the project sets, such as ffi, permissions or an RPC URL, is never copied.
_INHERITED = (
    "optimizer",
    "optimizer_runs",
    "optimizer_details",
    "via_ir",
    "evm_version",
    "bytecode_hash",
    "cbor_metadata",
    "revert_strings",
    "block_number",
    "block_timestamp",
    "chain_id",
    "code_size_limit",
    "allow_internal_expect_revert",
)
_VERSION = re.compile(r"=?(\d+\.\d+\.\d+)")


@dataclass(frozen=True)
class ProjectConfig:
    source_dir: str
    test_dir: str
    libraries: tuple[str, ...]
    remappings: tuple[Remapping, ...]
    solc: str | None
    """The pinned version. A path to a compiler is ignored: a cloned project does not choose what we run."""
    inherited: Mapping[str, Any]
    fail_on_revert: bool
    """Whether plain forge fails an invariant when a call of its campaign reverts."""


def read_config(root: Path, cancel: CancelToken) -> ProjectConfig:
    """Ask forge, since remappings come from several files and from the layout."""
    profile = os.environ.get("FOUNDRY_PROFILE", "default")
    env = {"FOUNDRY_PROFILE": profile}
    if _names_a_compiler_program(root):
        env["FOUNDRY_SOLC"] = "0.8.30"  # Or forge would run that program to learn its version.
    with tempfile.TemporaryDirectory(prefix="tui-fuzzer-") as scratch:
        # Forge loads .env from the project around its working directory, so give it an empty one.
        (Path(scratch) / "foundry.toml").touch()
        command = [str(find_forge()), "config", "--json", "--root", str(root)]
        done = run_confined(command, Path(scratch), Path(scratch), env, 60, cancel)
    if done.returncode:
        detail = shorten(printable(done.stderr).strip(), 600)
        raise FuzzerError(f"forge cannot read the project's settings:\n{detail}", f"Correct {root / 'foundry.toml'}.")
    settings = json.loads(done.stdout)

    def relative(path: str) -> str:
        return Path(os.path.relpath(root / path, root)).as_posix() + ("/" if path.endswith("/") else "")

    test_dir = relative(settings["test"]).rstrip("/")
    if test_dir.startswith(".."):
        raise FuzzerError(f"The test folder {test_dir} lies outside the project.", "Set `test` in foundry.toml.")
    pinned = None if "FOUNDRY_SOLC" in env else _VERSION.fullmatch(settings["solc"] or "")
    remappings = map(Remapping.parse, settings["remappings"])
    return ProjectConfig(
        source_dir=relative(settings["src"]).rstrip("/"),
        test_dir=test_dir,
        libraries=tuple(relative(library).rstrip("/") for library in settings["libs"]),
        remappings=tuple(Remapping(r.context, r.prefix, relative(r.target).removeprefix("./")) for r in remappings),
        solc=pinned[1] if pinned else None,
        inherited=_without_nulls({key: settings.get(key) for key in _INHERITED}),
        fail_on_revert=settings["invariant"]["fail_on_revert"],
    )


def generated_config(config: ProjectConfig, more: Sequence[Remapping], entries_dir: str, scratch: Path) -> str:
    profile = {
        **config.inherited,
        "src": entries_dir,
        "test": entries_dir,
        "script": entries_dir,
        "libs": list(config.libraries),
        "remappings": [str(remapping) for remapping in (*config.remappings, *more)],
        "auto_detect_remappings": False,
        "out": str(scratch / "out"),
        "cache_path": str(scratch / "cache"),
        "snapshots": str(scratch / "snapshots"),
        "test_failures_file": str(scratch / "failures" / "names"),
        "offline": True,
        "ffi": False,
        "fs_permissions": [],
        "gas_snapshot_emit": False,
        # Both are on by default from forge 1.8. The second rewrites `new` in tests, and with it their bytecode.
        "isolate": False,
        "dynamic_test_linking": False,
        # A whole campaign is one test. The driver caps the gas of each call in it.
        "gas_limit": str(2**62),
        "fuzz": {"show_logs": True, "failure_persist_dir": str(scratch / "failures" / "fuzz")},
        "invariant": {"failure_persist_dir": str(scratch / "failures" / "invariant")},
    }
    return tomli_w.dumps({"profile": {"default": profile}, "lint": {"lint_on_build": False}})


def _names_a_compiler_program(root: Path) -> bool:
    settings = list(_settings_in(root / "foundry.toml"))
    extended = [value.get("path") if isinstance(value, dict) else value for key, value in settings if key == "extends"]
    settings += [setting for path in extended for setting in _settings_in(root / str(path))]
    compilers = [str(value) for key, value in settings if key.replace("-", "_") in ("solc", "solc_version")]
    return not all(map(_VERSION.fullmatch, compilers))


def _settings_in(file: Path) -> Iterator[tuple[str, Any]]:
    """The keys and values of every table, however deep."""
    try:
        tables = [tomllib.loads(read_source(file).removeprefix("\ufeff"))] if file.is_file() else []
    except tomllib.TOMLDecodeError as error:
        raise FuzzerError(f"{file} is not valid TOML: {error}.", "Correct it and run again.") from error
    while tables:
        table = tables.pop()
        yield from table.items()
        tables += [value for value in table.values() if isinstance(value, dict)]


def _without_nulls(table: Mapping[str, Any]) -> dict[str, Any]:
    present = {key: value for key, value in table.items() if value is not None}
    return {key: _without_nulls(value) if isinstance(value, dict) else value for key, value in present.items()}
