"""Chooses what to put at an address: an account, a ready-made stand-in, one of the project's contracts, or a stub."""

import re
from collections.abc import Iterator
from dataclasses import replace

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.foundry.workspace import Workspace
from tui_fuzzer.harness.deploy import values
from tui_fuzzer.harness.deploy.arguments import Addresses
from tui_fuzzer.harness.deploy.choices import Choice, Dependency
from tui_fuzzer.harness.deploy.flow import Flow
from tui_fuzzer.harness.deploy.layout import Layout, reserved_names
from tui_fuzzer.harness.deploy.recipe import Recipe
from tui_fuzzer.harness.deploy.rehearsal import FIRST_CONTRACT
from tui_fuzzer.harness.deploy.spelling import Speller
from tui_fuzzer.harness.deploy.standards import ERC20, ERC721, ERC4626, FEED, WETH, Standard, recognise
from tui_fuzzer.harness.deploy.stubs import Stub, gives_price
from tui_fuzzer.harness.deploy.usage import Usage
from tui_fuzzer.harness.model import StandIn
from tui_fuzzer.solidity.ast import Node
from tui_fuzzer.solidity.contract import Contract
from tui_fuzzer.solidity.names import capitalised, plain, unused

_MAX_DEPTH = 2
_MAX_IMPLEMENTATIONS = 3


