"""What is remembered of the model's earlier turns."""

from dataclasses import dataclass, field

from tui_fuzzer.agent.sketch import sketch_in
from tui_fuzzer.llm.messages import Message
from tui_fuzzer.llm.tools import WRITE
from tui_fuzzer.suite.fingerprint import fingerprint


@dataclass
class Habits:
    writes: set[str] = field(default_factory=set)
    """Their fingerprints."""
    repeats: int = 0
    useless_turns: int = 0
    """In a row."""
    failed_files: int = 0
    """How often in a row Solidity that it wrote freely has not landed."""
    has_landed_a_file: bool = False

    def recall(self, message: Message) -> None:
        """Takes in a message from before a resumption."""
        self.writes |= {
            fingerprint(str(call.arguments["content"])) for call in message.tool_calls if call.name == WRITE
        }
        if message.role == "assistant" and (sketch := sketch_in(message.content)):
            self.writes.add(sketch.fingerprint)
