"""What a contract's own comments and names say: about who may call, about fees, and about what a number counts."""

import re

from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.solidity.contract import Function
from tui_fuzzer.solidity.names import hints, words
from tui_fuzzer.text import shorten

_CLAUSE = r"(?:^|[;:,(\u2013\u2014-] ?|\b(?:and|but) )"
_ANYONE = r"(?:any ?one|anybody|every(?:one|body)|(?:any|every|all) (?:address|account|caller|user|wallet|keeper)\w*)"
_LEAD_IN = (
    r"(?:(?:it|this|this function) )?(?:(?:is|can be|may be|left|stays|kept|deliberately|intentionally|purposely) )*"
)
# Only a statement about who may call counts. "Sets the price at which anyone can buy" is none.
_OPEN = re.compile(
    rf"{_CLAUSE}{_ANYONE} (?:else )?(?:may|can|is (?:free|allowed) to)\b(?! (?:then|read|see|view|verify|check)\b)"
    rf"|{_ANYONE} (?:may|can) (?:call|trigger|invoke)\b|\bwhoever calls\b"
    rf"|{_CLAUSE}(?:lets|allows) {_ANYONE}"
    rf"|\b(?:callable|called|triggered|invoked|executed) by (?:{_ANYONE}|all\b)"
    rf"|{_CLAUSE}{_LEAD_IN}(?:(?:open|available) (?:to|for) (?:{_ANYONE}|all\b)|permissionless|publicly callable"
    r"|unrestricted|unguarded|not restricted|(?:has |needs )?no (?:access control|permission|restriction|role))"
    r"|\b(?:deliberately|intentionally|purposely) (?:left )?(?:open|public)|\b(?:open|public) (?:on purpose|by design)",
    re.IGNORECASE,
)
_PERHAPS_OPEN = re.compile(
    rf"\b(?:{_ANYONE}|whoever|permissionless|faucet|deliberate|intentional|on purpose|by design)", re.IGNORECASE
)
_OPEN_VERBS = "faucet|drip|skim|sync|poke|harvest|rebase"
_USUAL_ROLES = ("owner", "admin", "administrator", "governance", "governor")
_DEDUCTION = r"fees?|tax(?:es)?|levy|penalt\w+|forfeit\w*|haircut|percent|bps|burn(?:s|ed|t)?"
_CUMULATIVE = re.compile(
    r"\b(ever|cumulative|lifetime|all.time|historical|so far|to date)\b"
    r"|\b(never (decreas|fall|reduc|goes)|not (be )?(reduc|decreas|lower))",
    re.IGNORECASE,
)
_CURRENT = re.compile(r"\b(current|held|outstanding|still|right now)", re.IGNORECASE)
_TOTALS = "total|sum|supply|outstanding"
_HOLDINGS = "supply|stake|staked|locked|bonded|escrowed|share|debt|balance|deposit|collateral|held|owed|outstanding"


def sentences(doc: str, fewest_words: int = 3) -> list[str]:
    prose = " ".join(re.sub(r"@(?:notice|dev|title)|@(?:param|return|custom|author|inheritdoc).*", " . ", doc).split())
    return [each.strip() + "." for each in re.split(r"\s*\.(?:\s+|$)", prose) if len(each.split()) >= fewest_words]


def quoted(doc: str, pattern: re.Pattern[str] | str = "") -> str:
    """The first sentence that matches, worded as a reason. Empty if none does."""
    found = next((each for each in sentences(doc, fewest_words=1) if re.search(pattern, each)), None)
    return f'its comment says "{shorten(found.removesuffix("."), 80)}"' if found else ""


def why_open(function: Function) -> str:
    """The comment's statement that anyone may call it, if there is one."""
    return quoted(function.doc, _OPEN)


def why_perhaps_open(function: Function) -> str:
    return why_open(function) or quoted(function.doc, _PERHAPS_OPEN)


def why_named_open(function: Function) -> str:
    """Some verbs are what anyone does to a contract. `setHarvestFee` has another verb."""
    verb = next(iter(words(function.abi.name)), "")
    is_open = hints(verb, _OPEN_VERBS) or (hints(function.abi.name, "liquidate") and verb != "set")
    return "its name suggests that anyone may call it" if is_open else ""


