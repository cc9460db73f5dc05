"""A sketch as a test function."""

import re
import textwrap
from collections.abc import Mapping, Set
from operator import attrgetter

from tui_fuzzer.agent.arithmetic import without_min_and_max, without_subtraction
from tui_fuzzer.agent.sketch import Sketch
from tui_fuzzer.claims.edges import paying_oneself, zero_amounts
from tui_fuzzer.harness.deploy.layout import reserved_names
from tui_fuzzer.harness.handler import signature_of
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.solidity.abi import Parameter, widest
from tui_fuzzer.solidity.contract import Function
from tui_fuzzer.solidity.names import unused
from tui_fuzzer.solidity.tokens import closers, tokenize
from tui_fuzzer.text import as_comment

# A sketch speaks as the contract's own code would.
_FROM_OUTSIDE = {"msg.sender": "call.caller", "msg.value": "call.value", "this": "target"}
_OUR_VARIABLES = {"call", "seed"}
_VARIABLE = re.compile(r"(?<![\w.])[a-zA-Z_]\w*\b(?![(.\[])")


def as_test(sketch: Sketch, function: Function, name: str, study: Study) -> str:
    arguments = {each.name or f"argument{place}": each for place, each in enumerate(function.abi.inputs)}
    results = {each.name or f"result{place}": each for place, each in enumerate(function.abi.outputs)}
    if len(results) == 1 and _mention("result").search(sketch.assertion):
        results = {"result": function.abi.outputs[0]}
    own, views = {*arguments, *results}, {each.abi.name for each in study.contract.functions}
    # An argument called `receiver` or `admin` would hide the harness's account.
    renamed = {each: f"{each}Given" for each in sorted(own & (reserved_names() | _OUR_VARIABLES) - {"target"})}

    assertion = re.sub(r"\b(msg\.\w+)\(\)", r"\1", sketch.assertion)
    assertion = _with_names(assertion, _meanings(assertion, own | views, function))
    assertion = re.sub(r"(?<![\w.])\w+(?=\()", lambda it: f"target.{it[0]}" if it[0] in views else it[0], assertion)
    assertion = _with_names(assertion, renamed | _FROM_OUTSIDE)
    edges = " || ".join(_innocent_edges(assertion, function, study, renamed))
    code = f"{edges} {assertion}"
    readings, assertion = _without_old(assertion, study)
    lines = [
        f'Call memory call = nextCall(seed, "{signature_of(function)}");',
        _decoding("call.arguments", {renamed.get(key, key): each for key, each in arguments.items()}, code),
        f"if ({edges}) return;" if edges else "",
        *readings,
        "if (!perform(call)) return;",
        _decoding("lastResult", {renamed.get(key, key): each for key, each in results.items()}, code),
        f"{without_subtraction(without_min_and_max(assertion.removesuffix(';')))};" if assertion else "",
    ]
    body = textwrap.indent("\n".join(filter(None, lines)), "    ")
    # The screen and the reports show only this, and a model's sentence can say more than its assertion does.
    statement = f"{sketch.guarantee} Checked as {sketch.assertion.replace('target.', '').removesuffix(';')}."
    comment = "".join(f"/// {line}\n" for line in textwrap.wrap(as_comment(statement), 110))
    return f"{comment}function {name}(uint256 seed) public rule {{\n{body}\n}}\n"


def _without_old(assertion: str, study: Study) -> tuple[list[str], str]:
    """The statements that read each `old(...)` before the call, and the assertion on their variables."""
    variables: dict[str, str] = {}
    while True:
        tokens = tokenize(assertion)
        pairs = ((tokens[at - 1], tokens[at], tokens[end]) for at, end in closers(tokens).items() if at)
        if not (found := next((each for each in pairs if each[0].text == "old" and each[1].text == "("), None)):
            return [f"{_type_of(value, study)} {name} = {value};" for value, name in variables.items()], assertion
        old, opening, closing = found
        taken = {*variables.values(), *(token.text for token in tokens)}
        name = variables.setdefault(assertion[opening.end : closing.start], unused("before", taken))
        assertion = assertion[: old.start] + name + assertion[closing.end :]


def _type_of(value: str, study: Study) -> str:
    view = re.match(r"(?:target\.)?(\w+)(?:\((?:[^()]|\([^()]*\))*\))?(?:\.(\w+))?$", value)
    for quantity in study.quantities:
        if view and view[1] in (quantity.name, quantity.function.abi.name) and view[2] in (None, quantity.output.name):
            return quantity.output.source_type if quantity.output.kind else widest(quantity.output.type)
    return "uint256"


def _meanings(code: str, known: Set[str], function: Function) -> dict[str, str]:
    """What the model means by names that nothing declares, where the call has only one such thing to offer."""
    unknown, inputs = set(_VARIABLE.findall(code)) - known, function.abi.inputs
    callers = {"caller", "sender"} | (set() if any(each.type == "address" for each in inputs) else {"user", "account"})
    meanings = dict.fromkeys(sorted(unknown & callers), "msg.sender")
    amounts = [each.name for each in inputs if each.type.startswith("uint")]
    amounts += ["msg.value"] if function.abi.payable else []
    # As in `amount`, `borrowedAmount` for `borrow`, or `bidValue` for `bid`.
    given = [
        name
        for name in unknown
        if re.fullmatch(rf"(?i)({re.escape(function.abi.name[:4])}[a-z]*)?(amount|value)", name)
    ]
    if len(amounts) == len(given) == 1 and not _mention(amounts[0]).search(code):
        meanings[given[0]] = amounts[0]
    return meanings


def _innocent_edges(assertion: str, function: Function, study: Study, renamed: Mapping[str, str]) -> list[str]:
    is_strict = assertion.startswith(("assertGt", "assertLt"))
    # A sum over both accounts holds for them too, and is what shows a transfer to oneself that mints.
    if assertion.count("old(") != 1 or not (is_strict or re.search(r"[+-]", assertion)):
        return []
    path = attrgetter("path")
    edges = paying_oneself(study, function, path) + (zero_amounts(study, function, path) if is_strict else [])
    return [_with_names(edge, renamed) for edge in edges]


def _mention(name: str) -> re.Pattern[str]:
    """As a variable: not a member, and not a function of the same name."""
    return re.compile(rf"(?<![\w.]){re.escape(name)}\b(?!\()")


def _with_names(code: str, names: Mapping[str, str]) -> str:
    for old, new in names.items():
        code = _mention(old).sub(new, code)
    return code


def _decoding(data: str, values: Mapping[str, Parameter], code: str) -> str:
    """The statement that declares those of `values` which `code` uses."""

    def declaration(name: str, value: Parameter) -> str:
        in_memory = value.kind == "struct" or value.type in ("string", "bytes") or value.type.endswith("]")
        is_used = _mention(name).search(code) and name != "target"
        return f"{value.source_type}{' memory' if in_memory else ''} {name}" if is_used else ""

    declarations = [declaration(name, value) for name, value in values.items()]
    if not any(declarations):
        return ""
    variables = f"({', '.join(declarations)})" if len(declarations) > 1 else declarations[0]
    types = ", ".join(value.source_type.replace("address payable", "address") for value in values.values())
    return f"{variables} = abi.decode({data}, ({types}));"
