"""A page that shows an old state changes nothing, and says so."""

from driver import Server, Tab, decide, ready, shown_row, visit
from playwright.sync_api import Page, expect


def is_refused(page: Page) -> None:
    expect(page.get_by_role("alert")).to_contain_text("was not saved")
    expect(page.get_by_role("button", name="Try again")).to_have_count(0)


def test_a_stale_tab_does_not_overwrite_a_yes(server: Server, tab: Tab) -> None:
    fresh, stale = tab(server), tab(server)
    row = shown_row(stale)
    assert decide(fresh, "y") == row
    stale.keyboard.press("n")
    is_refused(stale)
    stale.keyboard.press("n")
    stale.get_by_role("button", name="Continue").click()
    expect(stale.locator(".record")).not_to_have_attribute("data-row", str(row))
    assert (server.exported()[row]["label"], server.status()["negatives"]) == ("1", 1)


def test_a_stale_list_shows_what_is_there_and_can_then_change_it(server: Server, tab: Tab) -> None:
    page = ready(tab(server, "search"))
    server.edit(7, choice="yes")
    choices = page.get_by_label("Decision on row 7", exact=True)
    choices.get_by_text("No").click()
    is_refused(page)
    page.get_by_role("button", name="Continue").click()
    expect(choices.get_by_text("Yes")).to_have_attribute("aria-pressed", "true")
    choices.get_by_text("No").click()
    expect(choices.get_by_text("No")).to_have_attribute("aria-pressed", "true")


def test_a_conflict_just_settled_stays_settled(server: Server, tab: Tab) -> None:
    server.configure(double=True)
    second = server.invite("Second")
    server.edit(5, choice="yes")
    second.edit(5, choice="no")
    page = tab(second, "conflicts")
    assert shown_row(page) == 5
    server.edit(5, choice="yes", resolve=True)
    page.keyboard.press("n")
    is_refused(page)
    page.get_by_role("button", name="Continue").click()
    expect(page.get_by_role("heading", name="No conflicts")).to_be_visible()
    assert server.exported()[5]["label"] == "1"


def test_two_settings_pages_keep_each_others_text(server: Server, tab: Tab) -> None:
    page = ready(tab(server, "settings"))
    server.configure(criteria="Field studies.", keywords={"include": ["bee"], "exclude": []})
    page.get_by_label("Keywords against").fill("yield")
    page.get_by_label("Keywords against").blur()
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    for label, text, theirs in (
        ("Keywords for", "strip", "bee"),
        ("Criteria", "No models.", "Field"),
    ):
        page.get_by_label(label).fill(text)
        is_refused(page)
        expect(page.locator("#trouble q")).to_contain_text(theirs)
        page.get_by_role("button", name="Keep both").click()
        expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    settings = server.ask("state")["settings"]
    assert settings["criteria"] == "Field studies.\nNo models."
    assert settings["keywords"] == {"include": ["bee", "strip"], "exclude": ["yield"]}


def test_a_note_from_another_tab_is_not_erased(server: Server, tab: Tab) -> None:
    page = ready(tab(server, "record/5"))
    server.edit(5, note="Ask for the full text")
    page.get_by_label("Note").fill("Too old")
    is_refused(page)
    page.get_by_role("button", name="Keep theirs").click()
    expect(page.get_by_label("Note")).to_have_value("Ask for the full text")
    visit(page, "History")
    assert server.exported()[5]["note"] == "Ask for the full text"
