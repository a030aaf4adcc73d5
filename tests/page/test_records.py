"""Each kind of record is shown as it is, and only as text."""

from pathlib import Path

import pytest
import samples
from driver import Serve, Tab, shown_row, visit
from playwright.sync_api import expect

MARKUP = "<b>bold</b> &amp; <img src=x onerror=alert(1)>"


def test_markup_stays_text_in_every_view(serve: Serve, tab: Tab, tmp_path: Path) -> None:
    rows = [[f"{MARKUP} {n}", f"{MARKUP} zinc {n}", f'10.5555/<{n}>"#?', MARKUP] for n in range(3)]
    file = samples.write(tmp_path / "<u>.csv", ["title", "abstract", "doi", MARKUP], rows)
    server = serve(file)
    options = {"title": MARKUP, "criteria": MARKUP, "keywords": {"include": ["<b>bold", "[", "\\"]}}
    server.configure(**options)
    server.edit(1, choice="no")
    server.invite(MARKUP).edit(0, choice="yes", note=MARKUP, tags=["<u>tag</u>"])

    page = tab(server, "record/0")
    expect(page.locator(".record h1")).to_have_text(f"{MARKUP} 0")
    link = page.get_by_role("link", name="doi:")
    assert (link.get_attribute("href") or "").startswith("https://doi.org/10.5555/%3C0%3E%22%23")
    for view in ("Screen", "Search", "History", "Progress", "Team", "Settings"):
        expect(page.locator("b, u, img[src=x]")).to_have_count(0)
        visit(page, view)
    expect(page.get_by_label("Criteria")).to_have_value(MARKUP)


def test_a_row_has_its_unusual_values_marked(serve: Serve, tab: Tab, tmp_path: Path) -> None:
    page = tab(serve(samples.readings(tmp_path / "pumps.csv")), "record/100")
    expect(page.get_by_role("row", name="id")).to_contain_text("P-0100")
    expect(page.get_by_role("row", name="temperature")).to_contain_text("unusually high")
    expect(page.get_by_role("row", name="site")).not_to_have_class("unusual")


def test_a_table_with_a_title_shows_its_values(serve: Serve, tab: Tab, tmp_path: Path) -> None:
    names = [f"measure {n}" for n in range(12)]
    rows = [[f"Sale of lot {row}", *(row * n % 17 / 2 for n in range(12))] for row in range(30)]
    page = tab(serve(samples.write(tmp_path / "lots.csv", ["title", *names], rows)), "record/3")
    expect(page.locator(".record h1")).to_have_text("Sale of lot 3")
    expect(page.locator(".values th")).to_have_text(names)
    expect(page.locator(".record")).not_to_contain_text("No abstract")


def test_small_and_tall_images_can_be_enlarged(serve: Serve, tab: Tab, tmp_path: Path) -> None:
    def width(selector: str) -> float:
        return float(page.locator(selector).evaluate("(image) => image.clientWidth"))

    samples.png(tmp_path / "small.png", 16, 16)
    samples.png(tmp_path / "tall.png", 150, 2000)
    rows = [["small.png", 0.5], ["tall.png", 1.5]]
    server = serve(samples.write(tmp_path / "scans.csv", ["image", "size"], rows))
    page = tab(server, "record/0")
    expect(page.locator(".record img")).to_have_js_property("clientWidth", 320)
    page.locator(".record img").click()
    assert width("dialog img") > 500
    page.get_by_role("button", name="Close").click()

    page.goto(f"{server.url}#record/1")
    expect(page.locator(".record img")).to_have_js_property("naturalWidth", 150)
    page.keyboard.press("z")
    assert width("dialog img") == 150
    page.keyboard.type("+n")
    assert width("dialog img") == 225
    page.keyboard.press("Escape")
    expect(page.locator("dialog")).to_have_count(0)
    assert server.status()["negatives"] == 0


def test_images_come_from_the_projects_folder_alone(
    serve: Serve, tab: Tab, tmp_path: Path, tmp_path_factory: pytest.TempPathFactory
) -> None:
    outside = tmp_path_factory.mktemp("outside") / "private.png"
    for path in (tmp_path / "scan 1.png", outside):
        samples.png(path, 40, 30)
    (tmp_path / "link.png").symlink_to(outside)
    names = ["scan 1.png", f"../{outside.parent.name}/private.png", outside, "link.png"]
    names += ["gone.png", "not scanned yet"]
    rows = [[name, size / 2] for size, name in enumerate(names)]
    server = serve(samples.write(tmp_path / "scans.csv", ["image", "size"], rows))

    page = tab(server, "record/0")
    expect(page.locator(".record img")).to_have_js_property("naturalWidth", 40)
    for row in range(1, len(names)):
        assert server.send(f"/api/image?row={row}&{server.token}").status == 400
    page.goto(f"{server.url}#record/3")
    expect(page.locator(".record")).to_contain_text("no such file in the project's folder")
    assert shown_row(page) == 3


def test_a_duplicate_can_be_separated(serve: Serve, tab: Tab, tmp_path: Path) -> None:
    server = serve(samples.abstracts(tmp_path / "twice.csv", [*range(5), 3]))
    page = tab(server, "record/3")
    page.get_by_role("link", name="row 5").click()
    page.get_by_role("button", name="It is not a duplicate").click()
    expect(page.locator(".record .chip")).to_have_text("Not screened")
    assert server.status()["duplicates"] == 0


def test_keywords_match_whole_words_in_any_script(serve: Serve, tab: Tab, tmp_path: Path) -> None:
    text = "Rats, rat-like ratios; КАШЛЯ кашлять; 针灸治疗; İlk éte hétérozygote a+b (aab)."
    server = serve(
        samples.write(tmp_path / "a.csv", ["title", "abstract"], [["A", text], ["B", "b"]])
    )
    wanted = ["rat", "кашля", "治疗", "ét*", "*zygote", "a+b", "*", "-"]
    server.configure(keywords={"include": wanted})
    page = tab(server, "record/0")
    marks = ["rat", "КАШЛЯ", "治疗", "éte", "hétérozygote", "a+b"]
    expect(page.locator(".reading mark.for")).to_have_text(marks)
    expect(page.locator(".reading")).to_have_text(text)
