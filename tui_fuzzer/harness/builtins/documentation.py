"""What a contract's own comments say: sentence by sentence, about who may call, and about what a number counts."""

import re

from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.solidity.contract import Function
from tui_fuzzer.solidity.names import hints, words

_OPEN = re.compile(
    r"\b(any ?one|anybody|every(one|body)|whoever|permissionless"
    r"|open to|open for|(is|left|stays) open|(any|every|all) \w+ (may|can)|by (all|any)"
    r"|any (address|account|caller|user)|public|faucet|deliberate|intentional|on purpose|by design|keeper"
    r"|un(restricted|guarded)|not restricted|no (access control|permission|restriction|role))",
    re.IGNORECASE,
)
_USUAL_ROLES = {"owner", "admin", "administrator", "governance", "governor"}
_CUMULATIVE = re.compile(
    r"\b(ever|cumulative|lifetime|all.time|historical|so far|to date|never (decreas|fall|reduc|goes)"
    r"|not (be )?(reduc|decreas|lower))",
    re.IGNORECASE,
)


def sentences(doc: str, fewest_words: int = 3) -> list[str]:
    prose = " ".join(re.sub(r"@(?:notice|dev|title)|@(?:param|return|custom|author|inheritdoc).*", " . ", doc).split())
    return [each.strip() + "." for each in re.split(r"\s*\.(?:\s+|$)", prose) if len(each.split()) >= fewest_words]


def is_open(function: Function) -> bool:
    by_name = hints(function.abi.name, "faucet|drip|skim|sync|poke|liquidate|harvest|rebase|public")
    return by_name or bool(_OPEN.search(function.doc))


def is_said_to_be_restricted(study: Study, function: Function) -> bool:
    holders = [q.name for q in study.addresses if study.is_appointed(q.place)]
    constants = [each.abi.name for each in study.contract.functions if each.abi.name.endswith("_ROLE")]
    names = _USUAL_ROLES | {" ?".join(word for word in words(name) if word != "role") for name in holders + constants}
    role = rf"(?:the |an? |current |contract )*`?(?:{'|'.join(sorted(names))})s?`?(?!'s|\w| of\b)"
    said = rf"\b(only {role}|{role}[ -]only|(callable|called) (only )?by {role}|restricted to {role})"
    return bool(re.search(said, function.doc, re.IGNORECASE)) and not _OPEN.search(function.doc)


def has_stated_threshold(study: Study, function: Function) -> bool:
    """Whether it treats some amounts differently, and says so."""
    effects = study.effects(function)
    conditions = [*effects.branches, *(part.operands[0] for part in effects.parts if part.is_operation("?", "min()"))]
    is_stated = re.search(r"(?i)\b(fees?|tax|cap(ped)?|above|over|beyond|threshold|max\w*|limit)\b", function.doc)
    return bool(is_stated) and any(each.has("argument") or each.has("value") for each in conditions)


def is_cumulative(total: Quantity) -> bool:
    return bool(_CUMULATIVE.search(f"{' '.join(words(total.name))} {total.function.doc}"))


def is_said_to_be_current(total: Quantity) -> bool:
    return bool(re.search(r"\b(current|held|outstanding|sum of|together|still|right now)", total.function.doc, re.I))
