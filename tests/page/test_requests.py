"""Personal links, stale writes, undo and paging, at the server."""

from pathlib import Path

import samples
from client import Client, Upload
from driver import Serve, Server, rarefind


def test_a_link_is_one_reviewer_until_it_is_revoked(server: Server, serve: Serve) -> None:
    link = server.ask("invite", {"name": "Ann"})["link"]
    assert link["url"] == f"http://127.0.0.1:{server.port}/?token={link['token']}"
    assert link["token"].encode() not in server.project.read_bytes()

    server.kill()
    server = serve(None)
    ann = Client(f"http://127.0.0.1:{server.port}/?token={link['token']}")
    edit = {"row": 5, "choice": "yes", "based_on": ann.as_of()}
    answer = ann.ask("decide", {"reviewer": "me", "edit": edit})
    assert [answer["me"][key] for key in ("name", "lead", "yes", "held")] == ["Ann", False, 1, 1]
    assert server.ask("record?row=5")["record"]["decisions"][0]["reviewer"] == "Ann"
    assert server.ask("state")["me"]["yes"] == 0

    renewed = Client(
        rarefind("invite", server.project, "ANN", f"--address=http://127.0.0.1:{server.port}")[
            "url"
        ]
    )
    assert (ann.attempt("state")[0], renewed.ask("state")["me"]["name"]) == (403, "Ann")
    server.ask("rename", {"name": "Ann", "to": "Anne"})
    assert renewed.ask("state")["me"]["name"] == "Anne"
    team = server.ask("revoke", {"name": "Anne"})["reviewers"]
    assert {"name": "Anne", "invited": False, "decisions": 1, "held": 0} in team
    assert renewed.attempt("state")[0] == 403


def test_the_lead_stays_one_person_under_double_screening(serve: Serve, tmp_path: Path) -> None:
    server = serve(samples.abstracts(tmp_path / "search.csv", range(30)))
    server.configure(double=True)
    row = server.ask("next", {})["record"]["row"]
    server.edit(row, choice="yes")
    assert server.ask("rename", {"name": "me", "to": "Ann"})["me"]["name"] == "Ann"
    assert server.ask("next", {})["record"]["row"] != row
    rarefind("label", server.project, row, "no")
    state = serve(None).ask("state")
    assert (state["me"]["name"], state["me"]["no"], state["status"]["awaiting"]) == ("Ann", 1, 1)
    assert [reviewer["name"] for reviewer in state["status"]["reviewers"]] == ["Ann"]


def test_a_lead_who_worked_under_a_name_can_take_it_up(server: Server) -> None:
    assert not server.ask("session")["unnamed"]
    rarefind("label", server.project, 5, "yes", "--reviewer", "Ann")
    assert server.ask("session")["unnamed"]
    assert server.ask("rename", {"name": "me", "to": "Ann", "merge": True})["me"]["yes"] == 1
    assert not server.ask("session")["unnamed"]


def test_a_stale_tab_replaces_no_decision_note_or_tag(server: Server) -> None:
    seen = {"row": 5, "based_on": server.as_of()}
    server.ask("edit", {"edit": {**seen, "note": "First"}})
    server.ask("edit", {"edit": {**seen, "tags": ["trial"]}})
    saved = server.ask("edit", {"edit": {**seen, "choice": "yes"}})
    changes: list[dict[str, object]] = [{"choice": "no"}, {"note": "Second"}, {"tags": []}]
    for change in changes:
        status, text = server.attempt("decide", {"edit": seen | change})
        assert (status, "row 5" in text) == (409, True)
    assert server.attempt("decide", {"edit": {"row": 5, "choice": "no"}})[0] == 409
    assert server.attempt("undo", {"based_on": seen["based_on"]})[0] == 409
    from_another_copy = {"row": 5, "based_on": saved["as_of"] + 1000, "choice": "no"}
    assert server.attempt("edit", {"edit": from_another_copy})[0] == 409
    same = server.ask("edit", {"edit": {**seen, "choice": "yes", "note": "First"}})
    assert same["record"] == saved["record"]


