from hypothesis import given
from hypothesis import strategies as st

from tui_fuzzer.llm.budget import clip, estimate_tokens, request_tokens
from tui_fuzzer.llm.messages import Message, ToolCall

texts = st.text() | st.text("aB1 \n_(é")


@given(texts, st.integers(0, 30))
def test_clip_keeps_the_longest_start_that_fits(text, tokens):
    kept = clip(text, tokens)
    assert text.startswith(kept) and estimate_tokens(kept) <= tokens
    assert kept == text or estimate_tokens(text[: len(kept) + 1]) > tokens


@given(texts)
def test_a_token_is_at_least_a_byte(text):
    assert bool(text.strip()) <= estimate_tokens(text) <= len(text.encode())


@given(st.integers(min_value=0))
def test_each_digit_is_a_token(number):
    assert estimate_tokens(str(number)) == len(str(number))


@given(st.text("aB1 \n_("))
def test_the_arguments_of_earlier_calls_count(content):
    called = Message("assistant", "", tool_calls=(ToolCall("write_fuzz_test", {"content": content}),))
    assert request_tokens([called]) > estimate_tokens(content) + request_tokens([Message("assistant", "")])
