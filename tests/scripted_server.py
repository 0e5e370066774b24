"""An OpenAI-compatible server on loopback, for exact replies and faults."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


def completion(text, finish_reason="stop", logprobs=None):
    choice = {
        "index": 0,
        "finish_reason": finish_reason,
        "message": {"role": "assistant", "content": text},
    }
    if logprobs:
        entries = [
            {"token": token, "logprob": value, "bytes": list(token.encode())}
            for token, value in logprobs
        ]
        choice["logprobs"] = {"content": entries}
    return 200, {"id": "x", "object": "chat.completion", "choices": [choice]}


def failure(status, message):
    return status, {"error": {"message": message}}


class ScriptedServer(ThreadingHTTPServer):
    daemon_threads = True

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.options = {"base_url": self.url, "model": "scripted"}
        self.flags = ["--base-url", self.url, "--model", "scripted"]
        self.requests = []
        self.keys = []
        self.headers = []
        self.paths = []
        self.reply_headers = {"retry-after-ms": "1"}
        self.models = ["scripted"]
        self.asked = threading.Event()
        self.may_answer = threading.Event()
        self.may_answer.set()
        self.script("")

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.may_answer.set()
        self.shutdown()
        super().__exit__(*exception)

    def script(self, *bodies, conditions="NONE", assertions="", promises="NONE"):
        """Answer candidate n with the nth body, or the last. Each is text or a whole response."""

        def respond(request):
            instruction = request["messages"][0]["content"]
            if instruction.startswith("List the conditions"):
                return conditions
            if instruction.startswith("List what the description promises"):
                return promises
            if instruction.startswith("Write one Python assert"):
                return assertions
            return bodies[min(request.get("seed", 0), len(bodies) - 1)]

        self.respond = respond

    @property
    def prompts(self):
        return [request["messages"][-1]["content"] for request in self.requests]

    def handle_error(self, request, client_address):
        """A client that was cancelled hangs up, which is no fault."""


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.headers.append(self.headers)
        self.answer(200, {"object": "list", "data": [{"id": name} for name in self.server.models]})

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append(request)
        self.server.keys.append(self.headers["Authorization"])
        self.server.headers.append(self.headers)
        self.server.paths.append(self.path)
        self.server.asked.set()
        self.server.may_answer.wait(60)
        response = self.server.respond(request)
        if response is not None:
            self.answer(*(completion(response) if isinstance(response, str) else response))

    def answer(self, status, body):
        content = body if isinstance(body, bytes) else json.dumps(body).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        for header in self.server.reply_headers.items():
            self.send_header(*header)
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *arguments):
        pass
