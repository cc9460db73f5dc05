"""With no model, on widely used contracts: which deploy, and whether any is accused.

python -m benchmarks.real_contracts [--only NAME ...] [--fresh]
"""

import argparse
from concurrent.futures import ThreadPoolExecutor

from benchmarks.real_projects import REAL_CASES
from benchmarks.results import Results, fuzz, named


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+")
    parser.add_argument("--fresh", action="store_true")
    options = parser.parse_args()
    results = Results("real-contracts", options.fresh)
    cases = [each for each in REAL_CASES if not options.only or each.name in options.only]

    def measure(case):
        return fuzz(case.project(results.project(case.name)), case.target, "--model", "none", "--seed", 1)

    with ThreadPoolExecutor(2) as pool:
        reports = pool.map(lambda case: results.once(case.name, lambda: measure(case)), cases)
        for case, report in zip(cases, reports, strict=True):
            print(f"{case.name:26} {report['outcome']:13} {report['seconds']:5.0f} s  {report['summary']}", flush=True)
            if alarms := named(report, "broken", "suspect"):
                print("   alarms:", *alarms)


if __name__ == "__main__":
    main()
