from hypothesis import given
from hypothesis import strategies as st

from tui_fuzzer.widgets.marks import plain
from tui_fuzzer.widgets.rows import Block


@given(st.text("ab 語\n\t(", max_size=200), st.integers(16, 60), st.integers(0, 2))
def test_wrapping_fits_the_width_and_loses_nothing(text, width, hang):
    rows = Block(plain(text), plain("> "), hang).rows(width)
    assert all(row.rstrip().cell_length <= width for row in rows)
    assert "".join("".join(row.plain for row in rows).split()) == ">" + "".join(text.split())
