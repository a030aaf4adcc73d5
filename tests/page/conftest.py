"""Each browser for the whole run; a project, a server and a tab for each test."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pytest
import samples
from client import Client
from driver import Serve, Server, Tab, chromium, firefox, rarefind
from playwright.sync_api import Browser, ConsoleMessage, Page, expect, sync_playwright

expect.set_options(timeout=30_000)


@pytest.fixture(scope="session")
def downloads(tmp_path_factory: pytest.TempPathFactory) -> Path:
    return tmp_path_factory.mktemp("downloads")


@pytest.fixture(scope="session", params=[chromium, firefox])
def browser(request: pytest.FixtureRequest, downloads: Path) -> Iterator[Browser]:
    with sync_playwright() as playwright:
        launched = request.param(playwright, downloads_path=downloads)
        yield launched
        launched.close()


@pytest.fixture
def serve(tmp_path: Path) -> Iterator[Serve]:
    """Serves the test's project, after making it from a file if one is given."""
    servers: list[Server] = []

    def start(file: Path | None, *options: str, port: int = 0) -> Server:
        project = tmp_path / "review.rarefind"
        if file:
            rarefind("init", project, file)
        servers.append(Server(project, *options, port=port))
        return servers[-1]

    yield start
    for server in servers:
        server.kill()


@pytest.fixture
def server(serve: Serve, tmp_path: Path) -> Server:
    return serve(samples.abstracts(tmp_path / "search.csv", range(120)), "--keep-token")


@pytest.fixture
def tab(browser: Browser) -> Iterator[Tab]:
    """Opens a page. A script error, a breach of its policy or an outside request fails the test."""
    faults: list[str] = []

    def on_console(message: ConsoleMessage) -> None:
        if message.type == "error" and "Failed to load resource" not in message.text:
            faults.append(message.text)

    def open_tab(server: Client, view: str = "", **options: Any) -> Page:
        page = browser.new_page(**options)
        origin = server.url.split("?")[0]
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("console", on_console)
        page.on("request", lambda it: None if origin in it.url else faults.append(it.url))
        page.goto(f"{server.url}#{view}")
        return page

    yield open_tab
    for context in browser.contexts:
        context.close()
    assert not faults
