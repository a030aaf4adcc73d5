"""Sends the page's requests without a browser, as the lead or through a personal link."""

import csv
import io
import json
import uuid
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from driver import Server, rarefind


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


@dataclass
class Client:
    server: Server
    token: str

    @classmethod
    def lead(cls, server: Server) -> Self:
        return cls(server, server.token.removeprefix("token="))

    @classmethod
    def invited(cls, server: Server, name: str) -> Self:
        return cls(server, rarefind("invite", server.project, name)["token"])

    def send(self, route: str, body: object = None) -> tuple[int, str]:
        """Posts the body, if there is one, and returns the answer's status and text."""
        path = f"/api/{route}{'&' if '?' in route else '?'}token={self.token}"
        if isinstance(body, Upload):
            headers = {"Content-Type": "multipart/form-data; boundary=cut"}
            answer = self.server.send(path, body.encode(), **headers)
        elif isinstance(body, dict):
            body = {"request": uuid.uuid4().hex, **body}
            answer = self.server.send(path, json.dumps(body).encode())
        else:
            answer = self.server.send(path)
        return answer.status, answer.read().decode("utf-8-sig")

    def ask(self, route: str, body: object = None) -> Any:
        status, text = self.send(route, body)
        assert status == 200, text
        return json.loads(text)

    def as_of(self) -> int:
        return int(self.ask("state")["as_of"])

    def edit(self, row: int, **edit: object) -> Any:
        """Based on the present state."""
        return self.ask("edit", {"edit": {"row": row, "based_on": self.as_of(), **edit}})

    def configure(self, unblind: bool = False, **options: object) -> Any:
        body = {"based_on": self.as_of(), "options": options, "unblind": unblind}
        return self.ask("configure", body)

    def exported(self, query: str = "") -> list[dict[str, str]]:
        status, text = self.send(f"export?format=csv{query}")
        assert status == 200, text
        return list(csv.DictReader(io.StringIO(text, newline="")))
