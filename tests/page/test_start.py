"""Starting and growing a project from the page."""

from pathlib import Path

import samples
from driver import Serve, Server, Tab, decide, shown_row
from playwright.sync_api import Locator, Page, expect

DROP = """(zone, files) => {
  const dataTransfer = new DataTransfer();
  for (const [name, text] of files) dataTransfer.items.add(new File([text], name));
  zone.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""


def drop(page: Page, *paths: Path) -> None:
    page.locator(".drop").evaluate(DROP, [[path.name, path.read_text()] for path in paths])


def test_dropped_files_are_previewed_and_become_a_project(
    serve: Serve, tab: Tab, tmp_path: Path
) -> None:
    server = serve(None)
    page = tab(server)
    first = samples.abstracts(tmp_path / "first.csv", range(30))
    drop(page, first, samples.abstracts(tmp_path / "second.csv", range(27, 40)))
    expect(page.locator(".figures dd")).to_have_text(["43", "3", "1", "1"])
    expect(page.get_by_role("row", name="second.csv")).to_contain_text("13")
    expect(page.locator("li", has_text=str(samples.work(28)[0]))).to_contain_text("row 31")
    page.get_by_label("Read label as").select_option("identifier")
    expect(page.locator(".figures dd")).to_have_text(["43", "3", "0", "0"])
    page.get_by_label("Read label as").select_option("label")
    expect(page.locator(".figures dd")).to_have_text(["43", "3", "1", "1"])
    assert not server.project.exists()

    page.get_by_role("button", name="Start screening").click()
    decide(page, "y")
    assert (server.status()["rows"], server.status()["positives"]) == (43, 2)


def test_adding_has_a_preview_and_keeps_a_skip(server: Server, tab: Tab, tmp_path: Path) -> None:
    server.edit(118, choice="skip")
    page = tab(server, "settings")
    drop(page, samples.abstracts(tmp_path / "more.csv", range(118, 128), labelled=128))
    expect(page.locator(".figures dd")).to_have_text(["10", "2", "1", "8", "1"])
    expect(page.locator(".figures dt").last).to_have_text("Labels not used")
    assert server.status()["rows"] == 120

    page.get_by_role("button", name="Add 10 records").click()
    expect(page.locator(".notice.yes")).to_contain_text("Added 10 records, with 2 duplicates")
    assert (server.status()["rows"], server.exported()[118]["decision"]) == (130, "skip")


def test_a_bad_file_is_named_and_leaves_nothing(serve: Serve, tab: Tab, tmp_path: Path) -> None:
    server = serve(None)
    page = tab(server)
    file = samples.write(tmp_path / "empty.csv", ["title", "abstract"], [])
    page.locator("input[type=file]").set_input_files(file)
    expect(page.locator(".notice.no")).to_contain_text("empty.csv")
    expect(page.locator(".notice.no")).not_to_contain_text("/empty.csv")
    expect(page.get_by_role("button", name="Start screening")).to_be_hidden()
    assert not server.project.exists()


def test_the_advice_on_an_encoding_is_one_click(serve: Serve, tab: Tab, tmp_path: Path) -> None:
    page = tab(serve(None))
    file = tmp_path / "windows.csv"
    file.write_text("title,abstract\nCafé visits,Cups ± 2\nTea,Leaves\n", encoding="cp1252")
    page.locator("input[type=file]").set_input_files(file)
    page.get_by_role("button", name="Use windows-1252").click()
    expect(page.locator("table")).to_contain_text("Café visits")
    expect(page.locator("main")).not_to_contain_text("--")


def column(page: Page, name: str) -> Locator:
    return page.locator("tr", has=page.get_by_label(f"Read {name} as"))


def start(page: Page) -> None:
    page.get_by_role("button", name="Start screening").click()
    shown_row(page)


def test_a_column_of_a_later_file_can_be_changed(serve: Serve, tab: Tab, tmp_path: Path) -> None:
    page = tab(serve(None))
    rows = ([*samples.work(row)[:2], f"shelf {row % 2}"] for row in range(20, 40))
    later = samples.write(tmp_path / "later.csv", ["title", "abstract", "place"], rows)
    drop(page, samples.abstracts(tmp_path / "first.csv", range(20)), later)
    expect(column(page, "place")).to_contain_text("not in first file")
    page.get_by_label("Read place as").select_option("identifier")
    expect(column(page, "place")).not_to_contain_text("not in first file")
    start(page)


def test_a_kind_that_cannot_be_is_taken_back(serve: Serve, tab: Tab, tmp_path: Path) -> None:
    page = tab(serve(None))
    drop(page, samples.readings(tmp_path / "pumps.csv"))
    page.get_by_label("Read site as").select_option("number")
    expect(page.locator(".notice.no")).to_contain_text("site")
    expect(page.get_by_label("Read site as")).to_have_value("category")
    start(page)


def test_a_label_of_three_values_is_used_once_yes_is_chosen(
    serve: Serve, tab: Tab, tmp_path: Path
) -> None:
    server = serve(None)
    page = tab(server)
    rows = ([*samples.work(row)[:2], ["bees", "soil", "water"][row % 3]] for row in range(30))
    drop(page, samples.write(tmp_path / "topics.csv", ["title", "abstract", "label"], rows))
    expect(column(page, "label")).to_contain_text("Not used")
    expect(page.locator("main")).not_to_contain_text("--")
    page.get_by_label("The label value that means yes").select_option("bees")
    expect(page.locator(".figures dd")).to_have_text(["30", "0", "10", "20"])
    expect(column(page, "label")).to_contain_text("Prior labels")
    page.get_by_role("button", name="Start screening").click()
    expect(page.get_by_role("heading", name="Every record is screened")).to_be_visible()
    assert server.status()["positives"] == 10


def test_notes_name_the_pages_own_controls(serve: Serve, tab: Tab, tmp_path: Path) -> None:
    page = tab(serve(None))
    rows = ([row / 2, "cat" if row % 10 else "dog"] for row in range(30))
    drop(page, samples.write(tmp_path / "pets.csv", ["weight", "label"], rows))
    note = page.locator(".notice", has_text="is taken as positive")
    expect(note).to_contain_text("“Value that means yes” changes that")
    expect(page.locator("main")).not_to_contain_text("--")
    note.get_by_role("button").click()
    page.keyboard.type("cat\n")
    expect(page.locator(".figures dd")).to_have_text(["30", "0", "27", "3"])


def test_every_column_of_a_wide_table_has_a_menu(serve: Serve, tab: Tab, tmp_path: Path) -> None:
    page = tab(serve(None))
    rows = ([row * column % 13 / 2 for column in range(450)] for row in range(8))
    drop(page, samples.write(tmp_path / "wide.csv", [f"gene {n}" for n in range(450)], rows))
    page.get_by_text("Show more (250 left)").click()
    expect(page.locator("td select")).to_have_count(400)
    page.get_by_label("Find a column").fill("gene 449")
    page.get_by_label("Read gene 449 as").select_option("identifier")
    expect(page.locator("tbody tr")).to_contain_text(["Not learnt from"])


def test_the_title_and_abstract_can_be_named(serve: Serve, tab: Tab, tmp_path: Path) -> None:
    page = tab(serve(None))
    works = [samples.work(row)[:2] for row in range(20)]
    drop(page, samples.write(tmp_path / "works.csv", ["first", "second"], works))
    for role, label, name in (("title", "Titles", "first"), ("abstract", "Abstracts", "second")):
        page.get_by_label(f"{label} are in").select_option(name)
        expect(column(page, name).locator(".chip")).to_have_text(role)
    page.get_by_label("Goal").select_option("learn")
    page.get_by_label("What are you looking for?").fill("wild bees")
    start(page)
    expect(page.locator(".record h1")).to_have_text(str(works[shown_row(page)][0]))

    page.keyboard.press(",")
    expect(page.get_by_role("combobox", name="Goal", exact=True)).to_have_value("learn")
    expect(page.get_by_label("Description")).to_have_value("wild bees")


def test_a_near_copy_of_the_label_is_pointed_out(serve: Serve, tab: Tab, tmp_path: Path) -> None:
    page = tab(serve(None))
    rows = ([row % 7 / 2, int(row % 5 == 0 or row == 1), int(row % 5 == 0)] for row in range(400))
    drop(page, samples.write(tmp_path / "claims.csv", ["amount", "refunded", "label"], rows))
    expect(page.locator(".notice", has_text="refunded")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("--")
