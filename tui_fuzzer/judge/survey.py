"""Reads a compiled test file: which properties it has, how each is run, and where each can fail."""

import re
from collections.abc import Sequence
from functools import cached_property

from tui_fuzzer.files import digest
from tui_fuzzer.foundry.build import Build
from tui_fuzzer.harness.model import Harness
from tui_fuzzer.judge.dependence import Dependence, wastes_a_prank
from tui_fuzzer.judge.probes import instrumented
from tui_fuzzer.judge.sites import Site, find_sites
from tui_fuzzer.judge.testable import Defect, Form, Testable, has_rule_modifier
from tui_fuzzer.solidity.abi import AbiFunction
from tui_fuzzer.solidity.ast import Node, span, type_string, walk
from tui_fuzzer.solidity.calls import callee_of, changes_state, is_outward, name_called
from tui_fuzzer.solidity.contract import Contract
from tui_fuzzer.solidity.members import TEST_PREFIXES, members_of, without, without_comments

_HANDLER_CALLS = {"perform", "hasEffect", "canSucceed", "playCalls", "nextCall", "randomCall"}


class Survey:
    def __init__(self, build: Build, path: str, harness: Harness, test_dir: str) -> None:
        self.path = path
        self.build = build
        self.program = program = build.program(path)
        self._harness = harness
        self.test_dir = test_dir
        self.target_files = set(harness.deployment.target.program.sources)
        shared = re.compile(rf"{re.escape(test_dir)}/fuzz/(stand-ins/)?[^/]+|.*/Setup\.sol")
        self.own_files = [
            each
            for each in program.sources
            if each == path
            or (each.startswith(f"{test_dir}/") and not shared.fullmatch(each) and each not in self.target_files)
        ]
        units = (program.units[each] for each in self.own_files)
        code = (node for unit in units for node in walk(unit, "FunctionDefinition", "ModifierDefinition"))
        self._functions = {node["id"]: node for node in code if node.get("body")}

    @cached_property
    def test_contracts(self) -> list[Contract]:
        contracts = self.build.contracts(self.path)
        found = [each for each in contracts if any(map(_is_test, each.members)) or self.inherits_handler(each)]
        inherited = {base for each in found for base in each.node["linearizedBaseContracts"][1:]}
        return [each for each in found if each.kind == "contract" or each.node["id"] not in inherited]

    def inherits_handler(self, contract: Contract) -> bool:
        return any(
            self.program.path_of(base) == self._harness.handler_path for base in self.program.bases(contract.node)
        )

    @cached_property
    def sites(self) -> dict[int, Site]:
        dependence = Dependence(self.program, list(self._functions.values()), self.target_files)
        tests = ((each, node) for each in self.test_contracts for node in each.members if _is_test(node))
        in_tests = {part["id"] for each, node in tests for part in self.program.reachable(node, each.node)}
        found = (
            find_sites(self.program, node, dependence, key in in_tests, self._functions)
            for key, node in self._functions.items()
        )
        return {site.id: site for sites in found for site in sites}

    @cached_property
    def testables(self) -> list[Testable]:
        found: dict[str, Testable] = {}
        for contract in self.test_contracts:
            for node in sorted(filter(_is_test, contract.members), key=span):
                if self.program.implementation(node, contract.node) is node and not _only_gathers(node):
                    name = node["name"] if node["name"] not in found else f"{contract.name}.{node['name']}"
                    name = name if name not in found else f"{name}:{self.program.line_of(node)}"
                    found[name] = self._testable(name, contract, node)
        return list(found.values())

    def handler_function(self, subject: Contract, handler: Contract, abi: AbiFunction) -> Testable | None:
        """A function that a campaign calls is a property too, if anything in it can fail."""
        function = handler.function(abi.signature)
        if not (function and function.node):
            return None
        sites = self._sites_under(self._reach(function.node, handler))
        return Testable(f"{handler.name}.{abi.name}", subject, function.node, abi, "handler", sites)

    def overlay(self) -> dict[str, str]:
        """The test files as they are compiled in the scratch copy."""
        texts = {}
        for path in self.own_files:
            sites = [site for site in self.sites.values() if site.path == path]
            # Forge refuses a whole contract for one `testFail`.
            texts[path] = re.sub(r"\btestFail", "restFail", instrumented(path, self.program.sources[path], sites))
        return texts

    def fingerprint(self, testable: Testable) -> str:
        """Changes with anything that could change its verdict."""
        code = (self.program.text_of(node) for node in self._reach(testable.node, testable.contract))
        return digest(self.context + testable.name + "".join("".join(code).split()))

    @cached_property
    def context(self) -> str:
        """A digest of all the code but the tests in this file."""
        source = self.program.sources[self.path]
        rest = without(source, (member for member in members_of(source) if member.is_test))
        rest = "".join(without_comments(rest).split())
        return digest(repr(sorted({**self.program.sources, self.path: rest}.items())))

    def _testable(self, name: str, contract: Contract, node: Node) -> Testable:
        abi = next((each.abi for each in contract.functions if each.node is node), None)
        reach = self._reach(node, contract)
        sites = self._sites_under(reach)
        calls = [call for part in reach for call in walk(part, "FunctionCall")]
        tried = {each["externalCall"]["id"] for part in reach for each in walk(part, "TryStatement")}
        actions = [call for call in calls if is_outward(call) and changes_state(call) and not self._is_helper(call)]
        is_hidden = all(call["id"] in tried or name_called(call) == "call" for call in actions)
        may_swallow = (
            is_hidden
            and any(site.kind == "success" for site in sites)
            and not any(site.expects_refusal for site in sites)
        )
        form, about = self._form(contract, node)
        defect = _defect(contract, node, abi)
        if form != "plain" and self.inherits_handler(contract) and self._deploys_its_own:
            text = "The random calls go to `target`, so a second deployment would never change. Use `target`."
            defect = defect or Defect(text, "runs")
        # A campaign makes the calls for a stateful property, so the target may be named anywhere in the files.
        scope = reach if form == "plain" else [self.program.units[each] for each in self.own_files]
        touches = any(self._is_target(each) for part in scope for each in walk(part))
        touches = touches or (form != "plain" and self.inherits_handler(contract))
        wastes_prank = any(map(wastes_a_prank, reach))
        return Testable(name, contract, node, abi, form, sites, about, defect, touches, may_swallow, wastes_prank)

    @cached_property
    def _deploys_its_own(self) -> bool:
        created = (type_string(each["typeName"]) for each in walk(self.program.units[self.path], "NewExpression"))
        is_aimed = "targetContract(" in self.program.sources[self.path]
        return f"contract {self._harness.deployment.deployed.name}" in created and not is_aimed

    def _form(self, contract: Contract, node: Node) -> tuple[Form, str]:
        if not node["name"].startswith("test"):
            return "end" if node["name"] == "afterInvariant" else "state", ""
        parameters = node["parameters"]["parameters"]
        takes_a_seed = [type_string(each) for each in parameters] == ["uint256"]
        if not (has_rule_modifier(node) and self.inherits_handler(contract) and takes_a_seed):
            return "plain", ""
        uses = [
            each for each in walk(node["body"], "Identifier") if each["referencedDeclaration"] == parameters[0]["id"]
        ]
        first = walk(next(iter(node["body"]["statements"]), None), "FunctionCall")
        call = next((each for each in first if uses and each["arguments"][:1] == uses), None)
        if call and name_called(call) == "playCalls":
            return "state", ""
        if (
            call
            and name_called(call) == "nextCall"
            and all(each["nodeType"] == "Literal" for each in call["arguments"][1:])
        ):
            return "call", "".join(each["value"] for each in call["arguments"][1:])
        return "plain", ""

    def _reach(self, node: Node, contract: Contract) -> list[Node]:
        """Its code in the test files, through calls to helper contracts too, unless a `try` hides their failures."""
        found, waiting = {}, [node]
        while waiting:
            for part in self.program.reachable(waiting.pop(), contract.node):
                if part["id"] in self._functions and part["id"] not in found:
                    found[part["id"]] = part
                    tried = {each["externalCall"]["id"] for each in walk(part, "TryStatement")}
                    calls = (
                        call for call in walk(part, "FunctionCall") if call["id"] not in tried and self._is_helper(call)
                    )
                    waiting += [self._functions[callee_of(call)["referencedDeclaration"]] for call in calls]
        return list(found.values())

    def _is_helper(self, call: Node) -> bool:
        return callee_of(call).get("referencedDeclaration") in self._functions

    def _sites_under(self, functions: Sequence[Node]) -> tuple[Site, ...]:
        ids = {function["id"] for function in functions}
        return tuple(site for site in self.sites.values() if site.function in ids)

    def _is_target(self, node: Node) -> bool:
        declared = self.program.declaration(node)
        if not declared:
            return False
        deployed = self._harness.deployment.deployed
        if declared["nodeType"] == "FunctionDefinition":
            is_interface = not declared.get("body") and any(f.abi.name == declared["name"] for f in deployed.functions)
            return (
                is_interface
                or declared["name"] in _HANDLER_CALLS
                or self.program.path_of(declared) in self.target_files
            )
        held = self.program.declaration(declared.get("typeName") or {}) or declared
        bases = self.program.bases(held) if held["nodeType"] == "ContractDefinition" else []
        labels = {f"{self.program.path_of(base)}:{base['name']}" for base in bases}
        return bool(labels & {deployed.label, self._harness.deployment.target.label}) or (
            declared.get("name") == "target" and self.program.path_of(declared) not in self.own_files
        )


