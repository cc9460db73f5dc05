"""The functions, getters and accounts that some words name. Every word must be accounted for."""

import re
from collections.abc import Iterator

from tui_fuzzer.claims.english import name_stems, stem
from tui_fuzzer.claims.language import CALLER, EACH, Key, key_of
from tui_fuzzer.claims.vocabulary import Vocabulary
from tui_fuzzer.harness.decoding import slots_of
from tui_fuzzer.harness.study.quantities import Quantity
from tui_fuzzer.solidity.abi import widest
from tui_fuzzer.solidity.contract import Function

PERSON = r"(?:account|address|payee|(?!other|another|stranger|outsider|attacker)[a-z]+(?:er|or))"

_UNSAID = set(name_stems("total amount current"))
_BPS = set(name_stems("bps"))
_ADMINS = [name_stems(each) for each in ("owner", "admin", "governance")]
_ALIASES = {"recipient": ("to", "receiver"), "receiver": ("to", "recipient"), "sender": ("from",), "owner": ("from",)}


def functions_named(phrase: str, vocabulary: Vocabulary) -> list[Function]:
    """Those of a list such as `pause, unpause or change the fee`. None of them if one is unknown."""
    groups = [_functions(each, vocabulary) for each in re.split(r",? (?:and|or) |, ", phrase)]
    return [function for group in groups for function in group] if all(groups) else []


def _functions(phrase: str, vocabulary: Vocabulary) -> list[Function]:
    phrase = re.sub(r"(?i)^(?:(?:an?|any|each|every|the) )?(?:call(?:s|ing)?(?: to)? )?|\(\)$| function$", "", phrase)
    if spelled := [each for each in vocabulary.changers if each.abi.name == phrase]:
        return spelled
    names = {function: name_stems(function.abi.name) for function in vocabulary.changers}
    # In "revoking a grant", the object may be part of the name or not.
    verb, *thing = re.split(r" an? (?=\w+$)", phrase)
    is_known = thing and set(name_stems(thing[0])) <= known_words(vocabulary)
    for said in filter(None, map(name_stems, [" ".join([verb, *thing]), verb if is_known else ""])):
        same = [each for each, name in names.items() if said in (name, [w for w in name if w not in _UNSAID | _BPS])]
        # A bare `swap` names both swapExactIn and swapExactOut.
        if found := same or [each for each, name in names.items() if said == name[:1] != ["set"]]:
            return found
    return []


def known_words(vocabulary: Vocabulary) -> set[str]:
    return {word for each in vocabulary.study.contract.functions for word in name_stems(each.abi.name)}


def getters_named(
    phrase: str, vocabulary: Vocabulary, is_personal: bool, is_rate: bool
) -> Iterator[tuple[Quantity, float]]:
    """Each with how fully the phrase names it, from 0 to 1. Only as a rate does "the fee" mean `feeBps`."""
    candidates = [each for each in vocabulary.quantities if each.keys or not is_personal]
    if spelled := [each for each in candidates if each.name in (phrase, phrase[:1].lower() + phrase[1:])]:
        yield spelled[0], 1
        return
    said = name_stems(phrase)
    for quantity in candidates if said else ():
        name = name_stems(quantity.name)
        extra, omitted = set(said) - set(name), set(name) - set(said)
        if extra - {"current", "amount", *["total"] * is_personal} or not set(said) & set(name) - _UNSAID:
            continue
        if omitted <= _UNSAID | (_BPS if is_rate else set()):
            yield quantity, 0.9 if omitted else 0.95


def role_named(phrase: str, vocabulary: Vocabulary) -> Quantity | None:
    return next((each for each in vocabulary.study.addresses if name_stems(each.name) == name_stems(phrase)), None)


def is_granted_role(phrase: str, vocabulary: Vocabulary) -> bool:
    """Whether it names accounts that are appointed, such as minters, and not ones that appoint themselves."""
    study, said = vocabulary.study, name_stems(re.sub(r"^an? ", "", phrase))
    flags = (q.name for q in study.quantities if q.output.type == "bool" and q.keys and study.is_appointed(q.place))
    constants = (each.abi.name for each in study.contract.functions if each.abi.name.endswith("_ROLE"))
    return said in [
        *_ADMINS * study.has_admin,
        *(name_stems(re.sub(r"^is|_ROLE$", "", name)) for name in (*flags, *constants)),
    ]


def account_named(phrase: str, vocabulary: Vocabulary, function: Function | None, wanted: str) -> Key | None:
    """One of the call's arguments, its caller, the holder of a role, or each account in turn. `wanted` is its type."""
    word = re.sub(r"(?i)^the ", "", phrase).lower()
    slots = {slot.path.strip("_").lower(): slot for slot in (slots_of(function) if function else ()) if slot.type}
    if slot := next((slots[name] for name in (word, *_ALIASES.get(word, ())) if name in slots), None):
        return key_of(slot) if slot.type == widest(wanted) else None
    if wanted != "address":
        return None
    if word in ("caller", "sender", "msg.sender"):
        return CALLER if function else None
    if role := role_named(phrase, vocabulary):
        return Key(role.read(), role.name)
    # Whoever calls `liquidate` is the liquidator.
    if function and [stem(re.sub(r"[eo]r$", "", word))] == name_stems(function.abi.name)[:1] != [stem(word)]:
        return CALLER
    return EACH if re.fullmatch(rf"(?:any|each|every) {PERSON}|(?:any|every)(?:one|body)", word) else None
