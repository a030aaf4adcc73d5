"""Sends the page's requests without a browser, as the lead or through a personal link."""

import csv
import io
import json
from dataclasses import dataclass
from http.client import HTTPConnection, HTTPResponse
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from uuid import uuid4


@dataclass
class Upload:
    files: list[Path]
    choices: object = None

    def encode(self) -> bytes:
        part = '--cut\r\nContent-Disposition: form-data; name="{}"{}\r\n\r\n{}\r\n'
        parts = [part.format("choices", "", json.dumps(self.choices or {}))]
        for file in self.files:
            parts.append(part.format("file", f'; filename="{file.name}"', file.read_text()))
        return "".join([*parts, "--cut--\r\n"]).encode()


class Client:
    """Sends requests as whoever has an address."""

    def __init__(self, url: str) -> None:
        self.url = url
        parts = urlsplit(url)
        self.port, self.token = parts.port or 0, parts.query

    def send(self, path: str, body: bytes | None = None, **headers: str) -> HTTPResponse:
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        headers = {"Content-Type": "application/json", "Connection": "close", **headers}
        connection.request("GET" if body is None else "POST", path, body, headers)
        return connection.getresponse()

    def attempt(self, route: str, body: object = None) -> tuple[int, str]:
        """Posts the body, if there is one, and returns the answer's status and text."""
        path = f"/api/{route}{'&' if '?' in route else '?'}{self.token}"
        if isinstance(body, Upload):
            headers = {"Content-Type": "multipart/form-data; boundary=cut"}
            answer = self.send(path, body.encode(), **headers)
        elif isinstance(body, dict):
            answer = self.send(path, json.dumps({"request": uuid4().hex, **body}).encode())
        else:
            answer = self.send(path)
        return answer.status, answer.read().decode("utf-8-sig")

    def ask(self, route: str, body: object = None) -> Any:
        status, text = self.attempt(route, body)
        assert status == 200, text
        return json.loads(text)

    def post(self, route: str, /, **body: object) -> Any:
        return self.ask(route, body)

    def as_of(self) -> int:
        return int(self.ask("state")["as_of"])

    def edit(self, row: int, **changes: object) -> Any:
        """Based on the present state."""
        return self.post("edit", edit={"row": row, "based_on": self.as_of(), **changes})

    def decide(self, turn: Any, choice: str, **changes: object) -> Any:
        """Decides on the record of one turn, and returns the next."""
        edit = {"row": turn["record"]["row"], "based_on": turn["as_of"], "choice": choice}
        return self.post("decide", edit=edit | changes)

    def configure(self, unblind: bool = False, **options: object) -> Any:
        return self.post("configure", based_on=self.as_of(), options=options, unblind=unblind)

    def download(self, query: str = "") -> list[dict[str, str]]:
        status, text = self.attempt(f"export?format=csv{query}")
        assert status == 200, text
        return list(csv.DictReader(io.StringIO(text, newline="")))
