"""What is said to a model, and what it says back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from tui_fuzzer.results import Tokens

Schema = Mapping[str, object]


@dataclass(frozen=True)
class ToolCall:
    name: str
    arguments: dict[str, object] = field(default_factory=dict)


@dataclass(frozen=True)
class Message:
    role: Literal["system", "user", "assistant", "tool"]
    content: str
    tool_name: str = ""
    tool_calls: tuple[ToolCall, ...] = ()


@dataclass(frozen=True)
class Tool:
    name: str
    description: str
    parameters: tuple[str, ...] = ()
    """All are required strings."""

    def declaration(self) -> dict[str, object]:
        function = {"name": self.name, "description": self.description, "parameters": self._arguments()}
        return {"type": "function", "function": function}

    def call_schema(self) -> Schema:
        return object_schema({"name": {"const": self.name}, "arguments": self._arguments()})

    def _arguments(self) -> Schema:
        return object_schema({name: {"type": "string"} for name in self.parameters})


def object_schema(properties: Mapping[str, Schema]) -> Schema:
    """A model that is held to it gives all of `properties`, in this order."""
    return {"type": "object", "required": list(properties), "properties": properties, "additionalProperties": False}


Cut = Literal["length", "repetition"]


@dataclass(frozen=True)
class Reply:
    text: str
    """Without the model's thinking."""
    tool_calls: tuple[ToolCall, ...]
    """Those that the server recognised. Others may still lie in `text`."""
    tokens: Tokens
    tokens_per_second: float
    cut: Cut | None = None
    """Why the reply ended before the model was done."""
    reading_seconds: float = 0
    """How long the server took over the prompt, if it says."""
