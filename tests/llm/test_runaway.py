from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tui_fuzzer.llm.runaway import is_repeating

SKELETONS = Path(__file__).parents[2] / "skeletons"


@given(st.text(), st.text("abc \n{};", min_size=1, max_size=300), st.integers(0, 300))
def test_any_loop_is_noticed_wherever_it_is_cut(start, passage, extra):
    assert is_repeating(start + passage * (3 + 400 // len(passage)) + passage[:extra])


@given(st.text(max_size=399))
def test_a_short_reply_is_never_a_loop(text):
    assert not is_repeating(text)


def test_counting_in_the_names_does_not_hide_a_loop():
    assert is_repeating("".join(f"function test{n}() public {{ assertEq(vault.total(), 0); }}\n" for n in range(12)))


def test_similar_statements_are_not_a_loop():
    assert not is_repeating("".join(f"assertEq(vault.balanceOf(actors[{n}]), 0);\n" for n in range(40)))


@pytest.mark.parametrize("name", ["Assertions.sol", "Vm.sol"])
def test_repetitive_real_code_is_never_cut(name):
    source = (SKELETONS / name).read_text()
    assert not any(is_repeating(source[:end]) for end in range(0, len(source), 16))
