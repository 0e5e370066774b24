"""A bare LSP client. pygls's own would spend longer on a message than the servers do."""

import json
import re
import subprocess
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any, Self

import psutil

Json = dict[str, Any]


class Client:
    def __init__(self, server: Path, file: Path, **settings: object) -> None:
        self.text, self._uri = file.read_text(encoding="utf-8"), file.as_uri()
        self.process = subprocess.Popen([server], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._numbers, self._versions = count(1), count(1)
        self._answers: dict[int, Json] = {}
        self._published: list[Json] = []
        capabilities = {"textDocument": {"hover": {"contentFormat": ["markdown"]}}}
        self.ask("initialize", rootUri=file.parent.as_uri(), capabilities=capabilities)
        self.tell("initialized")
        if settings:
            self.tell("workspace/didChangeConfiguration", settings={"slice": settings})
        document = {**self._next_version(), "languageId": "python", "text": self.text}
        self.tell("textDocument/didOpen", textDocument=document)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.ask("shutdown")
        self.tell("exit")
        self.process.communicate(timeout=30)

    @property
    def megabytes(self) -> float:
        """The resident memory of the server's own process."""
        return psutil.Process(self.process.pid).memory_info().rss / 1e6

    @property
    def latest(self) -> list[Json]:
        """The last diagnostics that have been read since the last edit."""
        return list(self._published[-1]["diagnostics"]) if self._published else []

    def diagnostics(self) -> list[Json]:
        """Wait for the first diagnostics since the last edit."""
        self._read_until(lambda: bool(self._published))
        return self.latest

    def wait_for(self, is_wanted: Callable[[Json], bool]) -> None:
        """Wait for a certain diagnostic, which may come after the first ones."""
        self._read_until(lambda: any(map(is_wanted, self.latest)))

    def edit(self, start: int, end: int, text: str) -> None:
        between = {"start": self._position(start), "end": self._position(end)}
        self.text = self.text[:start] + text + self.text[end:]
        self._published.clear()
        self.tell(
            "textDocument/didChange",
            textDocument=self._next_version(),
            contentChanges=[{"range": between, "text": text}],
        )

    def hover(self, offset: int) -> Callable[[], Any]:
        """Return the request, so that finding its position is not timed."""
        place = {"textDocument": {"uri": self._uri}, "position": self._position(offset)}
        return lambda: self.ask("textDocument/hover", **place)

    def start_command(self, command: str, offset: int) -> int:
        target = {"uri": self._uri, "position": self._position(offset)}
        return self._start("workspace/executeCommand", {"command": command, "arguments": [target]})

    def ask(self, method: str, **params: object) -> Any:
        return self.result(self._start(method, params))

    def tell(self, method: str, **params: object) -> None:
        self._send({"method": method, "params": params or None})

    def result(self, request: int) -> Any:
        self._read_until(lambda: request in self._answers)
        return self._answers.pop(request).get("result")

    def _start(self, method: str, params: Json) -> int:
        number = next(self._numbers)
        self._send({"id": number, "method": method, "params": params or None})
        return number

    def _send(self, message: Json) -> None:
        assert self.process.stdin
        if message.get("method") == "initialized":
            message["params"] = {}
        body = json.dumps({"jsonrpc": "2.0", **message}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self.process.stdin.flush()

    def _read_until(self, is_done: Callable[[], bool]) -> None:
        assert self.process.stdout
        while not is_done():
            header = b"".join(iter(self._header_line, b"\r\n"))
            message = json.loads(self.process.stdout.read(int(re.findall(rb"\d+", header)[0])))
            if "method" not in message:
                self._answers[message["id"]] = message
            elif "id" in message:
                self._send({"id": message["id"], "result": None})
            elif message["method"] == "textDocument/publishDiagnostics":
                self._published = [message["params"]]

    def _header_line(self) -> bytes:
        assert self.process.stdout
        if line := self.process.stdout.readline():
            return line
        raise EOFError("the server ended")

    def _next_version(self) -> Json:
        return {"uri": self._uri, "version": next(self._versions)}

    def _position(self, offset: int) -> Json:
        line = self.text[self.text.rfind("\n", 0, offset) + 1 : offset]
        units = len(line.encode("utf-16-le")) // 2
        return {"line": self.text.count("\n", 0, offset), "character": units}
