import json
import subprocess

import pytest

from tui_fuzzer.toolchain import solc
from tui_fuzzer.toolchain.pins import SOLC_VERSION


@pytest.mark.parametrize(
    ("ranges", "expected"),
    [
        ([], SOLC_VERSION),
        (["^0.8.20", ">= 0.8.0<0.9.0"], SOLC_VERSION),
        (["0.8.19", "^0.8.0"], "0.8.19"),
        (["^0.7.0"], "0.7.6"),
        (["^0.5.0 || ^0.6.0"], "0.6.12"),
        (["^0.7.0", "^0.8.0"], None),
    ],
)
def test_the_choice_meets_every_pragma(ranges, expected, monkeypatch):
    monkeypatch.setattr(solc, "installed_compilers", dict)
    assert solc.choose_compiler(ranges) == expected


def test_an_installed_compiler_is_preferred_to_a_download(monkeypatch):
    monkeypatch.setattr(solc, "installed_compilers", lambda: {"0.7.4": "WebAssembly"})
    assert solc.choose_compiler(["^0.7.0"]) == "0.7.4"


def test_the_compiler_answers_again_after_bad_input(compilers):
    def ask(text):
        command = [compilers.executable(SOLC_VERSION), "--standard-json"]
        return json.loads(subprocess.run(command, input=text.encode(), capture_output=True, check=True).stdout)

    source = {"A.sol": {"content": "// 計数\ncontract A {}"}}
    request = {"language": "Solidity", "sources": source, "settings": {"outputSelection": {"*": {"*": ["abi"]}}}}

    assert ask("not JSON")["errors"][0]["severity"] == "error"
    assert ask(json.dumps(request, ensure_ascii=False))["contracts"] == {"A.sol": {"A": {"abi": []}}}
