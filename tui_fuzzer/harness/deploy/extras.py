"""What a deployment needs besides arguments before calls can succeed: tokens in the actors' hands, and settings."""

from collections.abc import Iterator
from dataclasses import dataclass

from tui_fuzzer.harness.deploy.arguments import Input, Leaf, inputs_of
from tui_fuzzer.harness.deploy.choices import Choice, Dependency
from tui_fuzzer.harness.deploy.dependencies import Dependencies
from tui_fuzzer.harness.deploy.flow import inputs
from tui_fuzzer.harness.deploy.recipe import Recipe
from tui_fuzzer.harness.deploy.spelling import definition, parameters
from tui_fuzzer.harness.deploy.standards import ERC20, Standard, recognise
from tui_fuzzer.harness.deploy.usage import Usage
from tui_fuzzer.solidity.ast import Node, walk
from tui_fuzzer.solidity.contract import Function
from tui_fuzzer.solidity.names import hints


@dataclass(frozen=True)
class Setter:
    """Hands the target a dependency that deploying left unset."""

    name: str
    argument: Input
    choice: Choice


@dataclass(frozen=True)
class Extras:
    setters: list[Setter]
    spares: list[Dependency]
    """Tokens for functions that take one with each call."""
    created_tokens: list[str]
    """Getters of the tokens that the target deploys itself."""
    shares_supply: bool


def find_extras(recipe: Recipe, dependencies: Dependencies) -> Extras:
    functions = [f for f in recipe.contract.functions if f.abi.changes_state and f is not recipe.initializer]
    assignments = (node for part in recipe.construction for node in walk(part, "Assignment"))
    assigned = {holder for node in assignments for holder in recipe.flow.sources(node["leftHandSide"])}
    assigned |= {variable["id"] for variable in recipe.contract.state_variables if variable.get("value")}
    setters = list(_setters(recipe, functions, assigned, dependencies))
    chosen = [*(leaf.choices[0] for leaf in recipe.leaves()), *(setter.choice for setter in setters)]
    present = {choice.dependency.stand_in.kind for choice in chosen if choice.dependency}
    taken = (standard for standard in _tokens_taken(recipe, functions) if standard.kind not in present)
    spares = [dependencies.standard(each, "token" if each is ERC20 else each.kind) for each in dict.fromkeys(taken)]
    return Extras(setters, spares, list(_created_tokens(recipe)), _has_fixed_supply(recipe, functions))


def _setters(recipe: Recipe, functions: list[Function], assigned: set[int], found: Dependencies) -> Iterator[Setter]:
    plain = (variable for variable in recipe.contract.state_variables if "keyType" not in variable["typeName"])
    unset = {variable["id"] for variable in plain if "baseType" not in variable["typeName"]} - assigned
    for function in functions:
        if function.node and [parameter.type for parameter in function.abi.inputs] == ["address"]:
            usage = Usage(recipe.flow, parameters(function.node)[0])
            if unset.intersection(usage.holders) and (usage.calls or usage.moved_as_token):
                unset.difference_update(usage.holders)
                (argument,) = inputs_of(recipe.flow, function.node, found.addresses)
                assert isinstance(argument.leaf, Leaf)
                yield Setter(function.abi.name, argument, argument.leaf.choices[0])


def _tokens_taken(recipe: Recipe, functions: list[Function]) -> Iterator[Standard]:
    declared: list[Node] = [parameter for function in functions for parameter in parameters(function.node)]
    seen = set()
    for variable in declared:
        type_name = variable["typeName"].get("baseType", variable["typeName"])
        defined = definition(recipe.flow.program, type_name)
        if defined["nodeType"] == "StructDefinition" and defined["id"] not in seen:
            seen.add(defined["id"])
            declared.extend(inputs(defined))
        elif defined["nodeType"] == "ContractDefinition" or type_name.get("name") == "address":
            usage = Usage(recipe.flow, variable)
            standard = recognise(usage) if usage.calls or usage.moved_as_token else None
            yield from [standard] if standard and standard.kind in ("erc20", "erc721") else []


def _created_tokens(recipe: Recipe) -> Iterator[str]:
    assignments = (node for part in recipe.construction for node in walk(part, "Assignment"))
    created = (node for node in assignments if any(walk(node["rightHandSide"], "NewExpression")))
    variables = {holder for node in created for holder in recipe.flow.sources(node["leftHandSide"])}
    variables |= {
        each["id"] for each in recipe.contract.state_variables if any(walk(each.get("value"), "NewExpression"))
    }
    for function in recipe.contract.functions:
        is_getter = not function.abi.inputs and [output.type for output in function.abi.outputs] == ["address"]
        if is_getter and function.node and function.node["id"] in variables:
            yield from [function.abi.name] if recognise(Usage(recipe.flow, function.node)) is ERC20 else []


def _has_fixed_supply(recipe: Recipe, functions: list[Function]) -> bool:
    """Whether it is a token that deploying issues, and that no function issues later."""
    if not all(map(recipe.contract.function, ("transfer(address,uint256)", "balanceOf(address)"))):
        return False
    later = recipe.flow.run_by([function.node for function in functions if function.node])
    if any(hints(node["name"], "mint") for node in later):
        return False
    writes = (node["leftHandSide"] for part in recipe.construction for node in walk(part, "Assignment"))
    mints = any(hints(node["name"], "mint") for node in recipe.construction)
    return mints or any(node["nodeType"] == "IndexAccess" for node in writes)
