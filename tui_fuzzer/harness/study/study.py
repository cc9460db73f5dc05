"""All that is known about one contract without running it."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

from tui_fuzzer.harness.study.effects import Effects, Payment
from tui_fuzzer.harness.study.follow import effects_of
from tui_fuzzer.harness.study.quantities import Quantity, quantities_of
from tui_fuzzer.harness.study.terms import ETHER, SENDER, VALUE, Term
from tui_fuzzer.solidity.ast import Node, walk
from tui_fuzzer.solidity.contract import Contract, Function
from tui_fuzzer.solidity.names import unused

_ADMIN_MODIFIER = re.compile(r"only(Owner|Admin|Roles?|Gov\w*)(Or\w+)?|(requiresA|a)uth")


class Study:
    def __init__(self, contract: Contract, initializer: Function | None = None) -> None:
        self.contract = contract
        self.initializer = initializer
        self._effects: dict[Function, Effects] = {}

    @cached_property
    def changers(self) -> list[Function]:
        """The functions that change state once the contract is deployed."""
        skipped = self.initializer.abi.signature if self.initializer else None
        functions = [f for f in self.contract.functions if f.abi.changes_state and f.abi.signature != skipped]
        return functions + ([self.contract.receive] if self.contract.receive else [])

    def effects(self, function: Function) -> Effects:
        if function not in self._effects:
            node = function.node
            is_code = node and node["nodeType"] == "FunctionDefinition"
            self._effects[function] = effects_of(self.contract, node) if node and is_code else Effects()
        return self._effects[function]

    def inflows(self, function: Function) -> list[Payment]:
        ether = [Payment(ETHER, SENDER, VALUE, False)] if function.abi.payable else []
        return self.effects(function).takes + ether

    def charges(self, function: Function) -> list[Payment]:
        """What a call may cost its caller. Being payable is not enough: many functions are so only to save gas."""
        effects = self.effects(function)
        uses_ether = VALUE in effects.parts or effects.opaque
        inflows = [each for each in self.inflows(function) if each.asset != ETHER or uses_ether]
        return inflows + effects.forwards

    @cached_property
    def quantities(self) -> list[Quantity]:
        found: dict[str, Quantity] = {}
        for function in sorted(self.contract.functions, key=lambda each: len(each.abi.inputs)):
            is_code = function.node and function.node["nodeType"] == "FunctionDefinition"
            for quantity in quantities_of(self.contract, function, self.effects(function) if is_code else None):
                name = unused(quantity.name, found)
                found[name] = replace(quantity, name=name)
        return list(found.values())

    @cached_property
    def addresses(self) -> list[Quantity]:
        """The getters that give one address, such as a role's holder."""
        return [each for each in self.quantities if each.output.type == "address" and not each.keys]

    @cached_property
    def _by_place(self) -> dict[int | None, Quantity]:
        return {quantity.place: quantity for quantity in reversed(self.quantities) if quantity.place}

    def getter_of(self, place: int | None) -> Quantity | None:
        return self._by_place.get(place)

    @cached_property
    def _writers(self) -> dict[int | None, list[Function]]:
        found: dict[int | None, list[Function]] = {}
        for function in self.changers:
            for place in self.effects(function).written:
                found.setdefault(place, []).append(function)
        return found

    def writers(self, place: int | None) -> list[Function]:
        return self._writers.get(place, [])

    @cached_property
    def set_at_deployment(self) -> set[int]:
        bases = self.contract.program.bases(self.contract.node)
        constructors = [node for base in bases for node in base["nodes"] if node.get("kind") == "constructor"]
        runs = [effects_of(self.contract, node) for node in constructors]
        runs += [self.effects(self.initializer)] if self.initializer else []
        given = {variable["id"] for variable in self.contract.state_variables if variable.get("value")}
        return given.union(*(effects.written for effects in runs))

    def code(self, function: Function, *node_types: str) -> Iterator[Node]:
        """The nodes of the function and of all that it runs."""
        for part in self.contract.program.reachable(function.node, self.contract.node) if function.node else ():
            yield from walk(part, *node_types)

    def mentions(self, function: Function, pattern: str) -> bool:
        nodes = self.code(function, "Identifier", "MemberAccess", "YulIdentifier")
        return any(re.search(pattern, node.get("name") or node["memberName"]) for node in nodes)

    def anything_mentions(self, pattern: str) -> bool:
        return any(self.mentions(function, pattern) for function in (*self.contract.functions, *self.changers))

    def is_privileged(self, function: Function) -> bool:
        """Whether it always demands a role of its caller."""
        effects = self.effects(function)
        by_name = any(_ADMIN_MODIFIER.fullmatch(name) for name in effects.modifiers)
        return by_name or any(all(map(self.is_role_check, condition.split("||"))) for condition in effects.demands)

    def is_role_check(self, condition: Term) -> bool:
        """`msg.sender == owner` or `isMinter[msg.sender]`, where using the contract appoints nobody."""
        if condition.is_operation("==") and SENDER in condition.operands:
            holder = condition.operand_other_than(SENDER)
            return not holder.operands and holder.kind != "argument" and self.is_appointed(holder.place)
        is_flag = condition.kind == "place" and SENDER in condition.operands
        return is_flag and not condition.has("argument") and self.is_appointed(condition.place)

    def is_appointed(self, place: int | None) -> bool:
        for function in self.writers(place):
            effects = self.effects(function)
            for write in effects.writes_to(place, "set", "raise"):
                # Taking a role that is one address, free and unchecked, is no way of using a contract.
                is_earned = write.amount == SENDER and bool(effects.guards)
                is_self_service = is_earned or SENDER in write.target.operands or self.charges(function)
                checks = (g.condition for g in effects.guards if g.condition.is_operation("==") and not g.conditional)
                if is_self_service and not any(SENDER in check.operands for check in checks):
                    return False
        return True

    @cached_property
    def has_admin(self) -> bool:
        return any(map(self.is_privileged, self.changers))

    @cached_property
    def creates_contracts(self) -> bool:
        created = (node for member in self.contract.members for node in walk(member, "NewExpression"))
        return any(node["typeName"]["nodeType"] == "UserDefinedTypeName" for node in created)

    def has(self, *signatures: str) -> bool:
        return all(self.contract.function(signature) for signature in signatures)
