"""Ollama's addresses, and how every request reaches them."""

import ipaddress
import re
import ssl
from functools import cache
from typing import Any

import httpx

from tui_fuzzer.errors import FuzzerError
from tui_fuzzer.text import one_line

_PORTS = {"": 11434, "http": 80, "https": 443}
_ADDRESS = re.compile(
    r"(?:(?P<scheme>https?)://)?(?P<user>[^/@\s]+@)?"
    r"(?:\[(?P<v6>[\da-f:.]+)\]|(?P<name>[\w.-]*))(?::(?P<port>\d{0,5}))?(?P<path>/[^\s?#]*)?",
    re.ASCII | re.IGNORECASE,
)


def parse_host(text: str) -> str:
    """The URL for any spelling that Ollama accepts in OLLAMA_HOST."""
    spelled = text.strip().strip("\"'").strip()
    spelled = "https://ollama.com" if spelled == "ollama.com" else spelled
    start, separator, rest = spelled.rpartition("://")
    if ":" in rest and _as_ip(rest):
        spelled = f"{start}{separator}[{rest}]"
    match = _ADDRESS.fullmatch(spelled)
    if not match or (separator and not match["scheme"]) or int(match["port"] or 0) > 65535:
        raise _not_an_address(text)
    scheme = (match["scheme"] or "").lower()
    host = f"[{match['v6']}]" if match["v6"] else match["name"].lower() or "127.0.0.1"
    # A server that listens on every address is reached on loopback.
    if (ip := _as_ip(host.strip("[]"))) and ip.is_unspecified:
        host = "127.0.0.1" if ip.version == 4 else "[::1]"
    port = int(match["port"] or _PORTS[scheme])
    url = f"{scheme or 'http'}://{match['user'] or ''}{host}:{port}{(match['path'] or '').rstrip('/')}"
    try:
        httpx.URL(url).host  # noqa: B018
    except (httpx.InvalidURL, UnicodeError) as error:
        raise _not_an_address(text) from error
    return url


def remote_name(url: str) -> str | None:
    """The host's name, unless it is this machine's loopback."""
    host = httpx.URL(url).host
    ip = _as_ip(host)
    return None if host == "localhost" or (ip and ip.is_loopback) else host


def without_password(url: str) -> str:
    return str(httpx.URL(url).copy_with(userinfo=b""))


def connection(read_timeout: float | None, *, patient: bool = True) -> dict[str, Any]:
    """Arguments for one HTTP client. Neither a proxy variable nor a redirect may send the source anywhere else.

    A patient client redials for a few seconds, which carries it over a restart of the server.
    """
    return {
        "trust_env": False,
        "follow_redirects": False,
        "transport": httpx.AsyncHTTPTransport(verify=_certificates(), retries=4 if patient else 0),
        "timeout": httpx.Timeout(read_timeout, connect=5),
    }


@cache
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()


def _as_ip(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None


def _not_an_address(text: str) -> FuzzerError:
    shown = one_line(text.rpartition("@")[2])
    return FuzzerError(f"'{shown}' is not an address.", "Give --host or OLLAMA_HOST as HOST, HOST:PORT or a URL.")
