"""Judges the built-in properties, and keeps only those restatements of the code that hold on it."""

from dataclasses import dataclass, replace

from tui_fuzzer.events import Emit, ForgeRan, Notice, PhaseChanged
from tui_fuzzer.foundry.confined import TimedOut
from tui_fuzzer.harness.builtins.observed import LIVENESS, Observed, often_successful
from tui_fuzzer.harness.generate import Uncompilable, with_observed
from tui_fuzzer.judge.judge import Judge
from tui_fuzzer.judge.survey import Survey
from tui_fuzzer.judge.testable import Testable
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

    def check(self) -> None:
        """The campaign also counts the handler's calls, so it runs even if no property is wanted."""
        suite, path = self.suite, self.suite.judge.harness.builtins_path
        self.emit(PhaseChanged("fuzzing"))
        before = suite.verdicts.in_file(path)
        try:
            properties = self._sifted()
        except TimedOut as error:
            suite.builtins_timed_out = True
            self.emit(Notice(str(error), "warning"))
            return
        suite.builtins_timed_out = False
        gone = {each.name for each in before} - {each.name for each in properties}
        suite.verdicts.retire(gone & suite.verdicts.properties.keys())
        if properties:
            self.emit(ForgeRan(forge_text(path, properties)))
        if misread := sorted(name for name in self._observed().misread if not name.startswith(LIVENESS)):
            self.emit(Notice(f"Left out for misreading the code: {', '.join(misread)}."))
        suite.publish()

    def _observed(self) -> Observed:
        harness = self.suite.judge.harness
        return Observed.recorded_in(harness.files[harness.builtins_path], harness.study, harness.plain_builtins)

    def _sifted(self) -> list[Property]:
        judge, verdicts = self.suite.judge, self.suite.verdicts
        observed = self._observed()
        is_new = not verdicts.has_counted(builtins_survey(judge))
        properties = self._judged(liveness=False)
        if is_new and self.is_wanted and not judge.effort.focus:
            live = often_successful(judge.harness.study, verdicts.calls, observed.live)
            observed = self._rewrite(observed, replace(observed, live=live))
        properties += self._judged(liveness=True)
        restating = {each.name for each in self._in_scope() if each.is_restatement}
        misread = {each.name for each in properties if each.status is Status.SUSPECT} & restating
        if not misread:
            return properties
        self._rewrite(observed, replace(observed, misread=observed.misread | misread))
        # One that the user has edited stays in the file, and so comes back.
        for name in misread:
            del verdicts.properties[name]
        return self._judged(liveness=False) + self._judged(liveness=True)

    def _rewrite(self, old: Observed, new: Observed) -> Observed:
        if new != old:
            self.suite.judge.harness = with_observed(self.suite.judge.workspace, self.suite.judge.harness, new)
        return new

    def _judged(self, liveness: bool) -> list[Property]:
        judge, verdicts = self.suite.judge, self.suite.verdicts
        survey = builtins_survey(judge)
        testables = [each for each in self._in_scope() if each.name.startswith(LIVENESS) == liveness]
        is_known = verdicts.has_counted(survey) and verdicts.recalls(survey, testables)
        return verdicts.reach(None if is_known else judge.compile(survey)[0], survey, testables, explores=not liveness)

    def _in_scope(self) -> list[Testable]:
        focus = self.suite.judge.effort.focus
        found = builtins_survey(self.suite.judge).testables if self.is_wanted else []
        if not focus:
            return found
        general = [each for each in found if not (each.about or each.name.startswith(LIVENESS))]
        return [each for each in found if each in general or each.about.startswith(f"{focus}(")]
