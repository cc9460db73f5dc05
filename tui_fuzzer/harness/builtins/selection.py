"""Which built-in properties suit one contract."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from tui_fuzzer.harness.builtins.access import find_restrictions
from tui_fuzzer.harness.builtins.books import Bookkeeper
from tui_fuzzer.harness.builtins.calculations import find_quotients, find_rounding_pairs
from tui_fuzzer.harness.builtins.confidence import Exemption, Unchecked, exempted
from tui_fuzzer.harness.builtins.payouts import find_payouts, prices_of, takers_by_design, why_profits
from tui_fuzzer.harness.builtins.solvency import find_debts
from tui_fuzzer.harness.builtins.standards import Standards
from tui_fuzzer.harness.builtins.sums import find_sums
from tui_fuzzer.harness.builtins.withdrawals import find_redemptions, find_withdrawals
from tui_fuzzer.harness.handler import callable_functions, signature_of
from tui_fuzzer.harness.model import Deployment
from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.harness.study.terms import ETHER
from tui_fuzzer.solidity.contract import Function

_ANY_CALL = ""
_Rule = TypeVar("_Rule")


class Selection:
    """The templates in skeletons/builtins read it as `chosen`. What it leaves out on purpose is in `unchecked`."""

    def __init__(self, deployment: Deployment, study: Study) -> None:
        self._study = study
        functions = callable_functions(study)
        self._changers = [function for function in study.changers if function in functions]
        # The stranger may then pay with something that the ghost accounts do not see.
        self._has_other_assets = any(each.kind in ("erc721", "project", "stub") for each in deployment.stand_ins)
        self.standards = Standards(study)
        self.unchecked = list(self.standards.unchecked())
        self._choose_accounting(deployment)
        self._choose_access()
        self._choose_books(deployment)
        self.pays_by_rule = self._pays_by_rule()
        self.sells = any(prices_of(study, each) for each in self._changers)
        self.calls_back = any(_can_call_back(study, each) for each in self._changers)
        self.asserting = [each for each in functions if study.mentions(each, "^assert$")]
        self.quotients = self._kept(find_quotients(study))
        self._exact = {each.function for each in self.quotients if each.rounding}
        self.rounding_pairs = [pair for pair in find_rounding_pairs(study) if not {pair.down, pair.up} <= self._exact]

    def covered(self) -> Iterator[tuple[str, str]]:
        """What a model need not be asked about. A snapshot covers nothing: it may restate a bug."""
        yield from ((signature_of(each.function), "access") for each in self.restrictions)
        yield from ((signature, "*") for signature in self.standards.functions)
        yield from ((function.abi.signature, "*") for function in self._exact)
        yield from ((each.abi.signature, "rounding") for pair in self.rounding_pairs for each in (pair.down, pair.up))
        yield from ((_ANY_CALL, f"{each.total.name}={part.name}") for each in self.sums for part in each.parts)
        if self.debts:
            yield _ANY_CALL, "solvency"
        if self.standards.erc20:
            yield _ANY_CALL, "totalSupply=balanceOf"

    def _kept(self, found: Iterable[_Rule | Unchecked]) -> list[_Rule]:
        rules = []
        for each in found:
            if isinstance(each, Unchecked):
                self.unchecked.append(each)
            else:
                rules.append(each)
        return rules

    def _choose_accounting(self, deployment: Deployment) -> None:
        study = self._study
        self.sums = self._kept(find_sums(study, settled={"totalSupply"} if self.standards.erc20 else set()))
        self.debts = self._kept(find_debts(study, deployment))
        self.unchecked += [each for rule in self.sums for each in exempted(rule.claim, rule.exemptions)]
        self.unchecked += [each for rule in self.debts for each in exempted(rule.claim, rule.exemptions)]
        self.withdrawals = list(find_withdrawals(study, self.debts))
        self.redemptions = self._kept(find_redemptions(study, deployment))

    def _choose_access(self) -> None:
        self.restrictions = self._kept(find_restrictions(self._study, self._changers))
        restricted = {each.function for each in self.restrictions}
        unrestricted = [each for each in self._changers if each not in restricted]
        self.payouts = self._kept(find_payouts(self._study, unrestricted, self._has_other_assets))
        owed = [each for debt in self.debts if debt.is_closed for each in debt.owed if each.keys == ("address",)]
        self.protected = [(each, self._takers(each)) for each in dict.fromkeys(self._token_balances + owed)]
        multi_token = self.standards.quantity("balanceOf(address,uint256)")
        self.multi_token_takers = self._takers(multi_token) if self.standards.erc1155 and multi_token else []

    def _takers(self, quantity: Quantity) -> list[Exemption]:
        own = [each for each in self._changers if each.abi.signature not in self.standards.functions]
        exemptions = list(takers_by_design(self._study, own, quantity))
        self.unchecked += exempted(f"that others keep their {quantity.name}", exemptions)
        return exemptions

    def _choose_books(self, deployment: Deployment) -> None:
        self.books, self.self_transfers = [], []
        for function in self._changers:
            keeper = Bookkeeper(self._study, deployment, function)
            is_standard = function.abi.signature in self.standards.functions
            self.books += list(keeper.books(demands_only=is_standard))
            self.unchecked += keeper.unchecked
            if not is_standard and (found := keeper.self_transfer()):
                self.self_transfers.append(found)

    def _pays_by_rule(self) -> bool:
        """Whether all that it pays out was first paid in."""
        study = self._study
        payers = [each for each in self._changers if study.effects(each).sends or study.effects(each).may_pay]
        starts_with_tokens = any(quantity.place in study.set_at_deployment for quantity in self._token_balances)
        if not payers or not any(map(study.inflows, self._changers)) or self._has_other_assets or starts_with_tokens:
            return False
        for function in payers:
            if reason := why_profits(study, function):
                self.unchecked.append(Unchecked("that a newcomer cannot profit", f"of {function.abi.name}: {reason}"))
                return False
        return True

    @property
    def _token_balances(self) -> list[Quantity]:
        is_token = self.standards.erc721 or (self.standards.erc20 and self.standards.is_stored("balanceOf"))
        return [quantity for quantity in self._study.quantities if quantity.name == "balanceOf" and is_token]


def _can_call_back(study: Study, function: Function) -> bool:
    """Whether the caller, or an account that it names, gets to run code."""
    effects = study.effects(function)
    hands_over = effects.may_pay and study.mentions(function, r"(?i)OnERC\d+|^call$")
    return hands_over or any(send.asset == ETHER for send in effects.sends)
