"""Reads tool calls out of whatever a small model sends. Many put them in the text, and few get the quoting right."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from tui_fuzzer.llm.messages import Reply, ToolCall
from tui_fuzzer.llm.recovery_solidity import (
    BARE_START,
    FENCE,
    bare_end,
    is_complete,
    is_test,
    merged,
    tidied,
    unescaped,
    whole_functions,
)
from tui_fuzzer.llm.tools import READ, RUN, TOOLS, WRITE
from tui_fuzzer.text import one_line, shorten

_PARAMETER = {tool.name: next(iter(tool.parameters), None) for tool in TOOLS}
_NAME_KEYS = ("name", "function", "tool", "tool_name", "function_name", "action")
_ARGUMENT_KEYS = ("arguments", "parameters", "args", "params", "input", "action_input")
_WRAPPER_KEYS = ("function", "function_call", "tool_call", "tool_calls")
_SYNONYMS = {"path": ("file", "file_path", "filename"), "content": ("contents", "code", "source", "text")}

_TOOL = "|".join(_PARAMETER)
_START = re.compile(
    rf"""(?P<json>(?:\[\s*)?\{{\s*(?:"\w+"|'\w+'|name)\s*:)"""
    rf"|(?P<xml><function=(?P<tag>\w+)>)"
    # Only at the start of a line: in the middle of a sentence, a tool is merely mentioned.
    rf"|(?:^|(?<=<tool_call>))[ \t]*[`\[]?(?P<python>{_TOOL})(?=\(|`?[ \t]*$)"
    rf"|(?P<fence>{FENCE})"
    rf"|(?P<bare>{BARE_START})",
    re.MULTILINE,
)
_OPENING_QUOTE = r"(?P<quote>\"\"\"|'''|[\"'`])"
_ARGUMENT = re.compile(rf"""\b(?:content|path)["']?\s*:\s*{_OPENING_QUOTE}""")
_PYTHON_ARGUMENT = re.compile(rf"\(\s*(?:\{{?\s*[\"']?\w+[\"']?\s*[=:]\s*)?{_OPENING_QUOTE}")
_DRAFT = re.compile(rf"""(?:\bcontent(?P<nested>\\)?["']?\s*[:=]|{WRITE}\()\s*\\?{_OPENING_QUOTE}""")
# Both keep a reply that has run away from costing quadratic time.
_MOST_STARTS = 100
_MOST_ENDINGS = 40
_HOLE = "\0"
"""Stands where a call was taken out of the prose."""
_PACKAGING = re.compile(
    rf"(?:(?:```\w*|</?tool_calls?>|\[TOOL_CALLS\])\s*){{0,3}}{_HOLE}(?:[\s,;`\]{_HOLE}]|</?tool_calls?>)*"
)

_CUT_OFF = "Your reply was cut off, so what it left unfinished was not written. Send one short test function."
_UNREADABLE = 'Your tool call could not be read. Send {"name": ..., "arguments": {...}}, or a ```solidity block.'


@dataclass(frozen=True)
class Recovered:
    prose: str
    calls: tuple[ToolCall, ...]
    """Each names one of the three tools, and has exactly that tool's argument, as a string."""
    malformed: str | None = None
    """A correction for the model, when it tried a call that cannot be used."""


@dataclass(frozen=True)
class _Solidity:
    text: str


_Attempt = ToolCall | _Solidity | None
"""None is an attempt that cannot be read."""


def recover(reply: Reply) -> Recovered:
    text = reply.text.replace(_HOLE, "").encode(errors="replace").decode()
    attempts: list[_Attempt] = list(reply.tool_calls)
    prose, position = "", 0
    for start, end, found in _attempts_in(text):
        prose, position = prose + text[position:start] + _HOLE, end
        attempts += found
    prose = _PACKAGING.sub("\n", prose + text[position:])
    if not attempts and "<tool_call>" in prose:
        attempts.append(None)

    checked = [_checked(each) for each in _with_solidity_as_write(attempts)]
    calls = [each for each in checked if isinstance(each, ToolCall)]
    malformed = next((each for each in checked if isinstance(each, str)), None)
    if reply.cut and (malformed or not calls or any(call.name == WRITE for call in calls)):
        whole = whole_functions(draft_so_far(text) or "")
        calls = [call for call in calls if call.name == READ]
        calls += [ToolCall(WRITE, {"content": whole})] if is_test(whole) else []
        malformed = _CUT_OFF
    distinct = tuple(call for index, call in enumerate(calls) if calls[index - 1 : index] != [call])
    return Recovered(re.sub(r"\n\s*\n", "\n\n", prose).strip(), distinct, malformed)


def draft_so_far(text: str) -> str | None:
    """The Solidity in a reply that is still streaming."""
    if argument := _DRAFT.search(text):
        rest = text[argument.end() :]
        rest = unescaped(rest) if argument["nested"] else rest
        return tidied(unescaped(rest[: _closing(rest, 0, argument["quote"]) or len(rest)])) or None
    for start in _START.finditer(text):
        if start["bare"]:
            return text[start.start() : bare_end(text, start.start())]
        if start["xml"] and (content := _xml_arguments(text[start.end() :]).get("content")):
            return tidied(str(content))
        if start["fence"] and re.search(BARE_START, body := text[start.end() :].partition("```")[0], re.MULTILINE):
            return body.rstrip("`")
    return None


def _attempts_in(text: str) -> Iterator[tuple[int, int, list[_Attempt]]]:
    position = 0
    for _ in range(_MOST_STARTS):
        if not (start := _START.search(text, position)):
            return
        read = {"json": _json, "xml": _xml, "python": _python, "fence": _fenced, "bare": _bare}[start.lastgroup or ""]
        position, found = read(text, start)
        if found:
            yield start.start(), position, found


def _json(text: str, start: re.Match[str]) -> tuple[int, list[_Attempt]]:
    try:
        value, end = json.JSONDecoder(strict=False).raw_decode(text, start.start())
        return end, list(_calls_in(value))
    except (ValueError, RecursionError):
        name = re.compile(rf"\b({_TOOL})\b").search(text, start.start())
    if not name:
        return start.end(), [None] if re.search(r"""arguments["']?\s*:""", text[start.start() :]) else []
    if name[0] == RUN:
        return name.end() + len(re.split(r"[\n<]|(?<=\}),", text[name.end() :])[0]), [ToolCall(RUN)]
    return _salvaged(text, name[0], _ARGUMENT.search(text, start.start()))


def _calls_in(value: object) -> Iterator[_Attempt]:
    if isinstance(value, list):
        for item in value:
            yield from _calls_in(item)
    elif isinstance(value, dict):
        name = next((value[key] for key in _NAME_KEYS if isinstance(value.get(key), str)), None)
        arguments = [value[key] for key in _ARGUMENT_KEYS if key in value]
        if name and (arguments or name in _PARAMETER):
            yield ToolCall(name, _as_arguments(arguments[0] if arguments else value))
        elif list(value) == ["content"] and is_test(str(value["content"])):
            yield _Solidity(tidied(str(value["content"])))
        else:
            yield from (ToolCall(key, _as_arguments(value[key])) for key in _PARAMETER if key in value)
            yield from _calls_in([value.get(key) for key in _WRAPPER_KEYS])


def _as_arguments(value: object) -> dict[str, object]:
    if isinstance(value, str) and value.lstrip().startswith("{"):
        try:
            value = json.loads(value, strict=False)
        except (ValueError, RecursionError):
            return {}
    if isinstance(value, list) and len(value) == 1:
        value = value[0]
    return dict(value) if isinstance(value, dict) else {"path": value, "content": value}


def _python(text: str, start: re.Match[str]) -> tuple[int, list[_Attempt]]:
    name = start["python"]
    if name == RUN or not text.startswith("(", start.end()):
        return start.end() + 2 * text.startswith("()", start.end()), [ToolCall(name)]
    return _salvaged(text, name, _PYTHON_ARGUMENT.match(text, start.end()))


def _salvaged(text: str, name: str, argument: re.Match[str] | None) -> tuple[int, list[_Attempt]]:
    """A call's one argument, between its quotes. JSON repair libraries drop Solidity that has bare quotes in it."""
    end = argument and _closing(text, argument.end(), argument["quote"])
    if not argument or not end:
        return len(text), [None]
    after = end + len(argument["quote"])
    after += len(text[after:]) - len(text[after:].lstrip(" \t\r\n,})"))
    return after, [ToolCall(name, _as_arguments([unescaped(text[argument.end() : end])]))]


def _closing(text: str, start: int, quote: str) -> int | None:
    """Where a string ends: at the first quote that ends the call too, and leaves no Solidity block open."""
    ending = re.compile(rf"(?<!\\){quote}(?=\s*(?:,?\s*\}}|\)(?!\s*[;,)])|\);\s*\Z))")
    for found in islice(ending.finditer(text, start), _MOST_ENDINGS):
        if is_complete(unescaped(text[start : found.start()])):
            return found.start()
    return None


def _xml(text: str, start: re.Match[str]) -> tuple[int, list[_Attempt]]:
    body, closed, _ = text[start.end() :].partition("</function>")
    return start.end() + len(body + closed), [ToolCall(start["tag"], _xml_arguments(body)) if closed else None]


def _xml_arguments(body: str) -> dict[str, object]:
    return dict(re.findall(r"(?s)<parameter=(\w+)>\n?(.*?)(?:</parameter>|\Z)", body))


def _fenced(text: str, start: re.Match[str]) -> tuple[int, list[_Attempt]]:
    body, closed, _ = text[start.end() :].partition("```")
    first = _START.search(body)
    if first and first.lastgroup != "bare":
        return start.end(), []  # It only wraps a call.
    if not first or not is_test(body):
        return start.end(), []
    return start.end() + len(body + closed), [_Solidity(body.rstrip("`")) if closed or is_complete(body) else None]


def _bare(text: str, start: re.Match[str]) -> tuple[int, list[_Attempt]]:
    end = bare_end(text, start.start())
    source = text[start.start() : end]
    if not is_test(source):
        return max(end, start.end()), []
    return end, [_Solidity(source) if is_complete(source) else None]


def _with_solidity_as_write(attempts: list[_Attempt]) -> list[ToolCall | None]:
    """Solidity outside any call is the write, unless a call brought its own."""
    blocks = [each.text for each in attempts if isinstance(each, _Solidity)]
    calls = [each for each in attempts if not isinstance(each, _Solidity)]
    if not blocks or any(call and call.name == WRITE and is_test(_argument(call, "content")) for call in calls):
        return calls
    others = [call for call in calls if not call or call.name != WRITE]
    return [ToolCall(WRITE, {"content": merged(blocks)}), *others]


def _checked(call: ToolCall | None) -> ToolCall | str:
    """The call in its proper form, or a correction."""
    if call is None:
        return _UNREADABLE
    name = call.name.strip().removeprefix("functions.")
    if name not in _PARAMETER:
        return f"There is no tool {shorten(one_line(name), 40)}. The tools are {READ}, {WRITE} and {RUN}."
    if (parameter := _PARAMETER[name]) is None:
        return ToolCall(name)
    value = _argument(call, parameter)
    if not value.strip():
        return f'{name} needs the argument "{parameter}", as one string.'
    return ToolCall(name, {parameter: tidied(value) if name == WRITE else value.strip()})


def _argument(call: ToolCall, parameter: str) -> str:
    values = (call.arguments.get(key) for key in (parameter, *_SYNONYMS[parameter]))
    return next((value for value in values if isinstance(value, str)), "").encode(errors="replace").decode()
