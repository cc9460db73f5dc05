"""Works the model's text into the test file. What is protected stays as it is, and earlier tests are not lost."""

import re
import textwrap
from dataclasses import dataclass, field

from tui_fuzzer.solidity.members import (
    CONTRACTS,
    TEST_PREFIXES,
    Member,
    contracts_in,
    members_of,
    parts_of,
    top_level,
    with_item,
    with_member,
    without,
)
from tui_fuzzer.solidity.names import unused
from tui_fuzzer.solidity.syntax import Edit, apply_edits, descendants, text_of
from tui_fuzzer.suite.fingerprint import fingerprint
from tui_fuzzer.suite.protection import Protection, used_by

_DIRECTIVE = re.compile(
    r"^[ \t]*(?:pragma|import)\b[^;]*;|^[ \t]*// *(?:SPDX-License|tui-fuzzer target).*$", re.MULTILINE
)
LONE = "TuiFuzzerLoneMembers"


@dataclass
class Merged:
    text: str
    refused: list[Member] = field(default_factory=list)
    """Protected parts that the model tried to change."""


def as_file(proposal: str) -> str:
    """Lone functions get a contract around them, so that they parse as members. A mock beside them stays outside."""
    has_contract = re.search(r"^\s*(abstract\s+)?(contract|library|interface)\s+\w+[^;]*\{", proposal, re.MULTILINE)
    if has_contract and not any(
        each.is_function and each.name.startswith(TEST_PREFIXES) for each in top_level(proposal)
    ):
        return proposal
    imports = [line.strip() for line in _DIRECTIVE.findall(proposal) if line.strip().startswith("import")]
    rest = _DIRECTIVE.sub("", proposal)
    helpers = contracts_in(rest)
    body = textwrap.indent(textwrap.dedent(without(rest, helpers)).strip(), "    ")
    return "\n".join([*imports, *(each.text for each in helpers), f"contract {LONE} {{\n{body}\n}}\n"])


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
        sent = {member.identity for member in members_of(proposal)}
        locked = (each for each in members_of(current) if each.is_test and each.text_digest in protection.locked)
        merged.refused += [each for each in locked if each.identity not in sent]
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
        end = directives[-1].end if directives else 0
        merged.text = apply_edits(merged.text, [Edit(end, end, f"\n{text_of(item.node)}" + "\n" * (not directives))])


def _merge_helper(merged: Merged, proposal: str, item: Member, protection: Protection) -> None:
    items = top_level(merged.text)
    old = next((each for each in items if each.identity == item.identity), None)
    first_test = next((each for each in items if _is_test_contract(merged.text, each)), None)
    # A contract must come after its bases.
    if not old and first_test and not set(item.bases) & {each.name for each in items if each.start >= first_test.start}:
        merged.text = apply_edits(merged.text, [Edit(first_test.start, first_test.start, f"{_own_text(item)}\n\n")])
    elif not old:
        merged.text = with_item(merged.text, _own_text(item))
    elif _is_test_contract(merged.text, old) and item.node.type in CONTRACTS:
        _merge_tests(merged, proposal, item, protection, is_whole=True)
    elif any(map(protection.covers, [old, *_inside(merged.text, old)])):
        merged.refused += [old] if old.code_digest != item.code_digest else []
    else:
        merged.text = apply_edits(merged.text, [Edit(old.start, old.end, _own_text(item))])


def _is_test_contract(source: str, item: Member) -> bool:
    return any(base.endswith("Handler") for base in item.bases) or any(each.is_test for each in _inside(source, item))


def _merge_tests(merged: Merged, proposal: str, item: Member, protection: Protection, is_whole: bool) -> None:
    members = members_of(proposal, item)
    homes = _test_contracts(merged.text)
    if is_whole or item.bases:
        homes = [each for each in homes if each.bases == item.bases]
    if is_whole and len(_test_contracts(proposal)) > 1:
        homes = [each for each in homes if each.name == item.name]
    homes = [each for each in homes if not _needs_own_setup(members, members_of(merged.text, each), protection)]

    def affinity(home: Member) -> tuple[int, int, bool, int]:
        """It has these tests already, or what they use, or the same name, or is the newest."""
        declared = {member.name for member in members_of(merged.text, home)}
        tests = {member.name for member in members if member.is_test}
        return len(tests & declared), len(item.identifiers & declared), home.name == item.name, home.start

    if homes:
        home = max(homes, key=affinity).name
        for member in members:
            _merge_member(merged, home, member, protection)
    else:
        _add_contract(merged, proposal, item, protection)


def _needs_own_setup(new: list[Member], old: list[Member], protection: Protection) -> bool:
    """New tests need their setUp, but it cannot take the place of one that is protected or that other tests need."""
    new_setup, old_setup = (next((each for each in side if each.name == "setUp"), None) for side in (new, old))
    new_tests, old_tests = ({each.name for each in side if each.is_test} for side in (new, old))
    if new_setup and not old_setup and new_tests - old_tests:
        return any(each.text_digest in protection.locked for each in old)
    if not (new_setup and old_setup and new_tests - old_tests) or new_setup.code_digest == old_setup.code_digest:
        return False
    staying = [m for m in old if m.is_test and m.name not in new_tests and m.text_digest not in protection.disposable]
    return protection.covers(old_setup) or bool(staying and _statements(old_setup) - _statements(new_setup))


def _statements(function: Member) -> set[str]:
    return {"".join(text_of(each).split()) for each in descendants(function.node, "statement")}


def _add_contract(merged: Merged, proposal: str, item: Member, protection: Protection) -> None:
    """Its tests take the place of their namesakes, unless those are protected. A contract left without tests goes."""
    tests = {member.name: member for member in members_of(proposal, item) if member.is_test}
    namesakes = [each for each in members_of(merged.text) if each.is_test and each.name in tests]
    namesakes = [
        each for each in namesakes if each.contract not in {c.name for c in contracts_in(proposal)} - {item.name}
    ]
    kept = {each.name: each for each in namesakes if protection.covers(each)}
    merged.refused += [each for each in kept.values() if each.text_digest in protection.locked]
    if tests.keys() <= kept.keys():
        return
    merged.text = without(merged.text, [each for each in namesakes if not protection.covers(each)])
    inherited = {base for each in (*contracts_in(merged.text), item) for base in each.bases}
    for home in reversed(_test_contracts(merged.text)):
        parts = [home, *members_of(merged.text, home)]
        if home.name not in inherited and not any(each.is_test or protection.covers(each) for each in parts):
            merged.text = without(merged.text, [home])
    trimmed = next(c for c in contracts_in(without(proposal, [tests[name] for name in kept])) if c.name == item.name)
    name = unused("FuzzTest" if item.name == LONE else item.name, {each.name for each in contracts_in(merged.text)})
    merged.text = with_item(merged.text, re.sub(rf"\b{re.escape(item.name)}\b", name, _own_text(trimmed)))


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
    elif protection.forbids_adding(member, merged.text, contract):
        merged.refused.append(contract)
    elif member.node.type != "comment":
        merged.text = with_member(merged.text, contract, member.text)


def _drop_leftovers(merged: Merged, current: str, proposal: str, protection: Protection) -> None:
    """What the new file no longer has goes, unless a test that stays needs it."""
    mentioned = {each.identity for each in parts_of(proposal)}
    before = {each.text_digest for each in parts_of(current)}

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
