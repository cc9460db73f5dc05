"""All that is open in deploying one contract, and the likeliest way to settle it."""

from collections.abc import Iterator
from functools import cached_property

from tui_fuzzer.harness.deploy import values
from tui_fuzzer.harness.deploy.arguments import LENGTH, MAX_LENGTH, Addresses, Input, Leaf, Picks, inputs_of
from tui_fuzzer.harness.deploy.choices import Choice, Dependency
from tui_fuzzer.harness.deploy.flow import Flow
from tui_fuzzer.harness.deploy.initializer import find_initializer, needs_proxy
from tui_fuzzer.harness.deploy.rehearsal import NOW, FailedCheck, Known, rehearse
from tui_fuzzer.harness.deploy.spelling import parameters
from tui_fuzzer.harness.deploy.usage import is_builtin
from tui_fuzzer.solidity.ast import Node, walk
from tui_fuzzer.solidity.constants import integer_range

ETHER = "msg.value"
PROXY = "the proxy"
_MAX_REPAIRS = 24


class Recipe:
    def __init__(self, flow: Flow, addresses: Addresses) -> None:
        self.flow = flow
        self.contract = flow.contract
        self.initializer = find_initializer(flow)
        self._then = self.initializer.node if self.initializer else None
        self.constructor_inputs = inputs_of(flow, self.contract.constructor.node, addresses)
        prefix = f"{self._then['name']}." if self._then and self.constructor_inputs else ""
        self.initializer_inputs = inputs_of(flow, self._then, addresses, prefix)
        self.inputs: list[Input] = [*self.constructor_inputs, *self.initializer_inputs]

    @cached_property
    def construction(self) -> list[Node]:
        """The functions and modifiers that deploying runs."""
        return self.flow.run_by([*self.flow.constructors, *([self._then] if self._then else [])])

    def leaves(self, picks: Picks | None = None) -> list[Leaf]:
        """Those that `picks` uses, or all."""
        return [*(leaf for each in self.inputs for leaf in each.leaves(picks)), *self._settings]

    def dependencies(self, picks: Picks) -> list[Dependency]:
        chosen = (picks[leaf.label].dependency for leaf in self.leaves(picks))
        return list(dict.fromkeys(each for dependency in chosen if dependency for each in dependency.with_needs()))

    def likeliest(self) -> Picks:
        return self.repaired({leaf.label: leaf.choices[0] for leaf in self.leaves()})

    def repaired(self, picks: Picks) -> Picks:
        """Change one thing at a time, for as long as that passes a check that a rehearsal fails."""
        failed, tried = self.failed_checks(picks), [picks]
        for _ in range(_MAX_REPAIRS):
            changed = ({**picks, **change} for check in failed for change in self._remedies(check, picks))
            outcomes = ((other, self.failed_checks(other)) for other in changed)
            before = {check.node_id for check in failed}
            better = (each for each in outcomes if len(each[1]) < len(failed) or _clears_one(before, each[1]))
            best = min((each for each in better if each[0] not in tried), key=lambda each: len(each[1]), default=None)
            if not best or len(best[1]) > len(failed):
                break
            tried.append(picks)
            picks, failed = best
        return picks

    def failed_checks(self, picks: Picks) -> list[FailedCheck]:
        declared = [*parameters(self.contract.constructor.node), *parameters(self._then)]
        given = {node["id"]: each.known(picks) for node, each in zip(declared, self.inputs, strict=True)}
        ether = Known(picks[ETHER].value or 0, frozenset([ETHER])) if ETHER in picks else Known(0)
        return rehearse(self.flow, given, ether, self._then)

    @cached_property
    def _settings(self) -> list[Leaf]:
        """What is open besides the arguments' values."""
        settings = []
        if arrays := [part for each in self.inputs for part in each.walk() if part.kind == "dynamic"]:
            lengths = dict.fromkeys([1 if self._only_lists_roles(arrays) else 2, *range(1, MAX_LENGTH + 1), 0])
            settings.append(Leaf(LENGTH, "", [Choice(str(n), n, "") for n in lengths]))
        if (self.initializer or self.contract.constructor).abi.payable:
            accesses = (node for part in self.construction for node in walk(part, "MemberAccess"))
            amounts = (10**18, 0) if any(is_builtin(node, "msg", "value") for node in accesses) else (0, 10**18)
            settings.append(Leaf(ETHER, "uint256", values.fitting(amounts, "uint256", "some ether")))
        if self.initializer:
            ways = [Choice("proxy", 1, ""), Choice("direct", 0, "")]
            settings.append(Leaf(PROXY, "", ways if needs_proxy(self.flow, self.initializer) else ways[::-1]))
        return settings

    def _only_lists_roles(self, arrays: list[Input]) -> bool:
        leaves = [leaf for each in self.inputs for leaf in each.leaves()]
        counts_them = any(leaf.type != "address" and leaf.choices[0].value == 2 for leaf in leaves)
        firsts = (leaf.choices[0] for array in arrays for part in array.all_parts[:1] for leaf in part.leaves())
        return not counts_them and all(choice.code == "admin" for choice in firsts)

    def _remedies(self, check: FailedCheck, picks: Picks) -> Iterator[Picks]:
        """Later arguments first, since they tend to be checked against earlier ones."""
        leaves = [leaf for leaf in self.leaves(picks) if leaf.label in check.origins]
        for leaf in sorted(leaves, key=lambda leaf: (leaf.label == LENGTH, -leaves.index(leaf))):
            if integer_range(leaf.type):
                alike = [other.label for other in leaves if _same(other, leaf)]
                for choice in _near(check, leaf, picks[leaf.label], len(alike) or 1):
                    yield from [dict.fromkeys(alike, choice)] if len(alike) > 1 else []
                    yield {leaf.label: choice}
            equals = [picks[other.label] for other in leaves if leaf.type == other.type == "address"]
            yield from ({leaf.label: choice} for choice in (*equals, *leaf.choices))


def _clears_one(before: set[int], after: list[FailedCheck]) -> bool:
    return not before <= {check.node_id for check in after}


def _same(first: Leaf, second: Leaf) -> bool:
    return bool(first.usage and second.usage and first.usage.holders == second.usage.holders)


def _near(check: FailedCheck, leaf: Leaf, current: Choice, sharers: int) -> list[Choice]:
    """Values well inside a limit come before the limit itself."""
    value = current.value or 0
    limits = [operand for operand in check.operands if operand != value]
    inside = [n for limit in limits for n in ((limit + 86_400,) if NOW <= limit < 2 * NOW else (limit // 2, limit * 2))]
    shifted = [value + first - second for first in check.operands for second in check.operands]
    edges = [n for limit in limits for n in (limit // sharers, limit, limit + 1, limit - 1)]
    ordered = sorted([*inside, *edges, *shifted], key=lambda number: number == 0)
    as_time = bool(leaf.usage and leaf.usage.is_duration)
    return values.fitting(ordered, leaf.type, "passes the contract's checks", as_time=as_time)
