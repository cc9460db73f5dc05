"""The properties of one target, built in and in the test file, and every way in which they change."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from msgspec.structs import replace

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.events import DraftRejected, Emit, ForgeRan, Notice, PhaseChanged, PropertiesJudged, TestFileChanged
from tui_fuzzer.files import write_atomically
from tui_fuzzer.foundry.confined import TimedOut
from tui_fuzzer.foundry.scratch import Scratch
from tui_fuzzer.judge.judge import Judge
from tui_fuzzer.judge.survey import Survey
from tui_fuzzer.results import Diagnostic, Origin, Property, Status
from tui_fuzzer.solidity.members import CONTRACTS, Member, members_of, parts_of
from tui_fuzzer.suite.drafting import Draft, Drafter, Rejected, innermost, taken_back
from tui_fuzzer.suite.feedback import for_model, forge_text
from tui_fuzzer.suite.fingerprint import fingerprint
from tui_fuzzer.suite.hints import explain
from tui_fuzzer.suite.ledger import Provenance
from tui_fuzzer.suite.merge import as_file
from tui_fuzzer.suite.namesakes import beside_the_kept
from tui_fuzzer.suite.protection import Protection, locked_by, placed, takes_effect_unnamed, used_by
from tui_fuzzer.suite.testfile import Stale, TestFile
from tui_fuzzer.suite.verdicts import Verdicts

Author = Literal["skeleton", "model", "user"]


@dataclass(frozen=True)
class Written:
    result: Literal["landed", "invalid", "refused", "uncompilable", "stale"]
    feedback: str


class Suite:
    def __init__(self, file: TestFile, verdicts: Verdicts, emit: Emit, run_folder: Path, versions: list[str]) -> None:
        self.file = file
        self.verdicts = verdicts
        self.versions = versions
        self.timed_out = False
        self.builtins_timed_out = False
        self.judged_text: str | None = None
        self.problem = ""
        """Why the file as it stands does not compile."""
        self.awaits_user = False
        """Whether that is in a part which the model may not change."""
        self.doubts: dict[str, str] = {}
        """By topic, a sentence on why the run cannot count as held."""
        self._tentative: set[str] = set()
        """Text digests of the tests that landed here and have never checked anything. All others are kept."""
        self.is_news_to_the_model = not file.is_new and versions[-1:] != [file.text] and bool(members_of(file.text))
        self._is_unchanged = versions[-1:] == [file.text]
        self._emit = emit
        self._run_folder = run_folder
        if not self._is_unchanged:
            is_ours = all(map(file.ledger.is_ours, parts_of(file.text)))
            self._announce("user" if not is_ours else "model" if members_of(file.text) else "skeleton")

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
        self._emit(PropertiesJudged(self.verdicts.listed(), self.verdicts.own_calls()))

    def inherit(self, properties: Sequence[Property]) -> None:
        """Take over the verdicts from before a resumption or a change to the target. Findings stay locked."""
        self.verdicts.properties = {each.name: each for each in properties}
        builtins = self.judge.harness.files[self.judge.harness.builtins_path]
        texts = [self.file.text, builtins] if self._is_unchanged else [builtins]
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
        """Judge the file as it is, and change nothing in it."""
        self._emit(PhaseChanged("compiling"))
        self.verdicts.kept = {member.code_digest for member in self._kept_tests()}
        properties, errors = self._judge_text(self.file.text)
        self.judged_text = self.file.text
        if errors:
            return self._does_not_compile(errors)
        self.problem, self.awaits_user = "", False
        self._keep_what_holds()
        self._show(properties)
        self.publish()
        return for_model(properties)

    def write(
        self, proposal: str, provenance_of: Callable[[Member], Provenance] = lambda _: Provenance(), sift: bool = False
    ) -> Written:
        """Tests land once they are judged. With `sift` the proposal only adds tests, and each must say something."""
        drafts, proposal = self._run_folder / "drafts", proposal.encode(errors="replace").decode()
        write_atomically(drafts / f"{len(list(drafts.glob('*.txt'))) + 1}.sol.txt", proposal)
        try:
            if self.file.is_stale:
                raise Stale
            self._emit(PhaseChanged("compiling"))
            protection = self._protection(sift)
            only_kept = set(protection.locked) - set(protection.users) - self._failing_parts()
            proposal, renamed = beside_the_kept(proposal, self.file.text, only_kept)
            draft = Drafter(self.judge, self.file.path, self.file.text, protection).draft(proposal)
            _check_setup_is_whole(draft, proposal)
            self.file.note(draft.text, provenance_of)
            written = self._settle(draft, sift, renamed)
        except Rejected as rejected:
            reason = "The guard refused it" if rejected.by_guard else "It does not compile"
            self._note_dropped(rejected.dropped)
            self._emit(DraftRejected(rejected.text, f"{reason}.", rejected.errors))
            self._emit(ForgeRan(f"{'Refused' if rejected.by_guard else 'Compiler run failed'}:\n{rejected}"))
            feedback = for_model(self.own, [f"{reason}, so nothing was written:\n{rejected}"])
            written = Written("refused" if rejected.by_guard else "uncompilable", feedback)
        except Stale:
            written = Written("stale", "Not written: the user has just edited the file. Build on their version.")
        self.publish()
        return written

    def restore(self, version: int) -> None:
        if not 1 <= version <= len(self.versions):
            raise FuzzerError(f"There is no version {version}.")
        self.take_edits()
        self.file.put(self.versions[version - 1])
        self.is_news_to_the_model = True
        self._announce("user")

    def _settle(self, draft: Draft, sift: bool, renamed: Mapping[str, str]) -> Written:
        """Lands what is worth keeping. If nothing lands, for whatever reason, the file's verdicts stay as they were."""
        before, codes, has_landed = dict(self.verdicts.properties), dict(self.verdicts.codes), False
        new = {part.text_digest for part in parts_of(draft.text)} - {p.text_digest for p in parts_of(self.file.text)}
        calls, self.verdicts.is_trying_a_draft = self.verdicts.test_file_calls, True
        try:
            properties = self._judged(draft.scratch, draft.survey, new)
            self._show(properties)
            text = self._worth_keeping(draft.text, new, before, sift)
            if text is not None and (text == draft.text or not self._judge_text(text)[1]):
                self._land(text)
                has_landed = True
                self._tentative |= new
                self._keep_what_holds()
        finally:
            self.verdicts.is_trying_a_draft = False
            if not has_landed:
                self.verdicts.properties, self.verdicts.codes, self.verdicts.test_file_calls = before, codes, calls
        notes = [f"{name} was left out, as it does not compile: {why}" for name, why in draft.dropped.items()]
        notes += [why for member in draft.refused if (why := self._why_refused(member))]
        added = {part.name for part in parts_of(self.file.text) if part.text_digest in new}
        notes += [
            f"{old} stays as it was. Your new version is {name}." for old, name in renamed.items() if name in added
        ]
        if not has_landed:
            self._note_discarded(properties)
            notes.append("Nothing was written. Send it again once it is fixed.")
            if not sift:
                self._emit(DraftRejected(draft.text, "It has invalid tests."))
        elif any(each.status is Status.INVALID for each in properties):
            notes.append("Invalid tests were left out of the file. Send them again once they are fixed.")
        self._note_dropped(draft.dropped)
        return Written("landed" if has_landed else "invalid", for_model(properties, list(dict.fromkeys(notes))))

    def _worth_keeping(self, text: str, new: Collection[str], before: Mapping[str, Property], sift: bool) -> str | None:
        """`text` without its useless tests. None if it spoils tests that held, or brings nothing but useless ones."""
        useless, copies, gains, spoils = [], [], False, False
        kept = {(member.contract, fingerprint(member.text)) for member in self._kept_tests()}
        for name, member in placed(text, self.own).items():
            now, was = self.verdicts.properties[name], before[name].status if name in before else None
            is_new = member.text_digest in new
            says_nothing = sift and is_new and now.status is Status.UNEXERCISED and now.origin is not Origin.USER
            may_go = (is_new or member.text_digest in self._tentative) and self.file.ledger.is_ours(member)
            if (now.status is Status.INVALID or says_nothing) and member.is_test and may_go:
                useless.append(member)
            elif is_new and may_go and (member.contract, fingerprint(member.text)) in kept:
                copies.append(member)
            else:
                gains |= is_new
            spoils |= not is_new and was is Status.HOLDS and now.status is Status.INVALID
        found = {name for name, each in before.items() if each.file and each.status.failed}
        has_finding = any(each.status.failed and each.name not in found for each in self.own)
        if not has_finding and (spoils or (useless and not gains)):
            return None
        return taken_back(text, list(dict.fromkeys([*useless, *copies])), self.file.text)

    def _judge_text(self, text: str) -> tuple[list[Property], Sequence[Diagnostic]]:
        survey = self.judge.survey(self.file.path, text)
        if not isinstance(survey, Survey):
            return [], survey
        is_known = self.verdicts.recalls(survey, survey.testables)
        scratch, errors = (None, []) if is_known else self.judge.compile(survey)
        return ([], errors) if errors else (self._judged(scratch, survey), [])

    def _judged(self, scratch: Scratch | None, survey: Survey, new: Collection[str] = ()) -> list[Property]:
        self._emit(PhaseChanged("fuzzing"))
        before = self.own
        try:
            properties = self.verdicts.reach(scratch, survey, survey.testables)
            self.timed_out = False if scratch else self.timed_out
        except TimedOut as error:
            properties = self.verdicts.give_up(survey, f"{error.cause} Remove long loops.", new)
            self.timed_out = True
            self._emit(Notice(str(error), "warning"))
        self.verdicts.retire({each.name for each in before} - {each.name for each in properties})
        return properties

    def _show(self, properties: Sequence[Property]) -> None:
        if properties:
            self._emit(ForgeRan(forge_text(self.file.path, properties)))

    def _land(self, text: str) -> None:
        if text != self.file.text:
            self.file.land(text)
            self._announce("model")
        self.judged_text, self.problem, self.awaits_user = text, "", False

    def _announce(self, author: Author) -> None:
        if self.versions[-1:] != [self.file.text]:
            self.versions.append(self.file.text)
        self._emit(TestFileChanged(self.file.text, len(self.versions), author))

    def _protection(self, only_adds: bool) -> Protection:
        text = self.file.text
        tests = [(member, self.verdicts.properties[name]) for name, member in placed(text, self.own).items()]
        users = [part for part in parts_of(text) if not self.file.ledger.is_ours(part)]
        users += [member for member, each in tests if each.origin is Origin.USER and each.status is Status.HOLDS]
        empty = [member for member, each in tests if each.status is Status.UNEXERCISED and not self.timed_out]
        return Protection(
            users={part.text_digest for part in users},
            locked=self._failing_parts() | {part.text_digest for part in used_by(text, self._kept_tests())},
            disposable={member.text_digest for member in empty} & self._tentative,
            only_adds=only_adds,
        )

    def _kept_tests(self) -> list[Member]:
        """Read from the text, so that a test stays kept while it does not compile or run."""
        tests = (member for member in members_of(self.file.text) if member.is_test)
        return [member for member in tests if member.text_digest not in self._tentative]

    def _failing_parts(self) -> set[str]:
        failing = placed(self.file.text, (each for each in self.own if each.status.failed))
        return {part.text_digest for part in locked_by(self.file.text, failing.values())}

    def _keep_what_holds(self) -> None:
        text = self.file.text
        checking = placed(text, (each for each in self.own if each.status is Status.HOLDS or each.status.failed))
        self._tentative -= {member.text_digest for member in checking.values()}
        holding = placed(text, (each for each in self.own if each.status is Status.HOLDS))
        self.file.note_held({each.name for each in members_of(text)}, {each.name for each in holding.values()})

    def _why_refused(self, member: Member) -> str:
        """Empty for a passing test that a whole new file only left out."""
        name = member.name or member.identity
        if member.text_digest not in self._failing_parts():
            if member.text_digest in self._protection(only_adds=False).users:
                return f"{name} is the user's, so it was kept as it is."
            return "" if member.is_test else f"{name} stays as it is: tests that passed rest on it."
        failing = ", ".join(each.name for each in self.own if each.status.failed)
        return (
            f"{name} was kept as it is: {failing} fails, and a failing property is locked. Only the user can change it."
        )

    def _note_discarded(self, properties: Sequence[Property]) -> None:
        """Lists what was tried, without hiding a namesake that is in a file."""
        present = {name for name, each in self.verdicts.properties.items() if each.file}
        tried = (replace(each, file="", line=0) for each in properties if each.name not in present)
        self.verdicts.properties |= {each.name: each for each in tried}

    def _note_dropped(self, dropped: Mapping[str, str]) -> None:
        self._note_discarded([_uncompilable(name, why) for name, why in dropped.items()])

    def _does_not_compile(self, errors: Sequence[Diagnostic]) -> str:
        path, text = self.file.path, self.file.text
        self.problem = "\n".join(explain(error, text, path, self.judge.harness) for error in errors[:4])
        culprits = (innermost(text, error) for error in errors if error.file == path)
        protection = self._protection(only_adds=False)
        self.awaits_user = any(part and protection.covers(part) for part in culprits)
        self._emit(DraftRejected(text, "It does not compile.", tuple(errors)))
        self._emit(ForgeRan(f"Compiler run failed:\n{self.problem}"))
        return for_model(self.own, [f"{path} does not compile:\n{self.problem}"])


def _check_setup_is_whole(draft: Draft, proposal: str) -> None:
    """Tests that landed without the setup or the override that they were written for would fail falsely."""
    landed = {member.identity for member in members_of(draft.text)}
    if any(member.node.type in CONTRACTS for member in draft.refused):
        for member in members_of(as_file(proposal)):
            if member.is_function and takes_effect_unnamed(member) and member.identity not in landed:
                why = f"{member.name} would change tests that must stay. Take its steps inside each new test."
                raise Rejected(draft.text, [], [why], by_guard=True)


def _uncompilable(name: str, why: str) -> Property:
    statement, evidence = re.sub(r"^(testFuzz|test|invariant)_?", "", name), f"It does not compile: {why}"
    return Property(name=name, statement=statement, origin=Origin.MODEL, status=Status.INVALID, evidence=evidence)
