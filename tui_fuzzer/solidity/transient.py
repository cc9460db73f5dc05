"""Whether code keeps anything in transient storage, which lasts for one transaction."""

import re
from collections.abc import Iterable
from functools import lru_cache

from tui_fuzzer.solidity.members import without_comments

_TRANSIENT = re.compile(r"\btstore\s*\(|\btransient\s+[\w$]")


def uses_transient_storage(sources: Iterable[str]) -> bool:
    return any(map(_uses_it, sources))


@lru_cache(maxsize=512)
def _uses_it(source: str) -> bool:
    return bool(_TRANSIENT.search(source) and _TRANSIENT.search(without_comments(source)))
