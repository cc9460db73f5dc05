"""Mends how a function that does not compile reads and calls the target."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.solidity.abi import AbiFunction
from tui_fuzzer.suite.guard_code import Code


@dataclass(frozen=True)
class _Change:
    first: int
    last: int
    """The indices of the tokens to replace."""
    text: str


def with_calls_mended(function: str, study: Study) -> str:
    """Each change is to something that cannot compile as it stands."""
    code = Code(function)
    while change := next(_changes(code, function, study), None):
        start, end = code.tokens[change.first].start, code.tokens[change.last].end
        function = function[:start] + change.text + function[end:]
        code = Code(function)
    return function


def _changes(code: Code, source: str, study: Study) -> Iterator[_Change]:
    def inside(opener: int) -> str:
        return source[code.tokens[opener].end : code.tokens[code.closer(opener)].start]

    def is_closed(index: int, bracket: str) -> bool:
        return code.at(index) == bracket and code.closer(index) < len(code.tokens)

    holders = {"target", *(code.at(index + 1) for index in code.find(study.contract.name))}
    for holder in code.find(*(each for each in holders if each.isidentifier())):
        if code.at(holder + 1) != "." or code.at(holder - 1) == ".":
            continue
        name, after = code.at(holder + 2), holder + 3
        overloads = [each.abi for each in study.contract.functions if each.abi.name == name]
        if not overloads:
            if name == "balance":
                yield _Change(holder, holder, f"address({code.at(holder)})")
        elif is_closed(after, "["):
            keys, last = list[str](), after - 1
            while is_closed(last + 1, "[") and len(keys) < max(len(abi.inputs) for abi in overloads):
                keys.append(inside(last + 1))
                last = code.closer(last + 1)
            yield _Change(holder + 2, last, f"{name}({', '.join(keys)})")
        elif is_closed(after, "{") and code.at(after + 1) == "value" and not any(abi.payable for abi in overloads):
            amount, last = inside(after).partition(":")[2].strip(), code.closer(after)
            if code.reads(last + 1, "( )") and all(map(_takes_one_amount, overloads)):
                yield _Change(holder + 2, last + 2, f"{name}({amount})")
            else:
                yield _Change(holder + 2, last, name)
        elif is_closed(after, "(") and code.at(code.closer(after) + 1) == ".":
            field = code.at(code.closer(after) + 2)
            for quantity in study.quantities:
                is_field = quantity.needs_accessor and quantity.output.name == field
                if is_field and quantity.function.abi.name == name and code.at(holder) == "target":
                    yield _Change(holder, code.closer(after) + 2, f"{quantity.name}({inside(after)})")
        elif _is_uncalled(code, holder) and all(not abi.inputs and not abi.changes_state for abi in overloads):
            yield _Change(holder + 2, holder + 2, f"{name}()")


def _takes_one_amount(abi: AbiFunction) -> bool:
    return len(abi.inputs) == 1 and bool(re.fullmatch(r"uint\d+", abi.inputs[0].type))


def _is_uncalled(code: Code, holder: int) -> bool:
    is_named_only = code.reads(holder + 3, ". selector") or code.reads(holder - 2, "encodeCall (")
    return code.at(holder + 3) not in ("(", "{") and not is_named_only
