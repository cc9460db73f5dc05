"""Works the model's text into the test file. What is protected stays as it is, and earlier tests are not lost."""

import re
import textwrap
from collections.abc import Collection
from dataclasses import dataclass, field

from tui_fuzzer.solidity.members import CONTRACTS, Member, contracts_in, members_of, top_level, with_member, without
from tui_fuzzer.solidity.names import unused
from tui_fuzzer.solidity.syntax import Edit, apply_edits, text_of
from tui_fuzzer.suite.fingerprint import fingerprint

_DIRECTIVE = re.compile(
    r"^[ \t]*(?:pragma|import)\b[^;]*;|^[ \t]*// *(?:SPDX-License|tui-fuzzer target).*$", re.MULTILINE
)
LONE = "TuiFuzzerLoneMembers"


@dataclass(frozen=True)
class Protection:
    """Parts of the current file, by `text_digest`."""

    users: Collection[str] = ()
    locked: Collection[str] = ()
    """Failing properties, and all that they use."""
    disposable: Collection[str] = ()
    """Tests that a whole new file need not keep."""
    only_adds: bool = False
    """Whether what looks like a whole file is just more tests."""

    def covers(self, member: Member) -> bool:
        return member.text_digest in self.users or member.text_digest in self.locked


@dataclass
class Merged:
    text: str
    refused: list[Member] = field(default_factory=list)
    """Protected parts that the model tried to change."""


def as_file(proposal: str) -> str:
    """Lone functions get a contract around them, so that they parse as members."""
    if re.search(r"^\s*(abstract\s+)?(contract|library|interface)\s+\w+[^;]*\{", proposal, re.MULTILINE):
        return proposal
    imports = "".join(f"{line.strip()}\n" for line in _DIRECTIVE.findall(proposal) if "import" in line)
    body = textwrap.indent(textwrap.dedent(_DIRECTIVE.sub("", proposal)).strip(), "    ")
    return f"{imports}contract {LONE} {{\n{body}\n}}\n"


def used_by(source: str, members: Collection[Member]) -> list[Member]:
    """The members, with their contracts' setup and everything in the file that any of that names."""
    homes = {member.contract for member in members}
    everything = [*top_level(source), *members_of(source)]
    is_setup = ("setUp", "constructor")
    found = [
        m
        for m in everything
        if m.start in {each.start for each in members} or (m.contract in homes and m.identity in is_setup)
    ]
    found += [each for each in contracts_in(source) if each.name in homes]
    for member in found:  # Grows as it goes.
        is_home = member.node.type in CONTRACTS and member.name in homes
        names = set(re.findall(r"\w+", " ".join(member.bases))) if is_home else member.identifiers
        inside = member.name if member.node.type in CONTRACTS and not is_home else None
        new = (
            m
            for m in everything
            if (m.name in names and not m.is_test and m.contract in ("", *homes)) or m.contract == inside
        )
        found += [each for each in new if each.start not in {m.start for m in found}]
    return found


def merge(current: str, proposal: str, protection: Protection) -> Merged:
    """`proposal` has been through `as_file`."""
    merged, is_whole = Merged(current), LONE not in proposal
    proposed = [each for each in top_level(proposal) if each.node.type not in ("pragma_directive", "comment")]
    for item in proposed:
        if item.node.type == "import_directive":
            _add_import(merged, item)
        elif item.name == LONE or any(member.is_test for member in _inside(proposal, item)):
            _merge_tests(merged, proposal, item, protection, is_whole)
        else:
            _merge_helper(merged, proposal, item, protection)
    if is_whole and not protection.only_adds:
        _drop_leftovers(merged, current, proposal, protection)
    merged.text = re.sub(r"\s*\Z", "\n", merged.text, count=1)
    return merged


def _inside(source: str, item: Member) -> list[Member]:
    return members_of(source, item) if item.node.type in CONTRACTS else []


def _own_text(item: Member) -> str:
    return _DIRECTIVE.sub("", item.head).lstrip() + item.text.removeprefix(item.head)


def _add_import(merged: Merged, item: Member) -> None:
    directives = [each for each in top_level(merged.text) if each.node.type.endswith("_directive")]
    if all(each.identity != item.identity for each in directives):
        end = directives[-1].end if directives else len(merged.text.partition("\ncontract")[0].encode())
        merged.text = apply_edits(merged.text, [Edit(end, end, f"\n{text_of(item.node)}")])


