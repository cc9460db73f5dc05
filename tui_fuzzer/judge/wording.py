"""Accounts, amounts, calls and reverts, as people read them."""

from functools import cached_property

from tui_fuzzer.foundry.build import Build
from tui_fuzzer.foundry.traces import CHEATCODES, Frame
from tui_fuzzer.judge.steps import NOBODY, SENDER, SUBJECT, decoded, is_address
from tui_fuzzer.solidity.abi import AbiFunction, selector_of
from tui_fuzzer.text import counted, one_line, shorten

PLAIN_ACCOUNTS = {f"0x{number:040x}": f"0x{number:X}" for number in (0xA11CE, 0xB0B0B, 0xCA401)}

_LABEL = "label(address,string)"
_PANICS = {
    1: "assert",
    0x11: "overflow or underflow",
    0x12: "division by zero",
    0x21: "no such enum value",
    0x32: "index out of bounds",
}
_UNITS = (("day", 86_400), ("hour", 3_600), ("minute", 60), ("second", 1))


class Catalogue:
    """Every function and error in a build, by selector."""

    def __init__(self, build: Build) -> None:
        self._build = build

    @cached_property
    def entries(self) -> dict[bytes, AbiFunction]:
        files = (file for analysis in self._build.analyses for file in analysis.output.get("contracts", {}).values())
        abis = (entry for file in files for contract in file.values() for entry in contract["abi"])
        found = {
            each.signature: each
            for each in (AbiFunction.from_abi(e) for e in abis if e["type"] in ("function", "error"))
        }
        return {each.selector: each for each in found.values()}


class Names:
    """What the accounts in one trace are called."""

    def __init__(self, catalogue: Catalogue, trace: Frame | None) -> None:
        self._entries = catalogue.entries
        self.labels = labels_in(trace) if trace else {}

    def account(self, address: str, is_called: bool = True) -> str:
        known = {
            SUBJECT: "the test",
            SENDER: "the default sender",
            NOBODY: "address(0)",
            **PLAIN_ACCOUNTS,
            **self.labels,
        }
        return known.get(address) or ("the contract" if is_called else f"{address[:6]}…{address[-4:]}")

    def function(self, data: bytes) -> str:
        entry = self._entries.get(data[:4])
        return entry.name if entry else f"0x{data[:4].hex()}" if data else "receive"

    def entry(self, data: bytes) -> AbiFunction | None:
        return self._entries.get(data[:4])

    def is_calculation(self, data: bytes) -> bool:
        entry = self._entries.get(data[:4])
        return bool(entry and entry.mutability == "pure")

    def call(self, data: bytes) -> str:
        entry = self._entries.get(data[:4])
        values = decoded(entry.signature, data[4:]) if entry else None
        return f"{self.function(data)}({', '.join(map(self.value, values or ()))})"

    def result(self, frame: Frame) -> str:
        entry = self._entries.get(frame.data[:4])
        values = decoded(f"({','.join(each.type for each in entry.outputs)})", frame.output) if entry else None
        return ", ".join(self.value(value) for value in values or ())

    def knows(self, data: bytes) -> bool:
        return data[:4] in self._entries

    def value(self, value: object) -> str:
        if isinstance(value, bool):
            return str(value).lower()
        if isinstance(value, int):
            return amount(value)
        if isinstance(value, tuple):
            return f"[{', '.join(map(self.value, value))}]"
        if isinstance(value, bytes):
            return shorten(f"0x{value.hex().lstrip('0') or '0'}" if value else '""', 20)
        return self.account(str(value).lower(), is_called=False) if is_address(value) else f'"{self.sentence(value)}"'

    def sentence(self, text: object) -> str:
        return shorten(one_line(str(text)), 160).rstrip(".")


def labels_in(trace: Frame) -> dict[str, str]:
    labels = {}
    for frame in trace.walk():
        is_label = frame.address == CHEATCODES and frame.data[:4] == selector_of(_LABEL)
        if is_label and (values := decoded(_LABEL, frame.data[4:])):
            labels[values[0].lower()] = shorten(one_line(values[1]), 40)
    return labels


def amount(number: int) -> str:
    """Exact, and short where it can be: 2.5e18, 2^96 + 1, 1,024."""
    if number < 0:
        return f"-{amount(-number)}"
    if number == 2**256 - 1:
        return "max"
    power = (number + 2).bit_length() - 1
    if power >= 32 and abs(offset := number - 2**power) <= 2:
        return f"2^{power}" + (f" {'+' if offset > 0 else '-'} {abs(offset)}" if offset else "")
    digits = str(number).rstrip("0")
    if number < 10**7 or len(digits) > 6:
        return f"{number:,}"
    exponent = 18 if 10**15 <= number < 10**24 else len(str(number)) - 1
    whole, fraction = divmod(number, 10**exponent)
    return f"{f'{whole}.{fraction:0{exponent}}'.rstrip('0').rstrip('.')}e{exponent}"


def ether(wei: int) -> str:
    return amount(wei).replace("e18", " ether") if amount(wei).endswith("e18") else f"{amount(wei)} wei"


def duration(seconds: int) -> str:
    unit, size = next((unit, size) for unit, size in _UNITS if seconds % size == 0)
    return counted(seconds // size, unit)


def revert_reason(output: bytes, names: Names) -> str:
    if not output:
        return "no reason given"
    if output[:4] in map(selector_of, ("Error(string)", "CheatcodeError(string)")):
        return names.sentence((decoded("(string)", output[4:]) or [""])[0])
    if output[:4] == selector_of("Panic(uint256)"):
        return f"panic: {_PANICS.get(int.from_bytes(output[4:]), 'unknown')}"
    if names.knows(output):
        return names.call(output)
    # Some of forge's own errors are a string with no selector.
    if len(output) % 32 == 0 and (text := decoded("(string)", output)):
        return names.sentence(text[0])
    return names.sentence(output.decode()) if output.isascii() else f"error 0x{output[:4].hex()}"
