"""Personal links, stale writes, undo and paging, at the server."""

from pathlib import Path

import samples
from client import Client, Upload
from driver import Serve, Server, rarefind


def test_a_link_is_one_reviewer_until_it_is_revoked(server: Server, serve: Serve) -> None:
    lead = Client.lead(server)
    link = lead.ask("invite", {"name": "Ann"})["link"]
    assert link["url"] == f"http://127.0.0.1:{server.port}/?token={link['token']}"
    assert link["token"].encode() not in server.project.read_bytes()

    server.kill()
    server = serve(None)
    lead, ann = Client.lead(server), Client(server, link["token"])
    edit = {"row": 5, "choice": "yes", "based_on": ann.as_of()}
    answer = ann.ask("decide", {"reviewer": "me", "edit": edit})
    assert [answer["me"][key] for key in ("name", "lead", "yes", "held")] == ["Ann", False, 1, 1]
    assert lead.ask("record?row=5")["record"]["decisions"][0]["reviewer"] == "Ann"
    assert lead.ask("state")["me"]["yes"] == 0

    renewed = Client.invited(server, "ANN")
    assert (ann.send("state")[0], renewed.ask("state")["me"]["name"]) == (403, "Ann")
    lead.ask("rename", {"name": "Ann", "to": "Anne"})
    assert renewed.ask("state")["me"]["name"] == "Anne"
    team = lead.ask("revoke", {"name": "Anne"})["reviewers"]
    assert {"name": "Anne", "invited": False, "decisions": 1, "held": 0} in team
    assert renewed.send("state")[0] == 403


def test_the_lead_stays_one_person_under_double_screening(serve: Serve, tmp_path: Path) -> None:
    server = serve(samples.abstracts(tmp_path / "search.csv", range(30)))
    lead = Client.lead(server)
    lead.configure(double=True)
    row = lead.ask("next", {})["record"]["row"]
    lead.edit(row, choice="yes")
    assert lead.ask("rename", {"name": "me", "to": "Ann"})["me"]["name"] == "Ann"
    assert lead.ask("next", {})["record"]["row"] != row
    rarefind("label", server.project, row, "no")
    state = Client.lead(serve(None)).ask("state")
    assert (state["me"]["name"], state["me"]["no"], state["status"]["awaiting"]) == ("Ann", 1, 1)
    assert [reviewer["name"] for reviewer in state["status"]["reviewers"]] == ["Ann"]


def test_a_lead_who_worked_under_a_name_can_take_it_up(server: Server) -> None:
    lead = Client.lead(server)
    assert not lead.ask("session")["unnamed"]
    rarefind("label", server.project, 5, "yes", "--reviewer", "Ann")
    assert lead.ask("session")["unnamed"]
    assert lead.ask("rename", {"name": "me", "to": "Ann", "merge": True})["me"]["yes"] == 1
    assert not lead.ask("session")["unnamed"]


def test_a_stale_tab_replaces_no_decision_note_or_tag(server: Server) -> None:
    lead = Client.lead(server)
    seen = {"row": 5, "based_on": lead.as_of()}
    lead.ask("edit", {"edit": {**seen, "note": "First"}})
    lead.ask("edit", {"edit": {**seen, "tags": ["trial"]}})
    saved = lead.ask("edit", {"edit": {**seen, "choice": "yes"}})
    changes: list[dict[str, object]] = [{"choice": "no"}, {"note": "Second"}, {"tags": []}]
    for change in changes:
        status, text = lead.send("decide", {"edit": seen | change})
        assert (status, "row 5" in text) == (409, True)
    assert lead.send("decide", {"edit": {"row": 5, "choice": "no"}})[0] == 409
    assert lead.send("undo", {"based_on": seen["based_on"]})[0] == 409
    from_another_copy = {"row": 5, "based_on": saved["as_of"] + 1000, "choice": "no"}
    assert lead.send("edit", {"edit": from_another_copy})[0] == 409
    same = lead.ask("edit", {"edit": {**seen, "choice": "yes", "note": "First"}})
    assert same["record"] == saved["record"]


