"""A stand-in for a language model's server, on loopback. There is no model: it answers as a test tells it to."""

import json
import threading
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(content):
    return json.dumps({"choices": [{"message": {"role": "assistant", "content": content}}]}).encode()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.given = json.loads(self.body["messages"][-1]["content"])
        self.server.requests.append(self)
        with suppress(ConnectionError):
            self.server.behave(self)

    def send(self, content, status=200, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", "Content-Length": len(content), **headers}.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()
        self.wfile.write(content)

    def answer(self, data):
        self.send(completion(json.dumps(data)))

    def hang(self):
        self.server.closing.wait(30)

    def trickle(self):
        """No single read waits long."""
        self.wfile.write(b"HTTP/1.1 200 OK\r\nX-Slow: ")
        while not self.server.closing.wait(0.02):
            self.wfile.write(b"a")

    def log_message(self, *_):
        pass


class StandIn(ThreadingHTTPServer):
    request_queue_size = 64

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.requests, self.closing, self.url = [], threading.Event(), f"http://127.0.0.1:{self.server_port}/v1"
        self.propose()
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()

    def propose(self, *meanings):
        """Each is a kind and then, as far as it has them, a slot, a value and a relation, with | between."""
        keys = "kind", "slot", "value", "relation"
        answer = {"meanings": [dict(zip(keys, each.split("|"), strict=False)) for each in meanings]}
        self.behave = lambda request: request.answer(answer)

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
