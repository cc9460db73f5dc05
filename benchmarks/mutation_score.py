"""With no model: how many mutants of the sound contracts the built-in properties kill.

python -m benchmarks.mutation_score [--only NAME ...] [--fresh]
"""

import argparse
import json
from concurrent.futures import ThreadPoolExecutor

from benchmarks.projects import CORPUS, case_project
from benchmarks.results import Results, fuzz

RESTATEMENTS = ("testFuzz_books_", "test_liveness_")


def killed_without_restatements(score):
    """A lower bound: a mutant that falls early is not tried further."""
    kills = (mutants for name, mutants in score["kills"].items() if not name.startswith(RESTATEMENTS))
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

    def score_of(case):
        report = results.once(case.name, lambda: measure(case))
        score = report["mutants"]
        print(f"{case.name:24} {score['killed']:3} of {score['total']:3}  {report['outcome']}", flush=True)
        return score

    with ThreadPoolExecutor(2) as pool:
        scores = list(pool.map(score_of, cases))
    killed, total = (sum(score[key] for score in scores) for key in ("killed", "total"))
    others = sum(map(killed_without_restatements, scores))
    print(f"killed {killed} of {total} ({killed / total:.0%}); without the restatements {others / total:.0%}")


if __name__ == "__main__":
    main()
