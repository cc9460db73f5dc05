"""One Solidity file that makes the shrunk calls and then checks the property, with what it needs of the harness."""

import re
from collections.abc import Iterator, Mapping, Sequence

from tui_fuzzer.foundry.project import Project
from tui_fuzzer.harness.model import Harness
from tui_fuzzer.judge.inlining import inline, shaken, without_other_contracts
from tui_fuzzer.judge.investigation import Failure
from tui_fuzzer.judge.steps import NOBODY, SENDER, SUBJECT, Step, is_address, types_in
from tui_fuzzer.judge.survey import Survey
from tui_fuzzer.judge.testable import Testable
from tui_fuzzer.judge.triage import CHEATCODE_ERROR
from tui_fuzzer.solidity.members import contracts_in, members_of, with_member, without
from tui_fuzzer.solidity.names import capitalised
from tui_fuzzer.solidity.numbers import spelled
from tui_fuzzer.solidity.syntax import Edit, apply_edits
from tui_fuzzer.solidity.transient import uses_transient_storage
from tui_fuzzer.templates import render

REPLAY_TEST = "test_reproduction"

_ACTORS = ("admin", "alice", "bob", "carol", "receiver", "stranger")
_RANDOMNESS = re.compile(r"^\s*(addAction|gauges\.push|aimCampaign|playCalls)\([^;]*\);\n", re.MULTILINE)
_PLANNED = "function nextCall({}) internal view returns (Call memory) {{\n        return _planned;\n    }}"


def title_of(name: str) -> str:
    """`testFuzz_sum_totalStaked` as `SumTotalStaked`."""
    return (
        "".join(map(capitalised, re.split(r"[\W_]+", re.sub(r"^(testFuzz|test|invariant)_", "", name)))) or "Property"
    )


def write_reproduction(project: Project, harness: Harness, survey: Survey, testable: Testable, failure: Failure) -> str:
    """Its imports are as seen from the test folder."""
    source = without_other_contracts(inline(project, survey.path, survey.program.sources), testable.contract.name)
    check = f"property{title_of(testable.name)}"
    own = survey.program.sources[survey.path]
    if testable.form != "plain" or not re.search(r"\b(playCalls|nextCall|randomCall)\b", own):
        source = _without_randomness(source)
    is_shown = [m for m in members_of(source) if m.is_test and m.name == testable.node["name"]]
    source = without(
        source, (m for m in members_of(source) if m.is_test and m.start not in {each.start for each in is_shown})
    )
    source = re.sub(rf"\b{re.escape(testable.node['name'])}\b", check, source) if is_shown else source
    variables = _variables(harness, failure.labels) if survey.inherits_handler(testable.contract) else {}
    *earlier, last = failure.steps
    signature = re.sub(r"^[\w$]+", check, last.signature) if is_shown else last.signature
    replay = render(
        "Replay.sol.j2",
        name=REPLAY_TEST,
        statements=[_statement(step, variables) for step in earlier],
        last=_direct(last, signature, variables),
        is_cheatcode_error=failure.output[:4] == CHEATCODE_ERROR,
        output=failure.output,
        is_isolated=uses_transient_storage(survey.program.sources.values()),
        resumes_prank=failure.leaves_prank,
    )
    subject = next(each for each in contracts_in(source) if each.name == testable.contract.name)
    source = shaken(with_member(source, subject, replay), subject.name, harness)
    return render("Reproduction.sol.j2", statement=testable.statement, story=failure.story, source=source)


def _without_randomness(source: str) -> str:
    edits = []
    for member in members_of(source):
        if member.contract == "FuzzActions" and member.name == "nextCall":
            parameters = "uint256, string memory" if "string" in member.identity else "uint256"
            edits.append(Edit(member.start, member.end, _PLANNED.format(parameters)))
    return _RANDOMNESS.sub("", apply_edits(source, edits))


def _variables(harness: Harness, labels: Mapping[str, str]) -> dict[str, str]:
    """Names survive a fix to the target, where its address may not."""
    deployment = harness.deployment
    names = {name: name for name in _ACTORS} | {each.name: f"address({each.name})" for each in deployment.stand_ins}
    names[deployment.target.name] = "address(target)"
    return {address: names[label] for address, label in labels.items() if label in names}


def _statement(step: Step, variables: Mapping[str, str]) -> str:
    if step.way == "direct":
        return f"{_direct(step, step.signature, variables)};"
    caller = "WORLD" if step.caller == NOBODY else _literal(step.caller, "address", variables)
    reentry = f'hex"{step.reentry.hex()}"' if step.reentry else '""'
    fields = [caller, spelled(step.ether), f'"{step.signature}"', _arguments(step, variables), reentry]
    return f"{step.way}(Call({', '.join(fields)}));"


def _direct(step: Step, signature: str, variables: Mapping[str, str]) -> str:
    known = {SENDER: "msg.sender", SUBJECT: "address(this)", **variables}
    caller, to = (_literal(each, "address", known) for each in (step.caller, step.to))
    return f'replayCall({caller}, {to}, "{signature}", {_arguments(step, variables)})'


def _arguments(step: Step, variables: Mapping[str, str]) -> str:
    literals = list(_literals(step.arguments, types_in(step.signature), variables))
    if "" in literals:
        return f'hex"{step.encoded_arguments.hex()}"'
    return f"abi.encode({', '.join(literals)})" if literals else '""'


def _literals(values: Sequence[object], types: Sequence[str], variables: Mapping[str, str]) -> Iterator[str]:
    """A struct of fixed size is encoded as its members in a row."""
    for value, kind in zip(values, types, strict=True):
        if isinstance(value, tuple) and kind.endswith(")") and not re.search(r"\[|string|bytes\b", kind):
            yield from _literals(value, types_in(kind), variables)
        else:
            yield _literal(value, kind, variables)


def _literal(value: object, kind: str, variables: Mapping[str, str]) -> str:
    """Empty for what has no short spelling."""
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int):
        return spelled(value)
    if isinstance(value, bytes):
        return f'{kind}(hex"{value.hex()}")'
    if kind == "address" and is_address(value):
        # Forty digits would need a checksum.
        return variables.get(str(value)) or f"address(uint160(0x00{str(value)[2:]}))".replace("0x" + "0" * 42, "0")
    return f'string(hex"{value.encode().hex()}")' if isinstance(value, str) else ""
