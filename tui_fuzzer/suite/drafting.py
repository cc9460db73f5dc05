"""From what the model sent to a file that passed the guard and compiles, keeping as much of it as can be kept."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from tui_fuzzer.foundry.formatting import formatted
from tui_fuzzer.foundry.scratch import Scratch
from tui_fuzzer.judge.judge import Judge
from tui_fuzzer.judge.survey import Survey
from tui_fuzzer.results import Diagnostic
from tui_fuzzer.solidity.members import CONTRACTS, Member, members_of, parts_of, without
from tui_fuzzer.solidity.syntax import Edit, apply_edits, parse
from tui_fuzzer.suite import guard
from tui_fuzzer.suite.hints import explain
from tui_fuzzer.suite.merge import as_file, merge
from tui_fuzzer.suite.protection import Protection
from tui_fuzzer.suite.repairs import Repairs
from tui_fuzzer.suite.repairs_syntax import with_syntax_mended

_MAX_ROUNDS = 16
_FOUNDATIONS = (*CONTRACTS, "pragma_directive")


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
            proposal = as_file(proposal.removeprefix("\ufeff").replace("\r\n", "\n"))
            proposal = self._parsable(with_syntax_mended(proposal))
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
        """Each round mends what it can, or else leaves out the parts at fault. Refused text is never compiled."""
        errors: Sequence[Diagnostic] = ()
        for _ in range(_MAX_ROUNDS):
            if not (errors := self._refusals(text)):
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
        """A part at fault goes back to its last version, or goes. What all tests rest on cannot."""
        culprits: dict[int, Member] = {}
        for error in errors:
            part = innermost(text, error)
            if part and part.is_test:
                self._dropped.setdefault(part.name, explain(error, text, self._path, self._judge.harness))
            if part and part.identity not in ("setUp", "constructor") and part.node.type not in _FOUNDATIONS:
                culprits[part.start] = part
        return taken_back(text, list(culprits.values()), self._current)

    def _refusals(self, text: str) -> list[Diagnostic]:
        harness, project = self._judge.harness, self._judge.workspace.project
        found = guard.refusals(text, self._path, project, harness.files, harness.deployment.target.name)
        return [error for error in found if not self._is_users(text, error)]

    def _is_users(self, text: str, error: Diagnostic) -> bool:
        part = innermost(text, error)
        return bool(error.end and part and part.text_digest in self._protection.users)

    def _is_protected(self, text: str, error: Diagnostic) -> bool:
        part = innermost(text, error)
        return bool(part and self._protection.covers(part))

    def _rejection(self, text: str, errors: Sequence[Diagnostic]) -> Rejected:
        """One mistake that is made on several lines is told once."""
        distinct = {(error.message, text.encode()[error.start : error.end]): error for error in reversed(errors)}
        lines = [
            explain(error, text, self._path, self._judge.harness) for error in errors if error in distinct.values()
        ]
        return Rejected(text, errors, lines[:4], any(error.code == guard.REFUSED for error in errors))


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
