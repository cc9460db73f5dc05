"""No code can tell a stronger test from a weaker one, so a new version of a kept part lands beside the old one."""

import re
from collections.abc import Collection

from tui_fuzzer.solidity.members import CONTRACTS, Member, members_of, parts_of
from tui_fuzzer.solidity.names import unused
from tui_fuzzer.solidity.syntax import text_of
from tui_fuzzer.solidity.tokens import tokenize
from tui_fuzzer.suite.merge import as_file
from tui_fuzzer.suite.protection import takes_effect_unnamed, used_by

_CALLED = ("function_definition", "modifier_definition")
_Code = tuple[str, ...]


def beside_the_kept(proposal: str, current: str, kept: Collection[str]) -> tuple[str, dict[str, str]]:
    """`proposal` with a new name for each part that would replace a `kept` one (by `text_digest`), and those names."""
    old_parts = _replaceable(current)
    names = {part.name for part in old_parts if part.text_digest in kept and not takes_effect_unnamed(part)}
    known = {(part.name, _code(part)) for part in old_parts}
    renamed: dict[str, str] = {}
    while part := _first_changed(as_file(proposal), names, known, {*renamed.values()} - {name for name, _ in known}):
        # A whole file that is sent again must not bring yet another copy.
        sent_before = (name for name, code in sorted(known) if name.startswith(part.name) and code == _code(part))
        taken = set(re.findall(r"[\w$]+", f"{current} {proposal}"))
        sent = {token.text for token in tokenize(proposal)}
        renamed[part.name] = next((name for name in sent_before if name not in sent), unused(part.name, taken))
        proposal = _renamed(proposal, part.name, renamed[part.name])
        names.remove(part.name)
    return proposal, renamed


def _first_changed(
    source: str, names: Collection[str], known: Collection[tuple[str, _Code]], new_names: set[str]
) -> Member | None:
    """A test that rests on a renamed helper is a new version too, even if only its `setUp` names that."""
    for part in (each for each in _replaceable(source) if each.name in names):
        rests_on_new = part.is_test and any(each.name in new_names for each in used_by(source, [part]))
        if rests_on_new or (part.name, _code(part)) not in known:
            return part
    return None


def _replaceable(source: str) -> list[Member]:
    """The parts that a merge swaps whole: helper contracts, and functions outside them."""
    helpers = [
        part
        for part in parts_of(source)
        if part.node.type in CONTRACTS
        and not any(base.endswith("Handler") for base in part.bases)
        and not any(member.is_test for member in members_of(source, part))
    ]
    inside = {helper.name for helper in helpers}
    return [*helpers, *(p for p in parts_of(source) if p.node.type in _CALLED and p.contract not in inside)]


def _code(part: Member) -> _Code:
    """Its tokens, apart from its own name."""
    return tuple(token.text for token in tokenize(text_of(part.node)) if token.text != part.name)


def _renamed(source: str, old: str, new: str) -> str:
    """Strings, comments and other contracts' members of that name stay."""
    tokens = tokenize(source)
    for index in reversed(range(len(tokens))):
        before = [token.text for token in tokens[max(index - 2, 0) : index]]
        if tokens[index].text == old and (before[-1:] != ["."] or before == ["this", "."]):
            source = source[: tokens[index].start] + new + source[tokens[index].end :]
    return source
