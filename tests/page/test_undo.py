"""Undo shows the record that it took back, in every view."""

from pathlib import Path

import samples
from driver import Serve, Server, Tab, decide, ready, shown_row, visit
from playwright.sync_api import Page, expect


def undo(page: Page, row: int) -> None:
    page.keyboard.press("u")
    expect(page.locator(".record")).to_contain_text("You took back")
    assert shown_row(page) == row


def test_a_label_from_a_list_is_corrected_on_its_own_record(server: Server, tab: Tab) -> None:
    page = tab(server, "search")
    no = page.get_by_label("Decision on row 7", exact=True).get_by_text("No")
    no.click()
    expect(no).to_have_attribute("aria-pressed", "true")
    visit(page, "Screen")
    proposed = shown_row(page)
    undo(page, 7)
    decide(page, "y")
    assert shown_row(page) == proposed

    visit(page, "History")
    undo(page, 7)
    page.keyboard.press("s")
    expect(page.locator(".record .chip")).to_have_text("Skipped")
    undo(page, 7)
    page.keyboard.press("n")
    expect(page.locator(".record .chip")).to_have_text("No")
    labels = {row: it["label"] for row, it in enumerate(server.exported()) if it["label"]}
    assert labels == {0: "1", 1: "0", 7: "0"}


def test_a_picked_record_gives_way_to_the_one_taken_back(server: Server, tab: Tab) -> None:
    server.edit(7, choice="no")
    page = ready(tab(server, "record/9"))
    undo(page, 7)
    page.keyboard.press("u")
    expect(page.locator(".ticker")).to_contain_text("There is nothing to undo")
    page.reload()
    assert shown_row(page) == 7


def test_the_last_record_can_be_undone(serve: Serve, tab: Tab, tmp_path: Path) -> None:
    page = tab(serve(samples.abstracts(tmp_path / "three.csv", range(3))))
    decide(page, "n")
    expect(page.get_by_role("heading", name="Every record is screened")).to_be_visible()
    expect(page.get_by_role("button", name="Yes")).to_be_disabled()
    undo(page, 2)


def test_a_settled_conflict_can_be_undone(server: Server, tab: Tab) -> None:
    server.configure(double=True)
    second = server.invite("Second")
    for row in (5, 6):
        server.edit(row, choice="yes")
        second.edit(row, choice="no")
    page = tab(server, "conflicts")
    row = decide(page, "y")
    shown_row(page)
    undo(page, row)
    assert server.status()["conflicts"] == 2
    decide(page, "n")
    assert (server.status()["conflicts"], server.exported()[row]["label"]) == (1, "0")
