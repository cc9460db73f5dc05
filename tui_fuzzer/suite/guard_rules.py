"""What a model's test may not say. A cheatcode takes forge's address and a selector, so both are watched."""

import re
from collections.abc import Iterator, Set

from tui_fuzzer.solidity.abi import selector_of
from tui_fuzzer.solidity.tokens import function_spans
from tui_fuzzer.suite.guard_cheatcodes import (
    MOCKS,
    REFUSED_NAMES,
    REFUSED_SELECTORS,
    VM_ADDRESS,
    VM_NAMES,
    complaint,
    is_allowed,
    no_such_cheatcode,
)
from tui_fuzzer.suite.guard_code import Code, Objection

# `Vm constant vm = Vm(...);` gives nothing away, because every use of `vm` is checked.
_VM_DECLARATION = re.compile(
    r"Vm (?:(?:constant|immutable|internal|private) )*vm = Vm \( "
    r"""(?:(?:address|u?int\d*|bytes20|keccak256|(?:HE)?VM_ADDRESS|0x\w+|["']hevm cheat code["']|[()]) )+;"""
)
_VM_SPELLINGS = (f"{VM_ADDRESS:x}", str(VM_ADDRESS), "hevm cheat code")
_ONLY_CALL_VM = "Use vm only in calls such as vm.prank(alice), and never store, rename or pass it."
_CALL_BY_NAME = 'Call the function by name, as in target.f(x); a low-level call may only send ether, with "".'
_NAMED_ADDRESS = 'Use makeAddr("name") for an address, and do not make one from a number.'
_FORBIDDEN_WORDS = {
    "assembly": "Remove the assembly block and use plain Solidity.",
    "delegatecall": "Remove delegatecall and call the function by name.",
    "callcode": "Remove callcode and call the function by name.",
}


def objections(code: Code, target: str, project_words: Set[str]) -> Iterator[Objection]:
    """`project_words` are those of the user's code, where no cheatcode is declared."""
    rules = (_uses_of_vm, _disguised_literals, _forbidden_words, _raw_calls, _retargeting)
    found = [each for rule in rules for each in rule(code)]
    for index, message in (*found, *_mocks_of(target, code), *_computed_addresses(code, project_words)):
        yield Objection(code.tokens[index], message)
    for index in code.find("vm"):
        name = code.at(index + 2)
        if code.reads(index + 1, f". {name} (") and not is_allowed(name):
            is_known = name in REFUSED_NAMES
            message = complaint(name, f"vm.{name}") if is_known else no_such_cheatcode(name)
            yield Objection(code.tokens[index], message, is_mistake=not is_known)


def own_types_in_use(code: Code) -> list[int]:
    """Where the file names a contract or an interface that it declares."""
    declarations = {index + 1 for index in code.find("contract", "interface")}
    names = {code.at(index) for index in declarations} - VM_NAMES
    return [index for index, text in enumerate(code.texts) if text in names and index not in declarations]


_Found = Iterator[tuple[int, str]]


def _uses_of_vm(code: Code) -> _Found:
    declared = _vm_declarations(code)
    for index in code.find(*VM_NAMES):
        name, member = code.at(index), code.at(index + 2)
        if index in declared or _is_compared(code, index) or _is_plainly_imported(code, index):
            continue
        is_call = name == "vm" and code.at(index + 3) == "("
        is_type = name in ("Vm", "VmSafe") and member in ("Log", "Wallet")
        if not (code.at(index + 1) == "." and (is_call or is_type)):
            yield index, _ONLY_CALL_VM


def _mocks_of(target: str, code: Code) -> _Found:
    """The judge sees in the trace what a test mocks under another name."""
    holders = {"target", "targetAddress"}
    for index in (index for index in code.find(target) if code.at(index + 1) != "("):
        name = next((at for at in range(index + 1, index + 4) if code.at(at + 1) in ("=", ";", ",", ")")), index)
        holders.add(code.at(name))
    for index in code.find(*MOCKS):
        spellings = (spelling for each in holders for spelling in (f"( {each} ,", f"( address ( {each} ) ,"))
        if any(code.reads(index + 1, spelling) for spelling in spellings):
            yield index, complaint(code.at(index), f"vm.{code.at(index)} of the target")


def _vm_declarations(code: Code) -> set[int]:
    inside = {index + 1 for index in code.find("interface") if code.reads(index + 1, "Vm {")}
    for index in code.find("Vm"):
        if _VM_DECLARATION.match(" ".join(code.texts[index : index + 40])):
            inside.update(range(index, code.texts.index(";", index)))
    return inside


def _is_compared(code: Code, index: int) -> bool:
    """As in `vm.assume(who != address(vm))`."""
    first, last = (index - 2, index + 1) if code.reads(index - 2, "address ( vm )") else (index, index)
    return code.at(first - 1) in ("==", "!=") and code.at(last + 1) in (")", "&", "|", ";")


def _is_plainly_imported(code: Code, index: int) -> bool:
    start = index - 1
    while start >= 0 and (code.at(start) == "," or code.tokens[start].kind == "word") and index - start < 40:
        start -= 1
    return code.reads(start - 1, "import {") and "as" not in (code.at(index - 1), code.at(index + 1))


