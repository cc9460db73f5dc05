import httpx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.toolchain.hosts import parse_host, remote_name


@pytest.mark.parametrize(
    ("spelled", "url", "remote"),
    [
        ("0.0.0.0", "http://127.0.0.1:11434", None),
        ("http://0.0.0.0:8080/", "http://127.0.0.1:8080", None),
        (":1234", "http://127.0.0.1:1234", None),
        ("::", "http://[::1]:11434", None),
        ("[::]:99", "http://[::1]:99", None),
        ("::1", "http://[::1]:11434", None),
        ("LocalHost", "http://localhost:11434", None),
        (' "127.0.0.2" ', "http://127.0.0.2:11434", None),
        ("gpu.example", "http://gpu.example:11434", "gpu.example"),
        ("http://gpu.example", "http://gpu.example:80", "gpu.example"),
        ("https://gpu.example/ollama/", "https://gpu.example:443/ollama", "gpu.example"),
        ("ollama.com", "https://ollama.com:443", "ollama.com"),
        ("2001:db8::1", "http://[2001:db8::1]:11434", "2001:db8::1"),
        ("127.0.0.1.example", "http://127.0.0.1.example:11434", "127.0.0.1.example"),
        ("http://localhost:pw@gpu.example:1", "http://localhost:pw@gpu.example:1", "gpu.example"),
    ],
)
def test_spellings(spelled, url, remote):
    assert parse_host(spelled) == url
    assert remote_name(url) == remote


@pytest.mark.parametrize(
    "spelled", ["ftp://a", "a:99999", "a:port", "a b", "[::1", "http://me:secret@a:b", "1.2.3.999"]
)
def test_a_bad_address_is_refused_without_showing_its_password(spelled):
    with pytest.raises(FuzzerError, match="not an address") as raised:
        parse_host(spelled)
    assert "secret" not in str(raised.value)


@given(
    st.lists(st.sampled_from(["http://", *":/[]@.0?# ", "::", "a", "80", "xn--"]) | st.text(max_size=2)).map("".join)
)
def test_any_text_gives_a_stable_url_or_a_message(text):
    try:
        url = parse_host(text)
    except FuzzerError:
        return
    assert httpx.URL(url).host
    assert parse_host(url) == url


@given(st.ip_addresses())
def test_only_loopback_counts_as_local(address):
    assert (remote_name(parse_host(str(address))) is None) == (address.is_loopback or address.is_unspecified)
