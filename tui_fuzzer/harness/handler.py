"""Writes the generated half of the handler: one picker of arguments for each call that can be made."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tui_fuzzer.harness.arguments import Arguments, is_gauge
from tui_fuzzer.harness.decoding import decoding
from tui_fuzzer.harness.model import Action, Deployment
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.harness.users_handler import UsersHandler
from tui_fuzzer.solidity.abi import Parameter
from tui_fuzzer.solidity.contract import Function
from tui_fuzzer.solidity.names import capitalised, hints, unused
from tui_fuzzer.solidity.transient import uses_transient_storage
from tui_fuzzer.templates import render

PASS_TIME = "passTime(uint256)"
DONATE = "donateToTarget(address,uint256)"
MOVE_PRICE = "movePrice(address,uint256)"

# More than this does not fit on the EVM's stack.
_MAX_PARAMETERS = 11
_MAX_GAUGES = 12


@dataclass(frozen=True)
class _Code:
    """A picker, or a builder of one struct or array."""

    name: str
    statements: list[str]
    signature: str = ""
    type: str = ""
    parameters: str = ""

    @property
    def uses_dice(self) -> bool:
        return any("dice" in statement for statement in self.statements)


@dataclass(frozen=True)
class _Field:
    type: str
    name: str


@dataclass(frozen=True)
class _Struct:
    name: str
    fields: list[_Field]


def signature_of(function: Function) -> str:
    return "receive()" if function.abi.name == "fallback" else function.abi.signature


def callable_functions(study: Study) -> list[Function]:
    """What changes state, and the calculations: pure functions, or every view of a contract that has nothing else."""
    kinds = ("pure",) if study.changers else ("pure", "view")
    functions = study.contract.functions
    calculations = [f for f in functions if f.abi.mutability in kinds and f.abi.inputs and not is_plumbing(f)]
    return [
        function
        for function in (*study.changers, *calculations)
        if len(function.abi.inputs) <= _MAX_PARAMETERS and "function" not in re.split(r"\W", function.abi.signature)[1:]
    ]


def is_plumbing(function: Function) -> bool:
    return bool(re.fullmatch(r"supportsInterface|onERC\d+\w+", function.abi.name))


def write_calls(deployment: Deployment, study: Study, handler: str) -> tuple[str, tuple[Action, ...]]:
    """`handler` is the user's half. What it does itself is left to it."""
    return _Writer(deployment, study, UsersHandler(handler)).write()


