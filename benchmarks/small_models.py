"""What a local model adds, beside the plain three-tool loop. Run it on otherwise idle cores.

python -m benchmarks.small_models [--model NAME] [--parts sound plain rules unaided survivors] [--only NAME ...]

sound      --no-builtins on sound contracts: how many proposed properties hold, and how many of those kill a mutant
plain      benchmarks/baseline/plain_loop.py with the same model, skeleton and seed
rules      each `intent` case with its property sentence as --rule
unaided    the flawed `intent` contracts with no rule; `sound` has their other half
survivors  what showing the model the surviving mutants adds to the built-in properties
"""

import argparse
import json
import os
import re
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import ollama

from benchmarks.projects import CORPUS, case_project, read_case
from benchmarks.relay import recording
from benchmarks.results import Results, fuzz, named
from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.toolchain.forge import find_forge
from tui_fuzzer.toolchain.models import resolve_model
from tui_fuzzer.toolchain.ollama import open_server
from tui_fuzzer.toolchain.pins import SOLC_VERSION
from tui_fuzzer.toolchain.setup import FALLBACK_MODEL
from tui_fuzzer.toolchain.solc import Compilers

BASELINE = Path(__file__).parent / "baseline"
CASES = sorted(CORPUS.glob("*/"))
INTENT = [case for case in CASES if read_case(case)["tier"] == "intent"]
SOUND = INTENT + [case for case in CASES if case not in INTENT][5:7]
SEED = 1


