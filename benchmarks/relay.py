"""A relay on loopback between the product and Ollama, which notes each request and its reply."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import httpx


@contextmanager
def recording(url, exchanges):
    """Yields the host to use. Each exchange has the `prompt`, the `reply` and the server's own figures."""

    class Relay(BaseHTTPRequestHandler):
        def relay(self):
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            answer = httpx.request(self.command, url + self.path, content=body, timeout=None, trust_env=False)
            if messages := body and json.loads(body).get("messages"):
                exchanges.append(_exchange(messages, [json.loads(line) for line in answer.content.splitlines()]))
            self.send_response(answer.status_code)
            self.end_headers()
            self.wfile.write(answer.content)

        do_GET = do_POST = relay

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Relay) as relay:
        threading.Thread(target=relay.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{relay.server_port}"
        relay.shutdown()


def _exchange(messages, pieces):
    said = [piece.get("message", {}) for piece in pieces]
    return {
        "prompt": "\n".join(message.get("content", "") for message in messages),
        "reply": "".join(each.get("content", "") for each in said),
        "calls": [call["function"] for each in said for call in each.get("tool_calls", ())],
        "prompt_tokens": pieces[-1].get("prompt_eval_count"),
        "output_tokens": pieces[-1].get("eval_count"),
        "reading_seconds": pieces[-1].get("prompt_eval_duration", 0) / 1e9,
        "writing_seconds": pieces[-1].get("eval_duration", 0) / 1e9,
    }
