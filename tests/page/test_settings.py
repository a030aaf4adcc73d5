"""Settings are saved as they change, and take effect."""

import samples
from driver import Server, Tab, decide, shown_row, visit
from playwright.sync_api import expect


def test_criteria_and_keywords_stand_by_the_record(server: Server, tab: Tab) -> None:
    page = tab(server, "settings")
    page.get_by_label("Criteria").fill("Field studies only.")
    page.get_by_label("Keywords for").fill("treated site*, mixed-models, (95% CI, ear")
    page.get_by_label("Keywords against").fill("yield")
    visit(page, "Screen")
    expect(page.locator("aside")).to_contain_text("Field studies only.")
    marked = set(page.locator(".record mark.for").all_inner_texts())
    assert marked == {"treated sites", "mixed models", "(95% CI"}
    assert set(page.locator(".record mark.against").all_inner_texts()) == {"Yield"}
    abstract = " ".join(page.locator(".reading p").all_inner_texts())
    assert abstract == samples.work(shown_row(page))[1]


def test_the_strategy_and_the_rule_change_in_mid_project(server: Server, tab: Tab) -> None:
    page = tab(server, "settings")
    page.get_by_label("Strategy").first.select_option("elas-u4")
    page.get_by_label("Stopping rule").select_option("knee")
    visit(page, "Screen")
    decide(page, "n")
    expect(page.locator("aside")).to_contain_text("elas-u4")
    assert server.status()["stopping"]["rule"] == "knee"


def test_the_target_outlasts_another_rule(server: Server, tab: Tab) -> None:
    page = tab(server, "settings")
    target = page.get_by_label("Target recall")
    target.select_text()
    page.keyboard.type("99\n")
    page.get_by_label("Stopping rule").select_option("knee")
    expect(target).to_have_count(0)
    page.get_by_label("Stopping rule").select_option("hypergeometric")
    expect(target).to_have_value("99")
    assert server.ask("state")["settings"]["stop"]["recall"] == 0.99


def test_a_strategy_that_needs_a_budget_asks_for_it(server: Server, tab: Tab) -> None:
    page = tab(server, "settings")
    page.get_by_label("Strategy").first.select_option("albl")
    expect(page.get_by_role("spinbutton", name="Budget")).to_be_focused()
    page.keyboard.type("40\n")
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    settings = server.ask("state")["settings"]
    assert (settings["strategy"], settings["budget"]) == ("albl", 40)
