"""With no model: how many mutants of the sound contracts the built-in properties kill.

python -m benchmarks.mutation_score [--only NAME ...] [--fresh]
"""

import argparse
import json

from benchmarks.projects import CORPUS, case_project
from benchmarks.results import Results, fuzz


def killed_without_books(score):
    """The `books` properties restate the code, so it is worth knowing what the others kill alone."""
    kills = (mutants for name, mutants in score["kills"].items() if not name.startswith("testFuzz_books_"))
    return len({json.dumps(mutant) for mutants in kills for mutant in mutants})


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", nargs="+")
    parser.add_argument("--fresh", action="store_true")
    options = parser.parse_args()
    results, killed, others, total = Results("mutation-score", options.fresh), 0, 0, 0
    for case in (each for each in sorted(CORPUS.glob("*/")) if not options.only or each.name in options.only):

        def measure(case=case):
            root = results.project(case.name)
            return fuzz(root, "mutate", case_project(root, case, "sound"), "--model", "none", "--seed", 1)

        report = results.once(case.name, measure)
        score = report["mutants"]
        print(f"{case.name:24} {score['killed']:3} of {score['total']:3}  {report['seconds']:4.0f} s", flush=True)
        killed, others, total = killed + score["killed"], others + killed_without_books(score), total + score["total"]
    print(f"killed {killed} of {total} ({killed / total:.0%}); without the books properties {others / total:.0%}")


if __name__ == "__main__":
    main()
