"""The parts of the test file that the model cannot change."""

import re
from collections.abc import Collection, Iterable
from dataclasses import dataclass

from tui_fuzzer.results import Property
from tui_fuzzer.solidity.members import CONTRACTS, Member, contracts_in, members_of, parts_of
from tui_fuzzer.solidity.syntax import descendants, text_of

_IMPLICIT = ("setUp", "constructor", "receive", "fallback", "beforeTestSetup")


@dataclass(frozen=True)
class Protection:
    """Parts of the current file, by `text_digest`."""

    users: Collection[str] = ()
    locked: Collection[str] = ()
    """Failing and kept properties, and all that they use."""
    disposable: Collection[str] = ()
    """Tests that a whole new file need not keep."""
    only_adds: bool = False
    """Whether what looks like a whole file is just more tests."""

    def covers(self, member: Member) -> bool:
        return member.text_digest in self.users or member.text_digest in self.locked

    def forbids_adding(self, member: Member, source: str, contract: Member) -> bool:
        """Whether a new member would change what a locked property does without touching it."""
        if contract.text_digest not in self.locked:
            return False
        locked = (each for each in members_of(source, contract) if each.text_digest in self.locked)
        shadows = any(member.name in _free_names(each) for each in locked)
        calls = (text_of(each) for each in descendants(member.node, "call_expression"))
        runs_early = member.node.type == "state_variable_declaration" and not all(
            call.startswith(("makeAddr(", "vm.addr(", "keccak256(")) for call in calls
        )
        return shadows or runs_early or takes_effect_unnamed(member)


def takes_effect_unnamed(member: Member) -> bool:
    return member.identity in _IMPLICIT or any(child.type == "override_specifier" for child in member.node.children)


def placed(source: str, properties: Iterable[Property]) -> dict[str, Member]:
    """By name, the function of each property. Lines only tell namesakes apart, as an edit may have moved them."""
    functions, found = [each for each in members_of(source) if each.is_function], {}
    for each in properties:
        contract, _, name = each.name.partition(":")[0].rpartition(".")
        namesakes = {
            member: (member.contract != contract, abs(member.node.start_point.row + 1 - each.line))
            for member in functions
            if member.name == name
        }
        if namesakes:
            found[each.name] = min(namesakes, key=namesakes.__getitem__)
    return found


def locked_by(source: str, failing: Collection[Member]) -> list[Member]:
    """A failure inside a handler also rests on the invariants that set the handler going."""
    handlers = {member.contract for member in failing if not member.is_test}
    members = members_of(source)
    drivers = {each.contract for each in members if each.identifiers & handlers}
    invariants = [each for each in members if each.contract in drivers and each.name.startswith("invariant")]
    return used_by(source, [*failing, *invariants])


def used_by(source: str, members: Collection[Member]) -> list[Member]:
    """The members, with their contracts' setup and everything in the file that any of that names."""
    homes = {member.contract for member in members}
    for contract in contracts_in(source):  # A contract comes after its bases.
        if homes & _base_names(contract):
            homes.add(contract.name)
    parts, starts = parts_of(source), {member.start for member in members}
    found = [
        part
        for part in parts
        if part.start in starts
        or (part.node.type in CONTRACTS and part.name in homes)
        or (part.contract in homes and (takes_effect_unnamed(part) or part.node.type == "using_directive"))
    ]
    for member in found:  # Grows as it goes.
        is_contract = member.node.type in CONTRACTS
        is_home = is_contract and member.name in homes
        names = _base_names(member) if is_home else member.identifiers
        named = [part for part in parts if part.name in names and part.contract in ("", *homes)]
        inside = [part for part in parts if is_contract and not is_home and part.contract == member.name]
        found += [part for part in dict.fromkeys([*named, *inside]) if part not in found]
    return found


def _base_names(contract: Member) -> set[str]:
    return set(re.findall(r"\w+", " ".join(contract.bases)))


def _free_names(member: Member) -> set[str]:
    """The names that it uses, leaving out its own variables and what follows a dot."""
    declarations = descendants(member.node, "parameter", "variable_declaration")
    own = {text_of(each.child_by_field_name("name")) for each in declarations}
    identifiers = descendants(member.node, "identifier")
    return {text_of(each) for each in identifiers if text_of(each.prev_sibling) != "."} - own
