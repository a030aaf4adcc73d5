"""`auto` learning a classifier, beside uncertainty sampling with scikit-learn's extra trees."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pools
from harness import Timing, seconds
from sklearn.ensemble import ExtraTreesClassifier

import rarefind

COLUMNS = 50
QUERIES = 50


def their_query(rows: Any, labels: Any, known: int) -> None:
    model = ExtraTreesClassifier().fit(rows[:known], labels[:known])
    np.argmin(np.abs(model.predict_proba(rows)[:, 1] - 0.5))


def our_queries(rows: Any, labels: Any, known: int) -> tuple[float, float]:
    """The first, which fits from nothing as a project's command does, and the mean of the next."""
    searcher = rarefind.Searcher(rows, goal="learn")
    searcher.tell(np.arange(known), labels[:known])
    first = seconds(lambda: searcher.search(lambda row: labels[row], budget=1))
    later = seconds(lambda: searcher.search(lambda row: labels[row], budget=QUERIES))
    return first, later / QUERIES


def timings() -> Iterator[Timing]:
    rows, labels = pools.shifted(100_000, COLUMNS, 0.2)
    peer = "scikit-learn's extra trees"
    for count, known in (1000, 100), (100_000, 1000), (100_000, 20_000):
        task = rows[:count], labels[:count], known
        theirs, (first, later) = seconds(partial(their_query, *task)), our_queries(*task)
        work = f"An `auto` query to learn, {count:,} × {COLUMNS}, at {known:,} labels"
        yield Timing(work, peer, theirs, later)
        yield Timing("The same with no earlier fit to start from", peer, theirs, first)
