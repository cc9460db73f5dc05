"""The mutants of one target, as source text. Nothing here compiles or runs."""

from collections.abc import Iterable, Sequence

from tui_fuzzer.mutation.operators import Fault, Faults
from tui_fuzzer.mutation.plant_switch import Piece, can_switch, switch_pieces, switched_text
from tui_fuzzer.results import Mutant
from tui_fuzzer.solidity.ast import Node, span
from tui_fuzzer.solidity.contract import Contract, Function
from tui_fuzzer.solidity.syntax import apply_edits, line_at


class Planted:
    """Mutants are numbered from 1. In a switched file, `vm.coinbase(address(uint160(n)))` selects one, and 0 none."""

    def __init__(self, source: str, faults: Sequence[Fault]) -> None:
        self.source = source
        self._faults = dict(enumerate(faults, start=1))
        self.mutants = tuple(
            Mutant(line=line_at(source, fault.edit.start), original=fault.original, replacement=fault.replacement)
            for fault in faults
        )

    def alone(self, number: int) -> str:
        """The target's file with this one mutant and no switch."""
        return apply_edits(self.source, [self._faults[number].edit])

    def switchable(self, number: int) -> bool:
        return can_switch(self._faults[number])

    def switched(self, numbers: Iterable[int]) -> str:
        """The target's file with all of these switchable mutants."""
        return switched_text(self.source, self._pieces(numbers))

    def at(self, numbers: Iterable[int], offset: int) -> tuple[int, ...]:
        """Which mutants to blame for a compiler error at this byte of `switched(numbers)`. Perhaps none."""
        chosen, growth = list(numbers), 0
        for piece in self._pieces(chosen):
            start, size = piece.edit.start + growth, len(piece.edit.text.encode())
            if offset < start:
                break
            if offset < start + size:
                return piece.numbers
            growth += size - (piece.edit.end - piece.edit.start)
        sites = {number: range(*span(self._faults[number].site)) for number in chosen}
        around = {number: site for number, site in sites.items() if offset - growth in site}
        innermost = min(around.values(), key=len, default=None)
        return tuple(number for number, site in around.items() if site == innermost)

    def _pieces(self, numbers: Iterable[int]) -> list[Piece]:
        return switch_pieces(self.source, {number: self._faults[number] for number in sorted(numbers)})


def plant(target: Contract, only: Function | None) -> Planted:
    """Faults in the code of the target's own file that it runs, or that `only` runs."""
    program = target.program

    def run_by(entries: Iterable[Node]) -> dict[int, Node]:
        reached = (node for entry in entries for node in program.reachable(entry, target.node))
        return {node["id"]: node for node in reached if program.path_of(node) == target.path}

    functions = [member for member in target.members if member["nodeType"] == "FunctionDefinition"]
    constructors = [function for function in functions if function["kind"] == "constructor"]
    visible = ("external", "public", "internal") if target.kind == "library" else ("external", "public")
    entries = [each for each in functions if each["visibility"] in visible and _is_live(target, each)]
    code = run_by(_matching(entries, only) if only else [*entries, *constructors])
    faults = (fault for function in code.values() for fault in Faults(program, function))
    distinct = {fault.edit: fault for fault in faults}
    return Planted(program.sources[target.path], [distinct[edit] for edit in sorted(distinct)])


def _is_live(target: Contract, function: Node) -> bool:
    return target.program.implementation(function, target.node) is function


def _matching(entries: list[Node], only: Function) -> list[Node]:
    """`only` may belong to a wrapper of the target, and then a library's function has only its name in common."""
    same = [entry for entry in entries if entry.get("functionSelector") == only.abi.selector.hex()]
    return same or [entry for entry in entries if entry["name"] == only.abi.name]
