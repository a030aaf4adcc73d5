"""Takes a picture of every view: `python tests/page/screenshots.py FOLDER`.

The one in the docs is `screen-light.png`.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import samples
from client import Client
from driver import Server, chromium, rarefind
from playwright.sync_api import Page, sync_playwright

DESK = {"viewport": {"width": 1200, "height": 780}}
PHONE = {"viewport": {"width": 375, "height": 740}, "has_touch": True, "is_mobile": True}
LOOKS: dict[str, dict[str, Any]] = {
    "light": {**DESK, "device_scale_factor": 1.5},
    "dark": {**DESK, "color_scheme": "dark"},
    "phone": PHONE,
}
SETTINGS: dict[str, object] = {
    "title": "Flower strips and wild bees",
    "criteria": "Include field studies of sown flower strips that count wild bees and have a "
    "control.\nExclude greenhouse work and simulations.",
    "keywords": {
        "include": ["flower strip*", "wild bee*", "randomi*", "control*"],
        "exclude": ["greenhouse", "simulation", "yield"],
    },
}


@contextmanager
def served(project: Path, file: Path | None) -> Iterator[Server]:
    if file:
        rarefind("init", project, file)
    server = Server(project)
    try:
        yield server
    finally:
        server.kill()


def screen(reviewer: Client, count: int, errs_every: int = 0) -> None:
    turn = reviewer.post("next")
    for step in range(1, count + 1):
        row = turn["record"]["row"]
        yes = samples.is_sought(row) != (errs_every > 0 and step % errs_every == 0)
        remark = {"note": "Check the control sites.", "tags": [["full text", "orchard"][row % 2]]}
        turn = reviewer.decide(turn, "yes" if yes else "no", **(remark if step % 9 == 0 else {}))


def shoot(pages: dict[str, Page], out: Path, server: Server, name: str, view: str) -> None:
    for look, page in pages.items():
        page.goto("about:blank")
        page.goto(f"{server.url}#{view}")
        page.wait_for_selector("#main[aria-busy=false]")
        if name == "preview":
            page.locator("input[type=file]").set_input_files(server.project.with_name("twice.csv"))
            page.wait_for_selector(".figures")
        is_long = name in ("preview", "progress", "settings")
        page.screenshot(path=out / f"{name}-{look}.png", full_page=is_long)


def tour(pages: dict[str, Page], out: Path, folder: Path) -> None:
    with served(folder / "bees", samples.abstracts(folder / "search.csv", range(600))) as server:
        server.configure(**SETTINGS)
        screen(server, 30, errs_every=7)
        shoot(pages, out, server, "screen", "screen")
        screen(server, 90)
        server.configure(double=True)
        screen(server.invite("First reviewer"), 12)
        screen(server, 10, errs_every=4)
        for view in ("history", "conflicts", "progress", "team", "settings"):
            shoot(pages, out, server, view, view)
    with served(folder / "pumps", samples.readings(folder / "pumps.csv")) as server:
        shoot(pages, out, server, "row", "screen")
    samples.png(folder / "scan.png")
    scans = samples.write(
        folder / "scans.csv", ["image", "size"], [["scan.png", 2.5], ["b.png", 4]]
    )
    with served(folder / "scans", scans) as server:
        shoot(pages, out, server, "image", "record/0")
    samples.abstracts(folder / "twice.csv", [*range(200), 3, 7])
    with served(folder / "review.rarefind", None) as server:
        for name in ("start", "preview"):
            shoot(pages, out, server, name, "")


if __name__ == "__main__":
    with sync_playwright() as playwright, TemporaryDirectory() as scratch:
        browser = chromium(playwright)
        tabs = {look: browser.new_page(**options) for look, options in LOOKS.items()}
        tour(tabs, Path(sys.argv[1]), Path(scratch))
