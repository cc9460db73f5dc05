"""Recognises a dependency that one of the ready-made stand-ins can play."""

import re
from dataclasses import dataclass
from functools import cached_property

from tui_fuzzer.harness.deploy.layout import stand_in_source
from tui_fuzzer.harness.deploy.usage import Usage
from tui_fuzzer.harness.model import StandInKind


@dataclass(frozen=True)
class Standard:
    kind: StandInKind
    type: str
    description: str
    signs: str
    """Names of functions that only such a contract has."""
    hint: str

    @cached_property
    def functions(self) -> frozenset[str]:
        source = stand_in_source(self.type)
        source += stand_in_source("FuzzERC20") if "is FuzzERC20" in source else ""
        return frozenset(re.findall(r"(?:function|public(?: immutable)?) (\w+)[(;]", source))


ERC20 = Standard(
    "erc20", "FuzzERC20", "an ERC20 token", "transfer transferFrom approve allowance", "token|asset|usd\\w"
)
WETH = Standard("weth", "FuzzWETH", "wrapped ether", "", "weth")
ERC721 = Standard("erc721", "FuzzERC721", "an ERC721 collection", "ownerOf getApproved", "nft|collection")
ERC4626 = Standard("erc4626", "FuzzERC4626", "an ERC4626 vault", "convertToAssets convertToShares previewRedeem", "")
FEED = Standard("feed", "FuzzFeed", "a price feed", "latestRoundData latestAnswer", "")
STANDARDS = (WETH, ERC4626, ERC721, FEED, ERC20)


def recognise(usage: Usage) -> Standard | None:
    program = usage.flow.program
    owners = [*usage.types, *(program.node(call["scope"]) for call in usage.calls)]
    offered = [member for owner in owners for base in program.bases(owner) for member in base["nodes"]]
    names, called = ({node.get("name", "") for node in nodes} for nodes in (offered, usage.calls))
    wraps = any(node.get("name") == "deposit" and node.get("functionSelector") == "d0e30db0" for node in offered)
    if wraps and called <= WETH.functions and (usage.moved_as_token or names & {"transfer", "withdraw"}):
        return WETH
    if {"asset", "deposit"} <= names and names & {"redeem", "withdraw"}:
        return ERC4626
    selectors = {node.get("functionSelector") for node in offered}
    if "42842e0e" in selectors:  # safeTransferFrom(address,address,uint256)
        return ERC721
    if found := next((standard for standard in STANDARDS if names.intersection(standard.signs.split())), None):
        return found
    if usage.moved_as_token or (called & {"balanceOf", "totalSupply", "mint"} and called <= ERC20.functions):
        return ERC20
    if owners or usage.is_authority:
        return None
    last_words = (re.sub(r"(?i)_*(addr(ess)?(es)?)?_*$", "", name) for name in usage.names)
    ends = [name.lower() for name in last_words]
    return next((s for s in STANDARDS if s.hint and any(re.search(f"({s.hint})s?[ab01]?$", e) for e in ends)), None)
