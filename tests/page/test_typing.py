"""Letters that are meant as text never decide anything, wherever the focus goes."""

import pytest
from driver import Server, Tab, decide, hold_answer, lose_answer, ready, shown_row, visit
from playwright.sync_api import Page, expect

# It starts with a key that decides, and has every other one, a space and a line break.
TEXT = "no dosing, unsure why\n"

# Letters are then one run of text however slow the machine is.
STOP_THE_CLOCK = "() => { window.setTimeout = performance.now = () => 0; }"


def decisions(server: Server, page: Page) -> int:
    """How many were made, once the page has sent all that it had."""
    visit(page, "History")
    return sum(reviewer["decisions"] for reviewer in server.status()["reviewers"])


@pytest.mark.parametrize("tabs", [1, 3])
def test_text_after_tab(server: Server, tab: Tab, tabs: int) -> None:
    """One Tab leads from the note to a tag, and three to Yes."""
    server.edit(0, tags=["full text"])
    page = tab(server)
    row = shown_row(page)
    page.keyboard.type("ccheck the")
    for _ in range(tabs):
        page.keyboard.press("Tab")
    if tabs == 3:
        expect(page.get_by_role("button", name="Yes")).to_be_focused()
        page.keyboard.press("Enter")
    page.keyboard.type(TEXT)
    expect(page.get_by_text("The keys are off while you type")).to_be_visible()
    assert shown_row(page) == row

    page.keyboard.press("Escape")
    decide(page, "y")
    assert decisions(server, page) == 1
    record = server.exported()[row]
    assert (record["label"], record["note"], record["tags"]) == ("1", "check the", "")


def test_a_failed_save_lets_the_note_be_finished(server: Server, tab: Tab) -> None:
    page = tab(server)
    row = shown_row(page)
    lose_answer(page, "edit")
    page.keyboard.type("cask: ")
    expect(page.get_by_role("alert")).to_contain_text("Your note may not be saved")
    page.keyboard.type(TEXT)
    expect(page.get_by_label("Note")).to_have_value(f"ask: {TEXT}")

    # The banner takes the focus only now, and text does not press its buttons.
    page.get_by_label("Note").blur()
    expect(page.get_by_role("button", name="Try again")).to_be_focused()
    page.keyboard.type(TEXT)
    page.get_by_role("button", name="Try again").click()
    assert decisions(server, page) == 0
    assert server.exported()[row]["note"].strip() == f"ask: {TEXT}".strip()


def test_a_slow_answer_waits_for_the_note(server: Server, tab: Tab) -> None:
    page = tab(server)
    row = shown_row(page)
    release = hold_answer(page, "decide")
    page.keyboard.type("ycask: ")
    release()
    expect(page.locator(".ticker")).to_contain_text("Leave the field")
    page.keyboard.type(TEXT)
    page.keyboard.press("Escape")
    assert shown_row(page) != row
    assert decisions(server, page) == 1
    assert server.exported()[row]["note"].strip() == f"ask: {TEXT}".strip()


def test_words_typed_ahead_of_the_search_reach_it(server: Server, tab: Tab) -> None:
    page = tab(server)
    shown_row(page)
    release = hold_answer(page, "search")
    # G and N would go to Screen and decide there.
    page.keyboard.type("/grazing in")
    release()
    expect(page.get_by_role("searchbox")).to_have_value("grazing in")
    expect(ready(page).locator(".entries mark", has_text="grazing").first).to_be_visible()
    assert decisions(server, page) == 0


def test_text_that_never_had_a_field(server: Server, tab: Tab) -> None:
    page = tab(server)
    shown_row(page)
    page.evaluate(STOP_THE_CLOCK)
    page.keyboard.type("dosing, unsure why")
    assert decisions(server, page) == 0


def test_a_palm_on_the_touchpad_in_mid_word(server: Server, tab: Tab) -> None:
    page = tab(server)
    shown_row(page)
    page.evaluate(STOP_THE_CLOCK)
    page.keyboard.type("ccheck the")
    page.locator(".record h1").click()
    expect(page.get_by_label("Note")).not_to_be_focused()
    page.keyboard.type(TEXT)
    assert decisions(server, page) == 0
