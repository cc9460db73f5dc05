"""With no model, on widely used contracts: which deploy, and whether any is accused.

python -m benchmarks.real_contracts [--only NAME ...] [--fresh]
"""

import argparse

from benchmarks.real_projects import REAL_CASES
from benchmarks.results import Results, fuzz, named


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+")
    parser.add_argument("--fresh", action="store_true")
    options = parser.parse_args()
    results = Results("real-contracts", options.fresh)
    for case in (each for each in REAL_CASES if not options.only or each.name in options.only):

        def measure(case=case):
            return fuzz(case.project(results.project(case.name)), case.target, "--model", "none", "--seed", 1)

        report = results.once(case.name, measure)
        print(f"{case.name:26} {report['outcome']:13} {report['seconds']:5.0f} s  {report['summary']}", flush=True)
        if alarms := named(report, "broken", "suspect"):
            print("   alarms:", *alarms)


if __name__ == "__main__":
    main()
