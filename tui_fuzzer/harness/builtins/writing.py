"""Puts the chosen built-in properties into one test file."""

import re
from collections.abc import Iterator

from tui_fuzzer.harness.builtins.access import find_payouts, find_restrictions
from tui_fuzzer.harness.builtins.books import Bookkeeper
from tui_fuzzer.harness.builtins.calculations import call_of, find_quotients, find_rounding_pairs
from tui_fuzzer.harness.builtins.documentation import is_open
from tui_fuzzer.harness.builtins.solvency import Debt, find_debts
from tui_fuzzer.harness.builtins.standards import Standards
from tui_fuzzer.harness.builtins.sums import find_sums
from tui_fuzzer.harness.decoding import decoding, slots_of
from tui_fuzzer.harness.deploy.layout import Layout
from tui_fuzzer.harness.handler import callable_functions, signature_of
from tui_fuzzer.harness.model import GUESS_MARK, RESTATEMENT_MARK, Deployment
from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.harness.study.terms import ETHER, SENDER, Term
from tui_fuzzer.solidity.ast import type_string, walk
from tui_fuzzer.solidity.contract import Contract, Function
from tui_fuzzer.solidity.names import capitalised, unused
from tui_fuzzer.templates import render

ANY_CALL = ""


def write_builtins(
    layout: Layout, deployment: Deployment, study: Study, own_setup: bool
) -> tuple[str, frozenset[tuple[str, str]]]:
    """The file's text, and the relations that it covers. `own_setup` is false if accounts unknown to us may exist."""
    standards, functions = Standards(study), callable_functions(study)
    changers = [function for function in study.changers if function in functions]
    sums = [each for each in find_sums(study) if not (standards.erc20 and each.total.name == "totalSupply")]
    debts = find_debts(study, deployment)
    keepers = [(Bookkeeper(study, deployment, each), each.abi.signature in standards.functions) for each in changers]
    books = [each for keeper, is_standard in keepers for each in keeper.books(demands_only=is_standard)]
    quotients = find_quotients(study)
    exact = {each.function for each in quotients if each.rounding}
    rounding_pairs = [pair for pair in find_rounding_pairs(study) if not {pair.down, pair.up} <= exact]
    owed = [quantity for debt in debts if debt.certain for quantity in debt.owed if quantity.keys == ("address",)]
    is_token = standards.erc721 or (standards.erc20 and standards.is_stored("balanceOf"))
    balances = [quantity for quantity in study.quantities if quantity.name == "balanceOf" and is_token]
    # The stranger may then pay with something that the ghost accounts do not see.
    has_other_assets = any(each.kind in ("erc721", "project", "stub") for each in deployment.stand_ins)
    starts_with_tokens = any(quantity.place in study.set_at_deployment for quantity in balances)
    pays = [function for function in changers if study.effects(function).sends or study.effects(function).may_pay]
    restrictions = [each for each in find_restrictions(study) if each.function in functions]
    names: set[str] = set()

    def unique(name: str) -> str:
        names.add(name := unused(name, names))
        return name

    body = render(
        "builtins/all.j2",
        study=study,
        deployment=deployment,
        standards=standards,
        sums=sums,
        debts=debts,
        books=books,
        quotients=quotients,
        rounding_pairs=rounding_pairs,
        self_transfers=[
            found for keeper, is_standard in keepers if not is_standard and (found := keeper.self_transfer())
        ],
        restrictions=restrictions,
        payouts=[
            each for each in find_payouts(study) if each in functions and not (has_other_assets and study.inflows(each))
        ],
        protected=[
            (quantity, list(_may_take(study, standards, quantity))) for quantity in dict.fromkeys(balances + owed)
        ],
        withdrawals=list(_withdrawals(study, debts)),
        calls_back=any(_can_call_back(study, function) for function in changers),
        pays_by_rule=bool(pays)
        and not (has_other_assets or starts_with_tokens)
        and not any(map(is_open, pays))
        and any(map(study.inflows, changers)),
        has_assert=any(node["name"] == "assert" for f in functions for node in study.code(f, "Identifier")),
        own_setup=own_setup,
        guess=f"/// {GUESS_MARK}",
        restates=f"/// {RESTATEMENT_MARK}",
        unique=unique,
        call_of=call_of,
        capitalised=capitalised,
        signature_of=signature_of,
        decoding=decoding,
    )
    arguments = " ".join(deployment.initializer_arguments)
    named = [name for name in deployment.type_imports if re.search(rf"\b{name}\b", arguments)]
    text = render(
        "builtins/Builtins.t.sol.j2",
        imports=[(name, layout.project.import_path(layout.setup, deployment.type_imports[name])) for name in named],
        name=deployment.target.name,
        body=body.strip(),
        invariants=re.findall(r"function (\w+)\(uint256 seed\) public rule \{\s*playCalls", body),
        holders=list(_other_holders(study, deployment)),
        unseen=re.findall(r"// unseen: (\w+) = (.*)", body),
    )
    covered = {(signature_of(each.function), fact.quantity) for each in books for fact in each.facts}
    covered |= {(signature_of(each.function), "demands") for each in books if each.demands}
    covered |= {(signature_of(each.function), "access") for each in restrictions}
    covered |= {(function.abi.signature, "*") for function in exact}
    covered |= {(each.abi.signature, "rounding") for pair in rounding_pairs for each in (pair.down, pair.up)}
    covered |= {(ANY_CALL, "solvency") for _ in debts}
    covered |= {(signature, "*") for signature in standards.functions}
    covered |= {(ANY_CALL, f"{each.total.name}={part.name}") for each in sums for part in each.parts}
    covered |= {(ANY_CALL, "totalSupply=balanceOf")} if standards.erc20 else set()
    return re.sub(r" *// unseen: .*\n", "", text), frozenset(covered)


