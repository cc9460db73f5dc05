"""Mends the mechanical mistakes in a model's Solidity, so that they cost no turn."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import PurePosixPath

from tui_fuzzer.foundry.project import Project
from tui_fuzzer.harness.model import Harness
from tui_fuzzer.results import Diagnostic
from tui_fuzzer.solidity.members import Member, contracts_in, members_of, top_level
from tui_fuzzer.solidity.syntax import Edit, apply_edits, descendants, imported_paths, text_of
from tui_fuzzer.suite.merge import LONE

_UNDECLARED = ("7576", "7920")
_CHECKSUM = "9429"
_MUTABILITY = ("2527", "8961")
_NO_VISIBILITY = "4937"
_NO_OVERRIDE = "9456"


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

    def before_merging(self, proposal: str, current: str) -> str:
        """What can be seen without a compiler."""
        proposal = apply_edits(proposal, self._import_edits(proposal))
        if not re.search("console|forge-std", " ".join(imported_paths(proposal))):
            proposal = re.sub(r"^[ \t]*console2?\.log\w*\(.*\);[ \t]*\n", "", proposal, flags=re.MULTILINE)
        return apply_edits(proposal, self._member_edits(proposal, self._harness.handler_contract in current))

    def after_compiling(self, source: str, errors: Sequence[Diagnostic]) -> str:
        """`errors` lie in the model's own parts of `source`."""
        return apply_edits(source, set(filter(None, (self._edit_for(source, error) for error in errors))))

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
                stand_in = self._import("FuzzBase", "FuzzBase as Test") if name.lower() == "test.sol" else ""
                yield Edit(item.node.start_byte, item.node.end_byte, stand_in)
            elif not exists and twin:
                directive = text_of(item.node).replace(spelled, self._project.import_path(self._path, twin))
                yield Edit(item.node.start_byte, item.node.end_byte, directive)

    def _member_edits(self, source: str, joins_handler: bool) -> Iterator[Edit]:
        for contract in contracts_in(source):
            members = members_of(source, contract)
            names = set().union(*(member.identifiers for member in members))
            declared = {member.name for member in members}
            handler = self._harness.handler_contract
            relies_on_handler = (
                "target" in names and not {"target", "setUp"} & declared and any(m.is_test for m in members)
            )
            if relies_on_handler and contract.bases in ([], ["Test"]) and contract.name != LONE:
                name, body = contract.node.child_by_field_name("name"), contract.node.child_by_field_name("body")
                assert name and body
                yield Edit(name.end_byte, body.start_byte, f" is {handler} ")
            for member in members:
                if member.name == "setUp" and (
                    contract.bases == [handler] or (contract.name == LONE and joins_handler)
                ):
                    yield from _calling_super(member)
                if member.is_test:
                    hidden = (
                        each
                        for each in descendants(member.node, "visibility")
                        if text_of(each) in ("internal", "private")
                    )
                    yield from (
                        Edit(each.start_byte, each.end_byte, "public") for each in hidden if each.parent == member.node
                    )

    def _edit_for(self, source: str, error: Diagnostic) -> Edit | None:
        data = source.encode()
        word, following = data[error.start : error.end].decode(), data[error.end : error.end + 1]
        member = next((each for each in members_of(source) if each.start <= error.start < each.end), None)
        body = member.node.child_by_field_name("body") if member else None
        deployed = self._harness.deployment.deployed
        if error.code in _UNDECLARED and word in self._homes:
            end = max(each.end for each in top_level(source) if each.node.type.endswith("_directive"))
            return Edit(end, end, f"\n{self._import(word, word)}")
        if error.code in _UNDECLARED and following == b"(" and any(f.abi.name == word for f in deployed.functions):
            return Edit(error.start, error.start, "target.")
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
        if member and body and error.code in (_NO_VISIBILITY, _NO_OVERRIDE):
            closing = next(each for each in member.node.children if each.type == ")")
            return Edit(closing.end_byte, closing.end_byte, " public" if error.code == _NO_VISIBILITY else " override")
        return None

    def _import(self, name: str, spelling: str) -> str:
        return f'import {{{spelling}}} from "{self._project.import_path(self._path, self._homes[name])}";'


def _calling_super(setup: Member) -> Iterator[Edit]:
    body = setup.node.child_by_field_name("body")
    if body and "super.setUp" not in setup.text:
        yield Edit(body.start_byte + 1, body.start_byte + 1, "\n        super.setUp();")
