"""An interface for a target whose compiler is too old to share a file with the harness."""

import re

from tui_fuzzer.foundry.project import Project
from tui_fuzzer.harness.deploy.layout import Layout
from tui_fuzzer.solidity.abi import AbiEntry, AbiFunction, Parameter
from tui_fuzzer.solidity.contract import Contract
from tui_fuzzer.solidity.syntax import version_pragmas
from tui_fuzzer.toolchain.solc import choose_compiler


def is_too_old(project: Project, target: Contract) -> bool:
    ranges = sorted({found for text in target.program.sources.values() for found in version_pragmas(text)})
    pinned = project.config.solc
    uses_old_pin = pinned and not pinned.startswith("0.8.") and choose_compiler([*ranges, pinned])
    return bool(uses_old_pin) or not choose_compiler([*ranges, ">=0.8.0"])


def as_elementary(target: Contract) -> Contract:
    """The target with an ABI that names none of its types but structs, which the interface declares again."""
    return Contract(target.program, target.node, [_entry(entry) for entry in target.abi])


def write_interface(layout: Layout, contract: Contract) -> tuple[dict[str, str], dict[str, str]]:
    """The files, and where each type is declared."""
    functions = [function.abi for function in contract.functions]
    parameters = [each for abi in (*functions, contract.constructor.abi) for each in (*abi.inputs, *abi.outputs)]
    for parameter in parameters:
        parameters.extend(parameter.components)
    structs = {each.source_type.partition("[")[0]: each.components for each in parameters if each.components}
    path, importer = layout.own("Interface"), layout.own("Artifact")
    heads = [_head(function) for function in functions]
    files = {
        path: layout.render("Interface", path, {}, contract=contract, structs=structs, heads=heads),
        importer: layout.render("Artifact", importer, {contract.name: contract.path}),
    }
    return files, dict.fromkeys([contract.name, *structs], path)


def _entry(entry: AbiEntry) -> AbiEntry:
    changed = {
        side: [_entry(each) for each in entry[side]] for side in ("inputs", "outputs", "components") if side in entry
    }
    internal = entry.get("internalType", "")
    plain = {key: value for key, value in entry.items() if key != "internalType"}
    named = {"internalType": re.sub(r"\w+\.", "", internal)} if internal.startswith("struct ") else {}
    return plain | changed | named


def _head(function: AbiFunction) -> str:
    mutability = "" if function.mutability == "nonpayable" else f" {function.mutability}"
    returns = f" returns ({', '.join(map(_declared, function.outputs))})" if function.outputs else ""
    return f"function {function.name}({', '.join(map(_declared, function.inputs))}) external{mutability}{returns}"


def _declared(parameter: Parameter) -> str:
    """Without its name, which may be a keyword by now."""
    is_reference = parameter.type in ("string", "bytes") or parameter.type.endswith(("]", ")"))
    return f"{parameter.source_type} memory" if is_reference else parameter.source_type
