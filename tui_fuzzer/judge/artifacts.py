"""Which compiled contract is at each address of a trace."""

import re
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from tui_fuzzer.foundry.scratch import Scratch
from tui_fuzzer.foundry.traces import Frame
from tui_fuzzer.harness.model import Harness
from tui_fuzzer.judge.survey import Survey
from tui_fuzzer.judge.wording import labels_in
from tui_fuzzer.solidity.contract import Contract

# A linked library's address fills a placeholder between these.
_FIXED_CODE = re.compile(r"(?<![0-9a-f$])[0-9a-f]+(?![0-9a-f$])")


@dataclass
class Artifacts:
    scratch: Scratch
    survey: Survey
    harness: Harness

    def created_in(self, trace: Frame) -> dict[str, Contract]:
        """By address. Creation code is its artifact's, then the arguments."""
        creations = {
            each.address: each.data.hex() for each in trace.walk() if each.kind.startswith("CREATE") and each.success
        }
        return {
            address: contract
            for contract, pieces in self._creation_codes.items()
            for address, code in creations.items()
            if pieces and all(code.startswith(text, start) for start, text in pieces)
        }

    def targets_in(self, trace: Frame) -> set[str]:
        """Where the target is deployed, and any proxy in front of that."""
        target = self.harness.deployment.target
        wanted = {target.label, self.harness.deployment.deployed.label}
        found = {address for address, label in labels_in(trace).items() if label == target.name}
        for address, contract in self.created_in(trace).items():
            program = contract.program
            if wanted & {f"{program.path_of(base)}:{base['name']}" for base in program.bases(contract.node)}:
                found.add(address)
        proxies = (
            frame.address
            for frame in trace.walk()
            if any(child.kind == "DELEGATECALL" and child.address in found for child in frame.children)
        )
        return found | set(proxies)

    @cached_property
    def _creation_codes(self) -> dict[Contract, list[tuple[int, str]]]:
        contracts = [each for path in self.survey.program.sources for each in self.survey.build.contracts(path)]
        # A target for an older compiler is deployed from its artifact, and not imported.
        if self.harness.deployment.target.path not in self.survey.program.sources:
            contracts.append(self.harness.deployment.target)
        codes, tests = {}, {each.label for each in self.survey.test_contracts}
        for contract in contracts:
            if contract.kind == "contract" and contract.label not in tests:
                with suppress(KeyError):
                    code = self.scratch.artifact(contract.path, contract.name)["bytecode"]["object"].removeprefix("0x")
                    codes[contract] = [(piece.start(), piece[0]) for piece in _FIXED_CODE.finditer(code)]
        return codes