def _merge_helper(merged: Merged, proposal: str, item: Member, protection: Protection) -> None:
    items = top_level(merged.text)
    old = next((each for each in items if each.identity == item.identity), None)
    if not old:
        first_test = next((each for each in items if _is_test_contract(merged.text, each)), None)
        place = first_test.start if first_test else len(merged.text.encode())
        merged.text = apply_edits(merged.text, [Edit(place, place, f"{_own_text(item)}\n\n")])
    elif _is_test_contract(merged.text, old):
        _merge_tests(merged, proposal, item, protection, is_whole=True)
    elif any(map(protection.covers, [old, *_inside(merged.text, old)])):
        merged.refused += [old] if old.code_digest != item.code_digest else []
    else:
        merged.text = apply_edits(merged.text, [Edit(old.start, old.end, _own_text(item))])


def _is_test_contract(source: str, item: Member) -> bool:
    return any(base.endswith("Handler") for base in item.bases) or any(each.is_test for each in _inside(source, item))


def _merge_tests(merged: Merged, proposal: str, item: Member, protection: Protection, is_whole: bool) -> None:
    homes = [each for each in contracts_in(merged.text) if _is_test_contract(merged.text, each)]
    wanted = {member.identity for member in members_of(proposal, item) if member.is_test}
    fitting = [each for each in homes if not is_whole or each.bases == item.bases]
    # The contract that already has these tests, else one of the same name, else the newest.
    fitting.sort(
        key=lambda each: (bool(wanted & {m.identity for m in members_of(merged.text, each)}), each.name == item.name)
    )
    if fitting and (not is_whole or len(_test_contracts(proposal)) == 1 or fitting[-1].name == item.name):
        for member in members_of(proposal, item):
            _merge_member(merged, fitting[-1].name, member, protection)
        return
    for home in reversed(homes):
        if not any(each.is_test or protection.covers(each) for each in [home, *members_of(merged.text, home)]):
            merged.text = without(merged.text, [home])
    name = unused(item.name if is_whole else "FuzzTest", {each.name for each in contracts_in(merged.text)})
    merged.text = f"{merged.text.rstrip()}\n\n" + re.sub(rf"\b{item.name}\b", name, _own_text(item))


def _test_contracts(source: str) -> list[Member]:
    return [each for each in contracts_in(source) if _is_test_contract(source, each)]


def _merge_member(merged: Merged, home: str, member: Member, protection: Protection) -> None:
    contract = next(each for each in contracts_in(merged.text) if each.name == home)
    members = members_of(merged.text, contract)
    renamed = (each for each in members if each.is_test and fingerprint(each.text) == fingerprint(member.text))
    old = next((each for each in members if each.identity == member.identity), None) or next(renamed, None)
    if old and protection.covers(old):
        merged.refused += [old] if old.code_digest != member.code_digest else []
    elif old:
        merged.text = apply_edits(merged.text, [Edit(old.start, old.end, member.text)])
    elif contract.text_digest in protection.locked and _changes_its_ground(member):
        merged.refused.append(contract)
    elif member.node.type != "comment":
        merged.text = with_member(merged.text, contract, member.text)


def _changes_its_ground(member: Member) -> bool:
    """A new setup, or an override, would change what a locked property sees without touching it."""
    return member.identity in ("setUp", "constructor") or "override" in re.findall(
        r"\w+", member.text.partition("{")[0]
    )


def _drop_leftovers(merged: Merged, current: str, proposal: str, protection: Protection) -> None:
    """What the new file no longer has goes, unless a test that stays needs it."""
    mentioned = {each.identity for each in (*top_level(proposal), *members_of(proposal))}
    before = {each.text_digest for each in (*top_level(current), *members_of(current))}

    def is_left(member: Member) -> bool:
        return member.text_digest in before and member.identity not in mentioned and not protection.covers(member)

    members = members_of(merged.text)
    merged.text = without(merged.text, [m for m in members if is_left(m) and m.text_digest in protection.disposable])
    staying = [member for member in members_of(merged.text) if member.is_test or not is_left(member)]
    needed = {each.start for each in used_by(merged.text, staying)}
    homes = {each.name for each in _test_contracts(merged.text)}
    spare = [m for m in members_of(merged.text) if is_left(m) and m.start not in needed and m.contract in homes]
    spare += [
        each
        for each in top_level(merged.text)
        if is_left(each) and each.start not in needed and each.name and each.name not in homes
    ]
    merged.text = without(merged.text, spare)
    words = re.findall(r"\w+", _DIRECTIVE.sub("", merged.text))
    imports = (each for each in top_level(merged.text) if each.node.type == "import_directive" and is_left(each))
    merged.text = without(
        merged.text, [each for each in imports if each.identifiers and not each.identifiers & set(words)]
    )
