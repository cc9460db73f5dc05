"""The output of `forge test --json`."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from tui_fuzzer.foundry.traces import Frame, hex_bytes, root_frame


@dataclass(frozen=True)
class Log:
    topics: tuple[bytes, ...]
    data: bytes


@dataclass(frozen=True)
class TestResult:
    __test__ = False

    contract: str
    """As `path:Name`."""
    signature: str
    """`setUp()` or `constructor()` if the contract failed before its tests."""
    status: str
    """`Success`, `Failure` or `Skipped`."""
    reason: str
    """For people only: a test and a target can both make it say anything."""
    runs: int
    counterexample: bytes | None
    logs: tuple[Log, ...]
    trace: Frame | None
    """Of the test's last execution, if traces were asked for."""

    @property
    def passed(self) -> bool:
        return self.status == "Success"

    @property
    def name(self) -> str:
        return self.signature.partition("(")[0]


def parse_results(stdout: str) -> list[TestResult] | None:
    """None if forge printed no results, as when nothing compiled or it found no tests."""
    documents = [line for line in stdout.split("\n") if line.startswith("{")]
    return list(_results(json.loads(documents[-1]))) if documents else None


def _results(suites: Mapping[str, Any]) -> Iterator[TestResult]:
    for contract, suite in suites.items():
        for signature, result in suite["test_results"].items():
            single = (result["counterexample"] or {}).get("Single")
            arenas = [trace["arena"] for _, trace in result["traces"] if trace["arena"]]
            yield TestResult(
                contract=contract,
                signature=signature,
                status=result["status"],
                reason=result["reason"] or "",
                runs=result["kind"].get("Fuzz", {}).get("runs", 1),
                counterexample=hex_bytes(single["calldata"]) if single else None,
                logs=tuple(Log(tuple(map(hex_bytes, log["topics"])), hex_bytes(log["data"])) for log in result["logs"]),
                trace=root_frame(arenas[-1]) if arenas else None,
            )
