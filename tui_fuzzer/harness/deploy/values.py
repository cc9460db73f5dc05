"""Likely values for arguments that are not contracts, the likeliest first."""

from collections.abc import Iterable

from tui_fuzzer.harness.deploy.choices import Choice
from tui_fuzzer.harness.deploy.rehearsal import DEPLOYER, NOW
from tui_fuzzer.harness.deploy.usage import Usage
from tui_fuzzer.solidity.constants import integer_range
from tui_fuzzer.solidity.names import hints
from tui_fuzzer.solidity.numbers import scientific
from tui_fuzzer.text import as_string_literal

_DAY = 86_400
_ACCOUNTS = ("admin", "alice", "bob", "carol")
_PAYEE = "treasury|beneficiary|beneficiarie|recipient|payee|receiver|collector|wallet|fee|to|holder|account|sink"
_ROLE = "owner|admin|manager|governor|governance|guardian|operator|setter|authority|controller|signer"
_DURATION = "duration|delay|period|interval|window|cooldown|timeout|lockup|epoch|second|age|heartbeat|ttl|term|grace"
_FRACTION = "bp|bip|basis|fee|percent|percentage|pct|ratio|ltv|share|weight|tax|penalty|royalty|commission|discount"
_COMMON = (1, 2, 0, 100, 10_000, 10**6, 10**18, 10**24, _DAY, 365 * _DAY, NOW + _DAY, NOW + 365 * _DAY)


def is_payee(usage: Usage) -> bool:
    return usage.hints(_PAYEE) and not (usage.hints(_ROLE) or usage.is_authority or usage.is_minted_to)


def accounts(usage: Usage, index: int | None) -> list[Choice]:
    """`index` is its place in an array, whose elements should differ."""
    payee = is_payee(usage)
    first = (3 * payee if index is None else index + payee) % len(_ACCOUNTS)
    why = "an account that is paid" if payee else "an account that holds a role"
    ordered = [*range(first, len(_ACCOUNTS)), *range(first)]
    return [*(Choice(_ACCOUNTS[n], DEPLOYER + n, why) for n in ordered), Choice("address(0)", 0, "nobody")]


def numbers(usage: Usage, type_name: str) -> list[Choice]:
    likely, why = _likely_numbers(usage)
    guesses = [*fitting(likely, type_name, why), *fitting((10**18, 10**6, 100, 10), type_name, "an ordinary amount")]
    others = fitting((number for number in _COMMON if number != guesses[0].value), type_name, "found by trying")
    return [guesses[0], *others]


def fitting(values: Iterable[int], type_name: str, why: str, *, as_time: bool = False) -> list[Choice]:
    allowed = integer_range(type_name) or range(0)
    timed = as_time or why == "a duration"
    return [Choice(_written(value, timed), value, why) for value in dict.fromkeys(values) if value in allowed]


def _likely_numbers(usage: Usage) -> tuple[list[int], str]:
    scale, lowest = usage.denominator, usage.hints("min|minimum")
    if usage.hints("decimal"):
        return [18], "the usual decimals"
    if usage.hints("block") and not usage.hints("per"):
        return [100 if usage.hints("end|last|until") else 1], "a number of blocks"
    if not usage.is_duration and (usage.is_instant or not usage.hints(_DURATION)):
        if usage.hints("start|begin|opening|open|launch|genesis"):
            return [NOW], "it starts now"
        if usage.is_instant or usage.hints("end|deadline|expiry|expiration|closing|maturity|timestamp|until|at"):
            return [NOW + (7 if usage.hints("cliff") else 30) * _DAY], "a time to come"
    if usage.is_duration or (usage.hints(f"{_DURATION}|cliff|time") and not usage.hints("per|rate|price|reward")):
        return [_DAY if lowest or usage.hints("cliff|delay|cooldown") else 7 * _DAY], "a duration"
    if usage.hints(_FRACTION) or (scale and scale <= 10**6 and not usage.hints("price|amount")):
        whole = scale or (100 if usage.hints("percent|percentage|pct") else 10_000)
        part = whole // 2 if usage.hints("ltv|ratio|threshold|factor|quorum") else whole // 100
        return [part], f"a part of {whole:,}"
    if usage.hints("required|quorum|confirmation|approval|signature|count|threshold"):
        return [2], "a small count"
    if usage.hints("cap|max|maximum|limit|supply|ceiling") and not lowest:
        collection = usage.flow.contract.function("ownerOf(uint256)")
        return [100] if collection else [10**27, 10**18, 10**9, 10_000, 100], "a roomy limit"
    return ([10**15], "a small amount") if lowest or usage.hints("rate") else ([], "")


def _written(value: int, timed: bool) -> str:
    if abs(value - NOW) <= 3_650 * _DAY:
        offset = f" {'+' if value > NOW else '-'} {_written(abs(value - NOW), True)}" if value != NOW else ""
        return f"block.timestamp{offset}"
    for unit, seconds in (("days", _DAY), ("hours", 3_600), ("minutes", 60)):
        if timed and value and value % seconds == 0:
            return f"{value // seconds} {unit}"
    return f"{value:_}" if abs(value) >= 10_000 and scientific(value) == str(value) else scientific(value)


def others(name: str, type_name: str, contract_name: str) -> list[Choice]:
    """For text, bytes and flags."""
    if type_name == "bool":
        flags = [Choice("true", 1, "switched on"), Choice("false", 0, "switched off")]
        return flags[::-1] if hints(name, "paused|locked|frozen|disabled|closed|stopped|restricted") else flags
    if type_name == "string":
        known = {"symbol|ticker": "FUZZ", "version": "1", "uri|url": "ipfs://fuzz/"}
        text = next((text for pattern, text in known.items() if hints(name, pattern)), contract_name[:31])
        return [Choice(as_string_literal(text), len(text), "any text")]
    if type_name == "bytes":
        return [Choice('""', 0, "no data"), Choice("abi.encode(admin)", 32, "some data")]
    hashed = f"keccak256({as_string_literal(name)})"
    anything = Choice(hashed if type_name == "bytes32" else f"{type_name}({hashed})", None, "any value")
    return [anything, Choice(f"{type_name}(0)", 0, "no value")]
