"""A reviewer's day: deciding, annotating, and taking the results away."""

from pathlib import Path

import samples
from driver import Server, Tab, decide, shown_row, take_download, visit
from playwright.sync_api import expect


def test_keys_decide_annotate_and_undo(server: Server, tab: Tab) -> None:
    page = tab(server)
    first = shown_row(page)
    link = page.get_by_role("link", name="doi:")
    expect(link).to_have_attribute("href", f"https://doi.org/10.5555/example.{first}")
    expect(page.locator(".weights dt").first).to_be_visible()

    # Letters typed in a field are not decisions, and what is typed goes with its own record.
    page.keyboard.type("cyes, no; unsure")
    page.keyboard.press("Escape")
    page.keyboard.type("tfull text, bees")
    page.keyboard.press("Escape")
    rows = [decide(page, key) for key in "ynsn"]
    expect(page.get_by_label("Note")).to_have_value("")
    decide(page, "u")
    assert shown_row(page) == rows[3]

    records = server.exported()
    assert [records[row]["decision"] for row in rows[:3]] == ["yes", "no", "skip"]
    assert records[rows[3]]["label"] == ""
    assert [row for row, record in enumerate(records) if record["note"]] == [first]
    assert records[first]["note"] == "yes, no; unsure"
    assert all(tag in records[first]["tags"] for tag in ("full text", "bees"))


def test_a_held_key_and_a_double_click_decide_once(server: Server, tab: Tab) -> None:
    page = tab(server)
    first = shown_row(page)
    page.keyboard.down("n")
    expect(page.locator(".record")).not_to_have_attribute("data-row", str(first))
    page.keyboard.down("n")
    page.keyboard.up("n")
    # Both clicks are stamped now, and the second arrives once the next record is there.
    second = shown_row(page)
    skip = page.get_by_role("button", name="Skip")
    clicks = page.evaluate_handle("[1, 2].map((detail) => new MouseEvent('click', { detail }))")
    for _ in range(2):
        skip.evaluate("(button, clicks) => button.dispatchEvent(clicks.shift())", clicks)
        assert shown_row(page) != second
    visit(page, "History")
    assert (server.status()["negatives"], server.status()["skipped"]) == (2, 1)


def test_screening_goes_on_until_the_page_says_stop(
    server: Server, tab: Tab, downloads: Path
) -> None:
    page = tab(server, "progress")
    expect(page.get_by_role("heading", name="Keep going")).to_be_visible()
    turn = server.post("next")
    while not turn["status"]["stopping"]["stop"]:
        turn = server.decide(turn, "yes" if samples.is_sought(turn["record"]["row"]) else "no")
    visit(page, "Screen")
    expect(page.locator(".record")).to_contain_text("You may stop")

    visit(page, "Progress")
    expect(page.get_by_role("heading", name="You may stop")).to_be_visible()
    expect(page.locator("figcaption")).to_contain_text("9 found")
    expect(page.get_by_role("row", name="Records identified")).to_contain_text("120")
    page.get_by_role("button", name="CSV").click()
    records = take_download(downloads)
    assert sorted(int(record["row"]) for record in records) == list(range(120))
    assert sum(record["label"] == "1" for record in records) == 10


def test_every_view_fits_a_phone_and_the_theme_is_kept(server: Server, tab: Tab) -> None:
    server.configure(double=True)
    server.invite("Second reviewer, with a long name").post("next")
    phone = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
    page = tab(server, **phone)
    row = shown_row(page)
    yes = page.get_by_role("button", name="Yes")
    expect(yes).to_be_in_viewport(ratio=1)
    yes.click()
    expect(page.locator(".record")).not_to_have_attribute("data-row", str(row))
    for view in ("Search", "History", "Conflicts", "Progress", "Team", "Settings", "Screen"):
        visit(page, view)
        assert page.evaluate("document.documentElement.scrollWidth") <= 360, view
    expect(page.locator("body")).to_have_css("background-color", "rgb(245, 244, 240)")
    page.get_by_label("Switch between light and dark").click()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 26)")
