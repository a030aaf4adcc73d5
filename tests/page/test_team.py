"""Several reviewers: their links, their blindness, and what only the lead may do."""

from pathlib import Path

from client import Client
from driver import Server, Tab, decide, rarefind, ready, shown_row, take_download, visit
from playwright.sync_api import Page, expect


def act(page: Page, reviewer: str, action: str) -> None:
    page.get_by_role("group", name=reviewer, exact=True).get_by_text(action).click()


def confirm(page: Page, action: str) -> None:
    page.get_by_role("dialog").get_by_role("button", name=action, exact=True).click()


def reviewers(server: Server) -> dict[str, int]:
    return {it["name"]: it["decisions"] for it in server.ask("reviewers")["reviewers"]}


def test_a_link_is_made_used_and_revoked(server: Server, tab: Tab) -> None:
    lead = tab(server, "team")
    lead.get_by_label("The reviewer's name").fill("Second")
    lead.keyboard.press("Enter")
    second = Client(lead.locator("dialog .link").inner_text())
    confirm(lead, "Done")

    page = tab(second)
    decide(page, "y")
    expect(page.locator("#header")).to_contain_text("Second")
    expect(page.get_by_role("link", name="Team")).to_have_count(0)
    visit(page, "Settings")
    expect(page.get_by_label("Criteria")).to_be_disabled()
    expect(page.get_by_label("Double screening")).to_be_disabled()
    expect(page.locator(".drop")).to_have_count(0)
    assert reviewers(server) == {"me": 0, "Second": 1}

    lead.reload()
    act(lead, "Second", "Release")
    expect(lead.locator(".entries")).not_to_contain_text("holds")
    assert server.status()["held"] == 0
    act(lead, "Second", "Revoke")
    confirm(lead, "Revoke")
    expect(lead.locator(".entries")).to_contain_text("No link")
    assert second.attempt("state")[0] == 403


def test_reviewers_are_renamed_and_merged(server: Server, tab: Tab) -> None:
    server.invite("Second").edit(5, choice="yes")
    server.invite("Secnod").edit(6, choice="no")
    page = tab(server, "team")
    for name, to in (("me", "Lead"), ("Secnod", "Second")):
        act(page, name, "Rename")
        page.get_by_label("New name").fill(to)
        confirm(page, "Rename")
        expect(page.locator("#header")).to_contain_text("Lead")
    confirm(page, "Merge")
    expect(page.locator(".entries > li")).to_have_count(2)
    assert reviewers(server) == {"Lead": 0, "Second": 2}


def test_the_lead_of_a_project_with_typed_names_is_asked_once(server: Server, tab: Tab) -> None:
    rarefind("label", server.project, 5, "yes", "--reviewer=First")
    page = tab(server)
    confirm(page, "First")
    decide(page, "n")
    page.reload()
    shown_row(page)
    assert reviewers(server) == {"First": 2}


def test_two_reviewers_are_blind_and_settle_their_conflict(server: Server, tab: Tab) -> None:
    server.configure(double=True)
    rows = []
    for name, key in (("First", "y"), ("Second", "n")):
        page = tab(server.invite(name))
        shown_row(page)
        assert "First" not in page.locator("main").inner_html()
        page.get_by_label("Note").fill(f"{name} thoughts")
        page.get_by_label("New tag").fill(f"{name} tag")
        page.keyboard.press("Escape")
        rows.append(decide(page, key))
    assert rows[0] == rows[1]

    visit(page, "Progress")
    expect(page.locator("main")).to_contain_text("Cohen's kappa")
    own = page.locator(".panel", has_text="Your progress")
    expect(own.locator("dd")).to_have_text(["0", "1", "0", "0", "0"])
    visit(page, "Conflicts")
    expect(page.locator("aside")).to_contain_text("First thoughts")
    decide(page, "y")
    expect(page.get_by_role("heading", name="No conflicts")).to_be_visible()
    assert server.exported()[rows[0]]["label"] == "1"


def test_the_lead_is_told_before_anything_unblinds(
    server: Server, tab: Tab, downloads: Path
) -> None:
    server.configure(double=True)
    server.invite("Second").edit(5, choice="yes", note="Second thoughts")
    page = tab(server, "settings")
    page.get_by_label("Double screening").click()
    expect(page.get_by_role("dialog")).to_contain_text("This would unblind you")
    confirm(page, "Cancel")
    expect(page.get_by_label("Double screening")).to_be_checked()
    assert server.status()["double"]

    visit(page, "Progress")
    for choice, sees in (("Export only my own", False), ("Unblind me and go on", True)):
        page.get_by_role("button", name="CSV").click()
        confirm(page, choice)
        assert ("Second thoughts" in str(take_download(downloads))) == sees


def test_conflicts_wrap_round_at_both_ends(server: Server, tab: Tab) -> None:
    server.configure(double=True)
    second = server.invite("Second")
    for row in (5, 6, 7):
        server.edit(row, choice="yes")
        second.edit(row, choice="no")
    page = ready(tab(server, "conflicts"))
    for key, place in zip(
        "bssbby", ["3 of 3", "1 of 3", "2 of 3", "1 of 3", "3 of 3", "1 of 2"], strict=True
    ):
        decide(page, key)
        expect(page.locator(".record .notice")).to_contain_text(f"Conflict {place}")
