"""Forge's call traces, as a tree."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

CHEATCODES = "0x7109709ecfa91a80626ff3989d68f67f5b1dd12d"


def hex_bytes(text: str) -> bytes:
    return bytes.fromhex(text.removeprefix("0x"))


@dataclass(frozen=True, eq=False)
class Frame:
    kind: str
    """`CALL`, `STATICCALL`, `DELEGATECALL`, `CREATE` or `CREATE2`."""
    caller: str
    address: str
    value: int
    data: bytes
    output: bytes
    success: bool
    children: list["Frame"]

    def walk(self) -> Iterator["Frame"]:
        """This frame and those under it, in the order in which they started."""
        waiting = [self]
        while waiting:
            frame = waiting.pop()
            yield frame
            waiting.extend(reversed(frame.children))

    def revert_origin(self) -> "Frame":
        """The frame whose revert this one passed on, or itself."""
        frame = self
        while frame.children and not frame.children[-1].success and frame.children[-1].output == frame.output:
            frame = frame.children[-1]
        return frame


def root_frame(arena: Sequence[Mapping[str, Any]]) -> Frame:
    frames = [_frame(node["trace"]) for node in arena]
    for frame, node in zip(frames, arena, strict=True):
        frame.children.extend(frames[index] for index in node["children"])
    return frames[0]


def _frame(trace: Mapping[str, Any]) -> Frame:
    return Frame(
        kind=trace["kind"],
        caller=trace["caller"].lower(),
        address=trace["address"].lower(),
        value=int(trace["value"], 16),
        data=hex_bytes(trace["data"]),
        output=hex_bytes(trace["output"]),
        success=trace["success"],
        children=[],
    )
