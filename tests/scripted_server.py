"""A loopback HTTP server that plays a script, for testing against endpoints and downloads.

    with ScriptedServer(failure(429, headers={"Retry-After": "7"}), completion("hello")) as server:
        open_model("vllm:m", base_url=server.url).chat(...)
        server.requests[0].body

Each request takes the next step, and the last step repeats. A step is a Response, HANG, DROP,
or a function from the Request to one of those.
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

HANG = "hang"
DROP = "drop"


@dataclass
class Request:
    path: str
    headers: dict
    body: dict


@dataclass
class Response:
    body: dict | bytes
    status: int = 200
    headers: dict = field(default_factory=dict)
    cut: bool = False
    """Close the connection halfway through the body."""


def completion(text, finish="stop", **message):
    """A Chat Completions reply."""
    choice = {
        "index": 0,
        "message": {"role": "assistant", "content": text, **message},
        "finish_reason": finish,
    }
    usage = {"prompt_tokens": 11, "completion_tokens": 7, "total_tokens": 18}
    return Response(
        {
            "id": "c",
            "object": "chat.completion",
            "created": 1,
            "model": "m",
            "choices": [choice],
            "usage": usage,
        }
    )


def failure(status, message="scripted failure", code=None, headers=None):
    return Response({"error": {"message": message, "type": code, "code": code}}, status, headers or {})


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_POST(self):
        raw = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        headers = {name.lower(): value for name, value in self.headers.items()}
        step = self.server.play(Request(self.path, headers, json.loads(raw or "{}")))
        if step == HANG:
            self.server.stopping.wait()
        if step in (HANG, DROP):
            self.close_connection = True
            return
        body = step.body if isinstance(step.body, bytes) else json.dumps(step.body).encode()
        self.close_connection = step.cut
        with suppress(ConnectionError):
            self.send_response(step.status)
            for name, value in {"Content-Type": "application/json", **step.headers}.items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if step.cut else body)

    do_GET = do_POST

    def log_message(self, *_):
        pass


class ScriptedServer(ThreadingHTTPServer):
    request_queue_size = 128

    def __init__(self, *script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = list(script)
        self.requests = []
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.stopping = threading.Event()
        self._lock = threading.Lock()

    def play(self, request):
        with self._lock:
            self.requests.append(request)
            step = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        return step(request) if callable(step) else step

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.stopping.set()
        self.shutdown()
        self.server_close()
