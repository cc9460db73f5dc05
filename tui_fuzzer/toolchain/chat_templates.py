"""Ollama's Go templates for imported models.

Each message is rendered by itself and in order, so a longer conversation only adds to the prompt, and Ollama's cache
holds. A last message of the assistant's is left open, so that the model continues it.
"""

from collections.abc import Container
from dataclasses import dataclass

import jinja2

SIGNATURE = "{{/* tui-fuzzer */}}"

# Ollama's own JSON would show the model its Solidity with every <, > and & escaped.
_ARGUMENTS = (
    '{{ $comma := "" }}{{ range $key, $value := .Function.Arguments }}{{ $comma }}{{ $comma = ", " }}"{{ $key }}": '
    '{{ if eq (printf "%T" $value) "string" }}{{ printf "%q" $value }}{{ else }}{{ json $value }}{{ end }}{{ end }}'
)


@dataclass(frozen=True)
class ToolStyle:
    token: str
    """The special token that shows that a model was trained in this style."""
    offer: str
    """Follows the system message."""
    calls: str
    """Ollama takes the first text in here, up to any brace, for the mark that a reply is a call."""
    result_role: str
    result: str = "{{ .Content }}"


def _call(arguments_key: str) -> str:
    # A bare brace before `{{` would open an action too early.
    return '{"name": "{{ .Function.Name }}", "' + arguments_key + '": {{ "{" }}' + _ARGUMENTS + "}}"


_TOOL_LINES = "{{ range $.Tools }}{{ json . }}\n{{ end }}"
_GRANITE = ToolStyle(
    token="<|tool_call|>",
    offer="To use a tool, reply with only <|tool_call|> and a JSON list of calls.<|end_of_text|>\n"
    "<|start_of_role|>available_tools<|end_of_role|>{{ json $.Tools }}",
    calls="<|tool_call|>{{ range $n, $_ := .ToolCalls }}{{ if $n }}, {{ else }}[{{ end }}"
    + _call("arguments")
    + "{{ end }}]",
    result_role="tool",
)
_TAGGED = ToolStyle(
    token="<tool_call>",
    offer=f"You have these tools:\n<tools>\n{_TOOL_LINES}</tools>\nTo use one, reply with:\n"
    '<tool_call>\n{"name": "the tool", "arguments": {"key": "value"}}\n</tool_call>',
    calls="{{ range $n, $_ := .ToolCalls }}<tool_call>\n"
    + _call("arguments")
    + "\n</tool_call>{{ if gt (len (slice $message.ToolCalls $n)) 1 }}\n{{ end }}{{ end }}",
    result_role="user",
    result="<tool_response>\n{{ .Content }}\n</tool_response>",
)
_LLAMA = ToolStyle(
    token="<|python_tag|>",
    offer=f"You have these tools:\n{_TOOL_LINES}"
    'To use one, reply with only {"name": "the tool", "parameters": {"key": "value"}}.',
    calls="{{ range $n, $_ := .ToolCalls }}{{ if $n }}\n{{ end }}" + _call("parameters") + "{{ end }}",
    result_role="ipython",
)


@dataclass(frozen=True)
class ChatFormat:
    before_role: str
    after_role: str
    end: str
    after_end: str = ""
    tool_styles: tuple[ToolStyle, ...] = (_TAGGED,)
    """The last is for a model that shows no sign of any."""

    @property
    def stops(self) -> list[str]:
        return [self.before_role, self.end]

    def template(self, tools: ToolStyle | None) -> str:
        """Ollama grants the `tools` capability if the template mentions them."""
        message = self._message_with(tools) if tools else self._header("{{ .Role }}") + "{{ .Content }}"
        is_started_answer = 'and (eq .Role "assistant") (eq (len (slice $.Messages $index)) 1)'
        return (
            SIGNATURE
            + "{{ $started := false }}{{ range $index, $message := .Messages }}"
            + message
            + _when(is_started_answer, "{{ $started = true }}", self.end + self.after_end)
            + "{{ end }}"
            + _when("not $started", self._header("assistant"))
        )

    def _message_with(self, tools: ToolStyle) -> str:
        offers_tools = "and $.Tools (eq $index 0)"
        own_system = self._header("system") + tools.offer + self.end + self.after_end
        spoken = (
            self._header("{{ .Role }}")
            + "{{ .Content }}"
            + _when(".ToolCalls", tools.calls)
            + _when(f'{offers_tools} (eq .Role "system")', "\n\n" + tools.offer)
        )
        return _when(f'{offers_tools} (ne .Role "system")', own_system) + _when(
            'eq .Role "tool"', self._header(tools.result_role) + tools.result, spoken
        )

    def _header(self, role: str) -> str:
        return self.before_role + role + self.after_role


FORMATS = [
    ChatFormat("<|im_start|>", "<|im_sep|>", "<|im_end|>"),  # Phi-4
    ChatFormat("<|im_start|>", "\n", "<|im_end|>", "\n"),  # ChatML: Qwen, SmolLM and most fine-tunes
    ChatFormat("<|start_header_id|>", "<|end_header_id|>\n\n", "<|eot_id|>", "", (_TAGGED, _LLAMA)),  # Llama 3
    ChatFormat("<|start_of_role|>", "<|end_of_role|>", "<|end_of_text|>", "\n", (_GRANITE, _TAGGED)),  # Granite
]


def format_for(evidence: Container[str]) -> ChatFormat | None:
    """The first format whose markers are all in `evidence`: a chat template, or a vocabulary."""
    for candidate in FORMATS:
        if all(marker in evidence for marker in [*candidate.stops, *candidate.after_role.split()]):
            return candidate
    return None


def tool_style(chat: ChatFormat, own_template: str | None, vocabulary: Container[str]) -> ToolStyle | None:
    """Only for a model that was trained on tools. Its vocabulary decides where its own template cannot be read."""
    evidence = vocabulary if own_template is None else own_template
    shown = next((style for style in chat.tool_styles if style.token in evidence), None)
    if own_template is None:
        return shown
    return (shown or chat.tool_styles[-1]) if _reads_tools(own_template) else None


def _reads_tools(jinja: str) -> bool:
    """The word in a default system prompt does not count."""
    try:
        return any(kind == "name" and text.endswith("tools") for _, kind, text in jinja2.Environment().lex(jinja))
    except jinja2.TemplateSyntaxError:
        return False


def _when(condition: str, then: str, otherwise: str = "") -> str:
    return "{{ if " + condition + " }}" + then + ("{{ else }}" + otherwise if otherwise else "") + "{{ end }}"
