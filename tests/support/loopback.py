"""Loopback stand-ins for things that are broken, and a check for processes left behind."""

import os
import socket
import subprocess
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@contextmanager
def dead_url():
    """An address that refuses connections. The port is held, so that nothing else can take it."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{holder.getsockname()[1]}"


@contextmanager
def serving(respond):
    """`respond(method, path, body)` gives (status, bytes) or (status, bytes, headers). Yields the server."""

    class Handler(BaseHTTPRequestHandler):
        def log_message(self, *_):
            pass

        def answer(self):
            self.server.requests.append((self.command, self.path))
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            status, data, *more = respond(self.command, self.path, body)
            self.send_response(status)
            for name, value in {"Content-Length": len(data), **(more[0] if more else {})}.items():
                self.send_header(name, str(value))
            self.end_headers()
            if self.command != "HEAD":
                self.wfile.write(data)

        do_GET = do_POST = do_HEAD = do_CONNECT = answer

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}"
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


@contextmanager
def silent(on_request):
    """A server that calls `on_request` and does not answer."""
    over = threading.Event()

    def respond(*_):
        on_request()
        over.wait()
        return 500, b""

    with serving(respond) as server:
        try:
            yield server
        finally:
            over.set()


@contextmanager
def refusing_proxy(monkeypatch):
    """Every proxy variable points here, so a client that honours them gets no further."""
    with serving(lambda *_: (403, b"")) as proxy:
        for name in ("http_proxy", "https_proxy", "all_proxy"):
            monkeypatch.setenv(name, proxy.url)
            monkeypatch.setenv(name.upper(), proxy.url)
        monkeypatch.delenv("no_proxy", raising=False)
        monkeypatch.delenv("NO_PROXY", raising=False)
        yield proxy


def family(pid=None):
    """The ids of every running descendant of a process, by default this one."""
    parents = _running()
    found = {pid or os.getpid()}
    while new := {child for child, parent in parents.items() if parent in found} - found:
        found |= new
    return found - {pid or os.getpid()}


def survivors(pids):
    """Those of `pids` that do not end. A killed process takes a moment to go."""
    for _ in range(200):
        if not (left := pids & _running().keys()):
            break
        time.sleep(0.05)
    return left


def _running():
    with subprocess.Popen(["ps", "-A", "-o", "pid=,ppid=,stat="], stdout=subprocess.PIPE, text=True) as ps:
        rows = [line.split() for line in ps.stdout]
    return {int(pid): int(parent) for pid, parent, state in rows if state[0] != "Z" and int(pid) != ps.pid}
