"""Hands jobs to skeletons/Driver.sol.j2, which forge runs beside the tests."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from eth_abi.abi import decode, encode

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.files import digest
from tui_fuzzer.foundry.forge_json import TestResult
from tui_fuzzer.foundry.scratch import Scratch, Verbosity
from tui_fuzzer.foundry.traces import Frame
from tui_fuzzer.judge.probes import Probed, read_probes
from tui_fuzzer.judge.steps import Step
from tui_fuzzer.solidity.abi import keccak256, selector_of
from tui_fuzzer.solidity.contract import Contract
from tui_fuzzer.solidity.transient import uses_transient_storage
from tui_fuzzer.templates import render

DRIVER_PATH = "tui-fuzzer-driver/Driver.sol"
ISOLATED = {"FOUNDRY_ISOLATE": "true"}
"""Has forge make each call of a test in a transaction of its own."""

_JOBS = 48
# The environment of a process is limited in size, and so is each variable in it.
_PIECE_BYTES = 8192
_MAX_BATCH_BYTES = 300_000
_OTHER_SENDER = "0x00000000000000000000000000000000000D817E"
_FORWARD = selector_of("forward(bytes,address,bytes)")
_CHECKING = keccak256(b"Checking()")
_ENDED = keccak256(b"Ended(bool,bool,bytes)")


def driver_source() -> str:
    return render("Driver.sol.j2", jobs=_JOBS)


@dataclass(frozen=True)
class Replay:
    deployed: bool
    passed: bool
    output: bytes
    probed: Probed
    """In the last step."""
    trace: Frame | None


@dataclass(frozen=True)
class Driver:
    scratch: Scratch
    artifact: str
    """The test contract, as `path:Name`."""
    has_setup: bool
    is_isolated: bool = False

    @classmethod
    def of(cls, scratch: Scratch, contract: Contract) -> "Driver":
        is_isolated = uses_transient_storage(contract.program.sources.values())
        return cls(scratch, contract.label, bool(contract.function("setUp()")), is_isolated)

    def deploys(self) -> bool:
        return self.replay([[]])[0].deployed

    def replay(self, cases: Sequence[Sequence[Step]], traced: bool = False) -> list[Replay]:
        """Each case starts afresh from `setUp`. Its last step decides."""
        jobs = [self.job(steps=case) for case in cases]
        return [_as_replay(result) for result in self.carry_out(jobs, Verbosity.TRACES if traced else Verbosity.LOGS)]

    def record(self, cases: Sequence[Sequence[Step]]) -> list[Frame | None]:
        """Traces that hold each instruction of the last step, which is one of the generated handler's calls."""
        jobs = [self.job(steps=case[:-1], recorded=case[-1].raw()[2][4:]) for case in cases]
        return [result.trace for result in self.carry_out(jobs, Verbosity.TRACES)]

    def job(
        self, steps: Sequence[Step] = (), campaign: bytes = b"", prelude: bytes = b"", recorded: bytes = b""
    ) -> bytes:
        """`prelude` is a cheatcode to call before deploying."""
        calls = encode(["(address,address,bytes)[]"], [[step.raw() for step in steps]])
        setup = b"setUp" if self.has_setup else b""
        return encode(["bytes[]"], [[self.artifact.encode(), setup, prelude, calls, campaign, recorded]])

    def carry_out(self, jobs: Sequence[bytes], verbosity: Verbosity) -> list[TestResult]:
        results = []
        for batch in _batches(jobs):
            env = {**_as_variables(batch), "FOUNDRY_SENDER": _OTHER_SENDER, **(ISOLATED if self.is_isolated else {})}
            names = [f"test_{number}" for number in range(len(batch))]
            ran = self.scratch.test("TuiFuzzerDriver", only=names, verbosity=verbosity, env=env)
            by_name = {result.name: result for result in ran}
            if by_name.keys() != set(names):
                raise FuzzerError("forge did not run the checks.", "`tui-fuzzer doctor` checks the toolchain.")
            results += [by_name[name] for name in names]
        return results


def _pieces(job: bytes) -> list[bytes]:
    return [job[start : start + _PIECE_BYTES] for start in range(0, len(job), _PIECE_BYTES)]


def _batches(jobs: Sequence[bytes]) -> Iterator[list[bytes]]:
    """The shares of a campaign differ in one piece, so they travel together however large the first is."""
    batch: list[bytes] = []
    for job in jobs:
        added = {piece for each in (*batch, job) for piece in _pieces(each)} - set(_pieces([*batch, job][0]))
        if len(batch) == _JOBS or sum(map(len, added)) > _MAX_BATCH_BYTES:
            yield batch
            batch = []
        batch.append(job)
    if batch:
        yield batch


def _as_variables(batch: Sequence[bytes]) -> dict[str, str]:
    variables: dict[str, str] = {}
    for number, job in enumerate(batch):
        values = [f"0x{piece.hex()}" for piece in _pieces(job)]
        names = [f"TUI_FUZZER_PIECE_{digest(value)}" for value in values]
        variables |= {f"TUI_FUZZER_JOB_{number}": ",".join(names), **dict(zip(names, values, strict=True))}
    return variables


def _as_replay(result: TestResult) -> Replay:
    if result.trace:
        result.trace.children[:] = [
            each.children[-1] if each.data[:4] == _FORWARD else each for each in result.trace.children
        ]
    topics = [log.topics[0] if log.topics else b"" for log in result.logs]
    if _ENDED not in topics:
        return Replay(False, False, result.reason.encode(), Probed(), result.trace)
    deployed, ok, output = decode(["bool", "bool", "bytes"], result.logs[-1 - topics[::-1].index(_ENDED)].data)
    last_step = result.logs[topics.index(_CHECKING) :] if _CHECKING in topics else ()
    # An expectation that is still open when the test ends fails it there.
    return Replay(deployed, ok and result.passed, output, read_probes(last_step), result.trace)
