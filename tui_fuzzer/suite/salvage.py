"""Moves a model's tests from a deployment of its own, which did not work, onto the harness."""

import re

from tui_fuzzer.harness.model import Harness
from tui_fuzzer.solidity.members import Member, contracts_in, members_of
from tui_fuzzer.solidity.syntax import Edit, apply_edits, text_of
from tui_fuzzer.suite.merge import as_file
from tui_fuzzer.suite.repairs_syntax import with_syntax_mended

_SET_UP = ("constructor", "setUp")


def on_the_harness(proposal: str, harness: Harness) -> str | None:
    """Its test contracts without their constructor, `setUp` and copy of the target. None if they deploy nothing."""
    source = with_syntax_mended(as_file(proposal))
    edits, copies = [], set[str]()
    for contract in contracts_in(source):
        members = members_of(source, contract)
        deployed = [each for each in members if _type_of(each) == harness.deployment.target.name]
        has_constructor = any(each.identity == "constructor" for each in members)
        if not (any(each.is_test for each in members) and (deployed or has_constructor)):
            continue
        name, body = contract.node.child_by_field_name("name"), contract.node.child_by_field_name("body")
        assert name and body
        edits.append(Edit(name.end_byte, body.start_byte, f" is {harness.handler_contract} "))
        set_up = {name for each in members if each.identity in _SET_UP for name in each.identifiers}
        copies |= {each.name for each in deployed[:1]}
        for member in members:
            if member.identity in _SET_UP or member in deployed:
                edits.append(Edit(member.start, member.end, ""))
            elif _type_of(member) == "address" and not _has_value(member):
                edits.append(Edit(member.start, member.end, f'address {member.name} = makeAddr("{member.name}");'))
            elif member.name in set_up and _type_of(member) and not _has_value(member):
                # A test that reads it must not go on with a zero.
                edits.append(Edit(member.start, member.end, ""))
    source = apply_edits(source, edits)
    for copy in copies:
        source = re.sub(rf"(?<![\w./]){re.escape(copy)}\b(?=[.)])", "target", source)
    return source if edits else None


def _type_of(member: Member) -> str:
    is_variable = member.node.type == "state_variable_declaration"
    return text_of(member.node.child_by_field_name("type")) if is_variable else ""


def _has_value(variable: Member) -> bool:
    return variable.node.child_by_field_name("value") is not None
