"""Recognises a test file that was written before. Small models "fix" errors by renaming and rearranging."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from tui_fuzzer.files import digest
from tui_fuzzer.solidity.tokens import function_spans, tokenize


def fingerprint(source: str) -> str:
    """Equal for texts that differ only in comments, spacing, or the names and order of their functions."""
    tokens = tokenize(source.removeprefix("\ufeff"))
    texts, spans = [token.text for token in tokens], function_spans(tokens)
    functions = [(texts[span.start + 1], texts[span.start + 2 : span.stop]) for span in spans]

    # A call stands for what the called function does, so that calling another helper is a real change.
    bodies: dict[str, list[str]] = defaultdict(list)
    nameless = dict.fromkeys((name for name, _ in functions), "")
    for name, body in functions:
        bodies[name].append(_digest(body, nameless))
    meanings = {name: digest(repr(sorted(overloads))) for name, overloads in bodies.items()}

    frame: list[str] = []
    placed, position, contract = [], 0, 0
    for span, (_, body) in zip(spans, functions, strict=True):
        between, position = texts[position : span.start], span.stop
        frame += between
        contract += sum(text in ("contract", "interface", "library") for text in between)
        placed.append((contract, _digest(body, meanings)))
    return digest(repr((_digest(frame + texts[position:], meanings), sorted(placed))))


def _digest(texts: Sequence[str], meanings: Mapping[str, str]) -> str:
    def is_own_call(index: int) -> bool:
        before = list(texts[max(index - 2, 0) : index])
        return texts[index] in meanings and (
            before == ["this", "."] or (before[-1:] != ["."] and "(" in texts[index + 1 : index + 2])
        )

    return digest(repr([[meanings[text]] if is_own_call(index) else text for index, text in enumerate(texts)]))
