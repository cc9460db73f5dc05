"""A loopback server that speaks Ollama's API and replies from a script. No model is involved.

with ScriptedOllama(write("contract FuzzTest ..."), "All done.") as ollama:
    run(Settings(model=ollama.name, host=ollama.url))
assert ollama.chats[0]["options"]["num_ctx"] == 8192
"""

import json
import select
import threading
from collections import deque
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Say:
    """A whole reply. A plain string in a script means the same. `calls` holds (name, arguments) pairs."""

    text: str = ""
    calls: tuple = ()
    thinking: str = ""
    done_reason: str = "stop"


@dataclass
class Stall:
    """Sends `text` and falls silent, until the client hangs up or `release` is called. Then `then` follows."""

    text: str = ""
    then: object = ""


@dataclass
class Die:
    """Sends `text` and drops the connection."""

    text: str = ""


@dataclass
class TrailOff:
    """Sends `text` and ends the stream in good order, but with no last piece."""

    text: str = ""


@dataclass
class Refuse:
    """With `text`, the error comes after it in the stream."""

    error: str
    status: int = 500
    text: str = ""


def call(name, **arguments):
    return Say(calls=((name, arguments),))


def write(content):
    return call("write_fuzz_test", content=content)


def sketch(function, assertion, guarantee="It holds."):
    return json.dumps({"function": function, "guarantee": guarantee, "assertion": assertion})


def first_choice(schema):
    """The simplest value that meets a JSON schema."""
    if "const" in schema:
        return schema["const"]
    if "enum" in schema:
        return schema["enum"][0]
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return first_choice(options[0])
    if schema.get("type") == "object":
        return {name: first_choice(value) for name, value in schema.get("properties", {}).items()}
    if schema.get("type") == "array":
        return [first_choice(schema["items"]) for _ in range(schema.get("minItems", 0))]
    return {"integer": 0, "number": 0, "boolean": False}.get(schema.get("type"), "")


def default_reply(request):
    return json.dumps(first_choice(request["format"])) if request.get("format") else "I have nothing to add."


class ScriptedOllama:
    """Each chat request takes the next step of the script, and `fallback` once that has run out.

    A step may be a function from the request to a reply. Requests with a schema go to `answer`, if it is given.
    """

    def __init__(
        self, *script, name="scripted:latest", capabilities=("completion", "tools"), context_length=32768, **more
    ):
        self.name = name
        self.script = deque(script)
        self.fallback = more.pop("fallback", default_reply)
        self.answer = more.pop("answer", None)
        info = {"general.architecture": "scripted", "scripted.context_length": context_length}
        self.show = {"capabilities": list(capabilities), "model_info": info, **more.pop("show", {})}
        self.models = [name, *more.pop("other_models", ())]
        self.trial = more.pop("trial", None)
        self.reading_nanoseconds = more.pop("reading_nanoseconds", 10**6)
        assert not more, more
        self.requests = []
        """(path, body) of every request."""
        self.stalled = threading.Event()
        self.hung_up = threading.Event()
        self.released = threading.Event()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.ollama = self
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.release()
        self._server.shutdown()
        self._server.server_close()

    def release(self):
        self.released.set()

    @property
    def chats(self):
        """The body of every request that asked for a reply."""
        return [body for path, body in self.requests if path == "/api/chat" and body.get("messages")]

    def prompt(self, index=-1):
        return "\n".join(message.get("content", "") for message in self.chats[index]["messages"])

    def reply_to(self, request):
        if self.answer and request.get("format"):
            step = self.answer
        else:
            step = self.script.popleft() if self.script else self.fallback
        return step(request) if callable(step) else step


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def handle(self):
        try:
            super().handle()
        except ConnectionError:
            self.server.ollama.hung_up.set()

    def do_GET(self):
        ollama = self.server.ollama
        ollama.requests.append((self.path, {}))
        models = [{"name": name, "model": name, "size": 1} for name in ollama.models]
        self._send({"version": "0.24.0"} if self.path == "/api/version" else {"models": models})

    def do_POST(self):
        ollama = self.server.ollama
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        ollama.requests.append((self.path, body))
        name = body.get("model")
        if name not in ollama.models and f"{name}:latest" not in ollama.models:
            self._send({"error": f"model '{name}' not found"}, 404)
        elif self.path == "/api/show":
            self._send(ollama.show)
        elif self.path == "/api/generate" and ollama.trial:
            self._play(ollama.trial, body)
        elif self.path == "/api/generate":
            self._send({"response": "", "done": True, "prompt_eval_duration": ollama.reading_nanoseconds})
        elif not body.get("messages"):
            self._send({"message": {"role": "assistant", "content": ""}, "done": True, "done_reason": "load"})
        elif body.get("tools") and "tools" not in ollama.show["capabilities"]:
            self._send({"error": f"{name} does not support tools"}, 400)
        else:
            self._streaming = False
            self._play(ollama.reply_to(body), body)

    def _play(self, reply, request):
        reply = Say(reply) if isinstance(reply, str) else reply
        if isinstance(reply, Refuse) and not reply.text:
            return self._send({"error": reply.error}, reply.status)
        if isinstance(reply, Say) and reply.thinking:
            self._piece({"thinking": reply.thinking})
        for start in range(0, len(reply.text), 12):
            self._piece({"content": reply.text[start : start + 12]})
        if isinstance(reply, Stall) and self._wait_for_release():
            return self._play(reply.then, request)
        if isinstance(reply, Say):
            calls = [{"function": {"name": name, "arguments": arguments}} for name, arguments in reply.calls]
            self._piece(
                {"tool_calls": calls} if calls else {},
                done=True,
                done_reason=reply.done_reason,
                prompt_eval_count=len(json.dumps(request["messages"])) // 4,
                eval_count=1 + len(reply.text + json.dumps(calls)) // 4,
                eval_duration=10**9,
            )
        if isinstance(reply, Refuse):
            self._piece({}, error=reply.error)
        if isinstance(reply, Say | TrailOff | Refuse):
            self.wfile.write(b"0\r\n\r\n")
        self.close_connection = True
        return None

    def _wait_for_release(self):
        ollama = self.server.ollama
        ollama.stalled.set()
        while not ollama.released.is_set():
            if select.select([self.connection], [], [], 0.01)[0]:
                ollama.hung_up.set()
                return False
        return True

    def _piece(self, message, done=False, **rest):
        if not self._streaming:
            self._streaming = True
            self.send_response(200)
            self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
        line = json.dumps({"message": {"role": "assistant", "content": "", **message}, "done": done, **rest}) + "\n"
        self.wfile.write(f"{len(line):x}\r\n{line}\r\n".encode())

    def _send(self, body, status=200):
        data = json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)
