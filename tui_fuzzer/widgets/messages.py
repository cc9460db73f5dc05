"""What the panes ask of the screen around them."""

from dataclasses import dataclass

from textual.message import Message

from tui_fuzzer.commands import Command


@dataclass
class Send(Message):
    command: Command


@dataclass
class ShowCode(Message):
    file: str
    line: int
    focus: bool = False
