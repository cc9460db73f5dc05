"""What every request tells the model: the source, the user's rules and steering, and what is locked."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from tui_fuzzer.llm.budget import clip, estimate_tokens
from tui_fuzzer.solidity.contract import Contract, Function
from tui_fuzzer.solidity.names import words
from tui_fuzzer.solidity.slicing import Slice, slice_source

# The rest is kept for the user's words, so that adding to them leaves the source, and Ollama's cache, as it was.
_SOURCE_SHARE = 0.7


@dataclass
class Briefing:
    contract: Contract
    rules: list[str]
    steering: list[str]
    focus: str | None
    on_cut: Callable[[str], object]
    """Told what had to be left out."""
    _slices: list[tuple[int, Slice]] = field(default_factory=list)

    def opening(self, tokens: int, findings: Sequence[str], topic: str = "") -> str:
        """At most `tokens` long. What changes least comes first."""
        source = self.source(int(tokens * _SOURCE_SHARE), topic)
        return "\n\n".join(filter(None, [source, self.standing_orders(tokens - estimate_tokens(source) - 4, findings)]))

    def source(self, tokens: int, topic: str = "") -> str:
        """The slice that was sent last is sent again, unless `topic` names a function that it left out."""
        named = [each for each in self.contract.functions if each.abi.changes_state and f"{each.abi.name}(" in topic]
        fitting = (
            each for size, each in reversed(self._slices) if size == tokens and not set(named[:1]) & set(each.left_out)
        )
        if not (found := next(fitting, None)):
            found = slice_source(self.contract, lambda text: estimate_tokens(text) <= tokens - 12, self._wanted(named))
            self._slices.append((tokens, found))
            if found.left_out or found.abridged:
                names = ", ".join(dict.fromkeys(each.abi.name for each in found.left_out))
                self.on_cut(", ".join(filter(None, ["comments" * found.abridged, names])))
        return f"```solidity\n{found.text}\n```"

    def standing_orders(self, tokens: int, findings: Sequence[str]) -> str:
        """Every entry is always there. If there is too little room, each is shortened alike."""
        lines = [f"The user's rule: {rule}" for rule in self.rules] + [
            f"The user says: {text}" for text in self.steering
        ]
        lines += [f"Already found and locked: {finding}" for finding in findings]
        share = tokens
        while share and sum(estimate_tokens(clip(line, share)) + 1 for line in lines) > tokens:
            share = share * 3 // 4
        return clip("\n".join(clip(line, share or 8) for line in lines), tokens)

    def _wanted(self, first: Sequence[Function]) -> list[Function]:
        functions = self.contract.functions
        if self.focus:
            return sorted(
                (f for f in functions if f.abi.name == self.focus or not f.abi.changes_state),
                key=lambda f: f.abi.name != self.focus,
            )
        said = set(words(" ".join([*self.rules, *self.steering])))
        spoken_of = [each for each in functions if set(words(each.abi.name)) <= said]
        return list(
            dict.fromkeys([*first, *spoken_of, *sorted(functions, key=lambda each: not each.abi.changes_state)])
        )
