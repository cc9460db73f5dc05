"""What a whole run does to the project around it."""

import resource
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.projects import make_project, plain_forge
from tests.support.running import run
from tests.support.tally import COMMAND, HEAD, TALLY, others_files
from tui_fuzzer.results import Outcome, Status

ARGUMENTS = ["src/Tally.sol", "--model", "none", "--fuzz-runs", "16"]
FLAWED = f"""{HEAD}
import {{Steps}} from "steps/Steps.sol";
import {{Other}} from "other/Other.sol";

/// @notice ABOUT
contract Tally {{
    uint256 public count;

    /// @notice ABOUT
    function add(uint8 step) external {{
        count += step * Steps.SIZE;
        assert(count < 300); // ABOUT
    }}
}}
"""


def flawed_project(root, about, newline):
    files = {
        "src/Tally.sol": FLAWED.replace("ABOUT", about),
        "lib/steps/src/Steps.sol": HEAD + "library Steps { uint256 internal constant SIZE = 1; }\n",
        "vendor/Other.sol": HEAD + "library Other {}\n",
        "remappings.txt": "other/=vendor/\n",
        "test/Broken.t.sol": "contract Broken { this does not parse",
        "script/Broken.s.sol": 'import "missing.sol";',
        "out/mine.json": "{}",
        "cache/mine.json": "{}",
    }
    return make_project(root, {path: text.replace("\n", newline) for path, text in files.items()})


def test_an_untidy_project_gives_the_same_result_and_stays_as_it_was(tmp_path, forge):
    """Both have a broken test of their own (foundry#2066) and an incomplete remappings.txt (fuzz-utils#44)."""
    plain = flawed_project(tmp_path / "plain", "Counts.", "\n")
    untidy = flawed_project(tmp_path / "my prøject (1)", "Zählt 計数 🧮.", "\r\n")
    before = others_files(untidy)

    first, second = (run(root, "src/Tally.sol", fuzz_runs=16) for root in (plain, untidy))

    assert Status.BROKEN in first.statuses.values(), first.report.summary
    assert (second.statuses, second.report.summary) == (first.statuses, first.report.summary)
    assert others_files(untidy) == before
    assert {each.name for each in untidy.iterdir()} == {path.split("/")[0] for path in before} | {".tui-fuzzer"}


@pytest.mark.slow
def test_two_targets_at_once_get_a_test_file_each(tmp_path, compilers):
    names = ("Tally", "Score")
    root = make_project(tmp_path, {f"src/{name}.sol": TALLY.replace("Tally", name) for name in names})

    with ThreadPoolExecutor() as pool:
        reports = list(pool.map(lambda name: run(root, f"src/{name}.sol", fuzz_runs=16).report, names))

    assert [report.outcome for report in reports] == [Outcome.HELD] * 2, [report.summary for report in reports]
    for name, report in zip(names, reports, strict=True):
        assert f"is {name}Handler" in (root / report.test_file).read_text()
    assert plain_forge(root, compilers, "build").returncode == 0


@pytest.mark.slow
def test_writes_that_fail_halfway_leave_every_file_whole(tmp_path, forge):
    root = make_project(tmp_path, {"src/Tally.sol": TALLY})
    assert run(root, "src/Tally.sol", fuzz_runs=16).report.outcome is Outcome.HELD
    tests = {file: file.read_bytes() for file in (root / "test").rglob("*.*")}
    largest = max(tests, key=lambda file: len(tests[file]))
    largest.unlink()
    limit = len(tests.pop(largest)) // 2

    ended = subprocess.run(
        [*COMMAND, *ARGUMENTS],
        cwd=root,
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )

    assert ended.returncode and "free space" in ended.stdout + ended.stderr, ended
    assert {file: file.read_bytes() for file in (root / "test").rglob("*.*")} == tests
    assert run(root, "src/Tally.sol", fuzz_runs=16).report.outcome is Outcome.HELD


@pytest.mark.slow
@pytest.mark.skipif(sys.platform != "linux" or not shutil.which("bwrap"), reason="bubblewrap mounts the small disk")
@pytest.mark.parametrize("kilobytes", [8, 700, 1500])
def test_a_full_disk_is_named_as_the_cause(tmp_path, forge, kilobytes):
    root = make_project(tmp_path, {"src/Tally.sol": TALLY})
    before = others_files(root)
    small_disk = ["bwrap", "--dev-bind", "/", "/", "--size", str(kilobytes * 1024), "--tmpfs", root / ".tui-fuzzer"]

    ended = subprocess.run([*small_disk, *COMMAND, *ARGUMENTS], cwd=root, capture_output=True, text=True)

    said = ended.stdout + ended.stderr
    assert ended.returncode and ("free space" in said or "disk space" in said), said
    assert "Traceback" not in said and "does not compile" not in said
    assert others_files(root) == before
