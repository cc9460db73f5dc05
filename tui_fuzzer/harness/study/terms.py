"""Expressions with casts, local variables and internal calls resolved away, so that equal values compare equal."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Literal

from tui_fuzzer.solidity.ast import Node, Program
from tui_fuzzer.solidity.constants import operate

Kind = Literal["number", "argument", "sender", "value", "time", "this", "place", "balance", "operation", "other"]

COMPARISONS = ("<", "<=", ">", ">=", "==", "!=")
_OPPOSITE = {"<": ">=", "<=": ">", ">": "<=", ">=": "<", "==": "!=", "!=": "==", "&&": "||", "||": "&&"}
_ID_BITS = 32
_MAX_HEIGHT = 40


@dataclass(frozen=True, eq=False)
class Term:
    kind: Kind
    name: str | int = ""
    """A number's value, an argument's name, an operator, the id of a place's variable, or a `member_place`."""
    operands: tuple["Term", ...] = ()
    """For a place, its keys. For a balance, the asset and the holder."""
    getter: int | None = None
    """The id of the function that returned it."""
    getter_arguments: tuple["Term", ...] = ()
    narrowed: bool = False
    """Whether it, or a part of it, went through a cast that silently drops high bits."""
    inexact: bool = False
    """Whether it only stands for the value, as when a branch decides what a variable holds."""
    stale: bool = False
    """Whether any of it is read after the call may have changed it."""
    height: int = field(init=False, repr=False)
    _hash: int = field(init=False, repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "stale", self.stale or any(operand.stale for operand in self.operands))
        object.__setattr__(self, "height", 1 + max((operand.height for operand in self.operands), default=0))
        # Terms share their operands, so comparing them as trees could take exponential time.
        object.__setattr__(self, "_hash", hash((self.kind, str(self.name), self.operands)))

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Term) and self._hash == other._hash

    @cached_property
    def parts(self) -> tuple["Term", ...]:
        """Itself and everything in it, each once."""
        inside = (part for operand in self.operands for part in operand.parts)
        return tuple({(part, part.getter): part for part in (self, *inside)}.values())

    @property
    def number(self) -> int | None:
        return int(self.name) if self.kind == "number" else None

    @property
    def place(self) -> int | None:
        return int(self.name) if self.kind == "place" else None

    @property
    def places(self) -> set[int]:
        return {int(part.name) for part in self.parts if part.kind == "place"}

    def has(self, kind: Kind) -> bool:
        return any(part.kind == kind for part in self.parts)

    def is_operation(self, *symbols: str) -> bool:
        return self.kind == "operation" and self.name in symbols

    def operand_other_than(self, operand: "Term") -> "Term":
        first, second = self.operands
        return second if first == operand else first

    def split(self, symbol: str) -> Iterator["Term"]:
        """The operands of a chain such as `a && b && c`."""
        if self.is_operation(symbol):
            for operand in self.operands:
                yield from operand.split(symbol)
        else:
            yield self


SENDER = Term("sender")
VALUE = Term("value")
TIME = Term("time")
THIS = Term("this")
ETHER = Term("other", "ether")
ZERO = Term("number", 0)


def member_place(holder: int | None, member: int) -> int:
    """Two variables of one struct type have the same members, so a member's place includes its holder's."""
    return (holder or 0) << _ID_BITS | member


def declaration_of(program: Program, place: int) -> Node:
    """The variable or struct member."""
    return program.node(place % (1 << _ID_BITS))


def operation(symbol: str, *operands: Term) -> Term:
    simplest = _simplified(symbol, operands)
    if simplest.height > _MAX_HEIGHT:
        simplest = _summarised(simplest)
    # A time is cut down to fit a packed struct, and loses nothing by it.
    if any(operand.narrowed and not operand.has("time") for operand in operands):
        simplest = replace(simplest, narrowed=True)
    return replace(simplest, inexact=True) if any(operand.inexact for operand in operands) else simplest


def one_of(*values: Term) -> Term:
    return replace(operation("?", *values), inexact=True)


def _summarised(term: Term) -> Term:
    """An unknown function of all that the term reads, which can be walked without running out of stack."""
    inputs = dict.fromkeys(part for part in term.parts if part.kind != "operation" and part.height < _MAX_HEIGHT // 2)
    return Term("operation", f"unknown {hash(term)}", tuple(inputs), inexact=True, stale=term.stale)


def _simplified(symbol: str, operands: tuple[Term, ...]) -> Term:
    numbers = [operand.number for operand in operands if operand.number is not None]
    if len(numbers) == len(operands) == 2 and (result := operate(symbol, *numbers)) is not None:
        return Term("number", int(result))
    if symbol in ("==", "!=") and set(operands) in ({SENDER, ZERO}, {THIS, ZERO}):
        return Term("number", int(symbol == "!="))
    if symbol in ("==", "!=") and operands[0] == operands[1] and operands[0].kind in ("sender", "argument"):
        return Term("number", int(symbol == "=="))
    if symbol == "+" and len(operands) == 2 and operands[0].is_operation("-") and len(operands[0].operands) == 2:
        # `total - old + new` moves the total by as much as the part moved.
        (total, old), new = operands[0].operands, operands[1]
        if new == old:
            return total
        if new.is_operation("+", "-") and new.operands[:1] == (old,) and len(new.operands) == 2:
            return operation(str(new.name), total, new.operands[1])
    return Term("operation", symbol, operands)


def negated(condition: Term) -> Term:
    opposite = _opposite(condition)
    return replace(opposite, inexact=opposite.inexact or condition.inexact, stale=condition.stale)


def _opposite(condition: Term) -> Term:
    if condition.number is not None:
        return Term("number", int(not condition.number))
    if condition.is_operation("!"):
        return condition.operands[0]
    if condition.is_operation("&&", "||"):
        return operation(_OPPOSITE[str(condition.name)], *map(negated, condition.operands))
    if condition.is_operation(*COMPARISONS):
        return operation(_OPPOSITE[str(condition.name)], *condition.operands)
    return operation("!", condition)
