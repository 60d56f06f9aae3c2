"""A provider on loopback that plays whatever a test hands it."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


class Handler(BaseHTTPRequestHandler):
    def answer(self):
        server = self.server
        raw = self.rfile.read(int(self.headers.get("content-length", 0)))
        seen = SimpleNamespace(path=self.path, headers=self.headers, raw=raw, body=raw and json.loads(raw))
        server.everything.append(seen)
        if self.path.endswith(("/completions", "/messages", "/responses")):
            server.requests.append(seen)
            answer = server.answers.pop(0) if len(server.answers) > 1 else server.answers[0]
        else:
            answer = server.pages.get(self.path, (404, {"error": "no such page"}))
        answer = answer(seen) if callable(answer) else answer
        status, content, *headers = answer if isinstance(answer, tuple) else (200, server.sse(answer))
        kind = "text/event-stream" if isinstance(content, bytes) else "application/json"
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.send_response(status)
        for name, value in ({"Content-Type": kind, "Content-Length": len(data)} | dict(*headers)).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    do_GET = do_POST = do_HEAD = answer

    def log_message(self, *_):
        pass


class Stage(ThreadingHTTPServer):
    """An answer is a list of events, `(status, body[, headers])`, or a function. The last repeats."""

    request_queue_size = 256

    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), Handler)
        self.socket = tls.wrap_socket(self.socket, server_side=True) if tls else self.socket
        self.url = f"{'https' if tls else 'http'}://127.0.0.1:{self.server_port}"
        self.answers, self.pages, self.requests, self.everything = [self.says("ok")], {}, [], []
        self.over = threading.Event()

    @classmethod
    @contextmanager
    def serving(cls, tls=None):
        with cls(tls) as server:
            threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
            try:
                yield server
            finally:
                server.over.set()
                server.shutdown()

    def handle_error(self, *_):
        pass  # a client that hangs up is part of many tests

    @staticmethod
    def sse(events):
        lines = (event if isinstance(event, str) else f"data: {json.dumps(event)}" for event in events)
        return "".join(f"{line}\n\n" for line in lines).encode()

    @staticmethod
    def chat(*deltas, finish="stop", **usage):
        usage = {"prompt_tokens": 1000, "completion_tokens": 100} | usage
        chunks = [{"choices": [{"delta": delta}]} for delta in deltas]
        ending = [{"choices": [{"delta": {}, "finish_reason": finish}]}, {"choices": [], "usage": usage}]
        return [*chunks, *ending, "data: [DONE]"]

    def says(self, text):
        return self.chat({"content": text})

    @staticmethod
    def messages(*blocks, stop="end_turn", **usage):
        """Each block is its opening and then its deltas."""
        events = [{"type": "message_start", "message": {"usage": {"input_tokens": 10} | usage}}]
        for index, (opening, *deltas) in enumerate(blocks):
            events.append({"type": "content_block_start", "index": index, "content_block": opening})
            events += [{"type": "content_block_delta", "index": index, "delta": delta} for delta in deltas]
            events.append({"type": "content_block_stop", "index": index})
        ending = {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": {"output_tokens": 5}}
        return [*events, ending, {"type": "message_stop"}]

    @staticmethod
    def responses(*steps, ending="completed", **response):
        """Each step is an event, or an output item that is then done."""
        events = [
            step
            if step["type"].startswith("response.")
            else {"type": "response.output_item.done", "output_index": index, "item": step}
            for index, step in enumerate(steps)
        ]
        usage = {"input_tokens": 50, "output_tokens": 7, "input_tokens_details": {"cached_tokens": 20}}
        return [*events, {"type": f"response.{ending}", "response": {"usage": usage} | response}]

    def ok(self, request):
        """A plain answer on whichever wire was asked."""
        if request.path.endswith("/messages"):
            return self.messages([{"type": "text", "text": "ok"}])
        if request.path.endswith("/responses"):
            return self.responses({"type": "response.output_text.delta", "delta": "ok"})
        return self.says("ok")
