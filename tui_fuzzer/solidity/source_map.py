"""solc's map from the instructions of a contract to the source that each came from."""

from collections.abc import Iterator
from dataclasses import dataclass

_PUSH1, _PUSH32 = 0x60, 0x7F


@dataclass(frozen=True)
class Origin:
    start: int
    length: int
    file: int

    def contains(self, other: "Origin") -> bool:
        return self.file == other.file and self.start <= other.start <= self.start + self.length - other.length


def origins(source_map: str) -> Iterator[Origin]:
    """One for each instruction. A field that is left out is as in the entry before."""
    fields = [-1, -1, -1]
    for entry in source_map.split(";"):
        for index, field in enumerate(entry.split(":")[:3]):
            fields[index] = int(field) if field else fields[index]
        yield Origin(*fields)


def instruction_offsets(code: bytes) -> Iterator[int]:
    offset = 0
    while offset < len(code):
        yield offset
        pushed = code[offset] - _PUSH1 + 1 if _PUSH1 <= code[offset] <= _PUSH32 else 0
        offset += 1 + pushed
