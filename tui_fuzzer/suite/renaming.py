"""A harness follows its contract to a new name or file. One whose contract has gone breaks the project's build."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.files import read_source, write_atomically
from tui_fuzzer.foundry.project import Project
from tui_fuzzer.foundry.root import split_target
from tui_fuzzer.harness.deploy.layout import Layout
from tui_fuzzer.harness.source import imports_of, with_import_paths, with_names
from tui_fuzzer.harness.stamps import content_digest, is_pristine, restamped
from tui_fuzzer.harness.store import Store
from tui_fuzzer.solidity.contract import Contract
from tui_fuzzer.solidity.members import parts_of
from tui_fuzzer.solidity.names import unused
from tui_fuzzer.solidity.syntax import imported_paths, text_of
from tui_fuzzer.suite.ledger import Ledger
from tui_fuzzer.suite.testfile import ledger_path

_SUFFIXES = ("", "Setup", "Calls", "Handler", "Builtins", "Wrapper", "FuzzFixture")
_WORLD = {"passTime", "donateToTarget", "movePrice", "receive"}


@dataclass(frozen=True)
class _Orphan:
    layout: Layout
    label: str

    @property
    def path(self) -> str:
        return split_target(self.label)[0]

    def likeness(self, target: Contract) -> float:
        """The share of the functions that it calls which the target has, and more for the same name or file."""
        text = "".join(Store(self.layout).own.values())
        called = set(re.findall(r"""addAction\(\s*["']([\w$]+)\(""", text)) - _WORLD
        shared = len(called & {member.get("name") for member in target.members}) / len(called) if called else 0.25
        return shared + (self.layout.name == target.name) + (self.path == target.path) / 4


def follow_rename(project: Project, target: Contract, accepts_changes: bool) -> list[str]:
    """Returns what the user should be told."""
    orphans, notes = list(_orphans(project)), []
    best = max(orphans, key=lambda each: each.likeness(target), default=None)
    is_free = not (project.root / ledger_path(project, target.name)).exists()
    if best and best.likeness(target) >= 0.5 and (is_free or best.layout.name == target.name):
        orphans.remove(best)
        _move(best, target)
        notes.append(f"{best.label} is now {target.label}, and its harness and tests have followed it.")
    for each in orphans:
        notes.append(_set_aside(each) if accepts_changes else _warning(each))
    return notes


def _orphans(project: Project) -> Iterator[_Orphan]:
    for file in sorted((project.root / project.test_dir / "fuzz").glob("*/ledger.json")):
        try:
            label = Ledger.load(file, "").target
        except FuzzerError:
            continue  # Not ours, or its own run's to report.
        path, name = split_target(label)
        source = project.root / path
        text = source.read_bytes().decode(errors="replace") if source.is_file() else ""
        # A dependency may just not be installed yet.
        is_missing_library = not text and path.startswith(tuple(f"{each}/" for each in project.config.libraries))
        is_declared = re.search(rf"\b(contract|library)\s+{re.escape(name or '')}(?![\w$])", text)
        if (
            name
            and name == file.parent.name
            and not (is_declared or is_missing_library)
            and any(file.parent.glob("*.sol"))
        ):
            yield _Orphan(Layout(project, name), label)


def _move(orphan: _Orphan, target: Contract) -> None:
    """The ledger changes last, so that the next run finishes what a killed one began."""
    old, project = orphan.layout, orphan.layout.project
    source, destination = project.writable(old.folder), project.writable(Layout(project, target.name).folder)
    if destination.exists() and not destination.samefile(source):
        cause = f"{orphan.label} seems to be {target.label} now, but {destination} is in the way of its harness."
        raise FuzzerError(cause, f"Move that away, or delete {old.folder} and its test file.")
    ledger = Ledger.load(source / "ledger.json", orphan.label)
    digests: dict[str, str] = {}
    for path, before in (Store(old).own | {path: project.read(path) for path in old.dependants()}).items():
        after = _renamed(orphan, target, path, before)
        write_atomically(project.writable(path), restamped(after) if is_pristine(before) else after)
        for first, second in zip(parts_of(before), parts_of(after), strict=True):
            digests |= {first.text_digest: second.text_digest, first.code_digest: second.code_digest}
            digests[content_digest(first.text)] = content_digest(second.text)
    source.rename(destination)
    _rename_test_file(project, old.name, target)
    ledger.target = target.label
    ledger.save(destination / "ledger.json")
    # Both records know a test by a digest of its text, which may have named the contract.
    for file in (destination / "ledger.json", destination / old.record.name):
        if file.exists():
            write_atomically(file, re.sub(r"\w+", lambda word: digests.get(word[0], word[0]), read_source(file)))


def _renamed(orphan: _Orphan, target: Contract, path: str, text: str) -> str:
    old, project = orphan.layout, orphan.layout.project
    folder, spellings = Layout(project, target.name).folder, {}
    for directive in imports_of(text):
        (spelled,) = imported_paths(text_of(directive.node))
        imported = project.resolve_import(path, spelled)
        has_moved = not (project.root / imported).exists() or bool({old.name, target.name} & directive.identifiers)
        if imported == orphan.path and has_moved:
            spellings[spelled] = project.import_path(path, target.path)
        elif imported.startswith(f"{old.folder}/") and not path.startswith(f"{old.folder}/"):
            spellings[spelled] = project.import_path(path, folder + imported.removeprefix(old.folder))
    names = {old.name + suffix: target.name + suffix for suffix in _SUFFIXES}
    text = with_names(with_import_paths(text, spellings), names).replace(orphan.label, target.label)
    # Our own comments and the target's label name it too.
    mentions = r"(address\(target\), ['\"]|`target` is a deployed |the standards that |/// Deploys )"
    return re.sub(rf"{mentions}{re.escape(old.name)}\b", rf"\g<1>{target.name}", text)


def _rename_test_file(project: Project, old_name: str, target: Contract) -> None:
    files = sorted((project.root / project.test_dir).glob("Fuzz*.t.sol"))
    stems = {file.name.removesuffix(".t.sol"): file for file in files}
    for stem, file in stems.items():
        is_ours = f"tui-fuzzer target: {target.label}".encode() in file.read_bytes()
        if is_ours and old_name != target.name and re.fullmatch(rf"Fuzz{re.escape(old_name)}\d*", stem):
            file.rename(file.with_name(f"{unused(f'Fuzz{target.name}', stems)}.t.sol"))
            return


def _warning(orphan: _Orphan) -> str:
    return (
        f"{orphan.label} has gone, so its harness in {orphan.layout.folder} breaks the build. "
        "If you renamed it, run on the new name. If you deleted it, run with --accept-changes."
    )


def _set_aside(orphan: _Orphan) -> str:
    root, paths = orphan.layout.project.root, [*orphan.layout.dependants(), *Store(orphan.layout).own]
    for file in (root / path for path in paths):
        file.rename(file.with_name(unused(f"{file.name}.orphaned", {each.name for each in file.parent.iterdir()})))
    return f"{orphan.label} has gone, so these now end in .orphaned: {', '.join(paths)}."
