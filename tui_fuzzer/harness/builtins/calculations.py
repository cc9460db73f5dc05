"""Laws of functions that only calculate: the quotient that their documentation gives, and rounding both ways."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from tui_fuzzer.harness.builtins.documentation import sentences
from tui_fuzzer.harness.decoding import slots_of
from tui_fuzzer.harness.handler import callable_functions
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.solidity.ast import walk
from tui_fuzzer.solidity.constants import constant
from tui_fuzzer.solidity.contract import Function
from tui_fuzzer.solidity.names import hints
from tui_fuzzer.solidity.numbers import scientific

_STATEMENT = re.compile(
    r"(?:(?:Returns|Calculates|Computes|Equivalent to) )?(?P<formula>[\w *+/()-]{3,80}?)"
    r"(?: with full precision)?(?:,? round(?:ed|ing) (?P<rounding>down|up))?\."
)
_ROUNDED = re.compile(r"(floor|ceil)\((.*)\)")
# Any other sentence may be an exception to the formula.
_HARMLESS = ("Reverts", "Throws", "Credit")
_NUMBER = re.compile(r"(\d[\d_]*)(?:e(\d\d?))?")
_OPERATORS: Mapping[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*"}
_MAX_INPUTS = 6


@dataclass(frozen=True)
class Quotient:
    function: Function
    words: str
    numerator: str
    denominator: str
    rounding: str
    """`down`, `up`, or empty if the documentation does not say."""


@dataclass(frozen=True)
class RoundingPair:
    down: Function
    up: Function
    rounds_once: bool


def calculations_of(study: Study) -> list[Function]:
    """Functions from numbers to a number."""

    def is_calculation(function: Function) -> bool:
        abi = function.abi
        is_numeric = all(re.fullmatch(r"uint\d+", each.source_type) for each in (*abi.inputs, *abi.outputs))
        return is_numeric and not abi.changes_state and len(abi.outputs) == 1 and len(abi.inputs) <= _MAX_INPUTS

    return list(filter(is_calculation, callable_functions(study)))


def call_of(function: Function, named_after: Function) -> str:
    """A call with the arguments that a rule about `named_after` has decoded."""
    slots = slots_of(named_after)
    typed = (s.variable if s.parameter.type == s.type else f"{s.parameter.type}({s.variable})" for s in slots)
    return f"target.{function.abi.name}({', '.join(typed)})"


def find_quotients(study: Study) -> list[Quotient]:
    program = study.contract.program
    variables = (node for unit in program.units.values() for node in walk(unit, "VariableDeclaration"))
    values = [(node["name"], constant(program, node["value"])) for node in variables if node.get("constant")]
    constants = {name: value for name, value in values if value and {v for n, v in values if n == name} == {value}}
    found = ((each, quotient_in(each, constants)) for each in calculations_of(study))
    return [each for function, each in found if each and not _hides_a_scale(study, function, each, constants)]


def quotient_in(function: Function, constants: Mapping[str, int]) -> Quotient | None:
    first, *others = sentences(function.doc.replace("`", "")) or [""]
    stated = _STATEMENT.fullmatch(first)
    if not stated or not all(each.startswith(_HARMLESS) for each in others):
        return None
    formula, roundings = stated["formula"].strip(), {stated["rounding"]} - {None}
    if wrapped := _ROUNDED.fullmatch(formula):
        formula, roundings = wrapped[2], roundings | {"down" if wrapped[1] == "floor" else "up"}
    names = {name: scientific(value) for name, value in constants.items() if value > 0}
    names |= {slot.path: slot.variable for slot in slots_of(function)}
    try:
        tree = ast.parse(formula, mode="eval").body
        if not (isinstance(tree, ast.BinOp) and isinstance(tree.op, ast.Div)) or len(roundings) > 1:
            return None
        numerator, denominator = (_as_solidity(side, formula, names) for side in (tree.left, tree.right))
    except (SyntaxError, LookupError):
        return None
    return Quotient(function, formula, numerator, denominator, next(iter(roundings), ""))


def _as_solidity(node: ast.expr, formula: str, names: Mapping[str, str]) -> str:
    """Raises LookupError for anything but sums and products of known names and whole numbers."""
    if isinstance(node, ast.BinOp):
        left, right = (_as_solidity(side, formula, names) for side in (node.left, node.right))
        # solc works out two bare numbers itself, and refuses a result that does not fit.
        left = f"uint256({left})" if _NUMBER.fullmatch(left) and _NUMBER.fullmatch(right) else left
        return f"({left} {_OPERATORS[type(node.op)]} {right})"
    text = ast.get_source_segment(formula, node) or ""
    return scientific(number) if (number := _number(text)) and number < 2**256 else names[text]


def _number(text: str) -> int | None:
    found = _NUMBER.fullmatch(text)
    return int(found[1].replace("_", "")) * int(10 ** int(found[2] or 0)) if found else None


def _hides_a_scale(study: Study, function: Function, quotient: Quotient, constants: Mapping[str, int]) -> bool:
    """Documentation of fixed-point code often says `a / b` and takes the unit for granted."""

    def scales(code: str) -> set[int]:
        numbers = (constants.get(word) or _number(word) for word in re.findall(r"\w+", code))
        return {number for number in numbers if number and re.fullmatch("100+", str(number))}

    code = " ".join(map(study.contract.program.text_of, study.code(function, "Block")))
    return bool(scales(code) or re.search(r"<<|\*\*|\bQ\d", code)) and not scales(quotient.words)


def find_rounding_pairs(study: Study) -> Iterator[RoundingPair]:
    """`scaleUp` and `levelUp` round nothing, so the name or the documentation must say more."""
    functions = {each.abi.signature: each for each in calculations_of(study)}
    for signature, up in functions.items():
        named = re.fullmatch(r"(\w+?)(Round(?:ing)?)?(?:Up|Ceil)(\(.*)", signature)
        if not (named and (hints(up.abi.name, "round|rounding|ceil|mul|div") or re.search(r"(?i)round\w* up", up.doc))):
            continue
        endings = (f"{named[2] or ''}Down", "Floor", "")
        if down := next(filter(None, (functions.get(named[1] + ending + named[3]) for ending in endings)), None):
            divisions = sum(node["operator"] == "/" for node in study.code(down, "BinaryOperation"))
            has_loop = any(study.code(down, "ForStatement", "WhileStatement", "YulForLoop"))
            # A check for overflow divides the largest number, which rounds no result.
            has_check = any(node.get("memberName") == "max" for node in study.code(down, "MemberAccess"))
            yield RoundingPair(down, up, divisions - has_check <= 1 and not has_loop and not hints(named[1], "pow|exp"))
