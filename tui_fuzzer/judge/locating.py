"""The line at which a call reverts, from the instructions that it ran and solc's source map."""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from eth_abi.abi import decode

from tui_fuzzer.foundry.traces import CHEATCODES, Frame, hex_bytes
from tui_fuzzer.judge.artifacts import Artifacts
from tui_fuzzer.judge.campaign import Revert
from tui_fuzzer.judge.driver import Driver
from tui_fuzzer.solidity.abi import selector_of
from tui_fuzzer.solidity.contract import Contract
from tui_fuzzer.solidity.source_map import Origin, instruction_offsets, origins
from tui_fuzzer.solidity.syntax import line_at

_RECORDING = selector_of("stopAndReturnDebugTraceRecording()")
_INSTRUCTIONS = "(uint256[],bytes,uint8,uint64,bool,address)[]"
_JUMP, _JUMPI = 0x56, 0x57
_LIBRARY_PLACEHOLDER = re.compile(r"__.{36}__")
# Code that the compiler adds is put down to the whole contract.
_WHOLE_CONTRACT = re.compile(rb"(abstract|contract|library)\s")


@dataclass(frozen=True, order=True)
class Place:
    file: str
    line: int


@dataclass(frozen=True)
class _Instruction:
    opcode: int
    inputs: Sequence[int]


@dataclass
class Locator:
    driver: Driver
    artifacts: Artifacts
    _codes: dict[Contract, "_Code"] = field(default_factory=dict)

    def places(self, reverts: Sequence[Revert]) -> list[Place | None]:
        traces = self.driver.record([each.steps for each in reverts])
        return [self._place(trace, each.output) if trace else None for each, trace in zip(reverts, traces, strict=True)]

    def _place(self, trace: Frame, output: bytes) -> Place | None:
        """The innermost that is in the project. Inside one of our stand-ins, that is the call to it."""
        if len(trace.children) < 2:
            return None
        *_, call, recording = trace.children
        is_recorded = recording.address == CHEATCODES and recording.data == _RECORDING and recording.success
        if not is_recorded or call.success or call.output[:4] != output[:4]:
            return None
        chain, origin = [call], call.revert_origin()
        while chain[-1] is not origin:
            chain.append(chain[-1].children[-1])
        created = self.artifacts.created_in(trace)
        for frame, instructions in reversed(list(zip(chain, _last_call_at_each_depth(recording), strict=False))):
            contract = created.get(frame.address)
            code = self._code(contract) if contract else None
            place = code.place_of_revert(instructions) if code else None
            if place and place.file not in self.artifacts.harness.files:
                return place
        return None

    def _code(self, contract: Contract) -> "_Code | None":
        """None if forge kept no record of the files that its source map means."""
        if contract not in self._codes:
            with suppress(KeyError, FileNotFoundError):
                self._codes[contract] = _Code(self.artifacts, contract)
        return self._codes.get(contract)


def _last_call_at_each_depth(recording: Frame) -> list[list[_Instruction]]:
    """The outermost first, without the driver's own instructions."""
    calls: dict[int, list[_Instruction]] = {}
    previous = 0
    for inputs, _, opcode, depth, _, _ in decode([_INSTRUCTIONS], recording.output)[0]:
        if depth > previous or depth not in calls:
            calls[depth] = []
        calls[depth].append(_Instruction(opcode, inputs))
        previous = depth
    return [calls[depth] for depth in sorted(calls) if depth > previous]


class _Code:
    def __init__(self, artifacts: Artifacts, contract: Contract) -> None:
        deployed = artifacts.scratch.artifact(contract.path, contract.name)["deployedBytecode"]
        code = hex_bytes(_LIBRARY_PLACEHOLDER.sub("00" * 20, deployed["object"]))
        self._numbers = {offset: number for number, offset in enumerate(instruction_offsets(code))}
        self._opcodes = [code[offset] for offset in self._numbers]
        self._origins = list(origins(deployed.get("sourceMap", "")))
        self._paths = artifacts.scratch.source_paths(contract.path, contract.name)
        sources = contract.program.sources
        # Forge gives solc each file with Unix line ends.
        self._texts = {
            number: sources[path].replace("\r\n", "\n").encode()
            for number, path in self._paths.items()
            if path in sources
        }

    def place_of_revert(self, instructions: Sequence[_Instruction]) -> Place | None:
        """The optimizer lets guards share their reverting code, so the branch that led there is the surer sign."""
        ran = self._followed(instructions)
        branch = max((index for index, number in enumerate(ran) if self._opcodes[number] == _JUMPI), default=0)
        before, after = self._written(ran[: branch + 1]), self._written(ran[branch + 1 :])
        if not before:
            return None
        origin = [before[-1], *(each for each in after if before[-1].contains(each))][-1]
        return Place(self._paths[origin.file], line_at(self._texts[origin.file].decode(), origin.start))

    def _followed(self, instructions: Sequence[_Instruction]) -> list[int]:
        """The number of each instruction, which forge does not record. Empty if this is not the code that ran."""
        ran, number = [], 0
        for each in instructions:
            if number >= len(self._origins) or self._opcodes[number] != each.opcode:
                return []
            ran.append(number)
            jumps = each.opcode == _JUMP or (each.opcode == _JUMPI and each.inputs[1])
            number = self._numbers.get(each.inputs[0], len(self._origins)) if jumps else number + 1
        return ran

    def _written(self, numbers: Sequence[int]) -> list[Origin]:
        found = (self._origins[number] for number in numbers)
        return [
            each
            for each in found
            if each.file in self._texts and not _WHOLE_CONTRACT.match(self._texts[each.file], each.start)
        ]
