import ollama
from hypothesis import given
from hypothesis import strategies as st

from tui_fuzzer.limits import MAX_REPLY_CHARACTERS
from tui_fuzzer.llm.stream import ReplyStream
from tui_fuzzer.results import Tokens


def piece(content="", thinking=None, **rest):
    return ollama.ChatResponse(message=ollama.Message(role="assistant", content=content, thinking=thinking), **rest)


def streamed(*pieces):
    stream = ReplyStream(estimated_prompt=7)
    for each in pieces:
        stream.add(each)
    return stream


@given(st.lists(st.sampled_from(["<", "think>", "<think>", "</think>", "</", " ", "\n", "a"])))
def test_the_text_only_grows(contents):
    stream, shown = streamed(), ""
    for content in contents:
        stream.add(piece(content))
        assert stream.text.startswith(shown)
        shown = stream.text


def test_thinking_is_left_out():
    assert streamed(piece(thinking="hm"), piece("<thi"), piece("nk>hm</think>\n"), piece("a < b")).text == "a < b"


def test_the_servers_counts_are_used():
    reply = streamed(piece("a", done=True, prompt_eval_count=5, eval_count=8, eval_duration=2 * 10**9)).reply()
    assert (reply.tokens, reply.tokens_per_second, reply.cut) == (Tokens(5, 8), 4, None)


def test_a_loop_in_the_thinking_ends_the_reply_with_estimated_counts():
    stream = streamed(piece(thinking="again " * 100))
    assert stream.ended and (stream.reply().cut, stream.reply().tokens) == ("repetition", Tokens(7, 100))


def test_an_endless_reply_is_cut_at_the_limit():
    reply = streamed(piece("a" * (MAX_REPLY_CHARACTERS + 1))).reply()
    assert (len(reply.text), reply.cut) == (MAX_REPLY_CHARACTERS, "length")