def test_a_settled_conflict_is_not_overturned_unseen(server: Server) -> None:
    lead = Client.lead(server)
    ann, bob = Client.invited(server, "Ann"), Client.invited(server, "Bob")
    blind = {"row": 5, "based_on": lead.configure(double=True)["as_of"]}
    ann.ask("edit", {"edit": {**blind, "choice": "yes"}})
    assert bob.send("edit", {"edit": {**blind, "choice": "no", "resolve": True}})[0] == 409
    conflict = bob.ask("edit", {"edit": {**blind, "choice": "no"}})
    # What was meant as an opinion must not become the final word.
    assert lead.send("edit", {"edit": {**blind, "choice": "no"}})[0] == 409

    settle = {"row": 5, "based_on": conflict["as_of"], "resolve": True}
    ann.ask("edit", {"edit": {**settle, "choice": "yes"}})
    status, text = bob.send("edit", {"edit": {**settle, "choice": "no"}})
    assert (status, "`yes` by Ann" in text) == (409, True)

    undone = ann.ask("undo", {})
    assert undone["undone"]["origin"] == "resolution"
    assert (undone["record"]["row"], undone["record"]["standing"]) == (5, "conflict")


def test_two_settings_pages_keep_each_others_changes(server: Server) -> None:
    lead = Client.lead(server)
    seen = lead.as_of()

    def status_of(**options: object) -> int:
        return lead.send("configure", {"based_on": seen, "options": options})[0]

    assert status_of(criteria="Bees", keywords={"include": ["bee"]}) == 200
    assert status_of(keywords={"exclude": ["wasp"]}, budget=50, describe="wild bees") == 200
    assert status_of(criteria="Wasps", title="Other") == 409
    assert status_of(keywords={"include": []}) == 409
    settings = lead.ask("state")["settings"]
    assert settings["keywords"] == {"include": ["bee"], "exclude": ["wasp"]}
    kept = [settings[key] for key in ("criteria", "title", "budget", "describe")]
    assert kept == ["Bees", "review", 50, "wild bees"]


def test_the_session_says_which_strategies_need_a_budget(server: Server) -> None:
    lead = Client.lead(server)
    strategies = {it["name"]: it["needs_budget"] for it in lead.ask("session")["strategies"]}
    assert not strategies["auto"] and strategies["albl"]
    body = {"based_on": lead.as_of(), "options": {"strategy": "albl"}}
    assert lead.send("configure", body)[0] == 400
    assert lead.configure(strategy="albl", budget=20)["settings"]["strategy"] == "albl"


def test_undo_answers_with_the_record_that_it_took_back(server: Server) -> None:
    lead = Client.lead(server)
    proposed = lead.ask("next", {})["record"]["row"]
    picked = proposed + 1
    lead.edit(picked, choice="no")
    answer = lead.ask("undo", {})
    assert (answer["undone"]["row"], answer["record"]["row"]) == (picked, picked)
    assert lead.ask("undo", {})["record"] is None


def test_paging_skips_nothing_when_records_leave_the_list(server: Server) -> None:
    lead = Client.lead(server)
    for row in range(10, 22):
        lead.edit(row, choice="skip")
    for search, expected in [
        ({"standing": "skip", "decided": True}, range(21, 9, -1)),
        ({"standing": "no"}, [1, *range(10, 22)]),
    ]:
        listed, after = [], None
        while after is not None or not listed:
            found = lead.ask("search", {"search": {**search, "limit": 5, "after": after}})
            after = found["next"]
            for record in found["records"]:
                listed.append(record["row"])
                lead.edit(record["row"], choice="no" if record["standing"] == "skip" else "yes")
        assert listed == list(expected)


def test_the_preview_of_adding_says_what_adding_does(server: Server, tmp_path: Path) -> None:
    lead = Client.lead(server)
    before = lead.edit(5, choice="skip")
    more = Upload([samples.abstracts(tmp_path / "more.csv", [5, 6, 200], labelled=10)])
    preview = lead.ask("preview", more)
    assert lead.ask("record?row=5")["status"] == before["status"]
    assert [preview[key] for key in ("rows", "duplicates", "columns_before")] == [3, 2, 5]
    assert [[it["row"] for it in group] for group in preview["groups"]] == [[5, 120], [6, 121]]
    assert (len(preview["sample"]), preview["label_values"]) == (3, ["0"])
    assert (preview["added"]["negatives"], preview["added"]["kept"]) == (1, 1)
    assert lead.ask("add", more) == preview["added"]
    assert lead.ask("record?row=5")["record"]["standing"] == "skip"
