"""Compiles many faults into one file, each behind a test of which one is selected. No line moves."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from tui_fuzzer.mutation.operators import Fault, on_one_line
from tui_fuzzer.solidity.ast import Node, span
from tui_fuzzer.solidity.syntax import Edit, apply_edits

# The coinbase is in every EVM version, is zero unless set, and takes no storage. Pure code may not read it, so the
# reader is called through a pointer that claims to be pure.
_SWITCH = """
library FuzzMutant {
    function on(uint256 number) internal pure returns (bool) {
        function() internal view returns (uint256) reader = selected;
        function() internal pure returns (uint256) disguised;
        assembly { disguised := reader }
        return disguised() == number;
    }

    function selected() private view returns (uint256) {
        return uint160(address(block.coinbase));
    }
}
"""


@dataclass(frozen=True)
class Piece:
    edit: Edit
    numbers: tuple[int, ...]
    """The mutants for which it was written."""


def can_switch(fault: Fault) -> bool:
    """Dropping a modifier moves the body to a function of its own, which a constructor's cannot."""
    named = all(parameter["name"] for parameter in fault.function["parameters"]["parameters"])
    return fault.kind != "modifier" or (named and fault.function["kind"] != "constructor")


def switched_text(source: str, pieces: list[Piece]) -> str:
    return apply_edits(source, (piece.edit for piece in pieces)) + _SWITCH


def switch_pieces(source: str, faults: Mapping[int, Fault]) -> list[Piece]:
    """In the order of the text."""
    data, closing, opening = source.encode(), [], []
    outermost_first = sorted(faults.items(), key=lambda item: (item[1].kind != "statement", -span(item[1].site)[1]))
    for number, fault in outermost_first:
        start, end = span(fault.site)
        twin = on_one_line(
            f"{data[start : fault.edit.start].decode()}{fault.edit.text}{data[fault.edit.end : end].decode()}"
        )
        if fault.kind == "statement":
            block = f"{{ {twin}; }}" if fault.replacement else "{}"
            opening.append(Piece(Edit(start, start, f"if (FuzzMutant.on({number})) {block} else "), (number,)))
        elif fault.kind == "expression":
            opening.append(Piece(Edit(start, start, f"(FuzzMutant.on({number}) ? ({twin}) : "), (number,)))
            closing.append(Piece(Edit(end, end, ")"), (number,)))
    modified = {fault.function["id"]: fault.function for fault in faults.values() if fault.kind == "modifier"}
    for function in modified.values():
        dropped = {n: f.site for n, f in faults.items() if f.kind == "modifier" and f.function is function}
        opening.extend(_without_modifiers(data, function, dropped))
    return sorted([*closing, *opening], key=lambda piece: (piece.edit.start, piece.edit.end))


def _without_modifiers(data: bytes, function: Node, dropped: Mapping[int, Node]) -> Iterator[Piece]:
    """The function becomes a choice between private ones that differ in their modifiers and share its body."""

    def text(node: Node) -> str:
        return on_one_line(data[slice(*span(node))].decode())

    declared, results = (function[side]["parameters"] for side in ("parameters", "returnParameters"))
    mutability = function["stateMutability"] if function["stateMutability"] in ("view", "pure") else ""
    returns = f"returns ({', '.join(map(text, results))})" if results else ""

    def head(suffix: object, modifiers: str = "") -> str:
        signature = f"fuzzMutant{function['id']}_{suffix}({', '.join(map(text, declared))})"
        return f"function {signature} private {mutability} {modifiers} {returns} "

    def call(suffix: object) -> str:
        arguments = ", ".join(parameter["name"] for parameter in declared)
        return f"{'return ' if results else ''}fuzzMutant{function['id']}_{suffix}({arguments});"

    choice = "".join(f"if (FuzzMutant.on({number})) {call(number)} else " for number in dropped)
    variants = "".join(
        head(number, " ".join(text(each) for each in function["modifiers"] if each is not left_out))
        + f"{{ {call('body')} }} "
        for number, left_out in {0: None, **dropped}.items()
    )
    for invocation in function["modifiers"]:
        start, end = span(invocation)
        yield Piece(Edit(start, end, "\n" * data.count(b"\n", start, end)), tuple(dropped))
    start = span(function["body"])[0]
    yield Piece(Edit(start, start, f"{{ {choice}{call(0)} }} {variants}{head('body')}"), tuple(dropped))
