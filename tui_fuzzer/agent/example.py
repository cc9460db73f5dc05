"""Worked examples of a sketch, in the target's own names."""

from collections.abc import Iterator, Sequence

from tui_fuzzer.agent.sketch import Sketch
from tui_fuzzer.agent.topics import in_words, reading, spelled
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.solidity.contract import Function

_SHAPES = {
    "raise": ("has risen by", "old({value}) + {amount}"),
    "lower": ("has fallen by", "old({value}) - {amount}"),
    "set": ("is", "{amount}"),
}


def worked_examples(study: Study, functions: Sequence[Function]) -> list[Sketch]:
    """The plainest true things that the code shows. Small models copy an example's shape, so each shape gets one."""
    found = [next(_writes(study, functions, changes), None) for changes in (("raise", "lower"), ("set",))]
    return list(filter(None, found)) or [next(_unchanged(study, functions), None) or _result(functions)]


def _writes(study: Study, functions: Sequence[Function], changes: Sequence[str]) -> Iterator[Sketch]:
    for function in functions:
        effects = study.effects(function)
        for write in reversed(effects.writes):
            getter, amount = study.getter_of(write.place), spelled(write.amount, study)
            reads = {place for term in (write.amount, *write.target.operands) for place in term.places}
            is_plain = not (write.conditional or reads & effects.written) and len(effects.writes_to(write.place)) == 1
            if not (getter and amount and write.change in changes and is_plain):
                continue
            is_comparable = getter.output.type in ("bool", "address") or getter.is_amount
            if (value := reading(getter, write.target.operands, study)) and is_comparable and not getter.output.kind:
                amount = {"0": "false", "1": "true"}.get(amount, amount) if getter.output.type == "bool" else amount
                (verb, expected), name = _SHAPES[write.change], function.abi.name
                guarantee = in_words(f"After a successful {name}, {value} {verb} {amount}.")
                yield Sketch(name, guarantee, f"assertEq({value}, {expected.format(value=value, amount=amount)})")


def _unchanged(study: Study, functions: Sequence[Function]) -> Iterator[Sketch]:
    amounts = [each for each in study.quantities if each.is_amount and not each.keys and not each.needs_accessor]
    for getter in sorted(amounts, key=lambda each: not study.writers(each.place)):
        for function in functions:
            if function.abi.changes_state and not getter.reads & study.effects(function).written:
                name, value = function.abi.name, getter.read()
                guarantee = f"After a successful {name}, {getter.name} is as it was."
                yield Sketch(name, guarantee, f"assertEq({value}, old({value}))")


def _result(functions: Sequence[Function]) -> Sketch:
    for abi in (each.abi for each in functions):
        if not abi.changes_state and len(abi.outputs) == 1:
            again = f"target.{abi.name}({', '.join(each.name for each in abi.inputs)})"
            return Sketch(abi.name, f"{abi.name} gives the same result twice.", f"assertEq(result, {again})")
    name, value = functions[0].abi.name if functions else "f", "address(target).balance"
    return Sketch(name, f"{name} pays out no ether.", f"assertGe({value}, old({value}))")
