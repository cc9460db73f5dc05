"""Judges the built-in properties. Those that the project keeps run as they stand; new ones must earn their place."""

from collections.abc import Collection
from dataclasses import dataclass, field

from tui_fuzzer.events import Emit, ForgeRan, Notice, PhaseChanged
from tui_fuzzer.foundry.confined import TimedOut
from tui_fuzzer.harness.builtins import unchecked
from tui_fuzzer.harness.builtins.observed import LIVENESS, liveness_tests
from tui_fuzzer.harness.builtins_file import BuiltinsFile, about, family, is_in_focus
from tui_fuzzer.harness.errors import Uncompilable
from tui_fuzzer.harness.generate import save_builtins
from tui_fuzzer.harness.properties import Properties
from tui_fuzzer.judge.judge import Judge
from tui_fuzzer.judge.survey import Survey
from tui_fuzzer.results import Property, Status
from tui_fuzzer.suite.feedback import forge_text
from tui_fuzzer.suite.suite import Suite


def builtins_survey(judge: Judge) -> Survey:
    survey = judge.survey(judge.harness.builtins_path, judge.harness.files[judge.harness.builtins_path])
    if not isinstance(survey, Survey):
        raise Uncompilable(survey)
    return survey


@dataclass
class Builtins:
    suite: Suite
    emit: Emit
    is_wanted: bool
    _earlier: set[str] = field(default_factory=set)

    def check(self) -> None:
        """The campaign also counts the handler's calls, so it runs even if no property is wanted."""
        suite, path = self.suite, self.suite.judge.harness.builtins_path
        self.emit(PhaseChanged("fuzzing"))
        self._earlier = {each.name for each in suite.verdicts.in_file(path)}
        try:
            properties = self._sifted()
        except TimedOut as error:
            suite.builtins_timed_out = True
            self.emit(Notice(str(error), "warning"))
            self._use(self._file.before_judging())
            self._save()
            return
        suite.builtins_timed_out = False
        self._use(self._file.judged([each.name for each in properties if each.status is Status.HOLDS]))
        self._save()
        listed = [each for each in properties if each.status.failed or self._is_in_scope(each.name)]
        self._unlist({each.name for each in suite.verdicts.in_file(path)} - {each.name for each in listed})
        if listed:
            self.emit(ForgeRan(forge_text(path, listed)))
        self._tell(listed)
        suite.publish()

    @property
    def _file(self) -> BuiltinsFile:
        return self.suite.judge.harness.builtins

    @property
    def _fresh(self) -> Properties:
        return self._file.properties.with_text(self.suite.judge.harness.plain_builtins)

    def _sifted(self) -> list[Property]:
        judge = self.suite.judge
        had_snapshots = bool(self._file.earlier & self._file.snapshots)
        properties = self._judged(liveness=False)
        if judge.harness.accepts_changes and (outdated := self._outdated(properties + self._judged(liveness=True))):
            self._use(self._file.retiring(outdated).with_new(self._fresh, judge.effort.focus))
            properties = self._judged(liveness=False)
        if judge.harness.plain_builtins and not judge.effort.focus:
            liveness = liveness_tests(judge.harness.study, self.suite.verdicts.calls, judge.workspace.cancel)
            self._use(self._file.with_new(liveness))
        properties += self._judged(liveness=True)
        before, new = self._file, [each for each in properties if each.name in self._file.added]
        misread = {
            p.name for p in new if p.status is Status.INVALID or (p.status.failed and p.name in before.snapshots)
        }
        self._use(before.leaving_out(misread))
        # Snapshots of code that has just gone wrong would fail once it is mended.
        if had_snapshots and self._findings() - misread:
            self._use(self._file.without(self._file.added & self._file.snapshots))
        if self._file.text == before.text:
            return properties
        return self._judged(liveness=False) + self._judged(liveness=True)

    def _findings(self) -> set[str]:
        return {each.name for each in self.suite.verdicts.listed() if each.is_finding} & self._file.names

    def _outdated(self, properties: Collection[Property]) -> set[str]:
        """One that the generator would write just so again still applies, and its failure stands."""
        file, fresh, outdated = self._file, self._fresh, set()
        current = {fresh.version(name) for name in fresh.tests}
        for each in properties:
            if each.name in file.earlier & file.untouched and each.status is not Status.HOLDS:
                is_wrong = each.status is Status.INVALID or (each.status.failed and each.name in file.snapshots)
                is_in_doubt = each.status.failed or self._is_in_scope(each.name)
                applies = not fresh.text or file.properties.version(each.name) in current
                if is_wrong or (is_in_doubt and not applies):
                    outdated.add(each.name)
        return outdated

    def _judged(self, liveness: bool) -> list[Property]:
        judge, verdicts = self.suite.judge, self.suite.verdicts
        survey = builtins_survey(judge)
        testables = [each for each in survey.testables if each.name.startswith(LIVENESS) == liveness]
        is_known = verdicts.has_counted(survey) and verdicts.recalls(survey, testables)
        return verdicts.reach(None if is_known else judge.compile(survey)[0], survey, testables, explores=not liveness)

    def _is_in_scope(self, name: str) -> bool:
        test = self._file.properties.tests.get(name)
        return self.is_wanted and is_in_focus(about(test) if test else "", self.suite.judge.effort.focus)

    def _use(self, file: BuiltinsFile) -> None:
        self._unlist(self._file.names - file.names)
        self.suite.judge.harness = self.suite.judge.harness.with_builtins(file)

    def _unlist(self, names: Collection[str]) -> None:
        """One that the user has seen stays in the list, without a file."""
        verdicts = self.suite.verdicts
        verdicts.retire(self._earlier.intersection(names, verdicts.properties))
        for name in set(names) - self._earlier:
            verdicts.properties.pop(name, None)

    def _save(self) -> None:
        judge = self.suite.judge
        if self.is_wanted or self._file.retired:
            save_builtins(judge.workspace, judge.harness, self._file)

    def _tell(self, properties: Collection[Property]) -> None:
        file, harness = self._file, self.suite.judge.harness
        rewritten = {name for name in file.retired if family(name) in map(family, file.added)}
        failing = {each.name for each in properties if each.status.failed} & self._findings()
        misread = (name for name in file.record.left_out.values() if not name.startswith(LIVENESS))
        notices = {
            "Rewritten for the changed code: {}.": rewritten,
            "Retired, as they no longer apply: {}.": file.retired - rewritten,
            "Left out for misreading the code: {}.": set(misread) if self.is_wanted else set(),
            "Kept snapshots fail: {}. If the contract is as you want it, run with --accept-changes.": (
                set() if harness.accepts_changes else failing & file.snapshots
            ),
            "You wrote or edited {}, so only you can change that.": (
                failing - file.untouched if harness.accepts_changes else set()
            ),
        }
        for sentence, names in notices.items():
            if names:
                self.emit(Notice(sentence.format(", ".join(sorted(names)))))
        if self.is_wanted and (excused := unchecked(harness.deployment, harness.study)):
            self.emit(Notice("\n".join(excused)))
