"""Laws of functions that only calculate: the quotient that their documentation gives, and rounding both ways."""

import ast
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from tui_fuzzer.harness.builtins.confidence import Unchecked
from tui_fuzzer.harness.builtins.documentation import sentences
from tui_fuzzer.harness.decoding import slots_of
from tui_fuzzer.harness.handler import callable_functions
from tui_fuzzer.harness.study.follow import effects_of
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.harness.study.terms import Term
from tui_fuzzer.solidity.ast import documentation, walk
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
_TAGGED = re.compile(r"@(?:param\s+\w+|return|custom)([^@]*)")
_EXCEPTION = re.compile(
    r"\b(if|when(ever)?|unless|except|otherwise|never|or|but|at (most|least)|up to|zero|0"
    r"|(cap|clamp|clip|limit|bound|floor|saturat|overflow|wrap|truncat|min|max)\w*)\b",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"(\d[\d_]*)(?:e(\d\d?))?")
_OPERATORS: Mapping[type, str] = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*"}
_DIVIDERS: Mapping[type, str] = {ast.Add: "sumOver", ast.Mult: "productOver"}
_MAX_INPUTS = 6


@dataclass(frozen=True)
class Quotient:
    function: Function
    words: str
    division: str
    """A call that gives the quotient and the remainder, even of a numerator that passes 256 bits."""
    rounding: str
    """`down`, `up`, or empty if the documentation does not say."""

    def unchecked(self, reason: str) -> Unchecked:
        return Unchecked(f"that {self.function.abi.name} returns {self.words}", reason)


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


def find_quotients(study: Study) -> Iterator[Quotient | Unchecked]:
    program = study.contract.program
    variables = (node for unit in program.units.values() for node in walk(unit, "VariableDeclaration"))
    values = [(node["name"], constant(program, node["value"])) for node in variables if node.get("constant")]
    constants = {name: value for name, value in values if value and {v for n, v in values if n == name} == {value}}
    for function in calculations_of(study):
        found = quotient_in(function, constants)
        if isinstance(found, Quotient) and _replaces(study, function):
            yield found.unchecked("that is the comment of the function that it overrides")
        elif isinstance(found, Quotient) and _hides_a_scale(study, function, found, constants):
            yield found.unchecked("its code has a unit that the comment leaves out")
        elif found:
            yield found


def _replaces(study: Study, function: Function) -> bool:
    """An override with no word of its own may well exist in order to calculate something else."""
    node = function.node or {}
    bases = map(study.contract.program.node, node.get("baseFunctions", ()))
    return not documentation(node) and any(base.get("body") for base in bases)


def quotient_in(function: Function, constants: Mapping[str, int]) -> Quotient | Unchecked | None:
    first, *others = sentences(function.doc.replace("`", ""), fewest_words=1) or [""]
    stated = _STATEMENT.fullmatch(first)
    if not stated:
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
        if isinstance(top := tree.left, ast.BinOp) and type(top.op) in _DIVIDERS:
            divider, sides = _DIVIDERS[type(top.op)], [top.left, top.right]
        else:
            divider, sides = "sumOver", [top]
        first, *second, denominator = (_as_solidity(side, formula, names) for side in (*sides, tree.right))
    except (SyntaxError, LookupError):
        return None
    division = f"{divider}({first}, {next(iter(second), 0)}, {denominator})"
    quotient = Quotient(function, formula, division, next(iter(roundings), ""))
    is_qualified = any(map(_EXCEPTION.search, _TAGGED.findall(function.doc)))
    if is_qualified or not all(each.startswith(_HARMLESS) for each in others):
        return quotient.unchecked("the rest of its comment may make an exception")
    return quotient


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
    return bool(scales(code) or re.search(r"<<|\*\*|\bQ\d|\d (ether|gwei)\b", code)) and not scales(quotient.words)


def find_rounding_pairs(study: Study) -> Iterator[RoundingPair]:
    """`scaleUp` and `levelUp` round nothing, so the name or the documentation must say more."""
    functions = {each.abi.signature: each for each in calculations_of(study)}
    for signature, up in functions.items():
        named = re.fullmatch(r"(\w+?)(Round(?:ing)?)?(?:Up|Ceil)(\(.*)", signature)
        if not (named and (hints(up.abi.name, "round|rounding|ceil|mul|div") or re.search(r"(?i)round\w* up", up.doc))):
            continue
        endings = (f"{named[2] or ''}Down", "Floor", "")
        if down := next(filter(None, (functions.get(named[1] + ending + named[3]) for ending in endings)), None):
            yield RoundingPair(down, up, _rounds_once(study, down) and not hints(named[1], "pow|exp|round"))


def _rounds_once(study: Study, down: Function) -> bool:
    """Whether it rounds to a whole number as its last step, and so loses less than one."""
    divisions = sum(node["operator"] == "/" for node in study.code(down, "BinaryOperation"))
    has_loop = any(study.code(down, "ForStatement", "WhileStatement", "YulForLoop"))
    # A check for overflow divides the largest number, which rounds no result.
    has_check = any(node.get("memberName") == "max" for node in study.code(down, "MemberAccess"))
    runs = (effects_of(study.contract, node) for node in study.code(down, "FunctionDefinition"))
    is_coarse = any(_gives_a_multiple(part) for run in runs for result in run.results for part in result.parts)
    return divisions - has_check <= 1 and not has_loop and not is_coarse


def _gives_a_multiple(term: Term) -> bool:
    """As `x / step * step`, `x - x % step` and `x & mask` do."""
    scales_back = term.is_operation("*", "<<") and any(each.is_operation("/", ">>") for each in term.operands)
    return scales_back or term.is_operation("%", "&")
