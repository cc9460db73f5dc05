import pytest

from benchmarks.projects import make_project
from tests.support.projects import opened
from tests.support.tally import HEAD
from tui_fuzzer.solidity.ast import walk

FILES = {
    "src/Base.sol": HEAD + "contract Base { struct S { uint a; } S s; function f() public { s.a = msg.data.length; } }",
    "vendor/Late.sol": HEAD + 'import "src/Base.sol";\nlibrary Late { function g() internal pure {} }',
}
ENTRY = HEAD + 'import "../src/Base.sol";\nimport "vendor/Late.sol";\ncontract T is Base { function t() public { %s } }'


def references(program):
    """Where each name leads, in terms that do not depend on how the nodes are numbered."""
    names = (node for unit in program.units.values() for node in walk(unit, "Identifier", "MemberAccess"))
    pairs = ((name, program.declaration(name)) for name in names)
    return sorted([(program.path_of(node), program.text_of(node)) for node in pair if node] for pair in pairs)


@pytest.fixture
def workspace(tmp_path, compilers):
    with opened(make_project(tmp_path, FILES), "src/Base.sol", compilers) as (workspace, _):
        yield workspace


def test_reused_asts_fit_each_new_version_of_the_entry(workspace):
    programs = []
    for body in ("f();", "f(); s.a += 1; Late.g(); this.f();"):
        overlay = {"test/T.sol": ENTRY % body}
        reusing, whole = (workspace.analyse(entries, overlay) for entries in (["test/T.sol"], [*overlay, *FILES]))
        programs.append(reusing.program("test/T.sol"))
        assert references(programs[-1]) == references(whole.program("test/T.sol"))
        assert reusing.contract("test/T.sol", "T").abi == whole.contract("test/T.sol", "T").abi
    assert programs[0].units["vendor/Late.sol"] is programs[1].units["vendor/Late.sol"]


def test_an_error_names_the_entry_by_its_own_path(workspace):
    (error,) = workspace.analyse(["test/T.sol"], {"test/T.sol": ENTRY % "missing();"}).errors
    assert (error.file, error.line) == ("test/T.sol", ENTRY.count("\n") + 1)


@pytest.mark.parametrize("entry", ["test/a=b:c/T.sol", "test/é ~/T.sol"])
def test_an_entry_may_have_any_name(workspace, entry):
    build = workspace.analyse([entry], {entry: HEAD + 'import "../../src/Base.sol";\ncontract T is Base {}'})
    assert build.errors == ()
    assert build.contract(entry, "T").function("f()")


def test_files_that_import_each_other_compile_as_in_a_full_build(tmp_path, compilers):
    files = {
        "src/Vault.sol": 'import {Token} from "./Token.sol";\nimport "./Types.sol";\ncontract Vault { Token token; }',
        "src/Token.sol": 'import {Vault, Kind} from "./Vault.sol";\ncontract Token { Vault vault; Kind kind; }',
        "src/Types.sol": "enum Kind { A }",
        "test/A.t.sol": 'import "../src/Vault.sol";\ncontract A { Vault vault; }',
    }
    root = make_project(tmp_path, {path: f"pragma solidity ^0.8.0;\n{text}\n" for path, text in files.items()})
    with opened(root, "src/Vault.sol", compilers) as (workspace, _):
        assert workspace.analyse(["test/A.t.sol"]).errors == ()
        assert workspace.compile("tests", ["test/A.t.sol"])[1] == []
