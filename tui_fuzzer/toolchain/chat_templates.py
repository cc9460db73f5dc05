"""Chat templates for imported models whose own template Ollama does not recognise."""

from collections.abc import Collection
from dataclasses import dataclass


@dataclass(frozen=True)
class ChatFormat:
    before_role: str
    after_role: str
    end: str
    after_end: str = ""

    @property
    def stops(self) -> list[str]:
        return [self.before_role, self.end]

    @property
    def template(self) -> str:
        message = self._header("{{ .Role }}") + "{{ .Content }}" + self.end + self.after_end
        return "{{ range .Messages }}" + message + "{{ end }}" + self._header("assistant")

    def _header(self, role: str) -> str:
        return self.before_role + role + self.after_role


_FORMATS = [
    ChatFormat("<|im_start|>", "<|im_sep|>", "<|im_end|>"),  # Phi-4
    ChatFormat("<|im_start|>", "\n", "<|im_end|>", "\n"),  # ChatML: Qwen, SmolLM and most fine-tunes
    ChatFormat("<|start_header_id|>", "<|end_header_id|>\n\n", "<|eot_id|>"),  # Llama 3
    ChatFormat("<|start_of_role|>", "<|end_of_role|>", "<|end_of_text|>", "\n"),  # Granite
]


def format_for(vocabulary: Collection[str]) -> ChatFormat | None:
    """The first format whose markers are all tokens of the model."""
    for candidate in _FORMATS:
        if all(marker in vocabulary for marker in [*candidate.stops, *candidate.after_role.split()]):
            return candidate
    return None
