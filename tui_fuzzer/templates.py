"""The Solidity in skeletons/: plain files, and Jinja templates that end in .j2."""

from functools import cache
from pathlib import Path

import jinja2

from tui_fuzzer.text import as_comment, as_string_literal

_PACKAGE = Path(__file__).parent
# A wheel carries the folder inside the package; a checkout has it alongside.
SKELETONS = _PACKAGE / "skeletons" if (_PACKAGE / "skeletons").is_dir() else _PACKAGE.parent / "skeletons"


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(SKELETONS),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.filters.update(comment=as_comment, quoted=as_string_literal)
    return environment


def skeleton(name: str) -> str:
    return (SKELETONS / name).read_text(encoding="utf-8")


def render(name: str, /, **values: object) -> str:
    return _environment().get_template(name).render(values)
