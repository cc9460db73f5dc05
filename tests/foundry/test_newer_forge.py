"""Forge 1.8's changes, laid over the real forge by a script."""

import pytest

from benchmarks.projects import make_project
from tests.support.projects import opened
from tests.support.tally import HEAD, TALLY

NEWER = """#!/bin/sh
PATH=/usr/bin:/bin
grep -qs '^isolate' foundry.toml || export FOUNDRY_ISOLATE=${FOUNDRY_ISOLATE:-true}
grep -qs '^dynamic_test_linking' foundry.toml || export FOUNDRY_DYNAMIC_TEST_LINKING=true
[ "$1" = build ] || exec "FORGE" "$@"
answer=$("FORGE" "$@") || exit
printf '%s\\n' "$answer"
! printf '%s' "$answer" | grep -q '"severity": "error"'
"""
SLATE = f"""{HEAD}contract Slate {{
    function mark() external {{ assembly {{ tstore(0, 1) }} }}
    function read() external returns (uint256 value) {{ assembly {{ value := tload(0) }} }}
}}
"""
TESTS = f"""{HEAD}import "../src/Slate.sol";
contract A {{
    function test_oneTransaction() public {{ Slate slate = new Slate(); slate.mark(); require(slate.read() == 1); }}
}}
"""


@pytest.fixture
def workspace(tmp_path, forge, compilers, no_sandbox, monkeypatch):
    newer = tmp_path / "forge"
    newer.write_text(NEWER.replace('"FORGE"', f'"{forge}"'))
    newer.chmod(0o755)
    monkeypatch.setenv("TUI_FUZZER_FORGE", str(newer))
    files = {"src/Tally.sol": TALLY, "src/Slate.sol": SLATE, "test/A.t.sol": TESTS}
    with opened(make_project(tmp_path / "p", files), "src/Tally.sol", compilers) as (workspace, _):
        yield workspace


def test_a_compile_error_keeps_its_file_and_line(workspace):
    text = HEAD + "contract A {\n    uint256 x = missing;\n}\n"
    for _ in range(2):
        _, [error] = workspace.compile("tests", ["test/A.t.sol"], {"test/A.t.sol": text})
        assert (error.file, error.line) == ("test/A.t.sol", HEAD.count("\n") + 2)
        assert "Undeclared identifier" in error.message


def test_calls_share_a_transaction_unless_the_caller_asks_for_isolation(workspace):
    scratch, errors = workspace.compile("tests", ["test/A.t.sol"])
    assert errors == []
    assert [result.passed for result in scratch.test("A")] == [True]
    assert [result.passed for result in scratch.test("A", env={"FOUNDRY_ISOLATE": "true"})] == [False]
    assert {"src/Slate.sol", "test/A.t.sol"} <= set(scratch.source_paths("test/A.t.sol", "A").values())
    assert scratch.artifact("src/Slate.sol", "Slate")["bytecode"]["object"][2:] in str(
        scratch.artifact("test/A.t.sol", "A")
    )
