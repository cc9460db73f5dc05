"""Which built-in properties suit one contract."""

from collections.abc import Iterator
from functools import cached_property

from tui_fuzzer.harness.builtins.access import find_payouts, find_restrictions, may_take
from tui_fuzzer.harness.builtins.books import Bookkeeper
from tui_fuzzer.harness.builtins.calculations import find_quotients, find_rounding_pairs
from tui_fuzzer.harness.builtins.documentation import is_open
from tui_fuzzer.harness.builtins.solvency import find_debts, find_withdrawals
from tui_fuzzer.harness.builtins.standards import Standards
from tui_fuzzer.harness.builtins.sums import find_sums
from tui_fuzzer.harness.handler import callable_functions, signature_of
from tui_fuzzer.harness.model import Deployment
from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.harness.study.terms import ETHER
from tui_fuzzer.solidity.contract import Function

_ANY_CALL = ""


class Selection:
    """The templates in skeletons/builtins read it as `chosen`."""

    def __init__(self, deployment: Deployment, study: Study) -> None:
        self._study = study
        self._functions = functions = callable_functions(study)
        self._changers = [function for function in study.changers if function in functions]
        # The stranger may then pay with something that the ghost accounts do not see.
        self._has_other_assets = any(each.kind in ("erc721", "project", "stub") for each in deployment.stand_ins)
        self.standards = standards = Standards(study)
        self.sums = [each for each in find_sums(study) if not (standards.erc20 and each.total.name == "totalSupply")]
        self.debts = find_debts(study, deployment)
        self.withdrawals = list(find_withdrawals(study, self.debts))
        self.restrictions = [each for each in find_restrictions(study) if each.function in functions]
        keepers = [(Bookkeeper(study, deployment, f), f.abi.signature in standards.functions) for f in self._changers]
        self.books = [each for keeper, is_standard in keepers for each in keeper.books(demands_only=is_standard)]
        self.self_transfers = [
            found for keeper, is_standard in keepers if not is_standard and (found := keeper.self_transfer())
        ]
        self.quotients = find_quotients(study)
        self._exact = {each.function for each in self.quotients if each.rounding}
        self.rounding_pairs = [pair for pair in find_rounding_pairs(study) if not {pair.down, pair.up} <= self._exact]

    @property
    def payouts(self) -> list[Function]:
        found = (each for each in find_payouts(self._study) if each in self._functions)
        return [each for each in found if not (self._has_other_assets and self._study.inflows(each))]

    @property
    def protected(self) -> list[tuple[Quantity, list[str]]]:
        """What no stranger may lower, each with the functions that are excused."""
        owed = [each for debt in self.debts if debt.certain for each in debt.owed if each.keys == ("address",)]
        quantities = dict.fromkeys(self._token_balances + owed)
        return [(each, list(may_take(self._study, self.standards, each))) for each in quantities]

    @property
    def calls_back(self) -> bool:
        return any(_can_call_back(self._study, function) for function in self._changers)

    @property
    def pays_by_rule(self) -> bool:
        """Whether all that it pays out was first paid in."""
        study = self._study
        pays = [each for each in self._changers if study.effects(each).sends or study.effects(each).may_pay]
        starts_with_tokens = any(quantity.place in study.set_at_deployment for quantity in self._token_balances)
        is_excused = self._has_other_assets or starts_with_tokens or any(map(is_open, pays))
        return bool(pays) and not is_excused and any(map(study.inflows, self._changers))

    @property
    def has_assert(self) -> bool:
        return any(node["name"] == "assert" for f in self._functions for node in self._study.code(f, "Identifier"))

    def covered(self) -> Iterator[tuple[str, str]]:
        """What a model need not be asked about."""
        for each in self.books:
            yield from ((signature_of(each.function), fact.quantity) for fact in each.facts)
        yield from ((signature_of(each.function), "demands") for each in self.books if each.demands)
        yield from ((signature_of(each.function), "access") for each in self.restrictions)
        yield from ((signature, "*") for signature in self.standards.functions)
        yield from ((function.abi.signature, "*") for function in self._exact)
        yield from ((each.abi.signature, "rounding") for pair in self.rounding_pairs for each in (pair.down, pair.up))
        yield from ((_ANY_CALL, f"{each.total.name}={part.name}") for each in self.sums for part in each.parts)
        if self.debts:
            yield _ANY_CALL, "solvency"
        if self.standards.erc20:
            yield _ANY_CALL, "totalSupply=balanceOf"

    @cached_property
    def _token_balances(self) -> list[Quantity]:
        is_token = self.standards.erc721 or (self.standards.erc20 and self.standards.is_stored("balanceOf"))
        return [quantity for quantity in self._study.quantities if quantity.name == "balanceOf" and is_token]


def _can_call_back(study: Study, function: Function) -> bool:
    """Whether the caller, or an account that it names, gets to run code."""
    effects = study.effects(function)
    hands_over = effects.may_pay and study.mentions(function, r"(?i)OnERC\d+|^call$")
    return hands_over or any(send.asset == ETHER for send in effects.sends)
