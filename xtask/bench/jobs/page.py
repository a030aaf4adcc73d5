"""The page in Chromium, on 2,000 and on 100,000 abstracts, a tenth of them decided on.

A key press runs until the frame that shows the next record, and covers the decision's way to disk
and the refit. "The server's part" is the same request with no browser. The peer's time is
ASReview's refit and ranking alone, with its features in memory and no server, database or browser.
"""

import itertools
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import asreview
import numpy as np
import pools
from asreview.models.models import get_ai_config
from harness import Growth, Timing, alone, best_seconds, grown, rarefind, seconds
from playwright.sync_api import Page, sync_playwright

from .project import BATCHES, SIZES, screen, write_pool

sys.path.append(str(Path(__file__).parents[3] / "tests" / "page"))
from driver import Server, chromium, shown_row

PRESSES = 1000
REQUESTS = 100
PEER = "ASReview, refit only"
KEYWORDS = {"include": ["ab*", "cd", "efg*"], "exclude": ["xy*"]}

# A message posted from an animation frame arrives once that frame is painted.
STOPWATCH = """() => {
  const record = document.querySelector(".record");
  let pressed, finish;
  addEventListener("keydown", (event) => {
    pressed = event.timeStamp;
    window.lap = new Promise((resolve) => (finish = resolve));
  }, true);
  const { port1, port2 } = new MessageChannel();
  port2.onmessage = () => finish([performance.now() - pressed, Number(record.dataset.row)]);
  new MutationObserver(() => requestAnimationFrame(() => port1.postMessage(0)))
    .observe(record, { attributeFilter: ["data-row"] });
}"""


def their_refit(pool: Any) -> float:
    cycle = asreview.ActiveLearningCycle.from_meta(get_ai_config("elas_u4")["value"])
    features, known = cycle.transform(pool), len(pool) // 10

    def refit() -> None:
        cycle.fit(features[:known], pool["label"][:known].to_numpy())
        cycle.rank(features)

    return best_seconds(refit, threads=2)


def requests(server: Server, labels: Any) -> Iterator[float]:
    """The seconds that each decision took."""
    turn = server.post("next")
    while True:
        start = time.perf_counter()
        turn = server.decide(turn, ("no", "yes")[labels[turn["record"]["row"]]])
        yield time.perf_counter() - start


def presses(page: Page, labels: Any) -> Iterator[float]:
    """The seconds that each key press took."""
    row = shown_row(page)
    page.evaluate(STOPWATCH)
    while True:
        page.keyboard.press("ny"[labels[row]])
        milliseconds, row = page.evaluate("window.lap")
        yield milliseconds / 1000


def serving(project: Path, page: Page, pool: Any) -> Iterator[Timing]:
    labels, theirs = list(pool["label"]), their_refit(pool)
    start = time.perf_counter()
    server = Server(project)
    try:
        page.goto(server.url)
        shown_row(page)
        yield alone("From `serve` to the first record", time.perf_counter() - start)
        times = list(itertools.islice(requests(server, labels), REQUESTS))
        yield Timing("The server's part of a key press", PEER, theirs, float(np.median(times)))

        server.configure(keywords=KEYWORDS)
        page.reload()
        times = list(itertools.islice(presses(page, labels), PRESSES))
        for name, share in (("median", 50), ("99th percentile", 99)):
            yield Timing(f"A key press, {name}", PEER, theirs, float(np.percentile(times, share)))
        words = {"words": max(pool["title"][0].split(), key=len)}
        search = partial(server.post, "search", search=words)
        yield alone("A search, after the first", best_seconds(search))
        for what, name in ("The progress", "state"), ("The methods summary", "methods"):
            path = f"/api/{name}?{server.token}"
            yield alone(what, seconds(lambda: server.send(path).read(), tries=5))  # noqa: B023
    finally:
        server.kill()


def screening(rows: int) -> Iterator[Timing]:
    pool = pools.abstracts(rows)
    with tempfile.TemporaryDirectory() as name, sync_playwright() as playwright:
        project = Path(name, "project")
        rarefind("init", project, write_pool(Path(name), pool), threads=2)
        screen(project, pool["label"], BATCHES, rows // 100)
        yield from serving(project, chromium(playwright).new_page(), pool)


def timings() -> Iterator[Growth]:
    yield from grown(*map(screening, SIZES))
