"""Works out today's harness for a target, around what the project keeps. It writes nothing."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from graphlib import TopologicalSorter

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.files import digest
from tui_fuzzer.foundry.formatting import formatted
from tui_fuzzer.foundry.target import describe_errors
from tui_fuzzer.foundry.workspace import Workspace
from tui_fuzzer.harness.builtins import no_builtins, write_builtins
from tui_fuzzer.harness.builtins_file import BuiltinsFile, Record, about, is_in_focus
from tui_fuzzer.harness.deploy import plan_deployment
from tui_fuzzer.harness.deploy.failure import SetupIsSound, set_up_problem
from tui_fuzzer.harness.deploy.layout import Layout
from tui_fuzzer.harness.errors import Outdated, Uncompilable
from tui_fuzzer.harness.handler import write_calls
from tui_fuzzer.harness.model import Deployment, Harness
from tui_fuzzer.harness.properties import Properties
from tui_fuzzer.harness.stamps import is_pristine, stamped
from tui_fuzzer.harness.store import Store
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.harness.users_handler import UsersHandler
from tui_fuzzer.results import Diagnostic
from tui_fuzzer.solidity.contract import Contract
from tui_fuzzer.solidity.syntax import imported_paths
from tui_fuzzer.templates import render

_ONLY_ADDED_TO = "Runs add to this file, and keep what is in it. Delete it to have it generated afresh."


@dataclass(frozen=True)
class Options:
    target: Contract
    fixture: str | None
    builtins: bool
    focus: str | None
    accepts_changes: bool


@dataclass
class Planner:
    workspace: Workspace
    layout: Layout
    store: Store
    options: Options
    deploys: Callable[[Harness], bool]
    kept: Mapping[str, str]
    """The files that stand as they are."""
    _latest: Harness | None = None
    _errors: Sequence[Diagnostic] = field(default_factory=list)

    def plan(self) -> Harness:
        try:
            plan_deployment(self.workspace, self.options.target, self.options.fixture, self.kept, self._check)
        except SetupIsSound:
            raise self._why_not() from None
        assert self._latest
        return self._latest

    def saved_builtins(self) -> BuiltinsFile:
        """As they stand in the project, or a contract without any."""
        text = self.store.own.get(self.layout.builtins)
        properties = self._properties(text) if text else self._generated(no_builtins(self.options.target)[0])
        return BuiltinsFile.saved(properties, Record.load(self.layout.record) or Record())

    def _check(self, deployment: Deployment) -> bool:
        self._latest, self._errors = self._harness(deployment), []
        while True:
            try:
                return self.deploys(self._latest)
            except Uncompilable as failure:
                self._errors = failure.errors
                above_the_setup = (*self._latest.handler_paths, self.layout.builtins)
                if any(error.file not in above_the_setup for error in failure.errors):
                    return False  # Other arguments may do better.
                self._latest = self._latest.with_builtins(self._mended(self._latest, failure))
                self._errors = []

    def _harness(self, deployment: Deployment) -> Harness:
        layout, options = self.layout, self.options
        study = Study(deployment.deployed, deployment.initializer)
        calls, actions = write_calls(deployment, study, self.kept.get(layout.handler, ""))
        own = {layout.calls: calls, layout.handler: render("Handler.sol.j2", name=layout.name)}
        own = {path: layout.relocated(path, text) for path, text in own.items()}
        builtins, rules, covered = self.saved_builtins(), "", frozenset[tuple[str, str]]()
        notes: list[str] = []
        if options.builtins:
            own_setup = not options.fixture and layout.setup not in self.kept
            text, covered = write_builtins(layout, deployment, study, own_setup)
            fresh = self._generated(text)
            builtins, rules = self._with_fresh(builtins, fresh, notes), fresh.text
        importers = {**self.kept, layout.builtins: builtins.text, f"{layout.folder}/fresh": rules}
        generated = tidied(self.workspace, layout.with_copies({**deployment.files, **own}, importers))
        files = {**self.store.reconciled(generated, self.kept), layout.builtins: builtins.text}
        return Harness(
            deployment=deployment,
            study=study,
            handler_contract=f"{layout.name}Handler",
            handler_path=layout.handler,
            actions=actions,
            builtins_path=layout.builtins,
            covered=covered,
            plain_builtins=rules,
            files=files,
            calls_path=layout.calls,
            builtins=builtins,
            accepts_changes=options.accepts_changes,
            notes=tuple(notes),
        )

    def _with_fresh(self, saved: BuiltinsFile, fresh: Properties, notes: list[str]) -> BuiltinsFile:
        layout, focus = self.layout, self.options.focus
        sources = sorted(self.options.target.program.sources.values())
        code = digest("".join("".join([*sources, fresh.text]).split()))
        if layout.builtins not in self.store.own:
            whole = BuiltinsFile.new(fresh, Record(code=code))
            return whole.without([name for name, each in fresh.tests.items() if not is_in_focus(about(each), focus)])
        if not (layout.record.exists() or is_pristine(saved.text)):
            handler = UsersHandler("\n".join(self.store.own.get(each, "") for each in (layout.calls, layout.handler)))
            saved = BuiltinsFile.unrecorded(saved.properties, fresh, lambda call: not call or handler.adds(call))
            if declined := [name for name in saved.lacks(fresh) if saved.declines(fresh.tests[name])]:
                notes.append(
                    f"Not added to {layout.builtins}, as you may have deleted them: {', '.join(declined)}. "
                    "Move that file away to have them all."
                )
        return saved.for_code(code).with_new(fresh, focus)

    def _mended(self, harness: Harness, failure: Uncompilable) -> BuiltinsFile:
        """Without the properties that do not compile, as far as they may go."""
        builtins = harness.builtins
        errors = [error for error in failure.errors if error.file == harness.builtins_path]
        faulty = builtins.properties.tests_at([error.line for error in errors])
        if outdated := faulty & builtins.earlier & builtins.untouched:
            if not self.options.accepts_changes:
                raise Outdated(self.layout.folder, f"no longer compiles:\n{describe_errors(errors)}", outdated)
            return builtins.retiring(outdated).with_new(self._properties(harness.plain_builtins), self.options.focus)
        if misread := faulty & builtins.added & builtins.snapshots:
            return builtins.leaving_out(misread)
        raise failure

    def _why_not(self) -> FuzzerError:
        if self._errors or not self._latest:
            return Uncompilable(self._errors)
        path, contract = self.layout.builtins, f"{self.layout.name}Builtins"
        if problem := set_up_problem(self.workspace, self.layout, self._latest.files, path, contract):
            cause = (
                f"{self.layout.setup} deploys, but the setUp that {self.layout.handler} and {path} add to it {problem}"
            )
            return FuzzerError(
                cause, "If you edited one of them, correct it, or delete it to have it generated afresh."
            )
        cause = f"The setUp of {contract} runs under forge, but not when the campaign deploys that contract."
        return FuzzerError(cause, "That is a bug in tui-fuzzer. Please report it.")

    def _generated(self, text: str) -> Properties:
        (text,) = formatted([self.layout.relocated(self.layout.builtins, text)], self.workspace.cancel)
        return self._properties(stamped(text, _ONLY_ADDED_TO))

    def _properties(self, text: str) -> Properties:
        return Properties(text, f"{self.layout.name}Builtins")


def tidied(workspace: Workspace, files: Mapping[str, str]) -> dict[str, str]:
    """Formatted, and each after the files that it imports."""
    resolve = workspace.project.resolve_import
    graph = {path: [resolve(path, each, files) for each in imported_paths(text)] for path, text in files.items()}
    paths = [path for path in TopologicalSorter(graph).static_order() if path in files]
    return dict(zip(paths, formatted([files[path] for path in paths], workspace.cancel), strict=True))
