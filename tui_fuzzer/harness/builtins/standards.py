"""Which token standards a contract implements, and which of their rules it bends on purpose."""

from collections.abc import Iterator
from dataclasses import dataclass

from tui_fuzzer.harness.builtins.confidence import Unchecked
from tui_fuzzer.harness.builtins.documentation import why_cumulative, why_deducts
from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.harness.study.terms import SENDER
from tui_fuzzer.solidity.contract import Function

_TRANSFER = "transfer(address,uint256)"
_TRANSFER_FROM = "transferFrom(address,address,uint256)"
_APPROVE = "approve(address,uint256)"
_OPERATORS = ("setApprovalForAll(address,bool)", "isApprovedForAll(address,address)")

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
        supply, balance = map(self.quantity, ("totalSupply(uint256)", "balanceOf(address,uint256)"))
        return (supply, balance) if self.erc1155 and supply and balance and not self._why_supply_grows else None

    def quantity(self, signature: str) -> Quantity | None:
        return next((each for each in self.study.quantities if each.function.abi.signature == signature), None)

    def is_stored(self, name: str) -> bool:
        """Whether the getter returns what is stored, where a rebasing token would compute it."""
        quantity = next(each for each in self.study.quantities if each.name == name)
        is_assembly = any(self.study.code(quantity.function, "InlineAssembly")) and not quantity.reads
        return bool(quantity.place) or (is_assembly and not self.study.mentions(quantity.function, r"^(self)?balance$"))

    @property
    def transfer_fee(self) -> str:
        """Why a transfer may deliver less than its amount. Empty if nothing shows that."""
        transfer, balance = self._function(_TRANSFER), self.quantity("balanceOf(address)")
        effects = self.study.effects(transfer)
        moves = effects.writes_to(balance.place if balance else None)
        if len(moves) == 2 and moves[0].amount == moves[1].amount and not effects.opaque:
            return ""  # Whatever its comments and names say.
        amounts = {part for write in moves for part in write.amount.parts if part.kind != "argument"}
        rest = [write for write in effects.writes if write not in moves and write.amount in amounts]
        divides = any(node["operator"] == "/" for node in self.study.code(transfer, "BinaryOperation"))
        is_split = len(moves) > 2 or rest or divides or self.study.mentions(transfer, "mulDiv|mulWad")
        return "it splits the amount" if is_split else why_deducts(self.study, transfer)

    @property
    def vault_fee(self) -> str:
        """Why the payer or the receiver may also be given a fee. Empty if nothing shows that."""
        shares = self.quantity("balanceOf(address)")
        for function in map(self._function, _ERC4626):
            effects = self.study.effects(function)
            moves = effects.writes_to(shares.place if shares else None)
            if len(effects.payments) > 1 or len(moves) > 1:
                return f"{function.abi.name} pays more than one account"
            if effects.opaque and (reason := why_deducts(self.study, function)):
                return f"of {function.abi.name}: {reason}"
        return ""

    def unchecked(self) -> Iterator[Unchecked]:
        """What the standards demand and their rules let pass here."""
        exact_transfer = "that a transfer moves exactly its amount"
        if self.erc20 and not self.is_stored("balanceOf"):
            yield Unchecked(exact_transfer, "balanceOf is calculated")
        elif self.erc20 and self.transfer_fee:
            yield Unchecked(exact_transfer, self.transfer_fee)
        if self.erc4626 and self.vault_fee:
            yield Unchecked("that the vault gives no more than it says", self.vault_fee)
        if self.erc1155 and self._why_supply_grows:
            yield Unchecked("that totalSupply equals the sum of balanceOf", self._why_supply_grows)

    @property
    def _why_supply_grows(self) -> str:
        supply = self.quantity("totalSupply(uint256)")
        if not supply:
            return ""
        ever_falls = any(self.study.effects(each).writes_to(supply.place, "lower") for each in self.study.changers)
        return "" if ever_falls else why_cumulative(supply)

    @property
    def transfer_is_unconditional(self) -> bool:
        """No pause, blocklist or limit: only the balance can stop it."""
        effects = self.study.effects(self._function(_TRANSFER))
        balances = next(each for each in self.study.quantities if each.name == "balanceOf").reads
        conditions = effects.conditions
        has_limit = any((part.number or 0) > 0 or part.kind == "time" for c in conditions for part in c.parts)
        is_only_balance = all(condition.places <= balances and condition.number is None for condition in conditions)
        return is_only_balance and not has_limit and not effects.callees and not self.transfer_fee

    def has_privileged_mover(self, signature: str) -> bool:
        """Whether some role may move others' tokens without their approval."""
        effects = self.study.effects(self._function(signature))
        conditions = [*effects.branches, *effects.conditions]
        checks = [part for condition in conditions for part in condition.parts if part.is_operation("==", "!=")]
        is_role = any(
            SENDER in c.operands and any(side.place and not side.operands for side in c.operands) for c in checks
        )
        return is_role or self.study.mentions(self._function(signature), r"(?i)hasRole|trusted|exempt")

    def _has(self, signatures: tuple[str, ...]) -> bool:
        functions = [self.study.contract.function(signature) for signature in signatures]
        return all(f and not (f.abi.name.startswith(("max", "preview")) and f.abi.changes_state) for f in functions)

    def _function(self, signature: str) -> Function:
        function = self.study.contract.function(signature)
        assert function
        return function
