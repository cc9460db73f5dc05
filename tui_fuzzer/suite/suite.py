"""The properties of one target, built in and in the test file, and every way in which they change."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.events import DraftRejected, Emit, ForgeRan, PhaseChanged, PropertiesJudged, TestFileChanged
from tui_fuzzer.files import write_atomically
from tui_fuzzer.foundry.confined import TimedOut
from tui_fuzzer.foundry.scratch import Scratch
from tui_fuzzer.judge.judge import Judge
from tui_fuzzer.judge.survey import Survey
from tui_fuzzer.results import Diagnostic, Origin, Property, Status
from tui_fuzzer.solidity.members import Member, members_of, without
from tui_fuzzer.suite.drafting import Draft, Drafter, Rejected
from tui_fuzzer.suite.feedback import for_model, forge_text
from tui_fuzzer.suite.hints import explain
from tui_fuzzer.suite.ledger import Provenance
from tui_fuzzer.suite.merge import Protection, used_by
from tui_fuzzer.suite.testfile import Stale, TestFile, parts_of
from tui_fuzzer.suite.verdicts import Verdicts

Author = Literal["skeleton", "model", "user"]


@dataclass(frozen=True)
class Written:
    result: Literal["landed", "refused", "uncompilable", "stale"]
    feedback: str


class Suite:
    def __init__(self, file: TestFile, verdicts: Verdicts, emit: Emit, run_folder: Path, versions: list[str]) -> None:
        self.file = file
        self.verdicts = verdicts
        self.versions = versions
        self.timed_out = False
        self.problem = ""
        """Why the file as it stands does not compile."""
        self.is_news_to_the_model = not file.is_new and versions[-1:] != [file.text] and bool(members_of(file.text))
        self._is_unchanged = versions[-1:] == [file.text]
        self._emit = emit
        self._run_folder = run_folder
        self._announce("skeleton" if file.is_new else "user")

    @property
    def judge(self) -> Judge:
        return self.verdicts.judge

    @property
    def own(self) -> list[Property]:
        return self.verdicts.in_file(self.file.path)

    @property
    def findings(self) -> list[str]:
        """What is locked, for the model."""
        return [f"{each.name}: {each.statement}" for each in self.verdicts.listed() if each.file and each.status.failed]

    def publish(self) -> None:
        self._emit(PropertiesJudged(self.verdicts.listed(), self.verdicts.calls))

    def inherit(self, properties: Sequence[Property]) -> None:
        """Take over the verdicts from before a resumption or a change to the target. Findings stay locked."""
        self.verdicts.properties = {each.name: each for each in properties}
        texts = [self.file.text * self._is_unchanged, self.judge.harness.files[self.judge.harness.builtins_path]]
        self.verdicts.codes = {
            member.name: member.code_digest for text in texts for member in members_of(text) if member.is_test
        }

    def take_edits(self) -> bool:
        """Whether the user has changed the file. Their version is not held to what failed before."""
        if not self.file.refresh():
            return False
        for each in self.own:
            self.verdicts.codes.pop(each.name, None)
        self.is_news_to_the_model = True
        self._announce("user")
        return True

    def run(self) -> str:
        """Judge the file as it is."""
        path, text = self.file.path, self.file.text
        self._emit(PhaseChanged("compiling"))
        survey = self.judge.survey(path, text)
        if not isinstance(survey, Survey):
            return self._does_not_compile(survey)
        is_known = self.verdicts.recalls(survey, survey.testables)
        scratch, errors = (None, []) if is_known else self.judge.compile(survey)
        if errors:
            return self._does_not_compile(errors)
        self.problem = ""
        properties = self._judged(scratch, survey)
        self._remove(lambda each: each.status is Status.INVALID)
        return for_model(properties)

    def write(
        self, proposal: str, provenance_of: Callable[[Member], Provenance] = lambda _: Provenance(), sift: bool = False
    ) -> Written:
        """With `sift`, new tests land only once they are judged, and only if they say something."""
        drafts = self._run_folder / "drafts"
        write_atomically(
            drafts / f"{len(list(drafts.glob('*.txt'))) + 1}.sol.txt", proposal.encode(errors="replace").decode()
        )
        self._emit(PhaseChanged("compiling"))
        try:
            draft = Drafter(self.judge, self.file.path, self.file.text, self._protection(sift)).draft(proposal)
            self.problem = ""
            if not sift:
                self._land(draft.text, provenance_of)
            return self._settle(draft, provenance_of, sift)
        except Rejected as rejected:
            reason = "The guard refused it" if rejected.by_guard else "It does not compile"
            self._note_dropped(rejected.dropped)
            self._emit(DraftRejected(rejected.text, f"{reason}.", rejected.errors))
            self._emit(ForgeRan(f"{'Refused' if rejected.by_guard else 'Compiler run failed'}:\n{rejected}"))
            self.publish()
            feedback = for_model(self.own, [f"{reason}, so nothing was written:\n{rejected}"])
            return Written("refused" if rejected.by_guard else "uncompilable", feedback)
        except Stale:
            return Written("stale", "Not written: the user has just edited the file. Build on their version.")

    def restore(self, version: int) -> None:
        if not 1 <= version <= len(self.versions):
            raise FuzzerError(f"There is no version {version}.")
        self.take_edits()
        self.file.put(self.versions[version - 1])
        self.is_news_to_the_model = True
        self._announce("user")

    def _settle(self, draft: Draft, provenance_of: Callable[[Member], Provenance], sift: bool) -> Written:
        known = {each.text_digest for each in parts_of(self.file.text)} if sift else set()
        new = [each for each in members_of(draft.text) if sift and each.text_digest not in known]
        for member in new:
            self.file.ledger.record(member, provenance_of(member))
        self._note_dropped(draft.dropped)
        properties = self._judged(draft.scratch, draft.survey)
        useless = (Status.INVALID, Status.UNEXERCISED) if sift else (Status.INVALID,)
        self._remove(
            lambda each: each.status in useless and not (sift and each.source and each.origin is Origin.USER),
            draft.text,
            provenance_of,
        )
        notes = [f"{name} was left out, as it does not compile: {why}" for name, why in draft.dropped.items()]
        notes += [self._why_refused(member) for member in draft.refused]
        if any(each.status is Status.INVALID for each in properties):
            notes.append("Invalid tests were taken out of the file. Send them again once they are fixed.")
        return Written("landed", for_model(properties, list(dict.fromkeys(notes))))

    def _judged(self, scratch: Scratch | None, survey: Survey) -> list[Property]:
        self._emit(PhaseChanged("fuzzing"))
        before = self.own
        try:
            properties = self.verdicts.reach(scratch, survey, survey.testables)
            self.timed_out = False if scratch else self.timed_out
        except TimedOut as error:
            properties = self.verdicts.give_up(survey, f"{error.cause} Remove long loops.")
            self.timed_out = True
        self.verdicts.retire({each.name for each in before} - {each.name for each in properties})
        if properties:
            self._emit(ForgeRan(forge_text(survey.path, properties)))
        return properties

    def _remove(
        self,
        is_useless: Callable[[Property], bool],
        text: str = "",
        provenance_of: Callable[[Member], Provenance] = lambda _: Provenance(),
    ) -> None:
        """Takes the model's useless tests out of `text`, by default the file, and lands the rest."""
        text = text or self.file.text
        rows = {each.line - 1: each for each in self.own}
        placed = {
            each.name: member
            for member in members_of(text)
            if (each := rows.get(member.node.start_point.row))
            and each.name.partition(":")[0].endswith(member.name or "?")
        }
        gone = {
            name: m
            for name, m in placed.items()
            if is_useless(self.verdicts.properties[name]) and m.is_test and self.file.ledger.is_ours(m)
        }
        rest = without(text, gone.values())
        if gone and not isinstance(self.judge.survey(self.file.path, rest), Survey):
            gone, rest = {}, text  # Another test calls it.
        self.verdicts.retire(gone)
        lines = {(each.contract, each.identity): each.node.start_point.row + 1 for each in members_of(rest)}
        for name, member in placed.items():
            if name not in gone:
                self.verdicts.properties[name] = replace(
                    self.verdicts.properties[name], line=lines[member.contract, member.identity]
                )
        try:
            self._land(rest, provenance_of)
        finally:
            self.publish()

    def _land(self, text: str, provenance_of: Callable[[Member], Provenance]) -> None:
        if text != self.file.text:
            self.file.land(text, provenance_of)
            self._announce("model")

    def _announce(self, author: Author) -> None:
        if self.versions[-1:] != [self.file.text]:
            self.versions.append(self.file.text)
        self._emit(TestFileChanged(self.file.text, len(self.versions), author))

    def _protection(self, only_adds: bool) -> Protection:
        text, rows = self.file.text, {each.line - 1: each for each in self.own}
        placed = [(member, each) for member in members_of(text) if (each := rows.get(member.node.start_point.row))]
        failing = [member for member, each in placed if each.status.failed]
        users = [part for part in parts_of(text) if not self.file.ledger.is_ours(part)]
        return Protection(
            users={part.text_digest for part in users},
            locked={part.text_digest for part in used_by(text, failing)},
            disposable={member.text_digest for member, each in placed if each.status is Status.UNEXERCISED},
            only_adds=only_adds,
        )

    def _why_refused(self, member: Member) -> str:
        if not self.file.ledger.is_ours(member):
            return f"{member.name or member.identity} is the user's, so it was kept as it is."
        locked = ", ".join(each.name for each in self.own if each.status.failed)
        return f"{member.name} was kept as it is: {locked} fails, and a failing property is locked. Only the user can change it."

    def _note_dropped(self, dropped: Mapping[str, str]) -> None:
        for name, why in dropped.items():
            if name not in self.verdicts.properties or not self.verdicts.properties[name].file:
                statement = re.sub(r"^(testFuzz|test|invariant)_?", "", name)
                evidence = f"It does not compile: {why}"
                self.verdicts.properties[name] = Property(
                    name=name, statement=statement, origin=Origin.MODEL, status=Status.INVALID, evidence=evidence
                )

    def _does_not_compile(self, errors: Sequence[Diagnostic]) -> str:
        path, text = self.file.path, self.file.text
        self.problem = "\n".join(explain(error, text, path, self.judge.harness) for error in errors[:4])
        self._emit(DraftRejected(text, "It does not compile.", tuple(errors)))
        self._emit(ForgeRan(f"Compiler run failed:\n{self.problem}"))
        return for_model(self.own, [f"{path} does not compile:\n{self.problem}"])
