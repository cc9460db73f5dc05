"""A contract that gives useful answers to the calls that the target makes on it."""

from collections.abc import Callable
from dataclasses import dataclass, field

from tui_fuzzer.harness.deploy.choices import Choice
from tui_fuzzer.harness.deploy.spelling import Speller, definition, elementary, interface_of, is_reference
from tui_fuzzer.solidity.ast import Node
from tui_fuzzer.solidity.constants import integer_range
from tui_fuzzer.solidity.names import hints, plain, unused

_PRICE = "price|rate|answer|quote|value|peek|read|consult|twap"
_REFUSAL = "paused|frozen|blocked|banned|blacklisted|blocklisted|denied|sanctioned|stale|shutdown|locked|expired"
_ADMISSION = "whitelisted|allowlisted|listed|verified|kyc|kyced|member|eligible|registered|supported|valid|enabled"


@dataclass(frozen=True)
class Answer:
    name: str
    parameters: list[str]
    mutability: str
    results: list[str]
    statements: list[str]


@dataclass
class Stub:
    speller: Speller
    address_for: Callable[[Node], Choice]
    """What a function that returns an address should return."""
    answers: list[Answer] = field(default_factory=list)
    addresses: dict[str, Choice] = field(default_factory=dict)
    """The stub's constructor arguments, by the name of the variable that keeps each."""
    has_price: bool = False

    def answer(self, function: Node) -> None:
        taken, given = interface_of(function)
        accounts = [n for n, each in enumerate(taken) if self._elementary(each) == "address"]
        names: list[str] = []
        for each in given:
            names.append(unused(f"{plain(each.get('name') or 'result')}_", names))
        values = [self._value(function, each, bool(accounts)) for each in given]
        named = accounts[:1] if any(value.startswith("account ") for value in values) else []
        declared = [self._declare(each, "account" if n in named else "") for n, each in enumerate(taken)]
        statements = [f"{name} = {value};" for name, value in zip(names, values, strict=True) if value]
        if len(given) == 1 and values[0]:
            names, statements = [""], [f"return {values[0]};"]
        reads = any(word in value for value in values for word in ("standInPrice", "block.", "_"))
        mutability = "payable" if function.get("stateMutability") == "payable" else "view" if reads else "pure"
        results = [self._declare(each, name) for each, name in zip(given, names, strict=True)]
        self.answers.append(Answer(function["name"], declared, mutability, results, statements))

    def _elementary(self, variable: Node) -> str:
        type_name = variable["typeName"]
        composite = definition(self.speller.program, type_name)["nodeType"] in ("ArrayTypeName", "StructDefinition")
        return "" if composite else elementary(self.speller.program, type_name)

    def _declare(self, variable: Node, name: str) -> str:
        if is_reference(self.speller.program, variable["typeName"]):
            return self.speller.declare(variable, name)
        return f"{self._elementary(variable)} {name}".strip()

    def _value(self, function: Node, result: Node, per_account: bool) -> str:
        """Empty for the type's zero."""
        kind, name = self._elementary(result), result.get("name") or function["name"]
        if kind == "address":
            return self._kept(plain(function["name"]).removeprefix("get"), self.address_for(function))
        if kind == "bool":
            return self._verdict(function, per_account)
        if kind == "bytes4":
            return "msg.sig"
        allowed = integer_range(kind)
        if not allowed:
            return ""
        if hints(name, "decimal"):
            return "18"
        if hints(name, "time|timestamp|at|updated") and 2**31 in allowed:
            return _converted("block.timestamp", kind)
        if hints(name, "fee|bp|premium|conf|expo") or 10**18 not in allowed:
            return ""
        if hints(name, _PRICE) or gives_price(function):
            self.has_price = True
            return _converted("standInPrice", kind)
        return "1e18" if _only_reads(function) and not per_account else ""

    def _verdict(self, function: Node, per_account: bool) -> str:
        if not _only_reads(function):
            return "true"
        if hints(function["name"], _REFUSAL):
            return "false"
        # Saying yes to everyone would hand a stranger whatever the answer guards.
        if per_account and not hints(function["name"], _ADMISSION):
            return f"account == {self._kept('admin', Choice('admin', None, ''))}"
        return "true"

    def _kept(self, name: str, choice: Choice) -> str:
        known = (variable for variable, kept in self.addresses.items() if kept.code == choice.code)
        variable = next(known, None) or unused(f"_{plain(name if choice.dependency else choice.code)}", self.addresses)
        self.addresses[variable] = choice
        return variable


def gives_price(function: Node) -> bool:
    return hints(function["name"], _PRICE)


def _only_reads(function: Node) -> bool:
    return function.get("stateMutability", "view") in ("view", "pure")


def _converted(code: str, kind: str) -> str:
    signed = f"int256({code})" if kind.startswith("int") else code
    return signed if kind.endswith("int256") else f"{kind}({signed})"
