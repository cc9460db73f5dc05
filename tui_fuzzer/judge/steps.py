"""One call in a sequence, with its arguments decoded so that they can be shrunk and shown."""

import re
from dataclasses import dataclass
from typing import Any, Literal

from eth_abi.abi import decode, encode
from eth_abi.exceptions import DecodingError
from eth_abi.grammar import parse

from tui_fuzzer.solidity.abi import AbiFunction, selector_of

SUBJECT = "0x7fa9385be102ac3eac297483dd6233d62b3e1496"
"""Where forge deploys a test contract."""
SENDER = "0x1804c8ab1f12e6bbf3894d4083f33e07309d1f38"
NOBODY = "0x" + "00" * 20

_CALL = "(address,uint256,string,bytes,bytes)"
_WRAPPERS: dict[bytes, Literal["perform", "plan"]] = {
    selector_of(f"perform({_CALL})"): "perform",
    selector_of(f"plan({_CALL})"): "plan",
}
RawStep = tuple[str, str, bytes]


def types_in(signature: str) -> list[str]:
    inside = signature[signature.index("(") :]
    return [] if inside == "()" else [each.to_type_str() for each in parse(inside).components]


def decoded(signature: str, data: bytes) -> tuple[Any, ...] | None:
    try:
        return decode(types_in(signature), data, strict=False)
    except (DecodingError, OverflowError, UnicodeDecodeError):
        return None


@dataclass(frozen=True)
class Step:
    way: Literal["direct", "perform", "plan", "check"]
    """It goes straight to `to`; the generated handler makes it, or keeps it for a rule; or it checks a property."""
    caller: str
    to: str
    signature: str
    arguments: tuple[Any, ...] = ()
    ether: int = 0
    reentry: bytes = b""

    @classmethod
    def on_subject(cls, signature: str, *arguments: object) -> "Step":
        return cls("direct", SENDER, SUBJECT, signature, arguments)

    @classmethod
    def checking(cls, abi: AbiFunction) -> "Step":
        """A rule's seed of zero adds no calls of its own."""
        return cls("check", SENDER, SUBJECT, abi.signature, (0,) * len(abi.inputs))

    @classmethod
    def from_raw(cls, raw: RawStep, signatures: dict[bytes, str]) -> "Step":
        sender, to, data = raw
        if way := _WRAPPERS.get(data[:4]):
            ((caller, ether, signature, arguments, reentry),) = decode([_CALL], data[4:])
            return cls(
                way,
                caller.lower(),
                to.lower(),
                signature,
                _lowered(decoded(signature, arguments) or ()),
                ether,
                reentry,
            )
        signature = signatures[data[:4]]
        return cls("direct", sender.lower(), to.lower(), signature, _lowered(decoded(signature, data[4:]) or ()))

    @property
    def encoded_arguments(self) -> bytes:
        return encode(types_in(self.signature), self.arguments)

    def raw(self) -> RawStep:
        if self.way in ("direct", "check"):
            return self.caller, self.to, selector_of(self.signature) + self.encoded_arguments
        call = encode([_CALL], [(self.caller, self.ether, self.signature, self.encoded_arguments, self.reentry)])
        return SENDER, self.to, selector_of(f"{self.way}({_CALL})") + call


def is_address(value: object) -> bool:
    return isinstance(value, str) and bool(re.fullmatch(r"0x[0-9a-fA-F]{40}", value))


def _lowered(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_lowered, value))
    return value.lower() if is_address(value) else value
