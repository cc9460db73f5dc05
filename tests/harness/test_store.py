from hypothesis import given
from hypothesis import strategies as st

from benchmarks.projects import make_project
from tests.support.running import run
from tui_fuzzer.harness.store import three_way

TEXTS = st.lists(st.sampled_from("abcdef"), min_size=1).map(lambda lines: "\n".join(lines) + "\n")
COUNTER = """pragma solidity ^0.8.20;
contract Counter {
    uint256 public count;
    function add(uint8 step) external { count += step; }
    %s
}
"""


@given(TEXTS, TEXTS)
def test_a_merge_with_one_side_unchanged_is_the_other_side(original, changed):
    assert three_way(original, changed, original) == changed
    assert three_way(original, original, changed) == changed


def test_changes_to_the_same_line_are_not_merged():
    assert three_way("a\nb\n", "a\nmine\n", "a\ntheirs\n") is None


def test_an_edit_survives_a_change_to_the_target_and_gains_its_new_function(tmp_path):
    root = make_project(tmp_path, {"src/Counter.sol": COUNTER % ""})
    run(root, "src/Counter.sol", task="skeleton")
    handler = root / "test/fuzz/Counter/Handler.sol"
    edited = handler.read_text().replace("/// The calls", "// Mine: ünïcode.\n/// The calls")
    handler.write_bytes(edited.replace("\n", "\r\n").encode())

    (root / "src/Counter.sol").write_text(COUNTER % "function reset() external { count = 0; }")
    report = run(root, "src/Counter.sol").report

    assert "// Mine: ünïcode.\r\n" in handler.read_bytes().decode()
    assert report.calls["reset()"].ok > 0
