"""The typed language of claims. Whatever can be said in it compiles, and reads back as English."""

from dataclasses import dataclass
from typing import Literal

from tui_fuzzer.harness.decoding import Slot
from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.solidity.contract import Function
from tui_fuzzer.solidity.names import capitalised
from tui_fuzzer.solidity.numbers import spelled

Relation = Literal["==", "<=", ">=", "<", ">"]

RELATION_WORDS: dict[Relation, str] = {
    "==": "equals",
    "<=": "is at most",
    ">=": "is at least",
    "<": "is below",
    ">": "is above",
}
_OPERATION_WORDS = {"+": "plus", "-": "minus", "*": "times", "/": "divided by"}


@dataclass(frozen=True)
class Amount:
    """A uint256."""

    code: str
    words: str
    label: str
    """For the name of a test."""
    per_account: bool = False
    """Whether it names `account`, which stands for each actor in turn."""
    is_compound: bool = False
    quantities: tuple[str, ...] = ()

    def combined(self, symbol: str, other: "Amount") -> "Amount":
        is_sum = self.is_compound and (" + " in self.code or " - " in self.code)
        left, right = ("({})" if is_grouped else "{}" for is_grouped in (is_sum and symbol in "*/", other.is_compound))
        return Amount(
            f"{left.format(self.code)} {symbol} {right.format(other.code)}",
            f"{left.format(self.words)} {_OPERATION_WORDS[symbol]} {right.format(other.words)}",
            self.label + _OPERATION_WORDS[symbol].title().replace(" ", "") + other.label,
            self.per_account or other.per_account,
            True,
            self.quantities + other.quantities,
        )


@dataclass(frozen=True)
class Key:
    """Whom or what a getter is asked about."""

    code: str
    words: str


CALLER = Key("call.caller", "caller")
EACH = Key("account", "any account")
ETHER_SENT = Amount("call.value", "the ether sent", "Value")


def number(value: int) -> Amount:
    code = spelled(value)
    return Amount(code, code, "Max" if code.startswith("type") else code if value else "Zero")


def reading(quantity: Quantity, *keys: Key) -> Amount:
    words = quantity.name + (f"({', '.join(key.words for key in keys)})" if keys else "")
    return Amount(
        quantity.read(*(key.code for key in keys)),
        words,
        capitalised(quantity.name),
        EACH in keys,
        False,
        (quantity.name,),
    )


def argument(slot: Slot) -> Amount:
    return Amount(slot.variable, slot.path or slot.variable, capitalised(slot.variable))


def key_of(slot: Slot) -> Key:
    return Key(slot.variable, slot.path or slot.variable)


def summed(quantity: Quantity) -> Amount:
    code = f'sumOverActors("{quantity.function.abi.signature}")'
    return Amount(
        code, f"the sum of {quantity.name}", f"SumOf{capitalised(quantity.name)}", quantities=(quantity.name,)
    )


def holding(asset: str, code: str, holder: Key | None = None) -> Amount:
    """What the contract, or an account, has of ether or a token."""
    words = f"the {holder.words if holder else 'contract'}'s {asset} balance"
    return Amount(f"held({code}, {holder.code if holder else 'address(target)'})", words, f"{capitalised(asset)}Held")


def calculation(function: Function, *inputs: Amount) -> Amount:
    """A pure function of amounts."""
    pairs = zip(function.abi.inputs, inputs, strict=True)
    typed = ", ".join(
        each.code if parameter.type == "uint256" else f"{parameter.type}({each.code})" for parameter, each in pairs
    )
    code = f"target.{function.abi.name}({typed})"
    code = code if function.abi.outputs[0].type == "uint256" else f"uint256({code})"
    return Amount(
        code, f"{function.abi.name}({', '.join(each.words for each in inputs)})", capitalised(function.abi.name)
    )


@dataclass(frozen=True)
class Always:
    left: Amount
    relation: Relation
    right: Amount

    @property
    def words(self) -> str:
        return f"{self.left.words} always {RELATION_WORDS[self.relation]} {self.right.words}".replace(
            "always is", "is always"
        )


@dataclass(frozen=True)
class AfterCall:
    """`left`, read after a successful call, against `right`. No function means any call, and time passing too."""

    function: Function | None
    left: Amount
    relation: Relation
    right: Amount
    right_is_earlier: bool
    """Whether `right` is read before the call."""
    change: str = ""
    """A shorter wording, such as `rises by amount`."""

    @property
    def words(self) -> str:
        when = f"after {self.function.abi.name}" if self.function else "over any call"
        earlier = " as it was before" if self.right_is_earlier and self.right.quantities else ""
        return (
            f"{when}, {self.left.words} {self.change or f'{RELATION_WORDS[self.relation]} {self.right.words}{earlier}'}"
        )


@dataclass(frozen=True)
class _AboutArguments:
    """A comparison that is made for the arguments of a call."""

    function: Function
    left: Amount
    relation: Relation
    right: Amount

    @property
    def words(self) -> str:
        return f"{self.left.words} {RELATION_WORDS[self.relation]} {self.right.words}"


class Law(_AboutArguments):
    """It holds of a pure function."""


class Refuses(_AboutArguments):
    @property
    def words(self) -> str:
        return f"{self.function.abi.name} reverts when {super().words}"


@dataclass(frozen=True)
class Once:
    function: Function

    @property
    def words(self) -> str:
        return f"{self.function.abi.name} reverts when the same call is made twice in a row"


@dataclass(frozen=True)
class Only:
    """No holder means some role that a stranger lacks."""

    function: Function
    holder: Quantity | None = None

    @property
    def words(self) -> str:
        name = self.function.abi.name
        return f"only {self.holder.name} can call {name}" if self.holder else f"a stranger cannot call {name}"


@dataclass(frozen=True)
class RoundTrip:
    """`function` for some amount, then `back` for the same amount."""

    function: Function
    back: Function
    amount: Amount
    left: Amount
    relation: Relation

    @property
    def words(self) -> str:
        outcome = "is what it was" if self.relation == "==" else f"{RELATION_WORDS[self.relation]} what it was"
        calls = f"{self.function.abi.name} and then {self.back.abi.name}"
        return f"after {calls} of the same amount, {self.left.words} {outcome}"


Claim = Always | AfterCall | Law | Refuses | Once | Only | RoundTrip


@dataclass(frozen=True)
class Option:
    """One answer that the model can choose: claims, and weaker ones to try if those are too exact."""

    claims: tuple[Claim, ...] = ()
    weaker: tuple[Claim, ...] = ()
    is_backed: bool = False
    """Whether the function's name or comments say as much, so that a failure is a lead however common it is."""


def change_of(function: Function | None, amount: Amount, relation: Relation) -> AfterCall:
    wording = {"==": "stays the same", "<=": "never rises", ">=": "never falls", "<": "falls", ">": "rises"}
    return AfterCall(function, amount, relation, amount, True, wording[relation])


def step_of(function: Function, amount: Amount, symbol: str, size: Amount) -> AfterCall:
    wording = f"{'rises' if symbol == '+' else 'falls'} by {size.words}"
    return AfterCall(function, amount, "==", amount.combined(symbol, size), True, wording)
