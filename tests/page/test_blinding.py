"""No answer of the server depends on an opinion that its reader is blind to.

Two projects differ only in what one reviewer said of one record. Another then sends both the same
requests, to every route, and must not be able to tell them apart.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pytest
import samples
from client import Upload
from driver import Server, rarefind

SOURCE = Path(__file__).parents[2] / "crates" / "web" / "src"
ROWS = 40
OPINIONS = [
    {"choice": "yes", "note": "Clearly in", "tags": ["keep"]},
    {"choice": "no", "note": "Wrong species", "tags": ["drop"]},
    {"choice": "skip", "note": "Cannot tell", "tags": ["unsure"]},
]
# The same for everyone and for every project.
STATIC = {"/", "/assets/{*name}"}
# An export's `based_on` starts with a hash under a key that is random for each project.
TIME_TOKEN_OR_PORT = re.compile(
    r"\d{4}-\d\d-\d\dT[\d:]+Z|(?<=\d)-[0-9a-f]{8}-(?=\w+-\w+-)|\b[0-9a-f]{32}\b|127\.0\.0\.1:\d+"
)

Request = tuple[str, object]


def for_everyone(row: int) -> list[Request]:
    standings = ["open", "yes", "no", "skip", "awaiting", "conflict"]
    searches: list[dict[str, object]] = [
        {},
        *({flag: True} for flag in ("decided", "mine", "noted")),
        *({"standing": standing} for standing in standings),
        *({"words": opinion["note"]} for opinion in OPINIONS),
        *({key: opinion["tags"][0]} for opinion in OPINIONS for key in ("tag", "words")),
    ]
    stale = {"row": row, "based_on": 0}
    return [
        ("session", None),
        ("state", None),
        ("methods", None),
        *(("search", {"search": search}) for search in searches),
        (f"record?row={row}", None),
        (f"image?row={row}", None),
        ("export?format=csv", None),
        ("export?format=ris&own=true", None),
        ("next", {}),
        ("edit", {"edit": {**stale, "note": "Clearly in", "tags": ["keep"]}}),
        ("edit", {"edit": {**stale, "choice": "yes", "resolve": True}}),
        ("decide", {"edit": {"row": ROWS - 1, "based_on": 0, "choice": "no"}}),
        ("undo", {}),
        ("separate", {"row": row}),
    ]


def for_the_lead(row: int, folder: Path) -> list[Request]:
    again = Upload([samples.abstracts(folder / "again.csv", [row, ROWS], labelled=ROWS + 1)])
    return [
        ("configure", {"based_on": 0, "options": {"double": False}}),
        ("configure", {"based_on": 0, "options": {"criteria": "Bees"}}),
        ("reviewers", None),
        ("preview", again),
        ("create", again),
        ("add", again),
        ("rename", {"name": "Ann", "to": "me", "merge": True}),
        ("rename", {"name": "Ann", "to": "Anne"}),
        ("invite", {"name": "Cy"}),
        ("release", {"name": "Anne"}),
        ("revoke", {"name": "Anne"}),
    ]


@contextmanager
def with_lone_opinion(folder: Path, opinion: object) -> Iterator[tuple[Server, int]]:
    assert isinstance(opinion, dict)
    folder.mkdir()
    project = folder / "review.rarefind"
    rarefind("init", project, samples.abstracts(folder / "search.csv", range(ROWS)), "--double")
    server = Server(project)
    try:
        ann = server.invite("Ann")
        row = ann.ask("next", {})["record"]["row"]
        ann.ask("decide", {"edit": {"row": row, "based_on": ann.as_of(), **opinion}})
        yield server, row
    finally:
        server.kill()


def test_every_route_has_a_request_here(tmp_path: Path) -> None:
    source = "".join(file.read_text() for file in SOURCE.rglob("*.rs"))
    routes = re.findall(r'\.route\(\s*"([^"]+)"', source)
    assert len(routes) == source.count(".route(")
    assert not re.search(r"\.(fallback|route_service|nest_service)", source)
    requests = for_everyone(2) + for_the_lead(2, tmp_path)
    assert set(routes) - STATIC == {"/" + route.split("?")[0] for route, _ in requests}


@pytest.mark.parametrize("is_lead", [False, True])
def test_no_route_tells_a_lone_opinion(tmp_path: Path, is_lead: bool) -> None:
    transcripts, revealed = [], []
    for number, opinion in enumerate(OPINIONS):
        folder = tmp_path / str(number)
        with with_lone_opinion(folder, opinion) as (server, row):
            reader = server if is_lead else server.invite("Bob")
            transcript = []
            for route, body in for_everyone(row) + for_the_lead(row, folder) + for_everyone(row):
                status, text = reader.attempt(route, body)
                assert status in (200, 400, 403, 409, 428), (route, text)
                text = TIME_TOKEN_OR_PORT.sub("", text.replace(str(folder), ""))
                transcript.append((route, body if isinstance(body, dict) else None, status, text))
            transcripts.append(transcript)
            revealed.append(reader.edit(row, choice="no")["record"])

    for answers in zip(*transcripts, strict=True):
        assert answers == (answers[0],) * len(OPINIONS)
    for record, opinion in zip(revealed, OPINIONS, strict=True):
        assert record["decisions"][0]["choice"] == opinion["choice"]
        assert record["remarks"][0]["note"] == opinion["note"]


def test_only_the_lead_reaches_the_routes_of_the_lead(tmp_path: Path) -> None:
    with with_lone_opinion(tmp_path / "one", OPINIONS[0]) as (server, row):
        bob = server.invite("Bob")
        before = bob.as_of()
        for route, body in for_the_lead(row, tmp_path):
            assert bob.attempt(route, body)[0] == 403, route
        assert bob.as_of() == before
        assert "Ann" not in str(bob.download("&unblind=true"))


def test_the_lead_is_asked_before_being_unblinded(tmp_path: Path) -> None:
    with with_lone_opinion(tmp_path / "one", OPINIONS[0]) as (server, row):
        unblinding: list[Request] = [
            ("export?format=csv", None),
            ("configure", {"based_on": server.as_of(), "options": {"double": False}}),
            ("rename", {"name": "me", "to": "Ann", "merge": True}),
        ]
        for route, body in unblinding:
            status, text = server.attempt(route, body)
            assert (status, "1 record" in text) == (428, True), route
        assert server.download("&own=true")[row]["decision"] == ""

        assert server.download("&unblind=true")[row]["decision_Ann"] == "yes"
        status = server.edit(row, choice="yes")["status"]
        assert (status["awaiting"], status["agreement"]) == (0, None)
