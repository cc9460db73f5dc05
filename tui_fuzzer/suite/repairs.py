"""Mends the mechanical mistakes in a model's Solidity, so that they cost no turn."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise
from pathlib import PurePosixPath

from tui_fuzzer.foundry.project import Project
from tui_fuzzer.harness.model import Harness
from tui_fuzzer.results import Diagnostic
from tui_fuzzer.solidity.contract import Contract
from tui_fuzzer.solidity.members import Member, contracts_in, members_of, top_level, without
from tui_fuzzer.solidity.names import unused
from tui_fuzzer.solidity.syntax import Edit, apply_edits, descendants, imported_paths, text_of
from tui_fuzzer.suite.merge import LONE
from tui_fuzzer.suite.repairs_calls import with_calls_mended

_UNDECLARED = ("7576", "7920")
_CHECKSUM = "9429"
_MUTABILITY = ("2527", "8961")
_NO_VISIBILITY = "4937"
_NO_MEMBER = "9582"
_NO_LOCATION = "6651"
_NO_OVERRIDE = "9456"
_STANDARD_BASES = {"Test", "DSTest", "StdInvariant", "StdCheats", "StdUtils"}


class Repairs:
    def __init__(self, project: Project, harness: Harness, path: str) -> None:
        self._project = project
        self._harness = harness
        self._path = path

    @cached_property
    def _homes(self) -> Mapping[str, str]:
        """The file that declares each contract that the target or the harness knows."""
        program = self._harness.deployment.target.program
        declared = {node["name"]: program.path_of(node) for node in program.contracts()}
        files = {path: text for path, text in self._harness.files.items() if path != self._harness.builtins_path}
        return {each.name: path for path, text in files.items() for each in contracts_in(text)} | declared

    @cached_property
    def _inherited(self) -> set[str]:
        """The accounts and the deployment, which models like to declare again."""
        owners = ("FuzzActors", f"{self._harness.deployment.target.name}Setup")
        members = (member for text in self._harness.files.values() for member in members_of(text))
        shared = (each for each in members if each.contract in owners and "private" not in each.text.split())
        return {each.name for each in shared if _is_variable(each)}

    def before_merging(self, proposal: str, current: str) -> str:
        """What can be seen without a compiler."""
        proposal = self._without_clashes(apply_edits(proposal, self._import_edits(proposal)))
        if not re.search("console|forge-std", " ".join(imported_paths(proposal))):
            proposal = re.sub(r"^[ \t]*console2?\.log\w*\(.*\);[ \t]*\n", "", proposal, flags=re.MULTILINE)
        return apply_edits(proposal, self._contract_edits(proposal, current))

    def after_compiling(self, source: str, errors: Sequence[Diagnostic]) -> str:
        """`errors` lie in the model's own parts of `source`."""
        edits = sorted(set(filter(None, (self._edit_for(source, error) for error in errors))))
        if edits:
            return apply_edits(
                source, [edit for before, edit in pairwise([Edit(0, 0, ""), *edits]) if before.end <= edit.start]
            )
        failing = (each for each in members_of(source) if any(each.start <= error.start < each.end for error in errors))
        study = self._harness.study
        return apply_edits(
            source, [Edit(each.start, each.end, with_calls_mended(each.text, study)) for each in failing]
        )

    def _without_clashes(self, source: str) -> str:
        """A pasted copy of the target gives way to the real one, and the model's own handler gets a name of its own."""
        target, handler = self._harness.deployment.target.name, self._harness.handler_contract
        source = without(source, [each for each in contracts_in(source) if each.name == target])
        if any(each.name == handler for each in contracts_in(source)):
            imports = [each for each in top_level(source) if each.node.type == "import_directive"]
            source = without(source, [each for each in imports if each.identifiers == {handler}])
            name = unused(f"Own{handler}", set(re.findall(r"\w+", source)))
            return re.sub(rf"\b{re.escape(handler)}\b", name, source)
        return source

    def _import_edits(self, source: str) -> Iterator[Edit]:
        for item in top_level(source):
            spelled = (
                next(iter(imported_paths(text_of(item.node))), None) if item.node.type == "import_directive" else None
            )
            resolved = spelled and self._project.resolve_import(self._path, spelled)
            if not (spelled and resolved):
                continue
            name, exists = PurePosixPath(spelled).name, (self._project.root / resolved).is_file()
            twin = next((path for path in self._homes.values() if PurePosixPath(path).name == name), None)
            if not exists and re.search(r"forge-std|ds-test|hardhat/console", spelled):
                stand_in = self._import("Test") if name.lower() == "test.sol" else ""
                yield Edit(item.node.start_byte, item.node.end_byte, stand_in)
            elif not exists and twin:
                directive = text_of(item.node).replace(spelled, self._project.import_path(self._path, twin))
                yield Edit(item.node.start_byte, item.node.end_byte, directive)
            elif not exists and resolved.endswith(".sol"):
                # What it was to bring is imported again when the compiler misses it.
                yield Edit(item.node.start_byte, item.node.end_byte, "")

    def _contract_edits(self, source: str, current: str) -> Iterator[Edit]:
        handler = self._harness.handler_contract
        for contract in contracts_in(source):
            members, bases = members_of(source, contract), self._bases_for(contract, source, current)
            if bases != contract.bases:
                name, body = contract.node.child_by_field_name("name"), contract.node.child_by_field_name("body")
                assert name and body
                yield Edit(name.end_byte, body.start_byte, f" is {', '.join(bases)} ")
            for member in members:
                if member.name == "setUp" and bases == [handler]:
                    yield from _calling_super(member)
                if _is_variable(member) and member.name in self._inherited and bases == [handler]:
                    yield Edit(member.start, member.end, "")
                hidden = (each for each in member.node.children if text_of(each) in ("internal", "private"))
                if member.is_test:
                    yield from (Edit(each.start_byte, each.end_byte, "public") for each in hidden)

    def _bases_for(self, contract: Member, source: str, current: str) -> list[str]:
        """The handler has all that forge-std's bases have, and so has `Test`."""
        handler, members = self._harness.handler_contract, members_of(source, contract)
        declared, others = {member.name for member in members}, set(contract.bases) - _STANDARD_BASES
        if contract.name == LONE:
            # It joins a contract that is there. If that has a deployment of its own, the lone functions may mean it.
            variables = {m.name for m in members_of(current) if _is_variable(m)}
            if "target" in variables or ("target" not in contract.identifiers and variables & contract.identifiers):
                return []
            return [handler] if "target" in contract.identifiers or "setUp" in declared else []
        needs_handler = "target" in contract.identifiers and not {"target", "setUp"} & declared
        if others == {handler} or (not others and needs_handler and any(member.is_test for member in members)):
            return [handler]
        if not others and any(member.is_test for member in members) and "Test" in contract.bases:
            return ["Test"]
        return contract.bases

    def _edit_for(self, source: str, error: Diagnostic) -> Edit | None:
        data = source.encode()
        word, following = data[error.start : error.end].decode(), data[error.end : error.end + 1]
        member = next((each for each in members_of(source) if each.start <= error.start < each.end), None)
        body = member.node.child_by_field_name("body") if member else None
        deployed = self._harness.deployment.deployed
        if error.code in _UNDECLARED and (word in self._homes or word == "Test"):
            end = max((each.end for each in top_level(source) if each.node.type.endswith("_directive")), default=0)
            return Edit(end, end, f"\n{self._import(word)}")
        if error.code in _UNDECLARED and any(f.abi.name == word for f in deployed.functions):
            return Edit(error.start, error.start, "target.")
        if misplaced := re.match(rb"vm\.(?=(?:bound|hoax|makeAddr)\()", data[error.start :]):
            return Edit(error.start, error.start + misplaced.end(), "")
        token = re.fullmatch(r"((?:target\.)?(\w+)(?:\(\))?)\.balanceOf", word) if error.code == _NO_MEMBER else None
        if token and following == b"(" and any(each.name == token[2] for each in self._harness.deployment.tokens):
            return Edit(error.start, error.end + 1, f"held(address({token[1]}), ")
        if error.code == _NO_LOCATION and (declared := re.fullmatch(r"(\S+)( \w+)", word)):
            return Edit(error.start, error.end, f"{declared[1]} memory{declared[2]}")
        if member and (expectation := _expectation_at(member, error, self._harness.deployment.target)):
            return expectation
        if (
            error.code in _UNDECLARED
            and len(word) > 3
            and deployed.name.lower().removesuffix("wrapper").endswith(word.lower())
        ):
            return Edit(error.start, error.end, "target")
        if error.code == _CHECKSUM and (address := re.search(r'"(0x[0-9a-fA-F]{40})"', error.message)):
            return Edit(error.start, error.end, address[1])
        if member and error.code in _MUTABILITY:
            stated = next((each for each in member.node.children if each.type == "state_mutability"), None)
            return Edit(stated.start_byte - 1, stated.end_byte, "") if stated else None
        # Any other override could change what a locked property does.
        lacks_override = error.code == _NO_OVERRIDE and member and member.name == "setUp"
        if member and body and (lacks_override or error.code == _NO_VISIBILITY):
            closing = next(each for each in member.node.children if each.type == ")")
            return Edit(closing.end_byte, closing.end_byte, " override" if lacks_override else " public")
        return None

    def _import(self, name: str) -> str:
        """Our own base stands in for forge-std's `Test`."""
        real, spelling = ("FuzzBase", "FuzzBase as Test") if name == "Test" else (name, name)
        return f'import {{{spelling}}} from "{self._project.import_path(self._path, self._homes[real])}";'


def _is_variable(member: Member) -> bool:
    return member.node.type == "state_variable_declaration"


def _expectation_at(member: Member, error: Diagnostic, target: Contract) -> Edit | None:
    """An expected error that is plain to see but wrongly spelled. A short message could also be a selector."""
    errors = {each["name"] for each in target.members if each["nodeType"] == "ErrorDefinition"}
    for call in descendants(member.node, "call_expression"):
        found = re.fullmatch(r"(?s)vm\.expectRevert\((.+)\)", text_of(call))
        if not (found and call.start_byte <= error.start < call.end_byte and error.code.isdigit()):
            continue
        if re.fullmatch(r'"[^"]*"', found[1]):
            return Edit(call.start_byte, call.end_byte, f"vm.expectRevert(bytes({found[1]}))")
        if name := next((word for word in re.findall(r"\w+", found[1]) if word in errors), None):
            return Edit(call.start_byte, call.end_byte, f"vm.expectPartialRevert({target.name}.{name}.selector)")
    return None


def _calling_super(setup: Member) -> Iterator[Edit]:
    body = setup.node.child_by_field_name("body")
    if body and "super.setUp" not in setup.text:
        yield Edit(body.start_byte + 1, body.start_byte + 1, "\n        super.setUp();")
