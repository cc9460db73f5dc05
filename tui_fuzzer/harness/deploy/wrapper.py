"""A deployable contract around a library or an abstract contract."""

import re
from dataclasses import dataclass, field

from tui_fuzzer.harness.deploy.flow import Flow
from tui_fuzzer.harness.deploy.initializer import find_initializer
from tui_fuzzer.harness.deploy.layout import Layout
from tui_fuzzer.harness.deploy.spelling import Speller, definition, is_reference, parameters
from tui_fuzzer.solidity.ast import Node, documentation, type_string, walk
from tui_fuzzer.solidity.contract import Contract
from tui_fuzzer.solidity.names import capitalised, hints, plain, unused
from tui_fuzzer.text import as_comment

_ONLY_DEPLOYER = 'require(msg.sender == _fuzzDeployer, "only the deployer");'


@dataclass(frozen=True)
class Method:
    head: str
    statements: list[str]
    comments: list[str]


@dataclass
class Wrapper:
    target: Contract
    speller: Speller
    variables: dict[str, str] = field(default_factory=dict)
    """Types, by name."""
    parameters: dict[str, str] = field(default_factory=dict)
    """The constructor's declarations, by name."""
    bases: list[str] = field(default_factory=list)
    assignments: list[str] = field(default_factory=list)
    methods: list[Method] = field(default_factory=list)
    has_deployer: bool = False

    def parameter(self, variable: Node, name: str) -> str:
        name = unused(f"{plain(name)}_", self.parameters)
        self.parameters[name] = self.speller.declare(variable, name)
        return name

    def only_deployer(self) -> str:
        self.has_deployer = True
        return _ONLY_DEPLOYER


def write_wrapper(layout: Layout, target: Contract) -> str:
    wrapper = Wrapper(target, Speller(target.program))
    (_expose_library if target.kind == "library" else _complete)(wrapper)
    imports = wrapper.speller.imports | {target.name: target.path}
    return layout.render("Wrapper", layout.own("Wrapper"), imports, wrapper=wrapper)


def _expose_library(wrapper: Wrapper) -> None:
    """A parameter in storage becomes a variable of the wrapper."""
    speller = wrapper.speller
    signatures: set[tuple[str, ...]] = set()
    for function in wrapper.target.members:
        if function["nodeType"] != "FunctionDefinition" or not _can_expose(wrapper, function):
            continue
        arguments: list[str] = []
        declared, types, stored = [], [], ""
        for n, each in enumerate(parameters(function)):
            if each["storageLocation"] == "storage":
                spelled = speller.spell(each["typeName"])
                stored = capitalised(plain(spelled.rpartition(".")[2])) + ("Array" if spelled.endswith("]") else "")
                arguments.append(unused(f"_stored{stored}", arguments))
                wrapper.variables[arguments[-1]] = spelled
            else:
                arguments.append(each["name"] or f"argument{n + 1}")
                declared.append(speller.declare(each, arguments[-1], each["storageLocation"]))
                types.append(re.sub(r"contract \w+|address payable", "address", type_string(each)))
        name = function["name"]
        if (name, *types) in signatures:
            name = unused(name + stored, {signature[0] for signature in signatures})
        signatures.add((name, *types))
        mutability = function["stateMutability"].replace("nonpayable", "")
        mutability = "view" if stored and mutability == "pure" else mutability
        head = _head(speller, function, name, declared, f"external {mutability}")
        call = f"{wrapper.target.name}.{function['name']}({', '.join(arguments)});"
        statement = f"return {call}" if parameters(function, "returnParameters") else call
        wrapper.methods.append(Method(head, [statement], natspec(documentation(function), arguments)))


def _can_expose(wrapper: Wrapper, function: Node) -> bool:
    results = parameters(function, "returnParameters")
    passed = [*results, *(each for each in parameters(function) if each["storageLocation"] != "storage")]
    types = [each["typeName"] for each in passed]
    for type_name in types:
        named = (definition(wrapper.target.program, name) for name in walk(type_name, "UserDefinedTypeName"))
        types += [node for node in named if node["nodeType"] == "StructDefinition" and node not in types]
    has_no_abi = any(any(walk(type_name, "FunctionTypeName", "Mapping")) for type_name in types)
    returns_storage = any(each["storageLocation"] == "storage" for each in results)
    return function["visibility"] != "private" and not has_no_abi and not returns_storage


def _complete(wrapper: Wrapper) -> None:
    target, flow = wrapper.target, Flow(wrapper.target)
    invocations = [*flow.base_specifiers, *(m for constructor in flow.constructors for m in constructor["modifiers"])]
    supplied = {function["id"] for function, arguments in map(flow.callee, invocations) if function and arguments}
    for constructor in reversed(flow.constructors):
        if parameters(constructor) and constructor["id"] not in supplied:
            base = target.program.node(constructor["scope"])
            wrapper.speller.imports[base["name"]] = target.program.path_of(base)
            names = [wrapper.parameter(each, each["name"]) for each in parameters(constructor)]
            wrapper.bases.append(f"{base['name']}({', '.join(names)})")
    functions = [member for member in target.members if member.get("kind") == "function"]
    functions = [each for each in functions if target.program.implementation(each, target.node) is each]
    getters = {variable.get("functionSelector") for variable in target.state_variables} - {None}
    for function in functions:
        if not function["implemented"] and function.get("functionSelector") not in getters:
            wrapper.methods.append(_implement(wrapper, function))
    if not find_initializer(flow):
        _add_initializer(wrapper, flow, functions)
    _add_mint(wrapper, flow, functions)


