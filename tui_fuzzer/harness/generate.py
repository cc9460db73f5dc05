"""From a target to a harness that is known to deploy."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from graphlib import TopologicalSorter

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.files import read_source
from tui_fuzzer.foundry.formatting import formatted
from tui_fuzzer.foundry.target import describe_errors
from tui_fuzzer.foundry.workspace import Workspace
from tui_fuzzer.harness.builtins import no_builtins, write_builtins
from tui_fuzzer.harness.builtins.observed import Observed, restatements_at
from tui_fuzzer.harness.deploy import DeploymentFailed, plan_deployment
from tui_fuzzer.harness.deploy.layout import Layout
from tui_fuzzer.harness.handler import write_handler
from tui_fuzzer.harness.model import Deployment, Harness
from tui_fuzzer.harness.store import Store
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.results import Diagnostic
from tui_fuzzer.solidity.contract import Contract
from tui_fuzzer.solidity.syntax import imported_paths


class Uncompilable(FuzzerError):
    def __init__(self, errors: Sequence[Diagnostic]) -> None:
        remedy = "If you edited that file, correct it, or delete it to have it generated afresh."
        super().__init__(f"The harness does not compile:\n{describe_errors(errors)}", remedy)
        self.errors = errors


def generate_harness(
    workspace: Workspace, target: Contract, fixture: str | None, builtins: bool, deploys: Callable[[Harness], bool]
) -> Harness:
    """Writes it into the project. `deploys` compiles a candidate and runs its `setUp`, or raises `Uncompilable`."""
    store, layout = Store(workspace.project, target.name), Layout(workspace.project, target.name)
    kept = store.edited()
    tried: list[Harness] = []

    def check(deployment: Deployment, unfit: frozenset[str] = frozenset()) -> bool:
        study = Study(deployment.deployed, deployment.initializer)
        handler, actions = write_handler(deployment, study)
        own_setup = not fixture and layout.setup not in kept
        rules, covered = write_builtins(layout, deployment, study, own_setup) if builtins else no_builtins(target)
        handler_path, builtins_path = layout.own("Handler"), layout.own("Builtins.t")
        saved = workspace.project.root / builtins_path
        observed = Observed.recorded_in(read_source(saved) if builtins and saved.is_file() else "", study, rules)
        observed = replace(observed, misread=observed.misread | unfit)
        own = {handler_path: handler, builtins_path: observed.applied_to(rules, study)}
        files = _tidied(workspace, layout.with_copies({**deployment.files, **own}, kept))
        name = f"{target.name}Handler"
        tried.append(Harness(deployment, study, name, handler_path, actions, builtins_path, covered, rules, files))
        candidate = replace(tried[-1], files=store.reconciled(files))
        try:
            return deploys(candidate)
        except Uncompilable as failure:
            lines = [error.line for error in failure.errors if error.file == builtins_path]
            if not (misread := restatements_at(candidate.files[builtins_path], lines) - observed.misread):
                raise
            return check(deployment, unfit | misread)

    try:
        plan_deployment(workspace, target, fixture, kept, check)
    except DeploymentFailed as failure:
        raise failure.as_written(store.save(_tidied(workspace, dict(failure.files)))) from None
    harness = tried[-1]
    store.save({path: text for path, text in harness.files.items() if builtins or path != harness.builtins_path})
    return replace(harness, files=store.reconciled(harness.files))


def with_observed(workspace: Workspace, harness: Harness, observed: Observed) -> Harness:
    """Rewrites the built-in properties."""
    (text,) = formatted([observed.applied_to(harness.plain_builtins, harness.study)], workspace.cancel)
    saved = Store(workspace.project, harness.deployment.target.name).save({harness.builtins_path: text})
    return replace(harness, files={**harness.files, **saved})


def _tidied(workspace: Workspace, files: dict[str, str]) -> dict[str, str]:
    """Formatted, and each after the files that it imports."""
    resolve = workspace.project.resolve_import
    graph = {path: [resolve(path, each, files) for each in imported_paths(text)] for path, text in files.items()}
    paths = [path for path in TopologicalSorter(graph).static_order() if path in files]
    return dict(zip(paths, formatted([files[path] for path in paths], workspace.cancel), strict=True))
