"""Writes one way of deploying as Solidity."""

from collections.abc import Mapping
from dataclasses import dataclass

from tui_fuzzer.harness.deploy.arguments import Input, Picks, takes_ether
from tui_fuzzer.harness.deploy.choices import Dependency
from tui_fuzzer.harness.deploy.extras import Extras
from tui_fuzzer.harness.deploy.layout import Layout
from tui_fuzzer.harness.deploy.recipe import ETHER, PROXY, Recipe
from tui_fuzzer.harness.deploy.spelling import Speller
from tui_fuzzer.solidity.names import plain

OBSTACLE = "// edit this:"


@dataclass(frozen=True)
class Builder:
    """A function that returns an array or a struct."""

    name: str
    result: str
    mutability: str
    statements: list[str]


@dataclass(frozen=True)
class Subject:
    """What stays the same in every way of deploying one contract."""

    layout: Layout
    recipe: Recipe
    extras: Extras
    type_imports: Mapping[str, str]
    files: Mapping[str, str]
    """The wrapper or the interface."""
    interface_path: str | None
    """Set if the target's compiler is too old for the harness, so that it is deployed from its artifact."""


class Script:
    """The statements that deploy, with what they need around them. `suffix` keeps several apart in one contract."""

    def __init__(self, subject: Subject, picks: Picks, obstacles: Mapping[str, str] = {}, suffix: str = "") -> None:
        self._subject, self._picks, self._obstacles, self._suffix = subject, picks, obstacles, suffix
        recipe, extras = subject.recipe, subject.extras
        self._speller = Speller(recipe.flow.program, subject.interface_path)
        self._name = recipe.contract.name
        self.imports = {self._name: subject.type_imports[self._name]}
        self.builders: list[Builder] = []
        others = [*(setter.choice.dependency for setter in extras.setters), *extras.spares]
        needed = [*recipe.dependencies(picks), *(each for other in others if other for each in other.with_needs())]
        self.dependencies: list[Dependency] = list(dict.fromkeys(needed))
        self.initializer_arguments = [self._argument(each) for each in recipe.initializer_inputs]
        self.statements = [
            *(f"{each.stand_in.name} = {each.creation}; // guess: {each.why}" for each in self.dependencies),
            *self._deploy(),
        ]
        self.settings = [
            f"target.{each.name}({each.argument.expression({each.argument.label: each.choice}, self._speller)})"
            for each in extras.setters
        ]
        for imports in (self._speller.imports, *(each.imports for each in self.dependencies)):
            self.imports = {**imports, **self.imports}

    @property
    def files(self) -> dict[str, str]:
        return {**self._subject.files, **{p: text for each in self.dependencies for p, text in each.files.items()}}

    def _deploy(self) -> list[str]:
        recipe, picks = self._subject.recipe, self._picks
        options = f"{{value: {picks[ETHER].code}}}" if ETHER in picks and picks[ETHER].value else ""
        lines = [self._comment(ETHER).strip()] if options else []
        proxied = PROXY in picks and picks[PROXY].value
        holder = f"{self._name} implementation" if proxied else "target"
        arguments = [self._argument(each) for each in recipe.constructor_inputs]
        if self._subject.interface_path:
            self._use("FuzzArtifacts")
            code = f'FuzzArtifacts.cheatcodes().getCode("{recipe.contract.label}")'
            ether = picks[ETHER].code if options and not recipe.initializer else "0"
            lines += self._call("bytes memory arguments = abi.encode", recipe.constructor_inputs, arguments)
            lines += [f"bytes memory code = {code};"]
            lines += [f"{holder} = {self._cast(f'FuzzArtifacts.deploy(code, arguments, {ether})')};"]
        else:
            creation = f"{holder} = new {self._name}{'' if recipe.initializer else options}"
            lines += self._call(creation, recipe.constructor_inputs, arguments)
        if proxied:
            self._use("FuzzProxy")
            lines.append(f"target = {self._cast('address(new FuzzProxy(address(implementation)))')};")
        if recipe.initializer:
            call = f"target.{recipe.initializer.abi.name}{options}"
            lines += self._call(call, recipe.initializer_inputs, self.initializer_arguments)
        return lines

    def _use(self, stand_in: str) -> None:
        self.imports[stand_in] = self._subject.layout.stand_in(stand_in)

    def _cast(self, address: str) -> str:
        payable = any(map(takes_ether, self._subject.recipe.contract.members))
        return f"{self._name}(payable({address}))" if payable else f"{self._name}({address})"

    def _call(self, head: str, inputs: list[Input], arguments: list[str]) -> list[str]:
        comments = [self._comment(each.label, f"{each.label}, ") if each.leaf else "" for each in inputs]
        if not any(comments):
            return [f"{head}({', '.join(arguments)});"]
        commas = [","] * (len(arguments) - 1) + [""]
        return [f"{head}(", *(f"    {''.join(parts)}" for parts in zip(arguments, commas, comments, strict=True)), ");"]

    def _comment(self, label: str, lead: str = "") -> str:
        if label in self._obstacles:
            return f" {OBSTACLE} {self._obstacles[label]}"
        choice = self._picks[label]
        return "" if choice.dependency else f" // guess: {lead}{choice.why}"

    def _argument(self, given: Input) -> str:
        if given.leaf:
            return given.expression(self._picks, self._speller)
        name = plain(given.label)
        statements = []
        for part in given.walk(self._picks):
            place = f"{name}_{part.label.removeprefix(given.label)}"
            if part.leaf:
                statements.append(
                    f"{place} = {part.expression(self._picks, self._speller)};{self._comment(part.label)}"
                )
            elif part.kind == "dynamic":
                statements.append(
                    f"{place} = new {self._speller.spell(part.type_name)}({len(part.parts(self._picks))});"
                )
        codes = [self._picks[leaf.label].code for leaf in given.leaves(self._picks) if leaf.type != "string"]
        reads = any(word in code for code in codes for word in ("block.", "address(", "admin", "alice", "bob", "carol"))
        result = f"{self._speller.spell(given.type_name)} memory {name}_"
        self.builders.append(Builder(f"{name}Argument{self._suffix}", result, "view" if reads else "pure", statements))
        return f"{self.builders[-1].name}()"


def write_setup(subject: Subject, script: Script) -> dict[str, str]:
    """The setup, and the files that were generated for it."""
    layout, stand_ins = subject.layout, [each.stand_in for each in script.dependencies]
    imports = script.imports | {"FuzzActors": layout.shared("Actors")}
    text = layout.render(
        "Setup",
        layout.setup,
        imports,
        name=layout.name,
        type=subject.recipe.contract.name,
        script=script,
        extras=subject.extras,
        stand_ins=stand_ins,
        tokens=[each.name for each in stand_ins if each.kind in ("erc20", "weth", "erc4626")],
        collections=[each.name for each in stand_ins if each.kind == "erc721"],
    )
    return {layout.setup: text, **script.files}