class Dependencies:
    """Names are unique across all choices, and two contracts that ask for the same thing get the same one."""

    def __init__(self, workspace: Workspace, layout: Layout, deployed: Contract, interface_path: str | None) -> None:
        self._workspace = workspace
        self._layout = layout
        self._deployed = deployed
        self._interface_path = interface_path
        self._names = set(reserved_names())
        self._made: dict[tuple[str, str, int], Dependency] = {}
        self._owners: dict[tuple[str, str], int] = {}

    def addresses(self, usage: Usage, index: int | None, depth: int = 0) -> list[Choice]:
        accounts = values.accounts(usage, index)
        if depth > _MAX_DEPTH:
            return accounts
        name = self._name(usage, index, depth)
        if standard := recognise(usage):
            extended = not all(standard.covers(usage.flow.program, call) for call in usage.calls)
            likely = [self._stub(usage, name, depth, standard) if extended else self.standard(standard, name)]
            likely += [self.standard(standard, name, 6)] if standard is ERC20 else []
            likely += [self.standard(standard, name, 18)] if standard is FEED else []
            return [*map(self._choice, [*likely, *self._implementations(usage, name, depth)]), *accounts]
        if not (usage.calls or usage.types):
            unlikely = (self._stub(usage, name, depth, None), self.standard(ERC20, name))
            contracts = list(map(self._choice, unlikely))
            # An argument gets code when a rehearsal asks for it, but a stub's answer is chosen only once.
            needs_code = depth and usage.is_checked_for_code and not values.is_payee(usage) and not usage.is_authority
            return [*contracts, *accounts] if needs_code else [*accounts, *contracts]
        # A campaign can move a stub's price, but not a real oracle's.
        first = [self._stub(usage, name, depth, None)] if any(map(gives_price, usage.calls)) else []
        fitting = [*first, *self._implementations(usage, name, depth), self._stub(usage, name, depth, None)]
        return [*map(self._choice, dict.fromkeys(fitting)), *accounts]

    def standard(self, standard: Standard, name: str, decimals: int = 0) -> Dependency:
        key = (name, standard.type, decimals)
        if key not in self._made:
            arguments, needs = self._arguments(standard, name, decimals)
            stand_in = StandIn(self._claim(name, standard.kind), standard.type, standard.kind, standard is FEED)
            imports = {standard.type: self._layout.stand_in(standard.type)}
            creation = f"new {standard.type}({arguments})"
            self._made[key] = Dependency(stand_in, creation, standard.description, imports, needs=needs)
        return self._made[key]

    def _name(self, usage: Usage, index: int | None, depth: int) -> str:
        name = re.sub(r"(?<=.)(Addr|Address|Addresses)$", "", plain(next(iter(usage.names), "dependency")))
        name = plain(re.sub(r"^(get|initial|new)(?=[A-Z])", "", name))
        if index is not None:
            name = f"{name.removesuffix('s')}{index + 1}"
        # Two of the target's own arguments stay apart even if they are named alike, as fields of two structs can be.
        owner = self._owners.setdefault((name, usage.flow.contract.name), usage.holders[0])
        return name if depth or owner == usage.holders[0] else f"{name}{len(self._owners)}"

    def _claim(self, name: str, kind: str) -> str:
        suffix = "Token" if kind in ("erc20", "weth") else capitalised(kind)
        claimed = unused(name + suffix if name in self._names else name, self._names)
        self._names.add(claimed)
        return claimed

    def _choice(self, dependency: Dependency) -> Choice:
        number = FIRST_CONTRACT + list(self._made.values()).index(dependency)
        return Choice(f"address({dependency.stand_in.name})", number, dependency.why, dependency)

    def _arguments(self, standard: Standard, name: str, decimals: int = 0) -> tuple[str, tuple[Dependency, ...]]:
        if standard is ERC4626:
            tokens = (each for each in self._made.values() if each.stand_in.type == ERC20.type)
            asset = next(tokens, None) or self.standard(ERC20, "asset")
            return f'"{name}", {asset.stand_in.name}', (asset,)
        fixed = {WETH: "", ERC721: f'"{name}"', FEED: str(decimals or 8), ERC20: f'"{name}", {decimals or 18}'}
        return fixed[standard], ()

    def _stub(self, usage: Usage, name: str, depth: int, base: Standard | None) -> Dependency:
        key = (name, f"stub for {usage.flow.contract.name}", 0)
        if key in self._made:
            return self._made[key]

        def address_for(function: Node) -> Choice:
            return self.addresses(Usage(usage.flow, function), None, depth + 1)[0]

        variable = self._claim(
            name if base or usage.calls or usage.types else f"{name}Stub", base.kind if base else "stub"
        )
        stub = Stub(Speller(usage.flow.program, self._interface_path), address_for)
        for call in usage.calls:
            if not (base and base.covers(usage.flow.program, call)):
                stub.answer(call)
        stub.has_price &= base is not FEED
        type_name = f"{capitalised(variable).removesuffix('Stub')}Stub"
        type_name = f"Fuzz{unused(type_name, self._names)}"
        self._names.add(type_name.removeprefix("Fuzz"))
        arguments, needs = self._arguments(base, name) if base else ("", ())
        imports = stub.speller.imports | ({base.type: self._layout.stand_in(base.type)} if base else {})
        imports |= {need.stand_in.type: need.imports[need.stand_in.type] for need in needs}
        path = self._layout.own(type_name)
        text = self._layout.render(
            "Stub", path, imports, name=type_name, stub=stub, base=base, base_arguments=arguments, needs=needs
        )
        given = [*(need.stand_in.name for need in needs), *(choice.code for choice in stub.addresses.values())]
        needs += tuple(choice.dependency for choice in stub.addresses.values() if choice.dependency)
        stand_in = StandIn(variable, type_name, base.kind if base else "stub", stub.has_price or base is FEED)
        why = base.description if base else "a stub with fixed answers" if usage.calls else "any contract"
        creation = f"new {type_name}({', '.join(given)})"
        self._made[key] = Dependency(stand_in, creation, why, {type_name: path}, {path: text}, needs)
        return self._made[key]

    def _implementations(self, usage: Usage, name: str, depth: int) -> Iterator[Dependency]:
        """The project's contracts that fit, and that take only plain arguments."""
        if depth >= _MAX_DEPTH or self._interface_path:
            return
        for contract in self._fitting(usage):
            key = (name, contract.label, 0)
            if key not in self._made:
                recipe = Recipe(Flow(contract), self._nested(depth + 1))
                if recipe.initializer or not all(each.leaf for each in recipe.inputs):
                    continue
                picks, speller = recipe.likeliest(), Speller(contract.program)
                creation = f"new {contract.name}({', '.join(e.expression(picks, speller) for e in recipe.inputs)})"
                stand_in = StandIn(self._claim(name, contract.name), contract.name, "project")
                imports = speller.imports | {contract.name: contract.path}
                made = Dependency(stand_in, creation, f"the project's own {contract.name}", imports)
                self._made[key] = replace(made, needs=tuple(recipe.dependencies(picks)))
            yield self._made[key]

    def _nested(self, depth: int) -> Addresses:
        return lambda usage, index: self.addresses(usage, index, depth)

    def _fitting(self, usage: Usage) -> list[Contract]:
        program, project = usage.flow.program, self._layout.project
        owners = [*usage.types, *(program.node(call["scope"]) for call in usage.calls)]
        wanted = {(program.path_of(owner), owner["name"]) for owner in owners}
        if not wanted:
            return []
        names = "|".join(re.escape(name) for _, name in wanted)
        declares = re.compile(rf"\bcontract\s+(\w+\s+is\b[^{{]*)?\b({names})\b")
        paths = [path for path in project.own_sources() if declares.search(self._text(path))]
        found = []
        for path in paths[:_MAX_IMPLEMENTATIONS]:
            build = self._workspace.analyse([self._deployed.path, path], self._deployed.program.sources)
            found += build.contracts(path) if not build.errors and len(build.analyses) == 1 else []
        called = {call["name"] for call in usage.calls}
        return [
            contract
            for contract in found
            if contract.kind == "contract" and contract.name not in (self._layout.name, usage.flow.contract.name)
            if called <= {function.abi.name for function in contract.functions}
            if wanted & {(contract.program.path_of(b), b["name"]) for b in contract.program.bases(contract.node)}
        ]

    def _text(self, path: str) -> str:
        try:
            return self._layout.project.read(path)
        except FuzzerError:
            return ""  # An unreadable file that the target does not import is no reason to stop.
