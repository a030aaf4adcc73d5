"""A reviewer's day: deciding, annotating, looking back, and taking the results away."""

from pathlib import Path

import samples
from driver import Serve, Server, Tab, decide, read_csv, shown_row, visit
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
    shown_row(page)
    page.get_by_role("button", name="Skip").dblclick(delay=60)
    visit(page, "History")
    assert (server.status()["negatives"], server.status()["skipped"]) == (2, 1)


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
    page.get_by_label("Strategy").select_option("elas-u4")
    page.get_by_label("Stopping rule").select_option("knee")
    visit(page, "Screen")
    decide(page, "n")
    expect(page.locator("aside")).to_contain_text("elas-u4")
    visit(page, "Progress")
    expect(page.locator(".verdict")).to_contain_text("The knee rule")


def test_search_and_history_relabel(server: Server, tab: Tab) -> None:
    page = tab(server)
    proposed = decide(page, "n")
    page.keyboard.press("/")
    expect(page.locator(".entries > li")).to_have_count(50)
    page.get_by_role("button", name="Show more").click()
    expect(page.locator(".entries > li")).to_have_count(100)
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


def test_screening_goes_on_until_the_page_says_stop(server: Server, tab: Tab) -> None:
    page = tab(server, "progress")
    expect(page.get_by_role("heading", name="Keep going")).to_be_visible()
    turn = server.post("next", reviewer="me")
    while not turn["status"]["stopping"]["stop"]:
        row = turn["record"]["row"]
        edit = {"row": row, "choice": "yes" if samples.is_sought(row) else "no"}
        turn = server.post("decide", reviewer="me", request=str(row), edit=edit)
    visit(page, "Screen")
    expect(page.locator(".record")).to_contain_text("You may stop")

    visit(page, "Progress")
    expect(page.get_by_role("heading", name="You may stop")).to_be_visible()
    expect(page.locator("figcaption")).to_contain_text("9 found")
    expect(page.get_by_role("row", name="Records identified")).to_contain_text("120")
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV").click()
    records = read_csv(download.value.path())
    assert sorted(int(record["row"]) for record in records) == list(range(120))
    assert sum(record["label"] == "1" for record in records) == 10


def test_the_last_record_can_be_undone(serve: Serve, tab: Tab, tmp_path: Path) -> None:
    page = tab(serve(samples.abstracts(tmp_path / "three.csv", range(3))))
    decide(page, "n")
    expect(page.get_by_role("heading", name="Every record is screened")).to_be_visible()
    expect(page.get_by_role("button", name="Yes")).to_be_disabled()
    page.keyboard.press("u")
    expect(page.locator(".record")).to_have_attribute("data-row", "2")


def test_two_reviewers_are_blind_and_settle_their_conflict(server: Server, tab: Tab) -> None:
    server.post("configure", reviewer="me", options={"double": True})
    rows = []
    for name, key in (("First", "y"), ("Second", "n")):
        page = tab(server)
        page.get_by_label("Your name").fill(name)
        page.keyboard.press("Enter")
        shown_row(page)
        expect(page.locator("main")).not_to_contain_text("First")
        page.get_by_label("Note").fill(f"{name} thoughts")
        page.keyboard.press("Escape")
        rows.append(decide(page, key))
    assert rows[0] == rows[1]

    visit(page, "Progress")
    expect(page.locator("main")).to_contain_text("Cohen's kappa")
    visit(page, "Conflicts")
    expect(page.locator("aside")).to_contain_text("First thoughts")
    decide(page, "y")
    expect(page.get_by_role("heading", name="No conflicts")).to_be_visible()
    assert server.exported()[rows[0]]["label"] == "1"


def test_conflicts_wrap_round_at_both_ends(server: Server, tab: Tab) -> None:
    server.post("configure", reviewer="me", options={"double": True})
    for row in (5, 6, 7):
        for name, choice in (("First", "yes"), ("Second", "no")):
            edit = {"row": row, "choice": choice}
            server.post("edit", reviewer=name, request=f"{name}{row}", edit=edit)
    page = tab(server, "conflicts")
    page.get_by_label("Your name").fill("Third")
    page.keyboard.press("Enter")
    for key, place in zip(
        "bssbby", ["3 of 3", "1 of 3", "2 of 3", "1 of 3", "3 of 3", "1 of 2"], strict=True
    ):
        decide(page, key)
        expect(page.locator(".record .notice")).to_contain_text(f"Conflict {place}")


def test_every_view_fits_a_phone_in_the_dark(server: Server, tab: Tab) -> None:
    phone = {"viewport": {"width": 360, "height": 640}, "has_touch": True, "is_mobile": True}
    page = tab(server, color_scheme="dark", **phone)
    row = shown_row(page)
    yes = page.get_by_role("button", name="Yes")
    expect(yes).to_be_in_viewport(ratio=1)
    yes.tap()
    expect(page.locator(".record")).not_to_have_attribute("data-row", str(row))
    for view in ("Search", "History", "Progress", "Settings", "Screen"):
        visit(page, view)
        assert page.evaluate("document.documentElement.scrollWidth") == 360, view
    expect(page.locator("body")).to_have_css("background-color", "rgb(20, 23, 26)")
    page.get_by_label("Switch between light and dark").tap()
    page.reload()
    expect(page.locator("body")).to_have_css("background-color", "rgb(245, 244, 240)")
