from hypothesis import given
from hypothesis import strategies as st

from tui_fuzzer.results import Origin, Property, Status
from tui_fuzzer.suite.feedback import for_model

_TEXT = st.integers(0, 5000).map("x".__mul__)


@given(st.lists(st.tuples(st.sampled_from(Status), _TEXT), max_size=40), st.lists(_TEXT, max_size=4))
def test_a_result_is_short_and_has_the_error_a_failure_and_the_summary(verdicts, notes):
    properties = [
        Property(
            name=f"test_{i}", statement="", origin=Origin.MODEL, status=status, evidence=text, story=(text, "1 != 2")
        )
        for i, (status, text) in enumerate(verdicts)
    ]
    text = for_model(properties, ["line 3: the error", *notes])
    assert len(text) <= 3000
    assert "line 3: the error" in text
    assert ("[FAIL: 1 != 2]" in text) == any(each.status.failed for each in properties)
    assert text.splitlines()[-1].startswith("Suite result" if properties else "The file has no tests")
