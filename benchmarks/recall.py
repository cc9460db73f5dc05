"""With no model: which flaws are found, and whether any sound contract is accused.

python -m benchmarks.recall [--cases holdout] [--seeds 1 2 3] [--only NAME ...] [--fresh]
"""

import argparse
import shutil
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.projects import case_project, plain_forge, read_case
from benchmarks.results import Results, fuzz, named
from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.toolchain.solc import Compilers


def tells_apart(results, case, reproduction, compilers):
    """Whether the file, alone in the test folder, fails on the flawed contract and passes on the sound one."""
    failed = {}
    for variant in ("flawed", "sound"):
        root = results.project(f"{case.name}-check")
        case_project(root, case, variant)
        (root / "test").mkdir()
        shutil.copy(reproduction, root / "test")
        output = plain_forge(root, compilers, "test").stdout
        failed[variant] = "[FAIL" in output if "Suite result" in output else None
    return failed == {"flawed": True, "sound": False}


def measure(results, case, variant, seed, compilers):
    root = results.folder / f"{case.name}-{variant}"
    # Each seed is a first run. Only the build cache stays.
    shutil.rmtree(root / "test", ignore_errors=True)
    report = fuzz(root, case_project(root, case, variant), "--model", "none", "--seed", seed)
    broken = [each for each in report["properties"] if each["status"] == "broken"]
    reproductions = (root / each["reproduction"] for each in broken if variant == "flawed" and each["reproduction"])
    report["proven"] = any(tells_apart(results, case, each, compilers) for each in reproductions)
    return report


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--cases", default="corpus", choices=["corpus", "holdout"])
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    parser.add_argument("--only", nargs="+")
    parser.add_argument("--fresh", action="store_true")
    options = parser.parse_args()
    results = Results(f"recall-{options.cases}", options.fresh)
    cases = sorted((Path(__file__).parent / options.cases).glob("*/"))
    cases = [case for case in cases if not options.only or case.name in options.only]

    with Compilers(CancelToken()) as compilers, ThreadPoolExecutor(2) as pool:
        for seed in options.seeds:

            def pair(case, seed=seed):
                return [
                    results.once(f"{case.name}-{v}-{seed}", lambda v=v: measure(results, case, v, seed, compilers))
                    for v in ("flawed", "sound")
                ]

            rows = []
            for case, (flawed, sound) in zip(cases, pool.map(pair, cases), strict=True):
                rows.append((read_case(case)["tier"], flawed, sound))
                alarms = named(sound, "broken", "suspect")
                print(
                    f"{case.name:24} flawed: {flawed['outcome']:15} sound: {sound['outcome']:13}", *alarms, flush=True
                )
            found = {
                tier: f"{sum(f['proven'] for t, f, _ in rows if t == tier)} of {sum(t == tier for t, _, _ in rows)}"
                for tier in sorted({tier for tier, _, _ in rows})
            }
            deployed = sum(report["outcome"] != "error" for _, *reports in rows for report in reports)
            accused = {s: sum(bool(named(sound, s)) for _, _, sound in rows) for s in ("broken", "suspect")}
            print(f"seed {seed}: deployed {deployed} of {2 * len(rows)}; found {found}; sound with {accused}")
            print(f"sound outcomes: {dict(Counter(sound['outcome'] for _, _, sound in rows))}\n")


if __name__ == "__main__":
    main()
