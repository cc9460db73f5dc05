"""What the user can do about a finding, a function that never succeeds, or tests that have gone."""

from collections.abc import Sequence

from msgspec.structs import replace

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.files import read_source, write_atomically
from tui_fuzzer.judge.reproduction import title_of
from tui_fuzzer.results import Origin, Property, Status
from tui_fuzzer.solidity.names import unused
from tui_fuzzer.suite.ledger import Dismissal
from tui_fuzzer.suite.reach import signatures_named
from tui_fuzzer.suite.suite import Suite


def confirm(suite: Suite, name: str) -> None:
    found, ledger = _find(suite, name), suite.file.ledger
    suite.file.reload_decisions()
    ledger.confirmed[name] = suite.verdicts.codes.get(name, "")
    ledger.dismissed.pop(name, None)
    suite.file.save_ledger()
    if found.status is Status.SUSPECT and found.reproduction:
        suite.verdicts.properties[name] = replace(
            found, status=Status.BROKEN, evidence="It fails, and you accepted it."
        )
    suite.publish()


def dismiss(suite: Suite, name: str, reason: str) -> None:
    found = _find(suite, name)
    suite.file.reload_decisions()
    code = "" if found.origin is Origin.BUILTIN else suite.verdicts.codes.get(name, "")
    suite.file.ledger.dismissed[name] = Dismissal(reason, code)
    suite.file.save_ledger()
    suite.publish()


def waive(suite: Suite, functions: Sequence[str], waived: bool = True) -> list[str]:
    """Returns their signatures. If one name is unknown, nothing is recorded."""
    signatures = [each for typed in functions for each in signatures_named(suite.judge.harness.study, typed)]
    suite.file.reload_decisions()
    others = set(suite.file.ledger.waived) - set(signatures)
    suite.file.ledger.waived = sorted(others.union(signatures) if waived else others)
    suite.file.save_ledger()
    return signatures


def accept_losses(suite: Suite) -> None:
    if suite.file.ledger.lost:
        suite.file.reload_decisions()
        suite.file.ledger.lost = []
        suite.file.save_ledger()


def save_regression(suite: Suite, name: str) -> str:
    """Copies the reproduction into the test folder, under a name that is free. Returns its path."""
    project, reproduction = suite.judge.workspace.project, _find(suite, name).reproduction
    if not reproduction:
        raise FuzzerError(f"{name} has no reproduction.")
    text = read_source(project.root / reproduction)
    files = (project.root / project.test_dir).glob("*.t.sol")
    taken = {file.name.removesuffix(".t.sol") for file in files if file.read_bytes() != text.encode()}
    path = f"{project.test_dir}/{unused(f'{title_of(name)[:100]}Regression', taken)}.t.sol"
    write_atomically(project.writable(path), text)
    return path


def _find(suite: Suite, name: str) -> Property:
    if name not in suite.verdicts.properties:
        raise FuzzerError(f"There is no property {name}.")
    return suite.verdicts.properties[name]
