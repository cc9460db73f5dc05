"""A compile error as a small model can use it: the line, the cause and the nearest real name."""

import re
from difflib import get_close_matches

from tui_fuzzer.harness.model import Harness
from tui_fuzzer.results import Diagnostic
from tui_fuzzer.solidity.members import members_of
from tui_fuzzer.solidity.syntax import descendants, name_of
from tui_fuzzer.suite.guard_cheatcodes import is_allowed
from tui_fuzzer.templates import skeleton
from tui_fuzzer.text import one_line, shorten

_HARNESS_NAMES = ("target", "admin", "alice", "bob", "carol", "stranger", "actors", "bound", "vm", "playCalls")
_ASSERTIONS = ("assertEq", "assertGe", "assertLe", "assertGt", "assertLt", "assertTrue", "assertFalse")


def explain(error: Diagnostic, source: str, path: str, harness: Harness) -> str:
    message = shorten(re.sub(r" Did you mean.*| or not visible after .*? lookup", "", one_line(error.message)), 220)
    if error.file != path or not error.line:
        return f"{error.file}:{error.line}: {message}" if error.file else message
    code = shorten(one_line(source.split("\n")[error.line - 1]), 140)
    spelled = source.encode()[error.start : error.end].decode(errors="replace")
    return f"line {error.line}: `{code}` {message} {_suggestion(error, source, spelled, harness)}".strip()


def _suggestion(error: Diagnostic, source: str, spelled: str, harness: Harness) -> str:
    deployed = harness.deployment.deployed
    functions = {each.abi.name: each.abi for each in deployed.functions}

    def described(name: str) -> str:
        if name not in functions:
            return name
        return (
            f"target.{name}({', '.join(f'{each.source_type} {each.name}'.strip() for each in functions[name].inputs)})"
        )

    if re.search("argument count|Invalid type for argument", error.message):
        called = re.search(r"\.(\w+)\s*[({]", spelled)
        return f"It is {described(called[1])}." if called and called[1] in functions else ""
    member = re.match(r'Member "(\w+)"', error.message)
    if member and member[1] in functions and deployed.name in error.message:
        overloads = (each.abi.signature for each in deployed.functions if each.abi.name == member[1])
        return f"Its arguments must fit {' or '.join(overloads)}."
    if member:
        wrong, names = member[1], list(functions) if deployed.name in error.message else []
        if "contract Vm" in error.message:
            names = [f"vm.{name}" for name in re.findall(r"function (\w+)", skeleton("Vm.sol")) if is_allowed(name)]
    elif "Undeclared" in error.message or "not found" in error.message:
        stand_ins = [each.name for each in harness.deployment.stand_ins]
        around = (each for each in members_of(source) if each.has_line(error.line))
        declared = (node for each in around for node in descendants(each.node, "parameter", "variable_declaration"))
        wrong, names = spelled, [*map(name_of, declared), *_HARNESS_NAMES, *_ASSERTIONS, *stand_ins, *functions]
    else:
        return ""
    lowered = {name.lower(): name for name in names}
    nearest = get_close_matches(wrong.lower(), lowered, n=1, cutoff=0.3 if member else 0.6)
    return f"There is no `{wrong}`." + (f" The nearest is {described(lowered[nearest[0]])}." if nearest else "")
