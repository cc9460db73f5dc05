"""Puts the chosen built-in properties into one test file."""

import re

from tui_fuzzer.harness.builtins.calculations import call_of
from tui_fuzzer.harness.builtins.confidence import INFERRED_MARK, Confidence
from tui_fuzzer.harness.builtins.selection import Selection
from tui_fuzzer.harness.builtins.sums import described, other_holders
from tui_fuzzer.harness.decoding import decoding
from tui_fuzzer.harness.deploy.layout import Layout
from tui_fuzzer.harness.handler import signature_of
from tui_fuzzer.harness.model import GUESS_MARK, RESTATEMENT_MARK, Deployment
from tui_fuzzer.harness.study.study import Study
from tui_fuzzer.solidity.contract import Contract
from tui_fuzzer.solidity.names import capitalised, unused
from tui_fuzzer.templates import render
from tui_fuzzer.text import one_line

_MARKS = {
    Confidence.GUESS: f"/// {GUESS_MARK}\n",
    Confidence.INFERRED: f"/// {GUESS_MARK}\n/// {INFERRED_MARK}\n",
    Confidence.CERTAIN: "",
}


def write_builtins(
    layout: Layout, deployment: Deployment, study: Study, own_setup: bool
) -> tuple[str, frozenset[tuple[str, str]]]:
    """The file's text, and the relations that it covers. `own_setup` is false if accounts unknown to us may exist."""
    chosen = Selection(deployment, study)
    names: set[str] = set()

    def unique(name: str) -> str:
        names.add(name := unused(name, names))
        return name

    body = render(
        "builtins/all.j2",
        study=study,
        deployment=deployment,
        standards=chosen.standards,
        chosen=chosen,
        own_setup=own_setup,
        guess=f"/// {GUESS_MARK}",
        restates=f"/// {RESTATEMENT_MARK}",
        marks=_MARKS,
        unique=unique,
        described=described,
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
        holders=list(other_holders(study, deployment)),
        unseen=re.findall(r"// unseen: (\w+) = (.*)", body),
    )
    return re.sub(r" *// unseen: .*\n", "", text), frozenset(chosen.covered())


def unchecked(deployment: Deployment, study: Study) -> list[str]:
    """A sentence for each check that is left out because a comment, a name or the design excuses it."""
    return list(dict.fromkeys(one_line(str(each)) for each in Selection(deployment, study).unchecked))


def no_builtins(target: Contract) -> tuple[str, frozenset[tuple[str, str]]]:
    """The same file with no properties, for the handler's campaign to run on."""
    return render(
        "builtins/Builtins.t.sol.j2", name=target.name, body="", imports=[], invariants=[], unseen=[]
    ), frozenset()