def _add_initializer(wrapper: Wrapper, flow: Flow, functions: list[Node]) -> None:
    """Upgradeable bases have an internal function in place of each constructor."""
    steps = [each for each in reversed(functions) if re.fullmatch(r"__\w+_init", each["name"])]
    has_guard = any(member.get("name") == "initializer" for member in wrapper.target.members)
    declared: dict[str, str] = {}
    statements = []
    for step in steps:
        done_by_others = {node["name"] for node in flow.run_by([other for other in steps if other is not step])}
        if not done_by_others & {step["name"], f"{step['name']}_unchained"}:
            names = []
            for each in parameters(step):
                names.append(unused(f"{plain(each['name'])}_", declared))
                declared[names[-1]] = wrapper.speller.declare(each, names[-1])
            statements.append(f"{step['name']}({', '.join(names)});")
    if statements and has_guard:
        head = f"function initialize({', '.join(declared.values())}) external initializer"
        wrapper.methods.append(Method(head, statements, ["// guess: each base is initialized in turn"]))


def _add_mint(wrapper: Wrapper, flow: Flow, functions: list[Node]) -> None:
    reached = flow.run_by([function.node for function in wrapper.target.functions if function.node])
    minters = [each for each in functions if each["name"] == "_mint" and each["visibility"] == "internal"]
    if minters and not any(hints(node["name"], "mint") for node in reached):
        minter = min(minters, key=lambda function: len(parameters(function)))
        names = [each["name"] or f"argument{n + 1}" for n, each in enumerate(parameters(minter))]
        declared = map(wrapper.speller.declare, parameters(minter), names)
        statements = [wrapper.only_deployer(), f"_mint({', '.join(names)});"]
        comment = "// guess: nothing else can mint, so the deployer may"
        wrapper.methods.append(Method(f"function mint({', '.join(declared)}) external", statements, [comment]))


def _implement(wrapper: Wrapper, function: Node) -> Method:
    """A getter returns what the constructor was given, so that its value is guessed like any argument's."""
    speller, name, results = wrapper.speller, function["name"], parameters(function, "returnParameters")
    mutability = function["stateMutability"].replace("nonpayable", "")
    statements, why = [], "does nothing"
    if name == "totalAssets" and wrapper.target.function("asset()"):
        call = 'address(this.asset()).staticcall(abi.encodeWithSignature("balanceOf(address)", this))'
        statements = [f"(, bytes memory held) = {call};", "return abi.decode(held, (uint256));"]
        why = "all assets are held here"
    elif len(results) == 1 and not parameters(function) and mutability != "pure" and _is_plain(wrapper, results[0]):
        variable = f"_fuzz{capitalised(plain(name))}"
        wrapper.variables[variable] = speller.spell(results[0]["typeName"])
        wrapper.assignments.append(f"{variable} = {wrapper.parameter(results[0], name)};")
        statements, why = [f"return {variable};"], "never changes"
    elif not results and mutability != "pure" and hints(name, "authorize|authorise|only"):
        statements, why = [wrapper.only_deployer()], "only the deployer may"
    declared = [speller.declare(each, "", each["storageLocation"]) for each in parameters(function)]
    head = _head(speller, function, name, declared, f"{function['visibility']} {mutability} override")
    return Method(head, statements, [f"// guess: {why}"])


def _is_plain(wrapper: Wrapper, variable: Node) -> bool:
    return type_string(variable) == "string" or not is_reference(wrapper.target.program, variable["typeName"])


def _head(speller: Speller, function: Node, name: str, declared: list[str], attributes: str) -> str:
    results = [speller.declare(e, e["name"], e["storageLocation"]) for e in parameters(function, "returnParameters")]
    returns = f" returns ({', '.join(results)})" if results else ""
    return f"function {name}({', '.join(declared)}) {' '.join(attributes.split())}{returns}"


def natspec(doc: str, parameter_names: list[str]) -> list[str]:
    """Comment lines. A tag that solc would refuse in the copy becomes plain text."""
    lines = []
    for line in filter(None, map(str.strip, doc.splitlines())):
        tag, _, rest = line.partition(" ")
        fits = tag in ("@notice", "@dev") or (tag == "@return" and bool(rest))
        fits |= tag == "@param" and rest.partition(" ")[0] in parameter_names
        lines.append(f"/// {tag} {as_comment(rest)}" if fits else f"/// {as_comment(line.removeprefix('@'))}")
    return lines
