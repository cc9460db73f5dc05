"""The short form of a write: one guarantee in English, and one assertion that checks it on a call.

Small models know what should hold, but cannot get a call past a contract's guards. So code writes the rest of the
test: the harness picks the history, the caller and the arguments.
"""

import json
import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields

from tui_fuzzer.llm.messages import Schema, object_schema
from tui_fuzzer.llm.recovery_solidity import unescaped
from tui_fuzzer.suite.fingerprint import fingerprint

_LONGEST_GUARANTEE = 160
_DEEPEST_BRACKETS = 5
_CODE = r"[a-zA-Z0-9_ .,+*/%<>=!&|?:-]"
_FIELD = re.compile(r'"(\w+)"\s*:\s*"((?:[^"\\]|\\.)*)', re.DOTALL)


@dataclass(frozen=True)
class Sketch:
    function: str = ""
    guarantee: str = ""
    assertion: str = ""
    """It is made after a call that succeeded. `old(x)` is what `x` was before the call."""

    @property
    def fingerprint(self) -> str:
        return fingerprint(f"{self.function} {self.assertion}")

    def as_json(self) -> str:
        return json.dumps(asdict(self))


def sketch_schema(functions: Sequence[str], guarantees: Sequence[str] = (), start: str = "") -> Schema:
    """With no `guarantees` to choose from, the model states its own, in one sentence that begins with `start`."""
    begun = re.sub(r"[^\w ,]", r"[\g<0>]", start)
    sentence = (
        {"enum": list(guarantees)} if guarantees else {"pattern": rf'^{begun}[^"\\\n]{{1,{_LONGEST_GUARANTEE}}}$'}
    )
    return object_schema(
        {
            "function": {"type": "string", "enum": list(functions)},
            "guarantee": {"type": "string", **sentence},
            "assertion": {"type": "string", "pattern": _one_assertion()},
        }
    )


def _one_assertion() -> str:
    """Ollama turns it into a grammar, which ends the reply where the brackets close.

    Given room for a second assertion, a small model adds a false one.
    """
    inside = f"{_CODE}*"
    for _ in range(_DEEPEST_BRACKETS):
        inside = rf"({_CODE}|[(\[]{inside}[)\]])*"
    return rf"^assert(Eq|NotEq|Ge|Gt|Le|Lt|True|False)\({inside}\);?$"


def sketch_in(text: str) -> Sketch | None:
    """Also from a reply that is still streaming."""
    found = {name: unescaped(value) for name, value in _FIELD.findall(text)}
    if "guarantee" not in found or "content" in found:
        return None
    return Sketch(**{each.name: found.get(each.name, "") for each in fields(Sketch)})
