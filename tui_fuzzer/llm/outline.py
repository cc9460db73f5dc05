"""A contract as its comments and signatures. It is quick to read, and a model cannot copy a bug from it."""

import re
from collections.abc import Callable, Sequence

from tui_fuzzer.solidity.abi import Parameter
from tui_fuzzer.solidity.contract import Contract, Function
from tui_fuzzer.solidity.slicing import Slice
from tui_fuzzer.text import one_line

_UNHELPFUL_TAGS = re.compile(r"@(?:title|author|custom\S*|inheritdoc)\b.*")
_PROSE_TAGS = re.compile(r"@(?:notice|dev)\b")


def outline(contract: Contract, fits: Callable[[str], bool], functions: Sequence[Function]) -> Slice:
    """If not all fit, comments go first, and then functions, each from the end of `functions`."""
    count = len(functions)
    sizes = [(count, documented) for documented in range(count, 0, -max(count // 10, 1))]
    sizes += [(shown, 0) for shown in range(count, -1, -1)]
    for shown, documented in sizes:
        if fits(text := _render(contract, functions[:shown], functions[:documented])):
            return Slice(text, tuple(functions[:shown]), tuple(functions[shown:]), abridged=documented < count)
    return Slice("", (), tuple(functions), abridged=True)


def described(contract: Contract, function: Function) -> str:
    return f"function {_signature(function)} {_comment(_doc(contract, function))}".strip()


def _render(contract: Contract, shown: Sequence[Function], documented: Sequence[Function]) -> str:
    lines = [_comment(contract.doc) if documented else "", f"{contract.name}:"]
    plain_views = []
    for function in shown:
        if function in documented and function.doc:
            lines.append(described(contract, function))
        elif function.abi.changes_state:
            lines.append(f"function {_signature(function)}")
        else:
            plain_views.append(_signature(function))
    lines += [f"Views: {', '.join(plain_views)}" if plain_views else ""]
    return "\n".join(filter(None, lines))


def _doc(contract: Contract, function: Function) -> str:
    """What it inherits from another file is mostly well known and documented at length, so one sentence is enough."""
    if not function.node or contract.program.path_of(function.node) == contract.path:
        return function.doc
    return re.split(r"(?<=\.)\s|@param|@return", function.doc.strip())[0]


def _comment(doc: str) -> str:
    prose = one_line(_PROSE_TAGS.sub("", _UNHELPFUL_TAGS.sub("", doc))).replace("`", "")
    return f"// {prose}" if prose else ""


def _signature(function: Function) -> str:
    abi = function.abi
    words = [f"{abi.name}({_listed(abi.inputs)})"]
    if abi.payable:
        words.append("payable")
    if abi.changes_state and function.node:
        words += [each["modifierName"]["name"] for each in function.node.get("modifiers", ())]
    # Most views give one amount, so only the others say what they return.
    gives_an_amount = not abi.changes_state and [each.type for each in abi.outputs] == ["uint256"]
    if abi.outputs and not gives_an_amount:
        words.append(f"returns ({_listed(abi.outputs)})")
    return " ".join(words)


def _listed(parameters: Sequence[Parameter]) -> str:
    return ", ".join(f"{_type_of(each).replace('uint256', 'uint')} {each.name}".strip() for each in parameters)


def _type_of(parameter: Parameter) -> str:
    members = f"{{{_listed(parameter.components)}}}" if parameter.components else ""
    return parameter.source_type + members
