"""Which token standards a contract implements, and which of their rules it bends on purpose."""

import re
from dataclasses import dataclass

from tui_fuzzer.harness.builtins.documentation import is_cumulative, is_open
from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.harness.study.terms import SENDER
from tui_fuzzer.solidity.contract import Function

_TRANSFER = "transfer(address,uint256)"
_TRANSFER_FROM = "transferFrom(address,address,uint256)"
_APPROVE = "approve(address,uint256)"
_OPERATORS = ("setApprovalForAll(address,bool)", "isApprovedForAll(address,address)")
_FEE = r"(?i)fee|tax|levy|burn_?(rate|bps)"

_ERC20 = ("totalSupply()", "balanceOf(address)", "allowance(address,address)", _TRANSFER, _TRANSFER_FROM, _APPROVE)
_ERC721 = ("balanceOf(address)", "ownerOf(uint256)", "getApproved(uint256)", _TRANSFER_FROM, _APPROVE, *_OPERATORS)
_ERC1155 = ("balanceOf(address,uint256)", "safeTransferFrom(address,address,uint256,uint256,bytes)", *_OPERATORS)
_ERC4626 = (
    *(f"preview{verb}(uint256)" for verb in ("Deposit", "Mint", "Withdraw", "Redeem")),
    *(f"max{verb}(address)" for verb in ("Deposit", "Mint", "Withdraw", "Redeem")),
    *("asset()", "totalAssets()", "convertToShares(uint256)", "convertToAssets(uint256)"),
    *("deposit(uint256,address)", "mint(uint256,address)"),
    *("withdraw(uint256,address,address)", "redeem(uint256,address,address)"),
)


@dataclass(frozen=True)
class Standards:
    study: Study

    @property
    def erc20(self) -> bool:
        return self._has(_ERC20)

    @property
    def erc721(self) -> bool:
        return self._has(_ERC721)

    @property
    def erc1155(self) -> bool:
        return self._has(_ERC1155)

    @property
    def erc4626(self) -> bool:
        return self.erc20 and self._has(_ERC4626)

    @property
    def functions(self) -> set[str]:
        """The functions whose effects the standards' own rules check."""
        found = [(self.erc20, _ERC20), (self.erc721, _ERC721), (self.erc1155, _ERC1155), (self.erc4626, _ERC4626)]
        return {signature for applies, signatures in found if applies for signature in signatures}

    @property
    def supply_by_id(self) -> tuple[Quantity, Quantity] | None:
        """The supply and the balances of a multi-token that keeps a supply for each id."""
        supply, balance = map(self.study.contract.function, ("totalSupply(uint256)", "balanceOf(address,uint256)"))
        if not (self.erc1155 and supply and balance):
            return None
        found = [next((q for q in self.study.quantities if q.function is each), None) for each in (supply, balance)]
        return (found[0], found[1]) if found[0] and found[1] and not is_cumulative(found[0]) else None

    def is_stored(self, name: str) -> bool:
        """Whether the getter returns what is stored, where a rebasing token would compute it."""
        quantity = next(each for each in self.study.quantities if each.name == name)
        is_assembly = any(self.study.code(quantity.function, "InlineAssembly")) and not quantity.reads
        return bool(quantity.place) or (is_assembly and not self.study.mentions(quantity.function, r"^(self)?balance$"))

    @property
    def transfer_has_fee(self) -> bool:
        transfer = self._function(_TRANSFER)
        takes_a_share = any(node["operator"] == "/" for node in self.study.code(transfer, "BinaryOperation"))
        is_said = bool(re.search(r"(?<!no )\b(fee|tax|burn)", transfer.doc))
        return takes_a_share or is_said or self.study.mentions(transfer, f"{_FEE}|mulDiv|mulWad")

    @property
    def vault_has_fee(self) -> bool:
        functions = [self._function(signature) for signature in _ERC4626]
        pays_others = any(len(each.sends + each.takes) > 1 for each in map(self.study.effects, functions))
        return pays_others or any(self.study.mentions(function, _FEE) for function in functions)

    @property
    def transfer_is_unconditional(self) -> bool:
        """No pause, blocklist or limit: only the balance can stop it."""
        effects = self.study.effects(self._function(_TRANSFER))
        balances = next(each for each in self.study.quantities if each.name == "balanceOf").reads
        conditions = [guard.condition for guard in effects.guards]
        has_limit = any((part.number or 0) > 0 or part.kind == "time" for c in conditions for part in c.parts)
        is_only_balance = all(condition.places <= balances and condition.number is None for condition in conditions)
        return is_only_balance and not has_limit and not effects.callees and not self.transfer_has_fee

    def has_privileged_mover(self, signature: str) -> bool:
        """Whether some role may move others' tokens without their approval."""
        effects = self.study.effects(self._function(signature))
        conditions = [*effects.branches, *(guard.condition for guard in effects.guards)]
        checks = [part for condition in conditions for part in condition.parts if part.is_operation("==", "!=")]
        is_role = any(
            SENDER in c.operands and any(side.place and not side.operands for side in c.operands) for c in checks
        )
        return is_role or self.study.mentions(self._function(signature), r"(?i)hasRole|trusted|exempt")

    @property
    def open_to_others(self) -> list[Function]:
        """Functions with which anyone may, by design, touch another's balance."""
        return [f for f in self.study.changers if is_open(f) and f.abi.inputs and f.abi.signature not in self.functions]

    def _has(self, signatures: tuple[str, ...]) -> bool:
        functions = [self.study.contract.function(signature) for signature in signatures]
        return all(f and not (f.abi.name.startswith(("max", "preview")) and f.abi.changes_state) for f in functions)

    def _function(self, signature: str) -> Function:
        function = self.study.contract.function(signature)
        assert function
        return function
