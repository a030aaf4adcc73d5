"""Runs the program, its server and a browser."""

import csv
import json
import os
import shutil
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

from client import Client
from playwright.sync_api import Browser, Page, Playwright, expect

BUILT = Path(__file__).parents[2] / "target" / "release" / "rarefind"
PROGRAM = Path(os.environ.get("RAREFIND_BIN", BUILT)).resolve()

# Playwright itself turns Chromium's off. The tests' server has a bare address, so needs no DNS.
NO_BACKGROUND_REQUESTS: dict[str, str | float | bool] = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "dom.push.connection.enabled": False,
}

# The next answer from a route arrives only once `release` is called, or never if it is lost.
INTERCEPT = """([route, isLost]) => {
  const send = fetch;
  const released = new Promise((resolve) => (window.release = resolve));
  window.fetch = async (url, options) => {
    if (!url.startsWith(`api/${route}?`)) return send(url, options);
    window.fetch = send;
    const response = await send(url, options);
    if (isLost) throw new TypeError("the answer was lost");
    await released;
    return response;
  };
}"""


def rarefind(*arguments: object) -> Any:
    command = [str(PROGRAM), *map(str, arguments), "--json"]
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def chromium(playwright: Playwright, **options: Any) -> Browser:
    path = shutil.which("chromium")
    assert path, "chromium is not on PATH"
    return playwright.chromium.launch(executable_path=path, **options)


def firefox(playwright: Playwright, **options: Any) -> Browser:
    """The stock Firefox, driven over WebDriver BiDi."""
    path = shutil.which("firefox-esr") or shutil.which("firefox")
    assert path, "firefox-esr is not on PATH"
    return playwright.firefox.launch(
        channel="moz-firefox",
        executable_path=path,
        firefox_user_prefs=NO_BACKGROUND_REQUESTS,
        **options,
    )


class Server(Client):
    """`rarefind serve`, on a free port unless it is given one. Its requests are the lead's."""

    def __init__(self, project: Path, *options: str, port: int = 0) -> None:
        self.project = project
        command = [str(PROGRAM), "serve", str(project), f"--port={port}", "--json", *options]
        # It inherits Python's ignoring of SIGXFSZ, so a limit on file size acts as a full disk.
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, restore_signals=False)
        assert self.process.stdout
        with self.process.stdout as output:
            super().__init__(json.loads(output.readline())["url"])

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def invite(self, name: str) -> Client:
        return Client(self.post("invite", name=name)["link"]["url"])

    def status(self) -> Any:
        """As another process reads it from the file."""
        return rarefind("status", self.project)

    def exported(self) -> list[dict[str, str]]:
        path = self.project.with_name("exported.csv")
        rarefind("export", self.project, path)
        records = read_csv(path)
        path.unlink()
        return sorted(records, key=lambda record: int(record["row"]))


Serve = Callable[..., Server]
Tab = Callable[..., Page]


def read_csv(path: Path) -> list[dict[str, str]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def take_download(folder: Path) -> list[dict[str, str]]:
    """Waits for a CSV file to arrive, and removes it. Firefox tells Playwright of no download."""
    for _ in range(600):
        files = list(folder.iterdir())
        is_whole = len(files) == 1 and files[0].suffix not in (".part", ".crdownload")
        if is_whole and files[0].stat().st_size > 0:
            records = read_csv(files[0])
            files[0].unlink()
            return records
        time.sleep(0.1)
    raise TimeoutError("nothing was downloaded")


def shown_row(page: Page) -> int:
    record = page.locator("#main[aria-busy=false] .desk:not([aria-busy=true]) .record")
    return int(record.get_attribute("data-row") or "")


def decide(page: Page, key: str) -> int:
    """Presses a key, waits for another record, and returns the row that was shown before."""
    row = shown_row(page)
    page.keyboard.press(key)
    expect(page.locator(".record")).not_to_have_attribute("data-row", str(row))
    return row


def hold_answer(page: Page, route: str) -> Callable[[], object]:
    """Keeps the next answer from the page, until the function that is returned is called."""
    page.evaluate(INTERCEPT, [route, False])
    return lambda: page.evaluate("() => window.release()")


def lose_answer(page: Page, route: str) -> None:
    page.evaluate(INTERCEPT, [route, True])


def ready(page: Page) -> Page:
    """Waits until the view takes keys."""
    expect(page.locator("#main")).to_have_attribute("aria-busy", "false")
    return page


def visit(page: Page, view: str) -> None:
    page.get_by_role("navigation").get_by_role("link", name=view).click()
    expect(page.locator("nav [aria-current]")).to_contain_text(view)
    ready(page)
