"""What is said to a model, and what it says back."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from tui_fuzzer.results import Tokens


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
    parameters: Mapping[str, str] = field(default_factory=dict)
    """The description of each parameter, by name. All are required strings."""

    def declaration(self) -> dict[str, object]:
        properties = {name: {"type": "string", "description": text} for name, text in self.parameters.items()}
        parameters = {"type": "object", "required": list(properties), "properties": properties}
        function = {"name": self.name, "description": self.description, "parameters": parameters}
        return {"type": "function", "function": function}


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