class Benchmark:
    def __init__(self, server, model, only):
        self.server, self.model, self.only = server, model, only
        self.results = Results("models-" + re.sub(r"\W+", "-", model))

    def each(self, part, cases, measure):
        for case in (each for each in cases if not self.only or each.name in self.only):
            yield case.name, self.results.once(f"{part}-{case.name}", lambda case=case: measure(case))

    def run(self, key, case, variant, *arguments, command=()):
        root, exchanges = self.results.project(f"{key}-{case.name}"), []
        with recording(self.server.url, exchanges) as host:
            options = ["--model", self.model, "--host", host, "--seed", SEED, *arguments]
            report = fuzz(root, *command, case_project(root, case, variant), *options)
        prompts = [each["prompt"] for each in exchanges]
        shared = sum(len(os.path.commonprefix(pair)) for pair in pairwise(prompts))  # noqa: RUF071
        return report | {
            "root": str(root),
            "prompt_text": sum(map(len, prompts)),
            "shared_text": shared,
            "exchanges": exchanges,
        }

    def with_mutants(self, report):
        arguments = ["mutate", report["target"], "--no-builtins", "--model", "none", "--seed", SEED]
        return report | {"mutants": fuzz(Path(report["root"]), *arguments)["mutants"]}

    def run_parts(self, parts):
        for part in parts:
            print(f"\n{part}")
            getattr(self, part)()

    def sound(self):
        def measure(case):
            return self.with_mutants(self.run("sound", case, "sound", "--no-builtins"))

        reports = []
        for name, report in self.each("sound", SOUND, measure):
            reports.append(report)
            held, score = len(named(report, "holds")), report["mutants"]
            figures = f"{held:2} hold, {killers(report):2} kill; {score['killed']}/{score['total']} mutants"
            print(f"{name:22} {report['outcome']:14} {figures}; {report['seconds']:.0f} s", flush=True)
        useful = sum(killers(each) >= 3 for each in reports)
        accused = sum(each["outcome"] == "counterexample" for each in reports)
        kept = sum(len(named(each, "holds")) for each in reports)
        tokens = sum(each["tokens"]["output"] for each in reports) / max(kept, 1)
        shared = [each["shared_text"] / max(each["prompt_text"], 1) for each in reports]
        print(f"{useful} of {len(reports)} runs left 3 or more that kill a mutant; {accused} ended in counterexample")
        print(f"{tokens:.0f} output tokens per kept property; {min(shared):.0%} to {max(shared):.0%} of prompts resent")

    def plain(self):
        for name, figures in self.each("plain", SOUND, self.plain_loop):
            print(f"{name:22} {figures}", flush=True)

    def plain_loop(self, case, turns=12):
        root = self.results.project(f"plain-{case.name}")
        target = case_project(root, case, "sound")
        skeleton = [sys.executable, "-m", "tui_fuzzer", "skeleton", target, "--no-builtins"]
        subprocess.run(skeleton, cwd=root, capture_output=True, check=True)
        with Compilers(CancelToken()) as compilers:
            env = os.environ | {
                "PATH": f"{find_forge().parent}{os.pathsep}{os.environ['PATH']}",
                "OLLAMA_HOST": self.server.url,
                "FOUNDRY_SOLC": str(compilers.executable(SOLC_VERSION)),
                "FOUNDRY_OFFLINE": "true",
            }
            options = ["--model", self._with_tools(), "--seed", str(SEED), "--turns", str(turns)]
            command = [sys.executable, BASELINE / "plain_loop.py", target, *options]
            return json.loads(subprocess.run(command, cwd=root, env=env, capture_output=True, check=True).stdout)

    def rules(self):
        def measure(case):
            arguments = ["--no-builtins", "--max-turns", 1, "--rule", read_case(case)["property"]]
            return {variant: self.run(f"rule-{variant}", case, variant, *arguments) for variant in ("sound", "flawed")}

        told_apart = 0
        for name, pair in self.each("rules", INTENT, measure):
            told_apart += _is_flagged(pair["flawed"]) and not _is_flagged(pair["sound"])
            print(f"{name:22} flawed: {pair['flawed']['outcome']:15} sound: {pair['sound']['outcome']}", flush=True)
        print(f"with the rule, {told_apart} pairs told apart")

    def unaided(self):
        told_apart = 0
        for name, flawed in self.each(
            "unaided", INTENT, lambda case: self.run("unaided", case, "flawed", "--no-builtins")
        ):
            sound = json.loads((self.results.folder / f"sound-{name}.json").read_text())
            told_apart += _is_flagged(flawed) and not _is_flagged(sound)
            print(f"{name:22} flawed: {flawed['outcome']:15} sound: {sound['outcome']}", flush=True)
        print(f"without the rule, {told_apart} pairs told apart")

    def survivors(self):
        def measure(case):
            return self.run("survivors", case, "sound", "--max-turns", 2, command=["mutate"])

        for name, report in self.each("survivors", [INTENT[2], INTENT[3], INTENT[6]], measure):
            journal = (Path(report["root"]) / ".tui-fuzzer/runs/1/journal.jsonl").read_text()
            first = re.search(r'"killed": ?(\d+)', journal)[1]
            print(
                f"{name:22} {first} killed, then {report['mutants']['killed']}, of {report['mutants']['total']}",
                flush=True,
            )

    def _with_tools(self):
        """The plain loop needs the tools capability, which an imported SmolLM2 lacks."""
        client = ollama.Client(self.server.url, trust_env=False)
        name = resolve_model(self.server, self.model, CancelToken())
        if "tools" in client.show(name).capabilities:
            return name
        template = (BASELINE / "tools.Modelfile").read_text().split('"""')[1]
        client.create("tui-fuzzer-baseline", from_=name, template=template)
        return "tui-fuzzer-baseline"


def killers(report):
    """How many properties hold and kill a mutant. Two that kill just the same ones count as one."""
    kills = (report["mutants"]["kills"].get(name) for name in named(report, "holds"))
    return len({json.dumps(mutants) for mutants in kills if mutants})


def _is_flagged(report):
    return bool(named(report, "broken", "suspect"))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--model", default=FALLBACK_MODEL)
    parser.add_argument("--parts", nargs="+", default=["sound", "plain", "rules", "unaided", "survivors"])
    parser.add_argument("--only", nargs="+")
    options = parser.parse_args()
    with open_server(None, CancelToken()) as server:
        Benchmark(server, options.model, options.only).run_parts(options.parts)


if __name__ == "__main__":
    main()