def no_builtins(target: Contract) -> tuple[str, frozenset[tuple[str, str]]]:
    """The same file with no properties, for the handler's campaign to run on."""
    return render(
        "builtins/Builtins.t.sol.j2", name=target.name, body="", imports=[], invariants=[], unseen=[]
    ), frozenset()


def _can_call_back(study: Study, function: Function) -> bool:
    """Whether the caller, or an account that it names, gets to run code."""
    effects = study.effects(function)
    hands_over = effects.may_pay and study.mentions(function, r"(?i)OnERC\d+|^call$")
    return hands_over or any(send.asset == ETHER for send in effects.sends)


def _may_take(study: Study, standards: Standards, quantity: Quantity) -> Iterator[str]:
    """The functions that may lower another account's quantity: open by design, or paying that account for it."""
    for function in study.changers:
        effects = study.effects(function)
        holders = {key for write in effects.writes_to(quantity.place, "lower") for key in write.target.operands} - {
            SENDER
        }
        is_repaid = any(send.party in holders for send in effects.sends)
        is_due = any(guard.condition.has("time") for guard in effects.guards)
        is_excused = study.inflows(function) or (holders and (is_repaid or is_due))
        if function in standards.open_to_others or (is_excused and function.abi.signature not in standards.functions):
            yield signature_of(function)


def _withdrawals(study: Study, debts: list[Debt]) -> Iterator[tuple[Function, Quantity, str]]:
    """Functions that pay out the caller's own balance and ask nothing but that it suffices, with their amount."""
    for quantity in (q for debt in debts if debt.certain for q in debt.owed if q.keys == ("address",)):
        own = Term("place", quantity.place or 0, (SENDER,))
        for function in study.writers(quantity.place):
            effects, slots = study.effects(function), slots_of(function)
            amount = Term("argument", slots[0].path) if len(slots) == 1 and slots[0].type == "uint256" else own
            is_plain = not (effects.opaque or effects.takes or effects.callees[1:]) and len(slots) == (amount != own)
            sides = {side for guard in effects.guards for side in guard.condition.operands or [guard.condition]}
            debits = [w for w in effects.writes if w.change == "lower" and w.target == own and w.amount == amount]
            is_paid = [(send.party, send.amount) for send in effects.sends] == [(SENDER, amount)]
            if is_plain and debits and is_paid and sides <= {amount, own, Term("number", 0)}:
                yield function, quantity, slots[0].variable if slots else ""


def _other_holders(study: Study, deployment: Deployment) -> Iterator[str]:
    """Besides the actors, every account that the contract could credit."""
    yield from (f"address({name})" for name in ("target", *(each.name for each in deployment.stand_ins)))
    yield from (q.read() for q in study.quantities if q.output.type == "address" and not q.keys and q.place)
    program, numbers = study.contract.program, set()
    for node in walk({"nodeType": "", "members": study.contract.members}, "Literal", "FunctionCall"):
        literal = node["arguments"][0] if node.get("kind") == "typeConversion" else node
        if type_string(node).startswith("address") and literal.get("kind") == "number":
            numbers.add(int(program.text_of(literal).replace("_", ""), 0))
    yield from (f"address({number})" for number in sorted(numbers - {0}))
