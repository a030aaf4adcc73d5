"""Search and History: finding records, relabelling them, and keeping one's place."""

from pathlib import Path

import samples
from driver import Serve, Server, Tab, decide, ready, shown_row, visit
from playwright.sync_api import Page, expect


def listed(page: Page) -> list[int]:
    links = page.locator(".entries a").evaluate_all("(links) => links.map((link) => link.hash)")
    return [int(link.split("/")[1]) for link in links]


def test_search_and_history_relabel(server: Server, tab: Tab) -> None:
    page = tab(server)
    proposed = decide(page, "n")
    page.keyboard.press("/")
    expect(page.locator(".entries > li")).to_have_count(50)
    page.get_by_role("searchbox").fill("example.119")
    expect(page.locator(".entries > li")).to_have_count(1)
    page.locator(".entries a").click()
    assert shown_row(page) == 119
    page.keyboard.press("y")
    expect(page.locator(".record .chip")).to_have_text("Yes")
    page.keyboard.press("b")
    expect(page.get_by_role("searchbox")).to_have_value("example.119")

    visit(page, "History")
    yes = page.get_by_label(f"Decision on row {proposed}", exact=True).get_by_text("Yes")
    yes.click()
    expect(yes).to_have_attribute("aria-pressed", "true")
    records = server.exported()
    assert (records[119]["label"], records[119]["origin"]) == ("1", "picked")
    assert records[proposed]["label"] == "1"


def test_show_more_skips_nothing_after_relabelling(server: Server, tab: Tab) -> None:
    page = tab(server, "search")
    page.locator(".filters").get_by_text("Not screened").click()
    expect(page.get_by_text("118 records")).to_be_visible()
    for row in (2, 3, 4):
        no = page.get_by_label(f"Decision on row {row}", exact=True).get_by_text("No")
        no.click()
        expect(no).to_have_attribute("aria-pressed", "true")
    for count in (100, 118):
        page.get_by_text("Show more").click()
        expect(page.locator(".entries > li")).to_have_count(count)
    assert listed(page) == list(range(2, 120))
    expect(page.get_by_text("Show more")).to_be_hidden()


def test_back_finds_the_place_in_history(serve: Serve, tab: Tab, tmp_path: Path) -> None:
    page = tab(serve(samples.abstracts(tmp_path / "done.csv", range(90), labelled=90)), "history")
    page.get_by_text("Show more").click()
    expect(page.locator(".entries > li")).to_have_count(90)
    rows, entry = listed(page), page.locator(".entries > li").nth(70)
    entry.scroll_into_view_if_needed()
    entry.locator("a").click()
    assert shown_row(page) == rows[70]
    page.keyboard.press("s")
    expect(page.locator(".record .chip")).to_have_text("Skipped")
    page.keyboard.press("b")
    expect(entry).to_contain_text("Skipped")
    expect(entry).to_be_in_viewport()
    assert listed(page) == rows


def test_esc_leaves_the_search_as_it_is(server: Server, tab: Tab) -> None:
    page = ready(tab(server, "search"))
    page.keyboard.type("example.119")
    expect(page.locator(".entries > li")).to_have_count(1)
    page.keyboard.press("Escape")
    expect(page.get_by_role("searchbox")).not_to_be_focused()
    expect(page.get_by_role("searchbox")).to_have_value("example.119")
