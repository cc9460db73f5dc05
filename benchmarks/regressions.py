"""Commits each sound contract's harness, breaks the contract in a fresh clone, and runs the CI command of docs/ci.md.

python -m benchmarks.regressions [--cases holdout] [--only NAME ...] [--mutants N] [--seed N] [--all] [--fresh]

Whenever plain forge fails the committed tests, the exit code must not be 0. Only an exit 0 can break that, and plain
forge is the slow part, so it runs only after one, unless --all is given.
"""

import argparse
import random
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.projects import case_project, plain_forge
from benchmarks.results import Results, fuzz
from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.foundry.project import Project
from tui_fuzzer.foundry.target import load_target
from tui_fuzzer.foundry.workspace import Workspace
from tui_fuzzer.mutation.plant import plant
from tui_fuzzer.toolchain.solc import Compilers

CI_FLAGS = ("--model", "none", "--seed", "1", "--keep-going")


def git(root, *arguments):
    author = ["-c", "user.name=benchmark", "-c", "user.email=benchmark@example.invalid", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *author, *map(str, arguments)], cwd=root, check=True, capture_output=True)


def commit_harness(results, case):
    """What never succeeds is waived, as a user would have to: a project that is never green shows nothing here."""
    root = results.project(case.name)
    target = case_project(root, case, "sound")
    report = fuzz(root, target, *CI_FLAGS)
    waived = [name for name, count in report["calls"].items() if not (count["ok"] or count["excuse"])]
    if waived:
        report = fuzz(root, target, *CI_FLAGS, *(f"--waive={name}" for name in waived))
    (root / ".gitignore").write_text("output.txt\nreport.json\n")
    for command in (["init"], ["add", "."], ["commit", "-m", "Keep the harness"]):
        git(root, *command)
    return {"target": target, "outcome": report["outcome"], "waived": waived}


def sampled_edits(root, target, compilers, options):
    """By mutant's number, the mutant and the edited file. A larger sample starts with the smaller one."""
    cancel = CancelToken()
    with Workspace(Project.containing(root, cancel), target, compilers, cancel, 120) as workspace:
        planted = plant(load_target(workspace, target, Path(target).stem), None)
        numbers = list(range(1, len(planted.mutants) + 1))
        random.Random(f"{options.seed} {root.name}").shuffle(numbers)
        edits = {}
        for number in numbers:
            text = planted.alone(number)
            if len(edits) < options.mutants and not workspace.analyse([target], {target: text}).errors:
                edits[number] = planted.mutants[number - 1], text
        return edits


def edited_clone(results, case, key, target, text):
    root = results.project(key)
    git(root, "clone", results.folder / case.name, ".")
    (root / target).write_text(text)
    return root


def fails_plain_forge(root, compilers):
    done = plain_forge(root, compilers, "test", "--fuzz-seed", "1", "--fail-fast")
    (root / "output.txt").write_text(done.stdout + done.stderr)
    return done.returncode != 0


def measure(results, case, compilers, options):
    """The committed project, and a row for each edit."""
    base = results.once(case.name, lambda: commit_harness(results, case))
    target, rows = base["target"], []
    for number, (mutant, text) in sampled_edits(results.folder / case.name, target, compilers, options).items():
        key, forge_key = f"{case.name}-{number}", f"{case.name}-{number}-forge"

        def ours(key=key, text=text):
            return fuzz(edited_clone(results, case, key, target, text), target, *CI_FLAGS)

        # In a clone of its own, so that it sees the committed tests and nothing that our run wrote.
        def forge(key=forge_key, text=text):
            return fails_plain_forge(edited_clone(results, case, key, target, text), compilers)

        code = results.once(key, ours)["exit_code"]
        fails = results.once(forge_key, forge) if code == 0 or options.all else None
        rows.append((code, fails))
        verdict = {True: "fails", False: "passes", None: "not run"}[fails]
        change = " ".join(f"line {mutant.line}: {mutant.original} -> {mutant.replacement or '(removed)'}".split())
        print(f"{key:28} was {base['outcome']:12} exit {code}  plain forge {verdict:8} {change[:90]}", flush=True)
    return base, rows


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--cases", default="corpus", choices=["corpus", "holdout"])
    parser.add_argument("--only", nargs="+")
    parser.add_argument("--mutants", type=int, default=2, help="for each contract")
    parser.add_argument("--seed", type=int, default=1, help="of the sample")
    parser.add_argument("--all", action="store_true", help="run plain forge on every edit")
    parser.add_argument("--fresh", action="store_true")
    options = parser.parse_args()
    results = Results(f"regressions-{options.cases}", options.fresh)
    cases = sorted((Path(__file__).parent / options.cases).glob("*/"))
    cases = [case for case in cases if not options.only or case.name in options.only]
    if not cases:
        parser.error("--only names no case")

    with Compilers(CancelToken()) as compilers, ThreadPoolExecutor(2) as pool:
        measured = list(pool.map(lambda case: measure(results, case, compilers, options), cases))
    rows = [row for _, rows in measured for row in rows]
    green = sum(base["outcome"] == "held" for base, _ in measured)
    waived = sum(len(base["waived"]) for base, _ in measured)
    checked = [(code, fails) for code, fails in rows if fails is not None]
    missed = sum(fails and code == 0 for code, fails in checked)
    print(f"{green} of {len(cases)} contracts held before any edit, with {waived} functions waived")
    print(f"{len(rows)} edits, by exit code: {dict(sorted(Counter(code for code, _ in rows).items()))}")
    print(
        f"plain forge ran on {len(checked)} and failed {sum(fails for _, fails in checked)}; of those {missed} exited 0"
    )
    sys.exit(1 if missed else 0)


if __name__ == "__main__":
    main()
