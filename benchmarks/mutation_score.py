"""With no model: how many mutants of the sound contracts the built-in properties kill.

python -m benchmarks.mutation_score [--only NAME ...] [--fresh]
"""

import argparse
import json
from concurrent.futures import ThreadPoolExecutor

from benchmarks.projects import CORPUS, case_project
from benchmarks.results import Results, fuzz


def killed_without_restatements(report):
    """A lower bound: a mutant that falls early is not tried further."""
    snapshots = {each["name"] for each in report["properties"] if each["snapshot"]}
    kills = (mutants for name, mutants in report["mutants"]["kills"].items() if name not in snapshots)
    return len({json.dumps(mutant) for mutants in kills for mutant in mutants})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+")
    parser.add_argument("--fresh", action="store_true")
    options = parser.parse_args()
    results = Results("mutation-score", options.fresh)
    cases = [each for each in sorted(CORPUS.glob("*/")) if not options.only or each.name in options.only]

    def measure(case):
        root = results.project(case.name)
        return fuzz(root, "mutate", case_project(root, case, "sound"), "--model", "none", "--seed", 1)

    def report_of(case):
        report = results.once(case.name, lambda: measure(case))
        score = report["mutants"]
        print(f"{case.name:24} {score['killed']:3} of {score['total']:3}  {report['outcome']}", flush=True)
        return report

    with ThreadPoolExecutor(2) as pool:
        reports = list(pool.map(report_of, cases))
    killed, total = (sum(report["mutants"][key] for report in reports) for key in ("killed", "total"))
    others = sum(map(killed_without_restatements, reports))
    print(f"killed {killed} of {total} ({killed / total:.0%}); without the restatements {others / total:.0%}")


if __name__ == "__main__":
    main()
