"""Recognises a dependency that one of the ready-made stand-ins can play."""

import re
from dataclasses import dataclass
from functools import cached_property

from tui_fuzzer.harness.deploy.layout import stand_in_source
from tui_fuzzer.harness.deploy.spelling import elementary, external_members, interface_of
from tui_fuzzer.harness.deploy.usage import Usage
from tui_fuzzer.harness.model import StandInKind
from tui_fuzzer.solidity.ast import Node, Program
from tui_fuzzer.solidity.names import hints, words


@dataclass(frozen=True)
class Standard:
    kind: StandInKind
    type: str
    description: str
    signs: str
    """Signatures that only such a contract has."""
    hint: str = ""

    def covers(self, program: Program, function: Node) -> bool:
        is_variable = re.search(rf"public( immutable)? {re.escape(function['name'])};", self._source)
        return bool(is_variable) or _signature(program, function) in self._signatures

    @cached_property
    def _source(self) -> str:
        source = stand_in_source(self.type)
        return source + (stand_in_source("FuzzERC20") if "is FuzzERC20" in source else "")

    @cached_property
    def _signatures(self) -> set[str]:
        heads = re.findall(r"function (\w+)\(([^)]*)\)", self._source)
        return {f"{name}({','.join(p.split()[0] for p in listed.split(',') if p)})" for name, listed in heads}


ERC20 = Standard(
    "erc20",
    "FuzzERC20",
    "an ERC20 token",
    "transfer(address,uint256) transferFrom(address,address,uint256) approve(address,uint256)",
    "token|asset|usd[ct]",
)
WETH = Standard("weth", "FuzzWETH", "wrapped ether", "", "weth")
ERC721 = Standard(
    "erc721",
    "FuzzERC721",
    "an ERC721 collection",
    "ownerOf(uint256) getApproved(uint256) safeTransferFrom(address,address,uint256)",
    "nft|collection",
)
ERC4626 = Standard(
    "erc4626",
    "FuzzERC4626",
    "an ERC4626 vault",
    "convertToAssets(uint256) convertToShares(uint256) previewRedeem(uint256) redeem(uint256,address,address)"
    " withdraw(uint256,address,address)",
)
FEED = Standard("feed", "FuzzFeed", "a price feed", "latestRoundData() latestAnswer()")
STANDARDS = (WETH, ERC4626, ERC721, FEED, ERC20)


def recognise(usage: Usage) -> Standard | None:
    program = usage.flow.program
    owners = [*usage.types, *(program.node(call["scope"]) for call in usage.calls)]
    offered = {_signature(program, each) for owner in owners for each in external_members(program, owner)}
    called = {_signature(program, call) for call in usage.calls}
    is_token = usage.moved_as_token or bool(offered.intersection(ERC20.signs.split()))
    wraps = "deposit()" in offered and (is_token or "withdraw(uint256)" in offered)
    if wraps and all(WETH.covers(program, call) for call in usage.calls):
        return WETH
    # ERC20 and ERC721 share this selector, so only names can tell them apart.
    named = [*usage.names, *(owner["name"] for owner in owners)]
    if offered == {"transferFrom(address,address,uint256)"} and any(_names_a_collection(name) for name in named):
        return ERC721
    if found := next((standard for standard in STANDARDS if offered.intersection(standard.signs.split())), None):
        return found
    counts = called & {"balanceOf(address)", "totalSupply()", "mint(address,uint256)"}
    if is_token or (counts and all(ERC20.covers(program, call) for call in usage.calls)):
        return ERC20
    return None if owners or usage.is_authority else _by_name(usage)


def _names_a_collection(name: str) -> bool:
    return hints(name, ERC721.hint) or "721" in name or "NFT" in name


def _by_name(usage: Usage) -> Standard | None:
    """`rewardToken` is a token, and `tokenOwner` is not."""
    nouns = ([word for word in words(name) if not re.fullmatch(r"addr\w*|\w", word)] for name in usage.names)
    last = [each[-1] for each in nouns if each]
    return next((each for each in STANDARDS if each.hint and any(hints(word, each.hint) for word in last)), None)


def _signature(program: Program, function: Node) -> str:
    return (
        f"{function['name']}({','.join(elementary(program, each['typeName']) for each in interface_of(function)[0])})"
    )
