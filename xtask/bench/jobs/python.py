"""One query through Python, beside the same in Rust, in scikit-activeml and in modAL.

Every side runs on one thread, from the same two labels. The peers' strategy is uncertainty
sampling on a linear SVM, and the job fails unless they begin with the same rows.
"""

import os
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import harness
import modAL.models.learners
import numpy as np
import pools
from harness import Timing, seconds
from modAL.models import ActiveLearner
from scipy.special import expit
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import UncertaintySampling
from sklearn.svm import LinearSVC
from sklearn.utils import check_X_y

import rarefind
from rarefind.activeml import QueryStrategy

UNCERTAINTY = {"learner": "linear-svm", "scorer": "uncertain", "features": {"scale": "none"}}
UNSCALED = {"features.scale": "none"}
START = [0, 1]
QUERIES = 100


class Svm(LinearSVC):  # type: ignore[misc]
    """Both peers rank by probability, and this one ranks as the decision value does."""

    def predict_proba(self, X: Any) -> Any:
        positive = expit(2 * self.decision_function(X))
        return np.column_stack([1 - positive, positive])


def check_as_modal_expects(*arrays: Any, force_all_finite: bool, **options: Any) -> Any:
    """modAL 0.4.2 passes a keyword that scikit-learn has since renamed."""
    return check_X_y(*arrays, ensure_all_finite=force_all_finite, **options)


modAL.models.learners.check_X_y = check_as_modal_expects


def ask_and_tell(searcher: rarefind.Searcher, labels: Any) -> list[int]:
    searcher.tell(START, labels[START])
    asked = []
    for _ in range(QUERIES):
        [row] = searcher.ask()
        searcher.tell(row, labels[row])
        asked.append(row)
    return asked


def activeml_loop(query: Callable[[Any], Any], labels: Any) -> list[int]:
    known = np.full(len(labels), np.nan)
    known[START] = labels[START]
    asked = []
    for _ in range(QUERIES):
        [row] = query(known)
        known[row] = labels[row]
        asked.append(row)
    return asked


def with_activeml(rows: Any, labels: Any) -> list[int]:
    strategy = UncertaintySampling(random_state=0)
    classifier = SklearnClassifier(Svm(), classes=[0, 1], random_state=0)
    return activeml_loop(lambda known: strategy.query(rows, known, classifier), labels)


def with_adapter(rows: Any, labels: Any) -> list[int]:
    strategy = QueryStrategy(UNCERTAINTY, random_state=0)
    return activeml_loop(lambda known: strategy.query(rows, known), labels)


def with_modal(rows: Any, labels: Any) -> list[int]:
    learner = ActiveLearner(Svm(), X_training=rows[START], y_training=labels[START])
    left = np.delete(np.arange(len(rows)), START)
    asked = []
    for _ in range(QUERIES):
        [place], _ = learner.query(rows[left])
        asked.append(row := left[place])
        learner.teach(rows[[row]], labels[[row]])
        left = np.delete(left, place)
    return asked


def timed(loop: Callable[[], list[int]], expected: list[int], tries: int) -> float:
    asked: list[int] = []
    took = seconds(lambda: asked.extend(loop()), tries)
    # The solvers stop at different points, and the searches then drift apart.
    if asked[:3] != expected[:3]:
        raise RuntimeError(f"the queries differ: {asked[:10]} and {expected[:10]}")
    return took / QUERIES


def beside_peers(rows: Any, labels: Any, size: str) -> Iterator[Timing]:
    def search() -> list[int]:
        return ask_and_tell(rarefind.Searcher(rows, strategy=UNCERTAINTY), labels)

    expected = search()
    ours = timed(search, expected, tries=5)
    activeml = timed(lambda: with_activeml(rows, labels), expected, tries=1)
    modal = timed(lambda: with_modal(rows, labels), expected, tries=1)
    adapter = timed(lambda: with_adapter(rows, labels), expected, tries=3)
    work = f"An uncertainty query from Python, {size}"
    yield Timing(work, "scikit-activeml", activeml, ours)
    yield Timing(work, "modAL", modal, ours)
    yield Timing(
        f"The same in scikit-activeml's own loop, {size}", "scikit-activeml", activeml, adapter
    )


def beside_rust(rows: Any, labels: Any, size: str, strategy: str) -> Timing:
    """The loop alone on both sides, without reading or building the features."""
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "labels.npy"), Path(folder, "rows.npy")
        np.save(files[0], labels)
        np.save(files[1], rows)
        command = ["simulate", files[0], "--vectors", files[1], "--strategy", strategy]
        command += ["--budget", QUERIES, "--start", "0,1", "--timings"]
        runs = [harness.rarefind(*command) for _ in range(7)]
    rust = min(run["seconds"]["queries"] for run in runs) / QUERIES
    fresh = [rarefind.Searcher(rows, strategy=strategy, settings=UNSCALED) for _ in runs]
    ours = timed(
        lambda: ask_and_tell(fresh.pop(), labels), runs[0]["runs"][0]["queries"], len(runs)
    )
    return Timing(f"A `{strategy}` query from Python, {size}", "rarefind in Rust", rust, ours)


def timings() -> Iterator[Timing]:
    # The pool of threads reads this when it is first used.
    os.environ["RAYON_NUM_THREADS"] = "1"
    for shape in (1_000, 20), (100_000, 64):
        rows, labels = pools.shifted(*shape, 0.1)
        labels = labels.astype(int)
        size = f"{shape[0]:,} × {shape[1]}"
        for strategy in "greedy", "ucb":
            yield beside_rust(rows, labels, size, strategy)
        yield from beside_peers(rows, labels, size)
