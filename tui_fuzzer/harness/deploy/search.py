"""Finds arguments that deploy by running many at once, and names the obstacle if none do."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import islice, zip_longest

from tui_fuzzer.foundry.target import describe_errors
from tui_fuzzer.foundry.workspace import Workspace
from tui_fuzzer.harness.deploy.arguments import Leaf, Picks
from tui_fuzzer.harness.deploy.recipe import Recipe
from tui_fuzzer.harness.deploy.writing import Script, Subject
from tui_fuzzer.solidity.ast import Node, walk
from tui_fuzzer.text import one_line, shorten

_ROUNDS = 4
_PER_ROUND = 48


@dataclass(frozen=True)
class Outcome:
    picks: Picks
    problem: str = ""
    """Empty if `picks` deploys."""
    obstacles: tuple[str, ...] = ()


class _DoesNotCompile(Exception):
    pass


def search(workspace: Workspace, subject: Subject, picks: Picks, kept: Mapping[str, str]) -> Outcome:
    """Each round changes one thing at a time, and goes on from a change that got past the revert."""
    recipe, seen, outcome = subject.recipe, set(), Outcome(picks)
    for _ in range(_ROUNDS):
        changes = list(islice(_changes(recipe, picks), _PER_ROUND))
        try:
            reason, *others = _run(workspace, subject, [picks, *(other for _, other in changes)], kept)
        except _DoesNotCompile:
            try:  # Only one of the alternatives may be at fault.
                changes, (reason, *others) = [], _run(workspace, subject, [picks], kept)
            except _DoesNotCompile as error:
                return Outcome(picks, f"does not compile:\n{error}")
        if reason is None:
            return Outcome(picks)
        results = [(label, other, result) for (label, other), result in zip(changes, others, strict=True)]
        if winner := next((other for _, other, result in results if result is None), None):
            return Outcome(winner)
        seen.add(reason)
        blamed = _blamed(recipe, picks, reason)
        outcome = Outcome(picks, f"reverts with {shorten(one_line(reason), 200)}", blamed or _suspected(recipe, picks))
        onward = (
            other
            for label, other, result in results
            if result and result not in seen and label in outcome.obstacles
            if len(recipe.failed_checks(other)) <= len(recipe.failed_checks(picks))
            if label not in _blamed(recipe, other, result) and (blamed or _blamed(recipe, other, result))
        )
        if not (picks := next(onward, {})):
            break
    return outcome


def _changes(recipe: Recipe, picks: Picks) -> Iterator[tuple[str, Picks]]:
    """Every leaf's second choice, then every leaf's third."""
    leaves = recipe.leaves(picks)
    alternatives = ([(leaf, c) for c in leaf.choices if c.code != picks[leaf.label].code] for leaf in leaves)
    allowed = len(recipe.failed_checks(picks))
    for row in zip_longest(*alternatives):
        for leaf, choice in filter(None, row):
            other = {**picks, leaf.label: choice}
            if len(recipe.failed_checks(other)) <= allowed and not _drops_a_contract(leaf, picks, other):
                yield leaf.label, other


def _drops_a_contract(leaf: Leaf, before: Picks, after: Picks) -> bool:
    """An account in place of a contract that is called may deploy, but then every real call reverts."""
    is_called = leaf.usage and (leaf.usage.calls or leaf.usage.moved_as_token)
    return bool(is_called and before[leaf.label].dependency and not after[leaf.label].dependency)


def _run(workspace: Workspace, subject: Subject, attempts: list[Picks], kept: Mapping[str, str]) -> list[str | None]:
    """Why each attempt reverts. They share one contract, so that it holds the target's bytecode only once."""
    layout, path = subject.layout, subject.layout.own("Attempts")
    scripts = [Script(subject, picks, suffix=str(n)) for n, picks in enumerate(attempts)]
    imports = {name: source for script in scripts for name, source in script.imports.items()}
    stand_ins = dict.fromkeys(each.stand_in for script in scripts for each in script.dependencies)
    values = {"type": subject.recipe.contract.name, "scripts": scripts, "stand_ins": stand_ins}
    text = layout.render("Attempts", path, imports | {"FuzzActors": layout.shared("Actors")}, **values)
    files = {name: source for script in scripts for name, source in script.files.items()}
    scratch, errors = workspace.compile("deploy", [path], {**layout.copies(), **files, **kept, path: text})
    if errors:
        raise _DoesNotCompile(describe_errors(errors))
    results = {result.name: result for result in scratch.test("FuzzAttempts")}
    each = (results.get(f"test_{n}") or next(iter(results.values())) for n in range(len(attempts)))
    return [None if result.passed else result.reason or "no reason" for result in each]


def _blamed(recipe: Recipe, picks: Picks, reason: str) -> tuple[str, ...]:
    """The arguments in the conditions that revert with this reason."""
    guards = (node for part in recipe.construction for node in walk(part, "IfStatement", "FunctionCall"))
    conditions = [condition for guard in guards if (condition := _condition(guard, reason))]
    nodes = [node for condition in conditions for node in walk(condition)]
    failed = [check for check in recipe.failed_checks(picks) if check.node_id in {node["id"] for node in nodes}]
    if failed:
        return tuple(sorted(failed[0].origins))
    read = {node.get("referencedDeclaration") for node in nodes}
    return tuple(leaf.label for leaf in recipe.leaves(picks) if leaf.usage and read.intersection(leaf.usage.holders))


def _condition(guard: Node, reason: str) -> Node | None:
    if guard["nodeType"] == "IfStatement":
        condition, consequences = guard["condition"], [guard["trueBody"]]
    elif guard["expression"].get("name") == "require":
        condition, *consequences = guard["arguments"]
    else:
        return None
    nodes = (node for part in consequences for node in walk(part, "Literal", "Identifier", "MemberAccess"))
    said = {node.get("value") or node.get("name") or node.get("memberName") for node in nodes}
    return condition if said & {reason, reason.partition("(")[0]} else None


def _suspected(recipe: Recipe, picks: Picks) -> tuple[str, ...]:
    """With no reason to go by: what fails a rehearsal, else the contracts that deploying is given, else anything."""
    if failed := recipe.failed_checks(picks):
        return tuple(sorted(failed[0].origins))
    leaves = [leaf for leaf in recipe.leaves(picks) if leaf.usage]
    return tuple(leaf.label for leaf in [leaf for leaf in leaves if picks[leaf.label].dependency] or leaves)
