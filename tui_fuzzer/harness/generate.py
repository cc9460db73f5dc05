"""From a target to a harness that is known to deploy, and that hides nothing which the project's own would show."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.files import write_atomically
from tui_fuzzer.foundry.target import describe_errors
from tui_fuzzer.foundry.workspace import Workspace
from tui_fuzzer.harness.builtins_file import BuiltinsFile
from tui_fuzzer.harness.deploy import DeploymentFailed
from tui_fuzzer.harness.deploy.failure import set_up_problem
from tui_fuzzer.harness.deploy.layout import Layout
from tui_fuzzer.harness.errors import Outdated, Uncompilable
from tui_fuzzer.harness.model import Harness
from tui_fuzzer.harness.planning import Options, Planner, tidied
from tui_fuzzer.harness.stamps import code_digest, has_stamp
from tui_fuzzer.harness.store import Store
from tui_fuzzer.harness.upgrade import with_new_functions
from tui_fuzzer.solidity.contract import Contract


def generate_harness(
    workspace: Workspace,
    target: Contract,
    fixture: str | None,
    builtins: bool,
    deploys: Callable[[Harness], bool],
    *,
    focus: str | None = None,
    accepts_changes: bool = False,
    hidden_failures: Callable[[Harness, Harness], list[str]] = lambda _committed, _fresh: [],
) -> Harness:
    """Writes it into the project. `deploys` compiles a candidate and runs its `setUp`, or raises `Uncompilable`.

    `hidden_failures` names the properties that fail on the project's harness, but not on the one to replace it.
    """
    layout = Layout(workspace.project, target.name)
    store, options = Store(layout), Options(target, fixture, builtins, focus, accepts_changes)
    planner = Planner(workspace, layout, store, options, deploys, _standing(workspace, layout, store, options))
    harness = _planned(planner)
    committed = _committed(planner, harness)
    if committed and not accepts_changes and _differs(committed, harness):
        _require_deployment(planner, committed)
        if hidden := hidden_failures(committed, harness):
            note = (
                f"{layout.folder} is left as it is, since a new harness would hide the failure of {', '.join(hidden)}. "
                "If you meant to change the contract, run with --accept-changes."
            )
            harness = replace(committed, notes=(note,))
    notes = store.save({path: text for path, text in harness.files.items() if path != layout.builtins})
    if builtins or layout.builtins in store.own:
        save_builtins(workspace, harness, harness.builtins.before_judging())
    store.remove_unused(harness.files)
    if retired := harness.builtins.retired:
        notes.append(f"Taken out, as they no longer compile: {', '.join(sorted(retired))}.")
    return replace(harness, notes=(*harness.notes, *notes))


def save_builtins(workspace: Workspace, harness: Harness, builtins: BuiltinsFile) -> None:
    project, path = workspace.project, harness.builtins_path
    if not (project.root / path).exists() or project.read(path) != builtins.text:
        write_atomically(project.writable(path), builtins.text)
    if harness.plain_builtins or builtins.retired:
        builtins.record.save(Layout(project, harness.deployment.target.name).record)


def _standing(workspace: Workspace, layout: Layout, store: Store, options: Options) -> dict[str, str]:
    """The user's edits. A fixture that they named once stays in use too."""
    kept, wrapper = store.edited(), layout.own("Wrapper")
    if wrapper in kept and options.target.kind == "library":
        kept[wrapper] = with_new_functions(workspace, layout, options.target, kept)
    if not options.fixture and f"{layout.name}FuzzFixture" in store.own.get(layout.setup, ""):
        return {path: store.own[path] for path in (layout.setup, layout.own("Fixture")) if path in store.own} | kept
    return kept


def _is_committed(layout: Layout, store: Store) -> bool:
    """Deleting one of these asks for a new harness."""
    return layout.setup in store.own and layout.handler in store.own


def _planned(planner: Planner) -> Harness:
    """New guesses may not deploy, or may rename what the kept tests use. The old setup then stands."""
    layout, store, options = planner.layout, planner.store, planner.options
    can_stand = _is_committed(layout, store) and not options.fixture
    standing = replace(planner, kept={**store.standing(store.own), **planner.kept})
    try:
        harness = planner.plan()
    except (DeploymentFailed, Outdated, Uncompilable) as failure:
        if can_stand and (harness_or_none := _attempted(standing)):
            return harness_or_none
        if not isinstance(failure, DeploymentFailed):
            raise
        if _is_committed(layout, store) and not options.accepts_changes and layout.setup not in planner.kept:
            raise Outdated(layout.folder, f"no longer deploys, and nor would a new one.\n{failure.cause}") from None
        attempt = store.reconciled(tidied(planner.workspace, failure.files), planner.kept)
        store.save(attempt)
        raise failure.as_written(attempt) from None
    if can_stand and _breaks_a_dependant(planner, harness):
        return _attempted(standing) or harness
    return harness


def _attempted(planner: Planner) -> Harness | None:
    try:
        return planner.plan()
    except FuzzerError:
        return None


def _breaks_a_dependant(planner: Planner, fresh: Harness) -> bool:
    committed, analyse = _committed(planner, fresh), planner.workspace.analyse
    if not (committed and _differs(committed, fresh)):
        return False
    paths = planner.layout.dependants()
    return any(analyse([path], fresh.files).errors and not analyse([path], committed.files).errors for path in paths)


def _committed(planner: Planner, fresh: Harness) -> Harness | None:
    """The target's own files just as the project has them, on today's shared files."""
    layout, store = planner.layout, planner.store
    if not _is_committed(layout, store):
        return None
    own = {path: text for path, text in store.own.items() if path in fresh.files or has_stamp(text)}
    files = {**fresh.files, **own}
    if f"{layout.name}Calls" not in own[layout.handler]:
        del files[layout.calls]
    return replace(fresh, files=files, plain_builtins="").with_builtins(planner.saved_builtins())


def _differs(committed: Harness, fresh: Harness) -> bool:
    """Added properties cannot hide a failure, so their file does not count."""
    paths = fresh.files.keys() - {fresh.builtins_path}
    return _digests(committed.files, paths) != _digests(fresh.files, paths)


def _digests(files: Mapping[str, str], paths: set[str]) -> dict[str, str]:
    return {path: code_digest(text) for path, text in files.items() if path in paths}


def _require_deployment(planner: Planner, committed: Harness) -> None:
    layout = planner.layout
    try:
        if planner.deploys(committed):
            return
    except Uncompilable as failure:
        raise Outdated(layout.folder, f"no longer compiles:\n{describe_errors(failure.errors)}") from None
    problem = set_up_problem(planner.workspace, layout, committed.files, layout.builtins, f"{layout.name}Builtins")
    if problem:
        raise Outdated(layout.folder, f"no longer deploys: its setUp {problem}")
