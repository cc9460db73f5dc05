"""What a campaign may call: the generated handler's actions, or whatever the test aims forge at."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

from eth_abi.abi import decode, encode
from eth_abi.grammar import TupleType, parse

from tui_fuzzer.harness.model import Harness
from tui_fuzzer.judge.artifacts import Artifacts
from tui_fuzzer.judge.driver import Driver
from tui_fuzzer.judge.steps import SUBJECT, Step, types_in
from tui_fuzzer.judge.survey import Survey
from tui_fuzzer.judge.wording import PLAIN_ACCOUNTS
from tui_fuzzer.solidity.abi import AbiFunction, selector_of
from tui_fuzzer.solidity.contract import Contract
from tui_fuzzer.solidity.members import TEST_PREFIXES, without_comments

_QUESTIONS = {
    "actionSignatures()": "string[]",
    "targetContracts()": "address[]",
    "excludeContracts()": "address[]",
    "targetSenders()": "address[]",
    "targetSelectors()": "(address,bytes4[])[]",
    "excludeSelectors()": "(address,bytes4[])[]",
}
_KINDS = {"uint": 0, "bool": 0, "address": 1, "int": 2, "bytes": 3}
_MARK = 0x5EED << 200


@dataclass(frozen=True)
class Foreign:
    """A function that the test itself has a campaign call."""

    address: str
    contract: Contract
    abi: AbiFunction


@dataclass(frozen=True)
class Actions:
    picked: tuple[str, ...] = ()
    foreign: tuple[Foreign, ...] = ()
    senders: tuple[str, ...] = tuple(PLAIN_ACCOUNTS)
    handlers: frozenset[str] = field(default_factory=frozenset)
    """The addresses of contracts that the test files declare, mocks aside."""

    @property
    def signatures(self) -> list[str]:
        return [*self.picked, *(each.abi.signature for each in self.foreign)]


def discover(driver: Driver, survey: Survey, contract: Contract, harness: Harness) -> Actions:
    """Ask the deployed test what forge would ask it."""
    aims = r"\b(target|exclude)(Contract|Selector|Sender)\("
    if survey.inherits_handler(contract) and not re.search(aims, survey.program.sources[survey.path]):
        source = "\n".join(without_comments(survey.program.sources[path]) for path in harness.handler_paths)
        signatures = re.findall(r'^\s*addAction\(\s*"([^"]+)"', source, re.MULTILINE)
        if len(signatures) == len(re.findall(r"\baddAction\(", source)) and not re.search(aims, source):
            return Actions(tuple(dict.fromkeys(signatures)))
    (replay,) = driver.replay([[Step.on_subject(signature) for signature in _QUESTIONS]], traced=True)
    if not (replay.deployed and replay.trace):
        return Actions()
    frames = {frame.data: frame for frame in replay.trace.children if frame.address == SUBJECT and frame.success}
    answers = {
        signature: decode([kind], frame.output)[0]
        if (frame := frames.get(selector_of(signature))) and frame.output
        else ()
        for signature, kind in _QUESTIONS.items()
    }
    created = {SUBJECT: contract, **Artifacts(driver.scratch, survey, harness).created_in(replay.trace)}
    foreign = tuple(_aimed_at(answers, created))
    drives_others = {
        each.address for each in foreign if each.contract.path in survey.own_files and _calls_out(each.contract)
    }
    senders = tuple(each.lower() for each in answers["targetSenders()"]) or Actions.senders
    return Actions(tuple(dict.fromkeys(answers["actionSignatures()"])), foreign, senders, frozenset(drives_others))


def _calls_out(contract: Contract) -> bool:
    """A handler holds other contracts, where a mock token or a subclass of the target has a life of its own."""
    is_derived = any(
        contract.program.path_of(base) != contract.path
        and not re.search("Test|Base|Std|Fuzz|Handler|Setup|Common", base["name"])
        for base in contract.program.bases(contract.node)
    )
    return not is_derived and not contract.function("balanceOf(address)")


def _aimed_at(answers: Mapping[str, Any], created: Mapping[str, Contract]) -> Iterator[Foreign]:
    chosen: dict[str, set[bytes]] = {}
    for address, selectors in answers["targetSelectors()"]:
        chosen.setdefault(address.lower(), set()).update(selectors)
    excluded = {(address.lower(), each) for address, selectors in answers["excludeSelectors()"] for each in selectors}
    named = [each.lower() for each in answers["targetContracts()"]] or [each for each in created if each != SUBJECT]
    for address in dict.fromkeys([*named, *chosen]):
        if address in created and address not in map(str.lower, answers["excludeContracts()"]):
            for abi in (function.abi for function in created[address].functions if function.abi.changes_state):
                is_own = address == SUBJECT and abi.name.startswith((*TEST_PREFIXES, "setUp", "randomCall"))
                is_wanted = (
                    abi.selector in chosen.get(address, {abi.selector}) and (address, abi.selector) not in excluded
                )
                if is_wanted and not is_own and abi.name != "failed":
                    yield Foreign(address, created[address], abi)


def template(abi: AbiFunction) -> tuple[bytes, list[int]]:
    """Calldata with one element in each array, and which of its words the driver is to fill at random."""
    kinds: list[tuple[int, int]] = []

    def marked(abi_type: Any) -> tuple[str, object]:
        """Each scalar is encoded as a numbered mark, which shows where it lands."""
        if abi_type.arrlist:
            elements = [marked(abi_type.item_type) for _ in range(next(iter(abi_type.arrlist[-1]), 1))]
            return f"{elements[0][0]}[{''.join(map(str, abi_type.arrlist[-1]))}]", [value for _, value in elements]
        if isinstance(abi_type, TupleType):
            members = [marked(each) for each in abi_type.components]
            return f"({','.join(kind for kind, _ in members)})", [value for _, value in members]
        if abi_type.is_dynamic:
            return "bytes", b""
        width = {"bool": 1, "address": 160, "bytes": 8 * (abi_type.sub or 0)}.get(abi_type.base, abi_type.sub or 8)
        kinds.append((_KINDS.get(abi_type.base, 0), width))
        return "uint256", _MARK + len(kinds) - 1

    members = [marked(parse(each)) for each in types_in(abi.signature)]
    data = encode([kind for kind, _ in members], [value for _, value in members])
    words = (int.from_bytes(data[start : start + 32]) - _MARK for start in range(0, len(data), 32))
    slots = [index << 16 | kinds[word][0] << 9 | kinds[word][1] for index, word in enumerate(words) if word >= 0]
    return abi.selector + data, slots


def filled(abi: AbiFunction, number: int) -> bytes:
    """Calldata with as much of `number` as fits in each scalar, and an ordinary account for each address."""
    data, slots = template(abi)
    words = bytearray(data[4:])
    for slot in slots:
        index, kind, bits = slot >> 16, slot >> 9 & 127, slot & 511
        fitted = number % 2**bits
        by_kind = {
            _KINDS["address"]: int(Actions.senders[0], 16),
            _KINDS["int"]: fitted % 2 ** (bits - 1),
            _KINDS["bytes"]: fitted << 256 - bits,
        }
        words[32 * index : 32 * index + 32] = by_kind.get(kind, fitted).to_bytes(32)
    return abi.selector + bytes(words)
