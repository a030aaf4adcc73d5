"""`auto` on a table, beside the same search with scikit-learn's Gaussian process."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pools
from harness import Timing, seconds
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import DotProduct, Matern

import rarefind

COLUMNS = 50
QUERIES = 200
# At 20,000 labels one query of the peer would need 19 GB and several minutes.
MOST_PEER_LABELS = 1000


def their_query(rows: Any, labels: Any, known: int) -> None:
    kernel = Matern(np.sqrt(2 * COLUMNS), nu=0.5) + 0.3 / COLUMNS * DotProduct(0.0, "fixed")
    model = GaussianProcessRegressor(kernel, alpha=1.0, optimizer=None)
    mean, deviation = model.fit(rows[:known], labels[:known]).predict(rows, return_std=True)
    np.argmax(mean + deviation)


def our_query(rows: Any, labels: Any, known: int) -> float:
    searcher = rarefind.Searcher(rows, settings={"features.scale": "robust"})
    searcher.tell(np.arange(known - 1), labels[: known - 1])
    searcher.search(lambda row: labels[row], budget=1)
    # The longer search includes the pooling of old labels that comes with every 512 new ones.
    queries = min(known, 1024 if known > MOST_PEER_LABELS else QUERIES)
    return seconds(lambda: searcher.search(lambda row: labels[row], budget=queries)) / queries


def timings() -> Iterator[Timing]:
    rows, labels = pools.shifted(100_000, COLUMNS, 0.05)
    theirs = 0.0
    for count, known in (1000, 100), (100_000, 1000), (100_000, 20_000):
        pool, truth = rows[:count], labels[:count]
        if known <= MOST_PEER_LABELS:
            theirs = seconds(lambda: their_query(pool, truth, known), threads=2)  # noqa: B023
        peer = f"scikit-learn, at {min(known, MOST_PEER_LABELS)} labels"
        work = f"An `auto` query, {count:,} × {COLUMNS}, at {known:,} labels"
        yield Timing(work, peer, theirs, our_query(pool, truth, known))
