"""What one run was asked to do."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

DEFAULT_MODEL = "qwen2.5-coder:7b"
NO_MODEL = "none"

Mode = Literal["auto", "tools", "claims"]
Task = Literal["fuzz", "skeleton", "mutate"]


class Settings(Struct, frozen=True, kw_only=True):
    target: str = ""
    """`path` or `path:Contract`, as the user typed it."""
    function: str | None = None
    rules: tuple[str, ...] = ()
    fixture: str | None = None
    model: str = DEFAULT_MODEL
    host: str | None = None
    mode: Mode = "auto"
    num_ctx: Annotated[int, Meta(ge=2048)] = 8192
    max_turns: Annotated[int, Meta(ge=0)] = 12
    fuzz_runs: Annotated[int, Meta(ge=1)] = 256
    timeout: Annotated[float, Meta(gt=0)] = 120
    seed: Annotated[int, Meta(ge=0, lt=2**31)] | None = None
    keep_going: bool = False
    builtins: bool = True
    accept_changes: bool = False
    waive: tuple[str, ...] = ()
    """These two are decisions: each is carried out once, and only a flag or a key gives one."""
