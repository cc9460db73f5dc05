"""The latest verdict on every property that was tried."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from tui_fuzzer.files import digest
from tui_fuzzer.foundry.scratch import Scratch
from tui_fuzzer.judge.backing import Standing, Tenure
from tui_fuzzer.judge.investigation import Verdict
from tui_fuzzer.judge.judge import Judge, Judged
from tui_fuzzer.judge.sites import Site
from tui_fuzzer.judge.survey import Survey
from tui_fuzzer.judge.testable import Testable
from tui_fuzzer.results import CallCount, Origin, Property, Status
from tui_fuzzer.solidity.ast import walk
from tui_fuzzer.solidity.calls import name_called
from tui_fuzzer.solidity.members import Member, members_of
from tui_fuzzer.suite.ledger import USERS_OWN, Ledger, Provenance
from tui_fuzzer.suite.memory import Memory
from tui_fuzzer.suite.reach import own_calls, state_changing

_SNAPSHOTS = ("testFuzz_books_", "test_liveness_")


def member_of(survey: Survey, testable: Testable) -> Member | None:
    """None for a test that is inherited from another file."""
    start = int(testable.node["src"].partition(":")[0])
    is_here = survey.program.path_of(testable.node) == survey.path
    members = members_of(survey.program.sources[survey.path]) if is_here else []
    return next((member for member in members if member.start <= start < member.end), None)


def _is_snapshot(testable: Testable) -> bool:
    """One that can also catch a truncation bears no mark, but while it holds it says no more than the others."""
    return testable.is_restatement or testable.name.startswith(_SNAPSHOTS)


def _demands_refusal(site: Site) -> bool:
    makes_the_call = any(name_called(call) in ("perform", "hasEffect") for call in walk(site.node, "FunctionCall"))
    return site.counts and (site.expects_refusal or (site.name == "assertFalse" and makes_the_call))


@dataclass
class Verdicts:
    judge: Judge
    ledger: Ledger
    memory: Memory
    properties: dict[str, Property] = field(default_factory=dict)
    """One that is no longer in a file has no `file`."""
    calls: dict[str, CallCount] = field(default_factory=dict)
    """Of the built-in properties' campaign."""
    test_file_calls: dict[str, CallCount] = field(default_factory=dict)
    codes: dict[str, str] = field(default_factory=dict)
    """By name, the digest of each property's code."""
    kept: set[str] = field(default_factory=set)
    """Digests of the code of the tests in the file that only the user may remove."""
    is_trying_a_draft: bool = False
    _known: dict[str, Judged] = field(default_factory=dict)
    _has_explored: bool = False

    def provenance(self, survey: Survey, testable: Testable) -> Provenance:
        if survey.path == self.judge.harness.builtins_path:
            is_unsure = testable.is_guess and testable.name not in self.ledger.confirmed
            return Provenance(Origin.BUILTIN, Standing.UNSURE if is_unsure else Standing.CERTAIN)
        member = member_of(survey, testable)
        found = self.ledger.proposed.get(member.code_digest, USERS_OWN) if member else USERS_OWN
        is_confirmed = member and self.ledger.confirmed.get(testable.name) == member.code_digest
        return replace(found, standing=Standing.CERTAIN) if is_confirmed else found

    def tenure(self, survey: Survey, testable: Testable) -> Tenure:
        if survey.path == self.judge.harness.builtins_path:
            if testable.name in self.ledger.confirmed:
                return Tenure.USERS
            return Tenure.KEPT if testable.name in self.judge.harness.kept else Tenure.FRESH
        if self._may_blame_the_draft(testable):
            return Tenure.FRESH
        member = member_of(survey, testable)
        code = member.code_digest if member else ""
        if code not in self.ledger.proposed or self.ledger.confirmed.get(testable.name) == code:
            return Tenure.USERS
        return Tenure.KEPT if testable.name in self.ledger.held else Tenure.FRESH

    def own_calls(self) -> dict[str, CallCount]:
        """Empty until a campaign has run. A setup in the test file may get further than the harness does."""
        further = {key: count for key, count in self.test_file_calls.items() if count.ok}
        counts = self.calls | {key: count for key, count in further.items() if not self.calls.get(key, count).ok}
        study, focus = self.judge.harness.study, self.judge.effort.focus
        return own_calls(study, counts, self.ledger.waived, focus) if self._has_explored else {}

    def calculations(self) -> dict[str, CallCount]:
        changers = state_changing(self.judge.harness.study)
        return {signature: count for signature, count in self.calls.items() if signature not in changers}

    def has_counted(self, survey: Survey) -> bool:
        """Whether a campaign has run on just this harness and target."""
        return self._key(survey.context) in self.memory.calls

    def recalls(self, survey: Survey, testables: Sequence[Testable]) -> bool:
        return all(self._recall(survey, each) for each in testables)

    def give_up(self, survey: Survey, why: str, blamed: Collection[str]) -> list[Property]:
        """After a timeout. The tests whose text's digest is `blamed` are at fault, and the others went unchecked."""

        def unfinished(testable: Testable) -> Judged:
            member = member_of(survey, testable)
            is_blamed = member and member.text_digest in blamed
            return Judged(testable, Verdict(Status.INVALID if is_blamed else Status.UNEXERCISED, why))

        return self._record(survey, [self._recall(survey, each) or unfinished(each) for each in survey.testables])

    def reach(
        self, scratch: Scratch | None, survey: Survey, testables: Sequence[Testable], explores: bool = False
    ) -> list[Property]:
        """Judges those that have changed. With `explores`, the handler's calls are counted in any case."""
        judged = [found for each in testables if (found := self._recall(survey, each))]
        fresh = [each for each in testables if each not in {found.testable for found in judged}]
        counts = self.memory.calls.get(self._key(survey.context))
        if fresh or (explores and counts is None):
            assert scratch
            judgement = self.judge.examine(
                scratch,
                survey,
                fresh,
                lambda each: self.provenance(survey, each).standing,
                explores,
                lambda each: self.tenure(survey, each),
            )
            judged += judgement.judged
            if explores or (judgement.calls and survey.path != self.judge.harness.builtins_path):
                counts = self.memory.calls[self._key(survey.context)] = judgement.calls
            # Judging an invariant again is the only way to hear from its handler's own assertions.
            if all(each.testable.form != "handler" for each in judgement.judged):
                for each in judgement.judged:
                    self._remember(survey, each)
        if explores:
            self.calls, self._has_explored = counts or {}, True
        elif survey.path != self.judge.harness.builtins_path:
            self.test_file_calls = counts or {}
        return self._record(survey, judged)

    def forget(self) -> None:
        self._known.clear()
        self.memory.passes.clear()

    def listed(self) -> tuple[Property, ...]:
        def reason(each: Property) -> str | None:
            dismissal = self.ledger.dismissed.get(each.name)
            is_same = dismissal and dismissal.code in ("", self.codes.get(each.name))
            return dismissal.reason if dismissal and is_same and each.status.failed else None

        return tuple(replace(each, dismissed=reason(each)) for each in self.properties.values())

    def in_file(self, path: str) -> list[Property]:
        return [each for each in self.properties.values() if each.file == path]

    def retire(self, names: Iterable[str]) -> None:
        for name in names:
            self.properties[name] = replace(self.properties[name], file="", line=0)

    def _key(self, fingerprint: str) -> str:
        effort = self.judge.effort
        return digest(f"{fingerprint} {effort.runs} {effort.focus} {self.judge.workspace.project.config.inherited}")

    def _recall(self, survey: Survey, testable: Testable) -> Judged | None:
        key, tenure = self._key(survey.fingerprint(testable)), self.tenure(survey, testable)
        if known := self._known.get(f"{key} {self.provenance(survey, testable).standing} {tenure}"):
            return Judged(testable, known.verdict, known.reproduction)
        # What passes as a proposal may fail under a stricter tenure.
        found = self.memory.passes.get(f"{key} {tenure}")
        if not found and tenure is not Tenure.USERS:
            found = self.memory.passes.get(key)
        return Judged(testable, Verdict(*found)) if found else None

    def _remember(self, survey: Survey, judged: Judged) -> None:
        key, verdict = self._key(survey.fingerprint(judged.testable)), judged.verdict
        tenure = self.tenure(survey, judged.testable)
        self._known[f"{key} {self.provenance(survey, judged.testable).standing} {tenure}"] = judged
        if verdict.status in (Status.HOLDS, Status.UNEXERCISED):
            self.memory.passes[f"{key} {tenure}"] = (verdict.status, verdict.evidence)
        if verdict.status is Status.HOLDS:
            self.memory.passes[key] = (verdict.status, verdict.evidence)

    def _may_blame_the_draft(self, testable: Testable) -> bool:
        """A test that starts to revert once the model has written beside it is no finding."""
        earlier = self.properties.get(testable.name)
        return self.is_trying_a_draft and not (earlier and earlier.file and earlier.status.failed)

    def _in_context(self, found: Property, testable: Testable, code: str) -> Property:
        """What the judge cannot know from the one run."""
        is_kept = code in self.kept and code in self.ledger.proposed and not self._may_blame_the_draft(testable)
        if found.status is Status.INVALID and is_kept and not testable.defect:
            evidence = f"It passed when it was kept, and now fails. {found.evidence}"
            return replace(found, status=Status.SUSPECT, evidence=evidence)
        campaigns = [self.calls] if found.origin is Origin.BUILTIN else [self.calls, self.test_file_calls]
        counts = [calls[testable.about] for calls in campaigns if testable.about in calls]
        never_ran = bool(counts) and not any(count.ok for count in counts)
        is_refusal = not found.snapshot and any(map(_demands_refusal, testable.sites))
        if found.status is Status.HOLDS and never_ran and not is_refusal:
            return replace(found, status=Status.UNEXERCISED, evidence=f"No call to {testable.about} succeeded.")
        return found

    def _record(self, survey: Survey, judged: Sequence[Judged]) -> list[Property]:
        found = []
        for each in sorted(judged, key=lambda each: survey.program.line_of(each.testable.node)):
            testable, provenance, member = (
                each.testable,
                self.provenance(survey, each.testable),
                member_of(survey, each.testable),
            )
            name = testable.name
            if (
                name in self.properties
                and self.properties[name].origin is Origin.BUILTIN
                and provenance.origin is not Origin.BUILTIN
            ):
                name = f"{testable.contract.name}.{name}"
            verdict = Property(
                name=name,
                statement=testable.statement,
                origin=provenance.origin,
                status=each.verdict.status,
                reproduction=each.reproduction,
                evidence=each.verdict.evidence,
                story=each.verdict.story,
                file=survey.path,
                line=member.node.start_point.row + 1 if member else 1,
                source=provenance.source,
                snapshot=provenance.origin is Origin.BUILTIN and _is_snapshot(testable),
            )
            old, code = self.properties.get(name), member.code_digest if member else ""
            verdict = self._in_context(verdict, testable, code)
            # A rare failure may not come up again, so its reproduction has the last word.
            is_same = old and old.status.failed and self.codes.get(name) == code and not verdict.status.failed
            if old and is_same and old.reproduction and self.judge.still_fails(old.reproduction):
                verdict = replace(old, file=verdict.file, line=verdict.line)
            self.properties[name], self.codes[name] = verdict, code
            found.append(verdict)
        return found
