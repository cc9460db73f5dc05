"""From what the model sent to a file that passed the guard and compiles, keeping as much of it as can be kept."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tui_fuzzer.foundry.formatting import formatted
from tui_fuzzer.foundry.scratch import Scratch
from tui_fuzzer.judge.judge import Judge
from tui_fuzzer.judge.survey import Survey
from tui_fuzzer.results import Diagnostic
from tui_fuzzer.solidity.members import Member, members_of, parts_of, without
from tui_fuzzer.solidity.syntax import Edit, apply_edits, parse
from tui_fuzzer.suite import guard
from tui_fuzzer.suite.hints import explain
from tui_fuzzer.suite.merge import as_file, merge
from tui_fuzzer.suite.protection import Protection
from tui_fuzzer.suite.repairs import Repairs

_MAX_ROUNDS = 10


class Rejected(Exception):
    def __init__(self, text: str, errors: Sequence[Diagnostic], lines: Sequence[str], by_guard: bool = False) -> None:
        super().__init__("\n".join(lines))
        self.text = text
        self.errors = tuple(errors)
        self.by_guard = by_guard
        self.dropped: dict[str, str] = {}


@dataclass
class Draft:
    survey: Survey
    scratch: Scratch
    text: str
    refused: list[Member]
    dropped: dict[str, str] = field(default_factory=dict)
    """By name, why a function was left out."""


class Drafter:
    def __init__(self, judge: Judge, path: str, current: str, protection: Protection) -> None:
        self._judge = judge
        self._path = path
        self._current = current
        self._protection = protection
        self._repairs = Repairs(judge.workspace.project, judge.harness, path)
        self._known = {member.text_digest for member in parts_of(current)}
        self._dropped: dict[str, str] = {}
        self._first_rejection: Rejected | None = None

    def draft(self, proposal: str) -> Draft:
        try:
            proposal = self._parsable(as_file(proposal.removeprefix("\ufeff").replace("\r\n", "\n")))
            proposal = self._repairs.before_merging(proposal, self._current)
            merged = merge(self._current, formatted([proposal], self._judge.workspace.cancel)[0], self._protection)
            text, survey, scratch = self._compiled(merged.text)
            self._check_nothing_is_lost(text)
            is_empty = all(member.text_digest in self._known for member in members_of(text) if member.is_test)
            if self._first_rejection and is_empty:
                raise self._first_rejection
        except Rejected as rejected:
            rejected.dropped = self._dropped
            raise
        return Draft(survey, scratch, text, merged.refused, self._dropped)

    def _check_nothing_is_lost(self, text: str) -> None:
        kept = {part.text_digest for part in parts_of(text)}
        for part in parts_of(self._current):
            if self._protection.covers(part) and part.text_digest not in kept:
                why = f"It would change {part.name or 'a part'}, which must stay. Send only new functions."
                raise Rejected(text, [], [why], by_guard=True)

    def _parsable(self, proposal: str) -> str:
        """The guard and the merge both need to know where each function ends."""
        if not parse(proposal).has_error:
            return proposal
        broken = [member for member in members_of(proposal) if member.node.has_error]
        rejected = self._rejection(proposal, self._syntax_errors(proposal))
        self._dropped |= {member.name: str(rejected) for member in broken if member.is_test}
        self._first_rejection = rejected
        if parse(rest := without(proposal, broken)).has_error:
            raise rejected
        return rest

    def _syntax_errors(self, proposal: str) -> list[Diagnostic]:
        """solc words them best. Without the imports, it sees nothing but this text."""
        alone = "\n".join(
            "" if line.lstrip().startswith(("import", "pragma")) else line for line in proposal.split("\n")
        )
        errors = self._judge.workspace.analyse([self._path], {self._path: alone}).errors
        return [Diagnostic(each.file, each.line, each.message) for each in errors[:1]] or [
            Diagnostic("", 0, "Use plainer syntax.")
        ]

    def _compiled(self, text: str) -> tuple[str, Survey, Scratch]:
        for _ in range(_MAX_ROUNDS):
            self._guard(text)
            survey = self._judge.survey(self._path, text)
            if isinstance(survey, Survey):
                scratch, errors = self._judge.compile(survey)
                if not errors:
                    return text, survey, scratch
            else:
                errors = survey
            own = [error for error in errors if error.file == self._path and not self._is_protected(text, error)]
            repaired = self._repairs.after_compiling(text, own)
            if repaired == text:
                self._first_rejection = self._first_rejection or self._rejection(text, errors)
                repaired = self._without_culprits(text, own)
            if repaired == text:
                break
            text = repaired
        raise self._first_rejection or self._rejection(text, errors)

    def _without_culprits(self, text: str, errors: Sequence[Diagnostic]) -> str:
        """A function that does not compile goes back to its last version, or goes."""
        culprits = []
        for member in members_of(text):
            error = next((error for error in errors if _holds(member, error)), None)
            if error and member.is_test:
                self._dropped.setdefault(member.name, explain(error, text, self._path, self._judge.harness))
            if error and member.is_function and member.name != "setUp":
                culprits.append(member)
        return taken_back(text, culprits, self._current)

    def _guard(self, text: str) -> None:
        found = guard.refusals(text, self._path, self._judge.workspace.project, self._judge.harness.files)
        errors = [error for error in found if not self._is_users(text, error)]
        if errors:
            raise self._rejection(text, errors, by_guard=errors[0].code == guard.REFUSED)

    def _is_users(self, text: str, error: Diagnostic) -> bool:
        part = innermost(text, error)
        return bool(error.end and part and part.text_digest in self._protection.users)

    def _is_protected(self, text: str, error: Diagnostic) -> bool:
        part = innermost(text, error)
        return bool(part and self._protection.covers(part))

    def _rejection(self, text: str, errors: Sequence[Diagnostic], by_guard: bool = False) -> Rejected:
        lines = dict.fromkeys(explain(error, text, self._path, self._judge.harness) for error in errors)
        return Rejected(text, errors, list(lines)[:4], by_guard)


def taken_back(text: str, members: Sequence[Member], earlier: str) -> str:
    """Each member goes back to another version that it has in `earlier`, or else goes."""
    versions = {(each.contract, each.identity): each for each in members_of(earlier)}
    for member in sorted(members, key=lambda each: each.start, reverse=True):
        old = versions.get((member.contract, member.identity))
        if old and old.text_digest != member.text_digest:
            text = apply_edits(text, [Edit(member.start, member.end, old.text)])
        else:
            text = without(text, [member])
    return text


def innermost(text: str, error: Diagnostic) -> Member | None:
    return next((each for each in reversed(parts_of(text)) if _holds(each, error)), None)


def _holds(member: Member, error: Diagnostic) -> bool:
    """An error from the probed copy has only its line."""
    if error.end:
        return member.start <= error.start < member.end
    return member.has_line(error.line)
