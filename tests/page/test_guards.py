"""What the server refuses."""

import json
import subprocess
from pathlib import Path

from driver import PROGRAM, Serve, Server

DECISION = {"request": "one", "edit": {"row": 5, "choice": "yes", "based_on": 0}}


def test_it_needs_its_token_its_host_and_its_origin(server: Server) -> None:
    assert server.url.startswith("http://127.0.0.1:")
    body, path = json.dumps(DECISION).encode(), f"/api/decide?{server.token}"
    for query in ("", "?token=", f"?token={'0' * 32}", f"?{server.token[:-1]}"):
        for read in ("/", "/api/session", "/api/state", "/api/export", "/api/image"):
            assert server.send(read + query).status == 403
        assert server.send(f"/api/decide{query}", body).status == 403
    assert server.send(path, body, Host=f"elsewhere.test:{server.port}").status == 403
    for origin in ("null", "http://elsewhere.test", f"http://127.0.0.1:{server.port + 1}"):
        assert server.send(path, body, Origin=origin).status == 403
    assert server.status()["positives"] == 1

    answer = server.send(path, body, Origin=f"http://127.0.0.1:{server.port}")
    assert (answer.status, server.status()["positives"]) == (200, 2)
    assert "default-src 'none'" in answer.headers["content-security-policy"]
    assert answer.headers["referrer-policy"] == "no-referrer"


def test_a_token_is_new_each_time_and_a_host_can_be_named(serve: Serve) -> None:
    plain, named = serve(None), serve(None, "--host", "lab.test")
    assert plain.token != named.token
    assert plain.send(f"/?{plain.token}", Host="lab.test").status == 403
    assert named.send(f"/?{named.token}", Host="lab.test").status == 200


def test_bad_requests_are_refused_and_change_nothing(server: Server) -> None:
    bad: list[dict[str, object]] = [
        {"edit": {"row": 120, "choice": "yes"}},
        {"edit": {"row": -1, "choice": "yes"}},
        {"edit": {"row": 5, "choice": "perhaps"}},
        {"edit": {"row": 5, "choice": "yes", "note": "x" * 200_000}},
        {"request": " "},
        {"request": None},
    ]
    for body in [b"", b"[" * 100_000, *(json.dumps(DECISION | it).encode() for it in bad)]:
        assert server.send(f"/api/decide?{server.token}", body).status in (400, 422), body[:80]
    for path in ("/assets/../review.rarefind", "/assets/..%2Fsearch.csv", "/search.csv"):
        assert server.send(f"{path}?{server.token}").status == 404
    assert server.send(f"/api/export?format=../a.csv&{server.token}").status == 400
    assert server.status()["positives"] == 1


def test_an_upload_cannot_name_a_path_or_replace_the_project(
    server: Server, tmp_path: Path
) -> None:
    def upload(path: str, name: object, choices: object) -> int:
        part = '--cut\r\nContent-Disposition: form-data; name="{}"{}\r\n\r\n{}\r\n'
        file = part.format("file", f'; filename="{name}"', "title\nZinc for colds\nIron and sleep")
        body = part.format("choices", "", json.dumps(choices)) + file + "--cut--\r\n"
        headers = {"Content-Type": "multipart/form-data; boundary=cut"}
        return server.send(f"/api/{path}?{server.token}", body.encode(), **headers).status

    assert upload("preview", tmp_path / "planted.csv", {}) == 200
    assert not (tmp_path / "planted.csv").exists()
    assert upload("preview", "a.csv", {"reading": {"vectors": str(tmp_path / "a.npy")}}) == 400
    assert upload("create", "a.csv", {}) == 400
    assert server.status()["rows"] == 120


def test_serve_says_why_it_cannot_start(server: Server, tmp_path: Path) -> None:
    def error(project: Path, port: int) -> str:
        command = [str(PROGRAM), "serve", str(project), f"--port={port}"]
        result = subprocess.run(command, capture_output=True, text=True, timeout=30)
        assert (result.returncode, result.stdout) == (1, "")
        return result.stderr

    assert "--port" in error(server.project, server.port)
    assert "search.csv" in error(tmp_path / "search.csv", 0)
    assert "no folder" in error(tmp_path / "missing" / "review.rarefind", 0)
