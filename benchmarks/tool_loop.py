"""What a model with tools leaves after four turns of the tool loop. Run it on otherwise idle cores.

python -m benchmarks.tool_loop --model NAME [--parts sound plain] [--only NAME ...]

sound   --mode tools --no-builtins on sound contracts: which properties hold, and which of those kill a mutant
plain   benchmarks/baseline/plain_loop.py with the same model, skeleton, seed and turns, on two of them
replay  `sound` again from its recorded replies, with no model: for working on repairs
"""

import argparse
import json
from pathlib import Path

from benchmarks.projects import CORPUS, case_project
from benchmarks.results import fuzz, named
from benchmarks.small_models import SEED, Benchmark, killers
from tests.support.scripted_ollama import Say, ScriptedOllama
from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.toolchain.ollama import open_server

DEVELOPED_AGAINST = ["credit-line", "english-auction", "staking-pool", "loyalty-points"]
UNSEEN = ["prepaid-wallet", "team-vesting"]
CASES = [CORPUS / name for name in DEVELOPED_AGAINST + UNSEEN]
# The shortest of each kind, since the plain loop reads the whole source.
PLAIN_CASES = [CORPUS / "prepaid-wallet", CORPUS / "english-auction"]
TURNS = 4
ARGUMENTS = ["--no-builtins", "--mode", "tools", "--max-turns", TURNS]


class ToolLoopBenchmark(Benchmark):
    def sound(self):
        def measure(case):
            return self.with_mutants(self.run("tools", case, "sound", *ARGUMENTS))

        reports = []
        for name, report in self.each("tools", CASES, measure):
            reports.append(report)
            score, first = report["mutants"], report["exchanges"][0]["prompt_tokens"]
            figures = f"{len(named(report, 'holds'))} hold, {killers(report)} kill; {score['killed']}/{score['total']}"
            cost = f"first prompt {first}, output {report['tokens']['output']}; {report['seconds']:.0f} s"
            print(f"{name:18} {report['outcome']:14} {figures} mutants; {cost}", flush=True)
        useful = sum(killers(each) >= 2 for each in reports)
        accused = sum(each["outcome"] == "counterexample" for each in reports)
        kept = sum(len(named(each, "holds")) for each in reports)
        print(f"{useful} of {len(reports)} runs left 2 or more that kill a mutant; {accused} ended in counterexample")
        print(f"{sum(each['tokens']['output'] for each in reports) / max(kept, 1):.0f} output tokens per kept property")

    def plain(self):
        for name, figures in self.each("tools-plain", PLAIN_CASES, lambda case: self.plain_loop(case, TURNS)):
            print(f"{name:18} {figures}", flush=True)

    def replay(self):
        for case in (each for each in CASES if not self.only or each.name in self.only):
            recorded = json.loads(Path(self.results.folder / f"tools-{case.name}.json").read_text())["exchanges"]
            calls = ([(call["name"], call["arguments"]) for call in each["calls"]] for each in recorded)
            root = self.results.project(f"replay-{case.name}")
            with ScriptedOllama(*map(Say, (each["reply"] for each in recorded), calls)) as server:
                options = ["--model", server.name, "--host", server.url, "--seed", SEED, *ARGUMENTS]
                report = fuzz(root, case_project(root, case, "sound"), *options)
            print(f"{case.name:18} {[(each['name'], each['status']) for each in report['properties']]}", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", required=True)
    parser.add_argument("--parts", nargs="+", default=["sound", "plain"])
    parser.add_argument("--only", nargs="+")
    options = parser.parse_args()
    with open_server(None, CancelToken()) as server:
        ToolLoopBenchmark(server, options.model, options.only).run_parts(options.parts)


if __name__ == "__main__":
    main()
