"""What solc says about a set of files."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from tui_fuzzer.results import Diagnostic
from tui_fuzzer.solidity.ast import Program
from tui_fuzzer.solidity.contract import Contract
from tui_fuzzer.solidity.syntax import line_at


def diagnostics(output: Mapping[str, Any], sources: Mapping[str, str]) -> list[Diagnostic]:
    """The errors in solc's or `forge build`'s JSON."""
    found = []
    for error in output.get("errors", ()):
        if error["severity"] == "error":
            place = error.get("sourceLocation") or {}
            file, start, end = place.get("file", ""), max(place.get("start", 0), 0), max(place.get("end", 0), 0)
            line = line_at(sources[file], start) if file in sources else 0
            found.append(Diagnostic(file, line, error["message"], str(error.get("errorCode") or ""), start, end))
    return found


@dataclass(frozen=True, eq=False)
class Analysis:
    """One run of one version of solc, which checked the files and generated no code."""

    version: str
    sources: Mapping[str, str]
    output: Mapping[str, Any]

    @cached_property
    def program(self) -> Program:
        return Program({path: source["ast"] for path, source in self.output["sources"].items()}, self.sources)


@dataclass(frozen=True, eq=False)
class Build:
    errors: tuple[Diagnostic, ...]
    analyses: Sequence[Analysis] = ()

    @property
    def sources(self) -> dict[str, str]:
        return {path: text for analysis in self.analyses for path, text in analysis.sources.items()}

    def version(self, path: str) -> str:
        return self._analysis(path).version

    def program(self, path: str) -> Program:
        return self._analysis(path).program

    def contracts(self, path: str) -> list[Contract]:
        analysis = self._analysis(path)
        abis = analysis.output.get("contracts", {}).get(path, {})
        nodes = analysis.program.contracts(path)
        return [Contract(analysis.program, node, abis[node["name"]]["abi"]) for node in nodes]

    def contract(self, path: str, name: str) -> Contract:
        return next(contract for contract in self.contracts(path) if contract.name == name)

    def _analysis(self, path: str) -> Analysis:
        return next(analysis for analysis in self.analyses if path in analysis.sources)