def is_said_to_be_restricted(study: Study, function: Function) -> bool:
    """Whether its comment reserves it for an admin, or for the holder of a role that the contract has."""
    appointed = [each.name for each in study.addresses if study.is_appointed(each.place)]
    constants = [each.abi.name for each in study.contract.functions if each.abi.name.endswith("_ROLE")]
    role = _any_role([*_USUAL_ROLES, *appointed, *constants])
    return bool(quoted(function.doc, f"(?i){_only(role)}|\\b(?:callable|called) by {role}"))


def is_said_to_be_for_a_party(study: Study, function: Function) -> bool:
    """Whether its comment reserves it for someone whom the contract has on record, such as an item's seller."""
    written = study.effects(function).writes
    appointed_here = {write.place for write in written if write.change == "set"}
    accounts = [each for each in study.quantities if each.output.type == "address" and each.place not in appointed_here]
    names = [each.output.name or each.name.removesuffix("Of") for each in accounts]
    return bool(names and quoted(function.doc, f"(?i){_only(_any_role(names))}"))


def _any_role(names: list[str]) -> str:
    spelled = {" ?".join(word for word in words(name) if word != "role") for name in names} - {""}
    return rf"(?:the |an? |its |current |contract |\w+'s )*`?(?:{'|'.join(sorted(spelled))})s?`?(?!'s|\w| of\b)"


def _only(role: str) -> str:
    """As in "Only the owner may", but not "Pays only the owner" or "Only the owner is paid"."""
    return (
        rf"\bonly {role}(?= (?:may|can|should|must|calls|or|and|is (?:allowed|able|permitted))\b)"
        rf"|{_CLAUSE}only {role}(?! (?:is|are|gets|receives)\b)|\b{role}[ -]only"
        rf"|\b(?:only (?:be )?\w+ by|only (?:by|for)|\w+ only by|restricted to|reserved for) {role}"
    )


def why_deducts(study: Study, function: Function) -> str:
    """What the comment or the code's names say about keeping back a part of an amount."""
    if said := quoted(function.doc, rf"(?i)(?<!no )(?<!without )(?<!without a )\b(?:{_DEDUCTION})\b|\d ?%"):
        return said
    names = (node.get("name") or node["memberName"] for node in study.code(function, "Identifier", "MemberAccess"))
    name = next((each for each in names if hints(each, "fee|tax|levy|penalty|haircut")), None)
    return f"it uses `{name}`" if name else ""


def has_stated_threshold(study: Study, function: Function) -> bool:
    """Whether it treats some amounts differently, and says so."""
    effects = study.effects(function)
    conditions = [*effects.branches, *(part.operands[0] for part in effects.parts if part.is_operation("?", "min()"))]
    is_stated = re.search(r"(?i)\b(fees?|tax|cap(ped)?|above|over|beyond|threshold|max\w*|limit)\b", function.doc)
    return bool(is_stated) and any(each.has("argument") or each.has("value") for each in conditions)


def why_cumulative(total: Quantity) -> str:
    is_said = _CUMULATIVE.search(" ".join(words(total.name))) or _CUMULATIVE.search(total.function.doc)
    return f"{total.name} is described as a count of all that ever came in" if is_said else ""


def is_said_to_be_current(total: Quantity, part: Quantity) -> bool:
    summed = re.search(r"(?i)\bsum of\b([^.]*)", total.function.doc)
    return bool(_CURRENT.search(total.function.doc) or (summed and _nouns(summed[1]) & _nouns(part.name)))


def is_named_a_total(total: Quantity) -> bool:
    return hints(total.name, _TOTALS)


def is_named_a_holding(total: Quantity) -> bool:
    """`totalStaked` is what is there now, where `totalRaised` may be all that ever was."""
    return hints(total.name, _HOLDINGS)


def is_named_after(total: Quantity, part: Quantity) -> bool:
    """`total`, or `totalPoints` beside `pointsOf`."""
    return is_named_a_total(total) and _nouns(total.name) - set(_TOTALS.split("|")) <= _nouns(part.name)


def _nouns(text: str) -> set[str]:
    return {word.removesuffix("s") for word in words(text)} - {"of", "the", "all", "get"}