def _is_test(node: Node) -> bool:
    return (
        node["nodeType"] == "FunctionDefinition" and node["name"].startswith(TEST_PREFIXES) and bool(node.get("body"))
    )


def _only_gathers(node: Node) -> bool:
    """An invariant that just calls other tests, which are judged by themselves."""
    calls = [statement.get("expression") or {} for statement in node["body"]["statements"]]
    is_test_call = (
        each.get("nodeType") == "FunctionCall" and name_called(each).startswith("testFuzz") for each in calls
    )
    return node["name"].startswith("invariant") and bool(calls) and all(is_test_call)


def _defect(contract: Contract, node: Node, abi: AbiFunction | None) -> Defect | None:
    if not abi:
        return Defect("forge runs only public functions. Make it public.", "skips")
    if contract.kind != "contract":
        return Defect(f"forge skips {contract.name} because it is abstract. Make it a plain contract.", "skips")
    if contract.constructor.abi.inputs:
        return Defect(f"forge skips {contract.name} because its constructor takes arguments. Use setUp().", "skips")
    if node["name"].startswith("testFail"):
        return Defect("forge no longer runs testFail. Put vm.expectRevert() before the call that must revert.", "fails")
    if abi.inputs and not node["name"].startswith("test"):
        return Defect("An invariant takes no parameters. Remove them, or name it testFuzz_.", "fails")
    return None
