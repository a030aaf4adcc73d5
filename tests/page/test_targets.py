"""Projects of several classes, and of a number."""

import random
from pathlib import Path

import samples
from driver import Serve, Tab, decide, rarefind, ready, shown_row, visit
from playwright.sync_api import expect
from test_start import drop

TREES = ["ash", "<b>elm</b>", "oak"]


def cells(row: int) -> list[float]:
    dice = random.Random(row)
    return [round(dice.random(), 3) for _ in TREES]


def tree(row: int) -> str:
    return TREES[cells(row).index(max(cells(row)))]


def plots(folder: Path, labelled: int) -> Path:
    rows = [[*cells(row), tree(row) if row < labelled else ""] for row in range(200)]
    return samples.write(folder / "plots.csv", ["a", "b", "c", "label"], rows)


def test_classes_have_keys_a_history_and_an_estimate(serve: Serve, tab: Tab, tmp_path: Path):
    server = serve(None)
    page = tab(server)
    drop(page, plots(tmp_path, 12))
    page.get_by_label("Goal").select_option("learn")
    expect(page.get_by_text("Classes: <b>elm</b>, ash, oak", exact=True)).to_be_visible()
    page.get_by_role("button", name="Start screening").click()
    given = {}
    for _ in range(26):
        row = shown_row(page)
        given[decide(page, str(sorted(TREES).index(tree(row)) + 1))] = tree(row)
    exported = server.exported()
    assert {row: exported[row]["label"] for row in given} == given

    page.keyboard.press("u")
    expect(page.locator(".record .notice")).to_contain_text(f"You took back your “{tree(row)}”")
    page.get_by_role("button", name="oak").click()
    expect(page.locator(".ticker strong").first).to_have_text("oak")
    visit(page, "History")
    expect(page.locator(".entries li").first.locator(".chip")).to_have_text("oak")
    page.get_by_label("Class").select_option(label="ash")
    expect(page.locator(".entries .chip")).to_have_text(
        ["ash"] * server.status()["classes"][1]["count"]
    )

    visit(page, "Progress")
    estimate = server.status()["quality"]["estimate"]
    expect(page.locator(".verdict h1")).to_have_text(f"Accuracy about {estimate:.2f}")
    expect(page.get_by_role("img", name="Accuracy against the number of labels")).to_be_visible()
    for view in ("Progress", "Settings"):
        visit(page, view)
        text = page.locator("#main").inner_text().lower()
        assert "prisma" not in text and "stopping" not in text


def test_typing_a_number_runs_no_shortcut(serve: Serve, tab: Tab, tmp_path: Path):
    server = serve(None)
    page = tab(server)
    drop(page, samples.write(tmp_path / "plots.csv", "abc", map(cells, range(50))))
    page.get_by_text("Change how the files are read").click()
    page.get_by_label("Number to predict").press_sequentially("yield\n")
    page.get_by_label("Lower numbers are better").select_option("true")
    expect(page.get_by_role("cell", name="A number")).to_be_visible()
    page.get_by_role("button", name="Start screening").click()

    first = shown_row(page)
    page.keyboard.type("-7,5")
    decide(page, "Enter")
    second = shown_row(page)
    page.keyboard.type("unsure/\n")
    expect(page.get_by_label("Number")).to_have_value("unsure/")
    page.keyboard.press("Escape")
    page.keyboard.type("2,25")
    assert decide(page, "Enter") == second
    status = server.status()
    assert status["best"] == [{"row": first, "value": -7.5}, {"row": second, "value": 2.25}]
    assert status["skipped"] == 0
    visit(page, "Progress")
    expect(page.get_by_role("row", name=f"Row {first} -7.5")).to_be_visible()


def test_one_of_many_classes_is_typed_to_settle_a_conflict(serve: Serve, tab: Tab, tmp_path: Path):
    project = tmp_path / "review.rarefind"
    names = ",".join(f"kind {letter}" for letter in "abcdefghijkl")
    rarefind("init", project, plots(tmp_path, 0), "--classes", names, "--double")
    rarefind("label", project, 5, "kind a", "--reviewer", "Ann")
    rarefind("label", project, 5, "kind b", "--reviewer", "Bob")
    page = ready(tab(serve(None, "--reviewer", "Cy"), "conflicts"))
    expect(page.locator("aside .chip")).to_have_text(["kind a", "kind b"])
    page.keyboard.type("Kind L\n")
    expect(page.get_by_role("heading", name="No conflicts")).to_be_visible()
    assert rarefind("show", project, 5)["label"] == "kind l"