class _Writer:
    def __init__(self, deployment: Deployment, study: Study, handler: UsersHandler) -> None:
        self._deployment = deployment
        self._study = study
        self._handler = handler
        self._names = {"pickCall", *handler.declared}
        self._structs: dict[str, _Struct] = {}
        self._builders: dict[tuple[str, ...], _Code] = {}

    def write(self) -> tuple[str, tuple[Action, ...]]:
        functions, handler = callable_functions(self._study), self._handler
        world = list(self._world())
        pickers = [self._picker(f) for f in functions if not handler.replaces(signature_of(f), _picker_name(f))]
        pickers += [] if handler.sets_up_actions else world
        gauges = [q for q in self._study.quantities if is_gauge(q) and q.reads and not hints(q.name, "decimal|nonce")]
        gauges = sorted(gauges, key=lambda q: not q.keys)[:_MAX_GAUGES]
        lists = [
            *(f"fuzzTokens.push(address({token.name}));" for token in self._deployment.tokens),
            *(f'gauges.push("{gauge.function.abi.signature}");' for gauge in gauges),
        ]
        text = render(
            "Calls.sol.j2",
            name=self._deployment.target.name,
            base="Transactions"
            if uses_transient_storage(self._deployment.deployed.program.sources.values())
            else "Actions",
            sets_up_actions=not handler.sets_up_actions,
            lists=[statement for statement in lists if not handler.mentions(statement)],
            added=[picker for picker in pickers if not handler.adds(picker.signature)],
            pickers=pickers,
            builders=self._builders.values(),
            structs=self._structs.values(),
            accessors=list(self._accessors()),
        )
        actions = [Action(signature_of(f), f) for f in functions] + [Action(each.signature, None) for each in world]
        return text, tuple(actions)

    def _name(self, wanted: str) -> str:
        self._names.add(name := unused(wanted, self._names))
        return name

    def _picker(self, function: Function) -> _Code:
        arguments, statements = Arguments(self._study, function), []
        if self._study.is_privileged(function):
            statements.append("dice.caller = mostly(dice, admin);")
        if function.abi.payable:
            statements.append(f"dice.value = {arguments.ether()};")
        values = [self._value(arguments, each, each.name) for each in function.abi.inputs]
        if any("length)" in value for value in values):
            statements.append("uint256 length = chance(dice, 90) ? 1 + roll(dice, 3) : 0;")
        encoded = f"abi.encode({', '.join(values)})" if values else '""'
        if function.abi.payable and (price := arguments.price()):
            statements += ["Call memory call;", f"call.arguments = {encoded};", decoding(function, price)]
            statements += ["unchecked {", f"if (chance(dice, 80)) dice.value = someEther(dice, {price});", "}"]
            statements, encoded = list(filter(None, statements)), "call.arguments"
        statements.append(f"return {encoded};")
        return _Code(self._name(_picker_name(function)), statements, signature_of(function))

    def _value(self, arguments: Arguments, parameter: Parameter, path: str, abi_type: str = "") -> str:
        """Arrays in one call share their length, as most functions demand."""
        abi_type = abi_type or parameter.type
        if array := re.fullmatch(r"(.*)\[(\d*)\]", abi_type):
            element, own_type = self._value(arguments, parameter, path, array[1]), self._type(parameter, abi_type)
            allocation = [] if array[2] else [f"value = new {own_type}(length);"]
            statements = [*allocation, "for (uint256 i; i < value.length; i++) {", f"value[i] = {element};", "}"]
        elif parameter.components:
            own_type = self._type(parameter, abi_type)
            members = zip(self._structs[own_type].fields, parameter.components, strict=True)
            statements = [f"value.{f.name} = {self._value(arguments, c, f'{path}.{c.name}')};" for f, c in members]
            if self._is_shared(parameter):
                own_dice = (
                    "dice = Dice(roll(dice, 3), dice.caller, 0, address(0)); // few values, so that calls agree on one"
                )
                statements.insert(0, own_dice)
        else:
            return arguments.scalar(parameter, path, self._deployment)
        has_length = any("length)" in statement for statement in statements)
        key = (own_type, *statements)
        if key not in self._builders:
            name = self._name(f"make{capitalised(path.rpartition('.')[2].strip('_') or 'value')}")
            self._builders[key] = _Code(name, statements, type=own_type, parameters=", uint256 length" * has_length)
        return f"{self._builders[key].name}(dice{', length' * has_length})"

    def _is_shared(self, struct: Parameter) -> bool:
        """A struct that many functions take is a key, such as that of a market."""
        users = [f for f in self._study.changers if any(each.type == struct.type for each in f.abi.inputs)]
        return len(users) > 2

    def _type(self, parameter: Parameter, abi_type: str) -> str:
        """A struct gets a twin made of plain ABI types, which needs no imports and no casts."""
        if not parameter.components:
            return abi_type
        name = unused("Fuzz" + re.sub(r"\[\d*\]|\W", "", parameter.source_type), self._handler.declared)
        if name not in self._structs:
            members = enumerate(parameter.components)
            fields = [_Field(self._type(each, each.type), each.name or f"field{index}") for index, each in members]
            self._structs[name] = _Struct(name, fields)
        return name + abi_type.rpartition(")")[2]

    def _world(self) -> Iterator[_Code]:
        study, start = self._study, "dice.caller = WORLD;"
        if study.anything_mentions(r"^(timestamp|number|now)$"):
            yield _Code(self._name("pickPassTime"), [start, "return abi.encode(someDuration(dice));"], PASS_TIME)
        if self._deployment.tokens or study.anything_mentions(r"^(self)?balance$"):
            statements = [start, "return abi.encode(someAsset(dice), ordinaryAmount(dice));"]
            yield _Code(self._name("pickDonation"), statements, DONATE)
        sources = [each.name for each in self._deployment.stand_ins if each.has_price]
        if sources:
            statements = [start, "uint256 percent = 50 + roll(dice, 101);"]
            for index, name in enumerate(sources):
                moved = f"return abi.encode({name}, 1 + {name}.standInPrice() * percent / 100);"
                statements.append(
                    moved if name == sources[-1] else f"if (roll(dice, {len(sources) - index}) == 0) {moved}"
                )
            yield _Code(self._name("pickPrice"), statements, MOVE_PRICE)

    def _accessors(self) -> Iterator[tuple[object, list[str], str]]:
        for quantity in self._study.quantities:
            if quantity.needs_accessor and quantity.name not in self._handler.declared:
                slots = ("value" * (index == quantity.position) for index in range(len(quantity.function.abi.outputs)))
                yield quantity, ["key", "second"][: len(quantity.keys)], ",".join(slots)


def _picker_name(function: Function) -> str:
    return f"pick{capitalised(function.abi.name)}"
