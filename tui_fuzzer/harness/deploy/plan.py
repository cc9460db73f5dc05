"""From a target to a setup that is known to run."""

import json
from collections.abc import Callable, Mapping
from pathlib import Path

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.files import digest, write_atomically
from tui_fuzzer.foundry.target import describe_errors
from tui_fuzzer.foundry.workspace import Workspace
from tui_fuzzer.harness.deploy.arguments import Picks
from tui_fuzzer.harness.deploy.artifact import as_elementary, is_too_old, write_interface
from tui_fuzzer.harness.deploy.dependencies import Dependencies
from tui_fuzzer.harness.deploy.edited import read_edited
from tui_fuzzer.harness.deploy.extras import find_extras
from tui_fuzzer.harness.deploy.failure import DeploymentFailed, SetupIsSound, set_up_problem
from tui_fuzzer.harness.deploy.fixture import write_fixture
from tui_fuzzer.harness.deploy.flow import Flow
from tui_fuzzer.harness.deploy.layout import Layout
from tui_fuzzer.harness.deploy.recipe import Recipe
from tui_fuzzer.harness.deploy.search import search
from tui_fuzzer.harness.deploy.spelling import abi_imports
from tui_fuzzer.harness.deploy.wrapper import write_wrapper
from tui_fuzzer.harness.deploy.writing import OBSTACLE, Script, Subject, write_setup
from tui_fuzzer.harness.model import Deployment
from tui_fuzzer.solidity.contract import Contract
from tui_fuzzer.text import as_comment, shorten

Check = Callable[[Deployment], bool]
"""Builds the whole harness on a deployment, with the user's edits over it, and says whether `setUp` ran."""

_SET_UP = "function setUp("


def plan_deployment(
    workspace: Workspace, target: Contract, fixture: str | None, kept: Mapping[str, str], check: Check
) -> Deployment:
    """The last call of `check` was on the deployment that is returned. Its files are as generated, without `kept`."""
    subject = _subject(workspace, target, kept)
    layout, likeliest = subject.layout, subject.recipe.likeliest()
    memory = workspace.folder / "deployment.json"
    key = digest(json.dumps([dict(target.program.sources), {label: c.code for label, c in likeliest.items()}]))
    deployment = _guessed(target, subject, _recall(memory, key, subject.recipe, likeliest), kept)
    if fixture:
        deployment = _from_fixture(workspace, target, subject, fixture, kept)
    if layout.setup in kept:
        deployment = read_edited(workspace, deployment, kept)
    if check(deployment):
        return deployment
    if fixture or layout.setup in kept:
        raise _unexplained(workspace, layout, deployment, kept)
    outcome = search(workspace, subject, likeliest, kept)
    notes = dict.fromkeys(outcome.obstacles, shorten(as_comment(f"deploying {outcome.problem}"), 60))
    deployment = _guessed(target, subject, outcome.picks, kept, notes)
    if outcome.problem:
        named = " or ".join(f"`{label}`" for label in outcome.obstacles[:4])
        cause = f"No guess deploys {target.name}: the best {outcome.problem}"
        cause += f"\nThe obstacle is {named}." if named else ""
        marker = OBSTACLE if OBSTACLE in deployment.files[layout.setup] else "target = "
        raise DeploymentFailed(cause, deployment.files, layout.setup, marker)
    if not check(deployment):
        raise _unexplained(workspace, layout, deployment, kept)
    write_atomically(memory, json.dumps({key: {label: choice.code for label, choice in outcome.picks.items()}}))
    return deployment


def _subject(workspace: Workspace, target: Contract, kept: Mapping[str, str]) -> Subject:
    layout, deployed, interface_path = Layout(workspace.project, target.name), target, None
    files: dict[str, str] = {}
    if is_too_old(workspace.project, target):
        if target.kind != "contract":
            cause = f"{target.name} cannot be deployed by itself, and its Solidity is older than 0.8."
            raise FuzzerError(cause, "Name a contract that uses it.")
        deployed, interface_path = as_elementary(target), layout.own("Interface")
        files, imports = write_interface(layout, deployed)
    else:
        if target.kind != "contract":
            files[layout.own("Wrapper")] = write_wrapper(layout, target)
            deployed = _wrapper(workspace, layout, files, kept)
        imports = abi_imports(deployed)
    dependencies = Dependencies(workspace, layout, deployed, interface_path)
    recipe = Recipe(Flow(deployed), dependencies.addresses)
    return Subject(layout, recipe, find_extras(recipe, dependencies), imports, files, interface_path)


def _wrapper(workspace: Workspace, layout: Layout, files: Mapping[str, str], kept: Mapping[str, str]) -> Contract:
    path, name = layout.own("Wrapper"), f"{layout.name}Wrapper"
    build = workspace.analyse([path], {**layout.copies(), **files, **kept})
    found = [] if build.errors else [contract for contract in build.contracts(path) if contract.name == name]
    if not found:
        problem = f"does not compile:\n{describe_errors(build.errors)}" if build.errors else f"is not named {name}."
        raise DeploymentFailed(f"{layout.name} needs a wrapper, which {problem}", files, path, f"contract {name}")
    return found[0]


def _guessed(
    target: Contract, subject: Subject, picks: Picks, kept: Mapping[str, str], obstacles: Mapping[str, str] = {}
) -> Deployment:
    script, layout = Script(subject, picks, obstacles), subject.layout
    stand_in_types = {each.stand_in.type: each.imports[each.stand_in.type] for each in script.dependencies}
    return Deployment(
        target=target,
        deployed=subject.recipe.contract,
        setup_contract=f"{layout.name}Setup",
        setup_path=layout.setup,
        files=layout.with_copies(write_setup(subject, script), kept),
        stand_ins=tuple(each.stand_in for each in script.dependencies),
        initializer=subject.recipe.initializer,
        initializer_arguments=tuple(script.initializer_arguments),
        type_imports={**stand_in_types, **subject.type_imports},
    )


def _from_fixture(
    workspace: Workspace, target: Contract, subject: Subject, fixture: str, kept: Mapping[str, str]
) -> Deployment:
    layout, deployed = subject.layout, subject.recipe.contract
    files, tokens = write_fixture(workspace, layout, deployed, subject.type_imports[deployed.name], fixture)
    imports = {token.type: layout.stand_in(token.type) for token in tokens} | dict(subject.type_imports)
    files = layout.with_copies({**subject.files, **files}, kept)
    return Deployment(target, deployed, f"{layout.name}Setup", layout.setup, files, tokens, type_imports=imports)


def _recall(memory: Path, key: str, recipe: Recipe, likeliest: Picks) -> Picks:
    """What a search found for the same sources, if there was one."""
    codes = json.loads(memory.read_bytes()).get(key, {}) if memory.exists() else {}
    found = {leaf.label: c for leaf in recipe.leaves() for c in leaf.choices if codes.get(leaf.label) == c.code}
    return {label: c if codes.get(label) == c.code else found.get(label, c) for label, c in likeliest.items()}


def _unexplained(workspace: Workspace, layout: Layout, deployment: Deployment, kept: Mapping[str, str]) -> Exception:
    """Run a setup that is not ours to change, to say how it fails."""
    problem = set_up_problem(workspace, layout, {**deployment.files, **kept}, layout.setup, deployment.setup_contract)
    if not problem:
        return SetupIsSound()
    cause = f"The setUp in {layout.setup} {problem}"
    return DeploymentFailed(cause, deployment.files, layout.setup, _SET_UP, kept.get(layout.setup))
