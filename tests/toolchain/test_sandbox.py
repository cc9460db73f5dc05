import socket
import sys
from pathlib import Path

import pytest

from tests.support.sandboxes import old_landlock, only
from tui_fuzzer.cancel import CancelToken
from tui_fuzzer.toolchain import sandbox as sandboxes
from tui_fuzzer.toolchain.doctor import checkup
from tui_fuzzer.toolchain.fetching import quietly
from tui_fuzzer.toolchain.sandbox import EVERYTHING, NO_SANDBOX, Sandbox, active_sandbox
from tui_fuzzer.toolchain.setup import sandbox_parts

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="Landlock and bubblewrap are Linux's")


def run(sandbox, command, folder):
    env = {"PATH": "/usr/bin:/bin"}
    return sandbox.run(
        command, cwd=folder, writable=folder, readable=EVERYTHING, env=env, timeout=60, cancel=CancelToken()
    )


def doctor():
    return next(check for check in checkup("none", None, CancelToken()) if check.name == "sandbox")


@pytest.fixture
def no_bubblewrap(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setenv("TUI_FUZZER_CACHE", str(tmp_path / "my caché"))
    active_sandbox.cache_clear()
    yield
    active_sandbox.cache_clear()


def test_writes_stay_in_one_folder_even_through_links(sandbox, tmp_path):
    writable, mine = tmp_path / "the run", tmp_path / "mine"
    writable.mkdir()
    mine.write_text("mine")
    script = "echo x >inside; echo x >../beside; ln -s ../mine soft; echo x >soft; ln ../mine hard; echo x >hard"

    run(sandbox, ["/bin/sh", "-c", script], writable)

    assert (writable / "inside").exists()
    assert (sorted(tmp_path.iterdir()), mine.read_text()) == ([mine, writable], "mine")


def test_a_datagram_gets_out_only_where_the_name_says_so_and_we_stay_free(sandbox, tmp_path):
    (tmp_path / "run").mkdir()
    with socket.socket(type=socket.SOCK_DGRAM) as listener, socket.socket(type=socket.SOCK_DGRAM) as ours:
        listener.bind(("127.0.0.1", 0))
        send = f"import socket; socket.socket(type=socket.SOCK_DGRAM).sendto(b'theirs', {listener.getsockname()})"
        run(sandbox, [sys.executable, "-c", send], tmp_path / "run")
        ours.sendto(b"ours", listener.getsockname())
        assert listener.recv(10) == (b"theirs" if "net open" in sandbox.name else b"ours")
    socket.socket().close()
    (tmp_path / "beside").touch()


@pytest.mark.parametrize("program", ["/bin/false", "no-such-sandbox"])
def test_a_sandbox_that_is_missing_or_forbidden_does_not_count(program):
    assert not Sandbox("broken", lambda *_: [program]).works()


def test_an_old_kernel_gets_landlock_and_doctor_says_what_is_open(no_bubblewrap, monkeypatch):
    old_landlock(monkeypatch)
    assert active_sandbox().name == "Landlock (IPC open)"
    assert doctor().ok and "Unix sockets" in doctor().detail and "tui-fuzzer setup" in doctor().detail


def test_without_seccomp_the_name_admits_that_the_network_is_open(no_bubblewrap, monkeypatch):
    old_landlock(monkeypatch)
    monkeypatch.setattr("tui_fuzzer.toolchain.landlock._SOCKET_CALL", {})
    assert active_sandbox().name == "Landlock (net open)" and "network" in doctor().detail


@on_linux
def test_bubblewrap_is_offered_only_where_it_is_absent_and_would_close_something(no_bubblewrap, tmp_path, monkeypatch):
    only(monkeypatch, Sandbox("whole"))
    assert sandbox_parts() == []
    only(monkeypatch, NO_SANDBOX)
    assert [part.name for part in sandbox_parts()] == ["bubblewrap"]
    assert not doctor().ok and "tui-fuzzer setup" in doctor().remedy
    (tmp_path / "bwrap").touch(0o755)
    assert sandbox_parts() == [] and "setup" not in doctor().remedy and "--no-sandbox" in doctor().remedy


@on_linux
@pytest.mark.slow
def test_fetched_bubblewrap_becomes_the_sandbox(no_bubblewrap, tmp_path, monkeypatch):
    monkeypatch.setattr(sandboxes, "_landlocks", list)
    assert active_sandbox() is NO_SANDBOX

    sandbox_parts()[0].fetch(CancelToken(), quietly)

    program = Path(sandboxes.installed_bubblewrap())
    assert program.is_relative_to(tmp_path) and sandbox_parts() == []
    tried = run(NO_SANDBOX, [program, "--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", "true"], tmp_path)
    if tried.stderr.startswith("bwrap:"):
        pytest.skip(f"This system forbids bubblewrap: {tried.stderr}")
    assert active_sandbox().name == "bubblewrap"
