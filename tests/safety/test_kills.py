"""kill -9 at 50 seeded moments of a run in which a model writes."""

import itertools
import random
import shutil
import subprocess
import time
from contextlib import contextmanager

import pytest

from benchmarks.projects import make_project, plain_forge
from tests.support.loopback import family, survivors
from tests.support.running import run
from tests.support.scripted_ollama import ScriptedOllama, write
from tests.support.tally import COMMAND, HEAD, TALLY, others_files
from tui_fuzzer.results import Outcome, Status

USERS_TEST = "    function test_mine() public { target.add(2); assertEq(target.count(), 2); }\n"
USERS_EDIT = "// My note on the deployment.\n"
SETUP = "test/fuzz/Tally/Setup.sol"
TURNS = 2


def version(number):
    return write(f"""{HEAD}import "./fuzz/Tally/Handler.sol";
contract FuzzTest is TallyHandler {{
    function test_adds{number}() public {{ target.add({number}); assertEq(target.count(), {number}); }}
}}""")


@contextmanager
def started(root, numbers):
    with ScriptedOllama(fallback=lambda _: version(next(numbers))) as ollama:
        model = ["--model", ollama.name, "--host", ollama.url, "--mode", "tools", "--max-turns", str(TURNS)]
        command = [*COMMAND, "src/Tally.sol", *model, "--fuzz-runs", "16"]
        with subprocess.Popen(command, cwd=root, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True) as child:
            try:
                yield child
            finally:
                child.kill()


@pytest.fixture(scope="module")
def edited_project(tmp_path_factory, forge):
    """With the user's edits in it, and how many lines an undisturbed run prints."""
    files = {"src/Tally.sol": TALLY, "test/Own.t.sol": HEAD + "contract Own { function test_own() public {} }\n"}
    root = make_project(tmp_path_factory.mktemp("kills"), files)
    run(root, "src/Tally.sol", task="skeleton")
    test_file = root / "test/Fuzz.t.sol"
    test_file.write_text(test_file.read_text().replace("Handler {}", f"Handler {{\n{USERS_TEST}}}"))
    (root / SETUP).write_text((root / SETUP).read_text() + USERS_EDIT)
    with started(root, itertools.count(3)) as child:
        lines = child.stdout.readlines()
    assert "test_adds4" in test_file.read_text(), lines
    return root, len(lines)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(10))
def test_five_kills_lose_nothing(seed, edited_project, compilers, tmp_path, monkeypatch):
    root, lines = edited_project
    before, chance, numbers = others_files(root), random.Random(seed), itertools.count(20 * seed + 10)
    elsewhere = {"FOUNDRY_OUT": str(tmp_path / "out"), "FOUNDRY_CACHE_PATH": str(tmp_path / "cache")}
    original = (root / "test/Fuzz.t.sol").read_text()
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    if seed == 9:
        shutil.rmtree(root / ".tui-fuzzer/cache")

    for _ in range(5):
        with started(root, numbers) as child:
            # Counting lines spreads the kills over the run, however fast the machine is.
            for _ in range(chance.randrange(lines - 8)):
                child.stdout.readline()
            time.sleep(chance.uniform(0, 0.15))
            processes = family(child.pid)
            assert child.poll() is None

        assert survivors(processes) == set()
        assert others_files(root) == before
        assert USERS_TEST in (root / "test/Fuzz.t.sol").read_text()
        assert (root / SETUP).read_text().endswith(USERS_EDIT)
        built = plain_forge(root, compilers, "build", env=elsewhere)
        assert built.returncode == 0, built.stderr

    ran = run(root, "src/Tally.sol", fuzz_runs=16)
    assert (ran.report.outcome, ran["test_mine"].status) == (Outcome.HELD, Status.HOLDS), ran.report.summary
    (root / "test/Fuzz.t.sol").write_text(original)