def _disguised_literals(code: Code) -> _Found:
    declared = _vm_declarations(code)
    for index, token in enumerate(code.tokens):
        continues = token.kind == "string" and index and code.tokens[index - 1].kind == "string"
        if token.kind not in ("string", "number") or continues or index in declared:
            continue
        value = code.string(index) if token.kind == "string" else token.text
        plain = value.replace("_", "").lower()
        if any(spelling in plain for spelling in _VM_SPELLINGS) and not _is_compared(code, index):
            yield index, _ONLY_CALL_VM
        leading = re.match(r"(?:0x)?([0-9a-f]{8})", plain)
        selectors = [selector_of(value), value[:4].encode("latin-1", "replace"), leading and bytes.fromhex(leading[1])]
        for cheatcode in (REFUSED_SELECTORS[each] for each in selectors if each and each in REFUSED_SELECTORS):
            yield index, complaint(cheatcode, f"the call to {cheatcode}")


def _forbidden_words(code: Code) -> _Found:
    for index in code.find(*_FORBIDDEN_WORDS):
        yield index, _FORBIDDEN_WORDS[code.at(index)]
    for index in code.find("function"):
        if code.at(index + 1) == "(" and "external" in code.texts[code.closer(index + 1) :][:4]:
            yield index, "Remove the function pointer and call the function by name."
    # Either would let `abi.encodeCall` or `f.selector` mean something else.
    for index in code.find("abi"):
        if code.at(index + 1) != "." or code.at(index - 1) == ".":
            yield index, "Give this another name than abi."
    for index in code.find("selector"):
        if code.at(index - 1) != "." and code.at(index + 1) == ";":
            yield index, "Give this another name than selector."


def _raw_calls(code: Code) -> _Found:
    for index in code.find("call", "staticcall"):
        if code.at(index - 1) == ".":
            opener = code.closer(index + 1) + 1 if code.at(index + 1) == "{" else index + 1
            empty = any(code.reads(opener, text) for text in ('( "" )', "( '' )", "( new bytes ( 0 ) )"))
            whole = code.at(opener) == "(" and code.closer(opener + 4) + 1 == code.closer(opener)
            if not (empty or (whole and _names_its_function(code, opener + 1))):
                yield index, _CALL_BY_NAME
    # Whatever takes such a payload may pass it on. An expected error goes nowhere.
    expected = code.arguments_of("expectRevert", "expectCall", "keccak256", "assertEq")
    for index in code.find("encodeWithSignature", "encodeWithSelector"):
        if index not in expected and not _names_its_function(code, index - 2):
            yield index, "Use abi.encodeCall(target.f, (x)) to encode a call."


def _names_its_function(code: Code, index: int) -> bool:
    """Whether the payload that starts at `index` has a selector that the other rules can see."""
    if code.reads(index, "abi . encodeCall ("):
        return True
    ends = (at for at in range(index + 4, index + 16) if code.at(at) in (",", ")"))
    first = " ".join(code.texts[index + 4 : next(ends, index)])
    if code.reads(index, "abi . encodeWithSignature ("):
        return bool(re.fullmatch(r"""(["'])[\w$()\[\],]*\1""", first))
    return code.reads(index, "abi . encodeWithSelector (") and bool(re.fullmatch(r"(?:[\w$]+ \. )+selector", first))


def _retargeting(code: Code) -> _Found:
    """The harness sends whatever call it is given to `targetAddress`."""
    tuples = [range(index, code.closer(index)) for index in code.find("(") if code.at(code.closer(index) + 1) == "="]
    for index in code.find("targetAddress"):
        assigned = code.at(index + 1) == "=" or any(index in each for each in tuples)
        if assigned and code.at(index - 1) != "address":
            yield index, "Do not assign to targetAddress: the harness sets it."


def _computed_addresses(code: Code, project_words: Set[str]) -> _Found:
    """An address made from a number could be forge's. It may be an account, but not the aim of a home-made call."""
    of_the_harness = (index for index in code.find("decode") if code.reads(index + 2, "call . arguments ,"))
    decoded = code.arguments_of("decode").difference(*(range(at, code.closer(at + 1)) for at in of_the_harness))
    casts = [index for index in own_types_in_use(code) if code.at(index + 1) == "(" and code.at(index - 1) != "new"]
    casts = [index for index in casts if not _functions_behind(code, index) <= project_words]
    declared = _vm_declarations(code)
    computed = [
        *(index for index in code.find("uint160", "bytes20") if index not in declared),
        *decoded.intersection([*code.find("address"), *own_types_in_use(code)]),
    ]
    is_aimed = casts or decoded.intersection(own_types_in_use(code))
    # What one function hands to another, and that to the target, the judge sees in the trace.
    builders = _byte_builders(code)
    building = [span for span in function_spans(code.tokens) if any(index in span for index in builders)]
    for index in computed:
        if is_aimed or any(index in span for span in building):
            yield index, _NAMED_ADDRESS


def _functions_behind(code: Code, cast: int) -> set[str]:
    """What could be called on the result of a cast to one of the file's own types."""
    end = code.closer(cast + 1)
    if code.at(end + 1) == ".":
        return {code.at(end + 2)}
    declaration = next(index for index in code.find("contract", "interface") if code.at(index + 1) == code.at(cast))
    # A public variable has a function too, and a base has more. So only a plain interface tells all.
    if not code.reads(declaration, f"interface {code.at(cast)} {{"):
        return {"?"}
    return {code.at(index + 1) for index in code.find("function") if declaration < index < code.closer(declaration + 2)}


def _byte_builders(code: Code) -> list[int]:
    harmless = code.arguments_of("expectRevert", "keccak256", *MOCKS)
    builders = code.find("hex", "bytes", "encode", "encodePacked", "creationCode")
    return [index for index in builders if index not in harmless and code.at(index + 1) not in ("calldata", "memory")]
