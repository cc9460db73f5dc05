"""A model on disk: the files that Ollama needs, and the chat template that its makers gave it."""

import io
import json
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

from tui_fuzzer.errors import FuzzerError

_GGUF_STRING, _GGUF_ARRAY = 8, 9
_GGUF_WIDTHS = {0: 1, 1: 1, 2: 2, 3: 2, 4: 4, 5: 4, 6: 4, 7: 1, 10: 8, 11: 8, 12: 8}
_MAX_TEXT_BYTES = 10_000_000


def is_gguf(file: Path) -> bool:
    return file.suffix.lower() == ".gguf"


def model_files(path: Path) -> list[Path]:
    """What Ollama needs of a GGUF file or a model's folder. The weights come first."""
    if path.is_file() and is_gguf(path):
        return [path]
    if weights := sorted(path.glob("model*.safetensors")):
        return [*weights, *sorted(path.glob("*.json")), *path.glob("tokenizer.model")]
    if len(packed := list(path.glob("*.gguf"))) == 1:
        return packed
    cause = f"{path} is not a model." if path.exists() else f"{path} does not exist."
    raise FuzzerError(cause, "Give --model a .gguf file, or a folder with model.safetensors and config.json.")


def own_template(weights: Path) -> str:
    """The model's Jinja chat templates, joined. Ollama does not show them. Raises ValueError for a damaged file."""
    return "\n".join(_gguf_templates(weights) if is_gguf(weights) else _folder_templates(weights.parent))


def json_table(file: Path) -> dict[str, Any]:
    try:
        table = json.loads(file.read_bytes())
    except (ValueError, RecursionError) as error:
        raise ValueError(f"{file.name} is not valid JSON") from error
    if not isinstance(table, dict):
        raise ValueError(f"{file.name} is not a JSON object")
    return table


def _folder_templates(folder: Path) -> Iterator[str]:
    if (file := folder / "chat_template.jinja").is_file():
        yield file.read_bytes().decode(errors="replace")
    if (file := folder / "tokenizer_config.json").is_file():
        found = json_table(file).get("chat_template")
        for each in found if isinstance(found, list) else [found]:
            template = each.get("template") if isinstance(each, dict) else each
            if isinstance(template, str):
                yield template


def _gguf_templates(file: Path) -> Iterator[str]:
    with file.open("rb") as source:
        try:
            magic, _version, _tensors, entries = struct.unpack("<4sIQQ", source.read(24))
            if magic != b"GGUF":
                raise ValueError
            for _ in range(entries):
                key, kind = _text(source), _number(source, "<I")
                if kind == _GGUF_STRING and key.startswith("tokenizer.chat_template"):
                    yield _text(source)
                else:
                    _skip(source, kind, 1)
        except (struct.error, KeyError, ValueError, OverflowError, RecursionError, OSError) as error:
            raise ValueError(f"{file.name} is not a whole GGUF file") from error


def _skip(source: BinaryIO, kind: int, count: int) -> None:
    if kind == _GGUF_STRING:
        for _ in range(count):
            source.seek(_number(source, "<Q"), io.SEEK_CUR)
    elif kind == _GGUF_ARRAY:
        for _ in range(count):
            _skip(source, _number(source, "<I"), _number(source, "<Q"))
    else:
        source.seek(_GGUF_WIDTHS[kind] * count, io.SEEK_CUR)


def _text(source: BinaryIO) -> str:
    length = _number(source, "<Q")
    if length > _MAX_TEXT_BYTES or len(data := source.read(length)) < length:
        raise ValueError
    return data.decode(errors="replace")


def _number(source: BinaryIO, layout: str) -> int:
    return int(struct.unpack(layout, source.read(struct.calcsize(layout)))[0])
