"""How long things take, as ratios measured side by side. Run it on otherwise idle cores.

python -m benchmarks.speed [--parts write rerun mutants size campaign]

The model here is a script that answers at once, so only the product's own time is measured.
"""

import argparse
import os
import statistics
import subprocess
import sys
import time
from functools import partial

from benchmarks.projects import CORPUS, case_project, install_forge_std, make_project, plain_forge
from benchmarks.results import Results, fuzz
from tests.support.projects import opened
from tests.support.scripted_ollama import ScriptedOllama, write
from tui_fuzzer import events
from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.mutation.measure import Mutation
from tui_fuzzer.runs import new_run
from tui_fuzzer.settings import Settings
from tui_fuzzer.suite.builtins import Builtins
from tui_fuzzer.suite.opening import Opener
from tui_fuzzer.toolchain.sandbox import active_sandbox
from tui_fuzzer.toolchain.solc import Compilers

WALLET = CORPUS / "prepaid-wallet"
EDITS = 9
TEST = """function testFuzz_topUp(uint256 amount) public {
        amount = bound(amount, 1, %d ether);
        vm.deal(address(0xA1), amount);
        vm.prank(address(0xA1));
        target.topUp{value: amount}();
        assertEq(target.creditOf(address(0xA1)), amount);
    }"""
SUITE = """pragma solidity ^0.8.20;
import {Test} from "forge-std/Test.sol";
import {PrepaidWallet} from "../src/PrepaidWallet.sol";
contract %s is Test {
    PrepaidWallet target = new PrepaidWallet();
    %s
}
"""
results = Results("speed")


def ignore(_event):
    pass


def timed(action):
    start = time.monotonic()
    action()
    return time.monotonic() - start


def wallet_project(key, suites):
    root = results.project(key)
    target = case_project(root, WALLET, "sound")
    files = {f"test/Other{n}.t.sol": SUITE % (f"Other{n}", TEST % (n + 1)) for n in range(suites)}
    make_project(root, files, 'remappings = ["forge-std/=lib/forge-std/src/"]\n')
    install_forge_std(root)
    return root, target


def write_to_verdict(root, target, between=ignore):
    """The median over several edits of one test. `between` runs before each, while the product waits for the model."""

    def reply(number, _request):
        between(number)
        return write(TEST % (number + 1))

    times = {events.ToolCalled: [], events.ToolAnswered: []}
    with ScriptedOllama(*(partial(reply, number) for number in range(EDITS)), "Done.") as ollama:
        run = new_run(Settings(target=str(root / target), model=ollama.name, host=ollama.url))
        session = run.open(lambda event: times.get(type(event), []).append(time.monotonic()), interactive=False)
        assert session.run().outcome == "held"
        run.close()
    return statistics.median(end - start for start, end in zip(*times.values(), strict=True))


def part_write():
    root, _ = wallet_project("write-plain", 5)
    plain_times = []
    with Compilers(CancelToken()) as compilers:

        def edit(number):
            (root / "test/Fuzz.t.sol").write_text(SUITE % ("FuzzTest", TEST % (number + 100)))
            assert plain_forge(root, compilers, "test").returncode == 0

        edit(EDITS)
        ours = write_to_verdict(*wallet_project("write-5", 5), lambda n: plain_times.append(timed(partial(edit, n))))
    plain, crowded = statistics.median(plain_times), write_to_verdict(*wallet_project("write-50", 50))
    print(f"write to verdict under {active_sandbox().name}: {ours:.2f} s against {plain:.2f} s = {ours / plain:.2f}")
    print(f"with ten times the unrelated files: {crowded:.2f} s = {crowded / ours:.2f}")


def part_rerun():
    root = results.project("rerun")
    target = case_project(root, CORPUS / "operator-bonds", "sound")

    def until_first_request():
        asked = []
        with ScriptedOllama(lambda _: asked.append(time.monotonic()) or "Nothing.") as ollama:
            start = time.monotonic()
            fuzz(root, target, "--model", ollama.name, "--host", ollama.url, "--max-turns", 1)
        return asked[0] - start

    first, second = until_first_request(), until_first_request()
    print(f"to the first request: {second:.1f} s the second time against {first:.1f} s = {second / first:.2f}")


def part_mutants():
    root = results.project("mutants")
    target = case_project(root, CORPUS / "operator-bonds", "sound")
    with Compilers(CancelToken()) as compilers, opened(root, target, compilers) as (workspace, contract):
        suite = Opener(workspace, Settings(seed=1), ignore, root / "run", [], reuses_passes=False).open(contract)
        Builtins(suite, ignore, is_wanted=True).check()
        mutation = Mutation(suite, ignore)
        numbers = range(1, len(mutation.planted.mutants) + 1)
        together = len(numbers) / timed(lambda: mutation.trial(mutation.kept()).run(numbers))
        trial, sample = mutation.trial(mutation.kept()), numbers[::4]
        alone = len(sample) / timed(lambda: [trial.run_alone(number) for number in sample])
    print(f"mutants per second: {together:.2f} against {alone:.2f} compiled one by one = {together / alone:.1f}")


def part_size():
    def measure(functions):
        ledger = """
    mapping(address => uint256) public balance{n};
    function put{n}() external payable {{ balance{n}[msg.sender] += msg.value; }}
    function take{n}(uint256 amount) external {{
        require(amount <= balance{n}[msg.sender]);
        balance{n}[msg.sender] -= amount;
        payable(msg.sender).transfer(amount);
    }}"""
        body = "".join(ledger.format(n=n) for n in range(functions // 2))
        root = make_project(
            results.project(f"size-{functions}"),
            {"src/Wide.sol": f"pragma solidity ^0.8.20;\ncontract Wide {{{body}\n}}\n"},
        )
        start = time.monotonic()
        child = subprocess.Popen(
            [sys.executable, "-m", "tui_fuzzer", "src/Wide.sol", "--model", "none", "--seed", "1"],
            cwd=root,
            stdout=subprocess.DEVNULL,
        )
        _, status, usage = os.wait4(child.pid, 0)
        assert status == 0
        return time.monotonic() - start, usage.ru_maxrss

    (small_time, small_memory), (large_time, large_memory) = measure(6), measure(60)
    print(
        f"ten times the functions: time {large_time:.0f} s = {large_time / small_time:.1f}, "
        f"peak memory = {large_memory / small_memory:.1f}"
    )


def part_campaign():
    ratios = []
    for case in sorted(CORPUS.glob("*/"))[::7]:
        root = results.project(f"campaign-{case.name}")
        target = case_project(root, case, "sound")
        ours = timed(lambda root=root, target=target: fuzz(root, target, "--model", "none", "--seed", 1))
        with Compilers(CancelToken()) as compilers:
            start = time.monotonic()
            assert "calls: 128000" in plain_forge(root, compilers, "test", "--match-test", "invariant_builtins").stdout
        ratios.append(ours / (time.monotonic() - start))
        print(f"  {case.name}: {ours:.0f} s = {ratios[-1]:.2f}", flush=True)
    print(f"a whole run with no model against one default invariant campaign: median {statistics.median(ratios):.2f}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--parts", nargs="+", default=["write", "rerun", "mutants", "size", "campaign"])
    for part in parser.parse_args().parts:
        globals()[f"part_{part}"]()


if __name__ == "__main__":
    main()