def test_a_settled_conflict_is_not_overturned_unseen(server: Server) -> None:
    ann, bob = server.invite("Ann"), server.invite("Bob")
    blind = {"row": 5, "based_on": server.configure(double=True)["as_of"]}
    ann.ask("edit", {"edit": {**blind, "choice": "yes"}})
    assert bob.attempt("edit", {"edit": {**blind, "choice": "no", "resolve": True}})[0] == 409
    conflict = bob.ask("edit", {"edit": {**blind, "choice": "no"}})
    # What was meant as an opinion must not become the final word.
    assert server.attempt("edit", {"edit": {**blind, "choice": "no"}})[0] == 409

    settle = {"row": 5, "based_on": conflict["as_of"], "resolve": True}
    ann.ask("edit", {"edit": {**settle, "choice": "yes"}})
    status, text = bob.attempt("edit", {"edit": {**settle, "choice": "no"}})
    assert (status, "`yes` by Ann" in text) == (409, True)

    undone = ann.ask("undo", {})
    assert undone["undone"]["origin"] == "resolution"
    assert (undone["record"]["row"], undone["record"]["standing"]) == (5, "conflict")


def test_two_settings_pages_keep_each_others_changes(server: Server) -> None:
    seen = server.as_of()

    def status_of(**options: object) -> int:
        return server.attempt("configure", {"based_on": seen, "options": options})[0]

    assert status_of(criteria="Bees", keywords={"include": ["bee"]}) == 200
    assert status_of(keywords={"exclude": ["wasp"]}, budget=50, describe="wild bees") == 200
    assert status_of(criteria="Wasps", title="Other") == 409
    assert status_of(keywords={"include": []}) == 409
    settings = server.ask("state")["settings"]
    assert settings["keywords"] == {"include": ["bee"], "exclude": ["wasp"]}
    kept = [settings[key] for key in ("criteria", "title", "budget", "describe")]
    assert kept == ["Bees", "review", 50, "wild bees"]


def test_the_session_says_which_strategies_need_a_budget(server: Server) -> None:
    strategies = {it["name"]: it["needs_budget"] for it in server.ask("session")["strategies"]}
    assert not strategies["auto"] and strategies["albl"]
    body = {"based_on": server.as_of(), "options": {"strategy": "albl"}}
    assert server.attempt("configure", body)[0] == 400
    assert server.configure(strategy="albl", budget=20)["settings"]["strategy"] == "albl"


def test_undo_answers_with_the_record_that_it_took_back(server: Server) -> None:
    proposed = server.ask("next", {})["record"]["row"]
    picked = proposed + 1
    server.edit(picked, choice="no")
    answer = server.ask("undo", {})
    assert (answer["undone"]["row"], answer["record"]["row"]) == (picked, picked)
    assert server.ask("undo", {})["record"] is None


def test_paging_skips_nothing_when_records_leave_the_list(server: Server) -> None:
    for row in range(10, 22):
        server.edit(row, choice="skip")
    for search, expected in [
        ({"standing": "skip", "decided": True}, range(21, 9, -1)),
        ({"standing": "no"}, [1, *range(10, 22)]),
    ]:
        listed, after = [], None
        while after is not None or not listed:
            found = server.ask("search", {"search": {**search, "limit": 5, "after": after}})
            after = found["next"]
            for record in found["records"]:
                listed.append(record["row"])
                server.edit(record["row"], choice="no" if record["standing"] == "skip" else "yes")
        assert listed == list(expected)


def test_the_preview_of_adding_says_what_adding_does(server: Server, tmp_path: Path) -> None:
    before = server.edit(5, choice="skip")
    more = Upload([samples.abstracts(tmp_path / "more.csv", [5, 6, 200], labelled=10)])
    preview = server.ask("preview", more)
    assert server.ask("record?row=5")["status"] == before["status"]
    assert [preview[key] for key in ("rows", "duplicates", "columns_before")] == [3, 2, 5]
    assert [[it["row"] for it in group] for group in preview["groups"]] == [[5, 120], [6, 121]]
    assert (len(preview["sample"]), preview["label_values"]) == (3, ["0"])
    assert (preview["added"]["negatives"], preview["added"]["kept"]) == (1, 1)
    assert server.ask("add", more) == preview["added"]
    assert server.ask("record?row=5")["record"]["standing"] == "skip"
