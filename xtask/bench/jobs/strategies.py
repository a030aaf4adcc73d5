"""Every built-in strategy, learner and stopper, at a usual size and at ten times that.

A strategy or a learner gets generated pools of 10,000 rows with 50 labels, and of 100,000 rows with
500 labels, so a query that reads every row for every label may grow 100 times. Its time is the mean
of some queries after the first, with the refits. The first query of each, which builds the models
and whatever a scorer keeps, is timed apart. A learner runs with the scorer `uncertain`.

A peer does only what it cannot avoid: scikit-learn fits the nearest of its own models and scores
the pool once. Its RBF SVM is given C and γ, where ours searches a grid at each step. Strategies
that other jobs put beside a peer have none here. Both sides may use two threads, but
scikit-learn's SVMs take only one.

A stopper gets 2,000 draws of 10,000 rows, and ten times both.
"""

import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import buscarpy
import harness
import numpy as np
import pandas as pd
import pools
from asreview.models.stoppers import NConsecutiveIrrelevant
from harness import Growth
from skactiveml.pool import CoreSet, RandomSampling, TypiClust
from sklearn.base import clone
from sklearn.datasets import make_classification
from sklearn.ensemble import BaggingClassifier, ExtraTreesClassifier, RandomForestClassifier
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import Matern
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors
from sklearn.svm import SVC, LinearSVC

import rarefind

from . import large

THREADS = 2
SIZES = (10_000, 50), (100_000, 500)
COLUMNS = 32
MOST_QUERIES, MOST_SECONDS = 32, 0.5


@dataclass(frozen=True)
class Pool:
    """Rows in random order, of which the first `known` have been labelled."""

    data: Any
    labels: Any
    known: int
    vectors: Any = None


@cache
def table(rows: int, known: int) -> Pool:
    """Eight clusters in 10 columns, with a tenth of the rows positive and some mislabelled."""
    shape = {"n_informative": 10, "n_clusters_per_class": 4, "weights": [0.9], "random_state": 1}
    data, labels = make_classification(rows, COLUMNS, **shape)
    return Pool((data / abs(data).max(axis=0)).astype(np.float32), labels, known)


@cache
def text(rows: int, known: int) -> Pool:
    records = pools.abstracts(rows)
    return Pool(records.drop(columns="label"), records["label"].to_numpy(), known)


def text_and_vectors(rows: int, known: int) -> Pool:
    pool = text(rows, known)
    return Pool(pool.data, pool.labels, known, vectors(rows, known).data)


def vectors(rows: int, known: int) -> Pool:
    labels = table(rows, known).labels
    return Pool(large.floats(np.random.default_rng(1), labels == 1), labels, known)


def fingerprints(rows: int, known: int) -> Pool:
    labels = table(rows, known).labels
    return Pool(large.fingerprints(np.random.default_rng(1), labels == 1), labels, known)


POOLS = {
    "auto-fingerprints": fingerprints,
    "auto-learn-wide": fingerprints,
    "auto-text": text,
    "auto-text-learn": text,
    "auto-text-vectors": text_and_vectors,
    "auto-vectors": vectors,
    "elas-u4": text,
}

# The job `targets` has these.
FOR_NUMBERS = "auto-regression", "auto-value", "expected-improvement", "greedy-sampling"

Peer = tuple[str, Callable[[Pool], object]]


def scikit_learn(model: Any) -> Peer:
    def query(pool: Pool) -> None:
        fitted = clone(model).fit(pool.data[: pool.known], pool.labels[: pool.known])
        methods = "decision_function", "predict_proba", "predict"
        next(getattr(fitted, name) for name in methods if hasattr(fitted, name))(pool.data)

    return "scikit-learn", query


def activeml(scorer: Any) -> Peer:
    def query(pool: Pool) -> None:
        is_known = np.arange(len(pool.labels)) < pool.known
        scorer.query(pool.data, np.where(is_known, pool.labels, np.nan))

    return "scikit-activeml", query


RBF_SVM = scikit_learn(SVC(C=10, class_weight="balanced"))
LINEAR_SVM = scikit_learn(LinearSVC())
EXTRA_TREES = scikit_learn(ExtraTreesClassifier(n_jobs=THREADS))
LOGISTIC = scikit_learn(LogisticRegression())
PEERS = {
    **dict.fromkeys(["a2l-alternate", "a2l-exp3", "a2l-shiftband", "a2l-ucb1"], RBF_SVM),
    **dict.fromkeys(["albl", "density-weighted", "uncertainty", "rbf-svm"], RBF_SVM),
    **dict.fromkeys(["rtg", "ustg", "linear-svm", "calibrated-svm"], LINEAR_SVM),
    **dict.fromkeys(["blend", "extra-trees"], EXTRA_TREES),
    "committee": scikit_learn(BaggingClassifier(SVC(C=10), max_samples=0.632, bootstrap=False)),
    "core-set": activeml(CoreSet(random_state=0)),
    "random": activeml(RandomSampling(random_state=0)),
    "typiclust": activeml(TypiClust(random_state=0, k=20)),
    "gaussian-process": scikit_learn(GaussianProcessRegressor(Matern(nu=0.5), optimizer=None)),
    "knn": scikit_learn(KNeighborsClassifier()),
    "logistic": LOGISTIC,
    "random-forest": scikit_learn(RandomForestClassifier(n_jobs=THREADS)),
}
VARIANTS = {
    '`logistic` with `solver = "newton"`': ({"use": "logistic", "solver": "newton"}, LOGISTIC),
    "`blend`'s forest alone": ({"use": "blend", "linear": 0, "kernel": 0}, EXTRA_TREES),
}


def seconds(work: Callable[[], object]) -> float:
    return harness.best_seconds(work, THREADS)


def our_queries(pool: Pool, strategy: Any) -> tuple[float, float]:
    """The time of the first query, and the mean of the next."""
    options = {"strategy": strategy, "vectors": pool.vectors, "budget": MOST_QUERIES + 1}
    searcher = rarefind.Searcher(pool.data, **options)
    searcher.tell(np.arange(pool.known), pool.labels[: pool.known])
    times: list[float] = []
    while len(times) <= MOST_QUERIES and (len(times) < 3 or sum(times[1:]) < MOST_SECONDS):
        start = time.perf_counter()
        [row] = searcher.ask()
        searcher.tell(row, pool.labels[row])
        times.append(time.perf_counter() - start)
    return times[0], float(np.mean(times[1:]))


def compare(work: str, strategy: Any, sizes: list[Pool], peer: Peer | None) -> list[Growth]:
    firsts, later = zip(*(our_queries(pool, strategy) for pool in sizes), strict=True)
    first = Growth(f"The first query of {work}", firsts)
    if strategy == "ens":
        graphs = [partial(NearestNeighbors(n_neighbors=50).fit(it.data).kneighbors) for it in sizes]
        first = Growth(first.work, firsts, "scikit-learn's graph", [*map(seconds, graphs)])
    if peer is None:
        return [Growth(f"A query of {work}", later), first]
    theirs = [seconds(partial(peer[1], pool)) for pool in sizes]
    return [Growth(f"A query of {work}", later, peer[0], theirs), first]


def queries(listed: Any) -> Iterator[list[Growth]]:
    for name in (strategy["name"] for strategy in listed["strategies"]):
        if name.startswith(FOR_NUMBERS):
            continue
        sizes = [POOLS.get(name, table)(*size) for size in SIZES]
        yield compare(f"`{name}`", name, sizes, PEERS.get(name))
    names = (learner["name"] for learner in listed["learners"])
    learners = {f"the learner `{name}`": (name, PEERS.get(name)) for name in names}
    for work, (learner, peer) in (learners | VARIANTS).items():
        strategy = {"learner": learner, "scorer": "uncertain"}
        yield compare(work, strategy, [table(*size) for size in SIZES], peer)


def search(rows: int) -> tuple[rarefind.Searcher, Any]:
    """A fifth of the rows drawn, with positives that come ever more seldom, and their labels."""
    random, draws = np.random.default_rng(1), rows // 5
    labels = random.random(draws) < np.exp(-10 * np.arange(draws) / draws)
    searcher = rarefind.Searcher(random.random((rows, 1)), strategy="random")
    searcher.tell(searcher.ask(draws), labels)
    return searcher, labels.astype(int)


def audited(rows: int) -> float:
    """The cost of a query, with that of drawing the audit's sample."""
    pool = table(rows, dict(SIZES)[rows])
    with tempfile.TemporaryDirectory() as folder:
        files = Path(folder, "labels.npy"), Path(folder, "rows.npy")
        np.save(files[0], pool.labels)
        np.save(files[1], pool.data)
        options = ["--vectors", files[1], "--strategy=random", "--stop=audit", "--timings"]
        result = harness.rarefind("simulate", files[0], *options)
    return float(result["seconds"]["queries"] / len(result["runs"][0]["queries"]))


def verdicts(listed: Any) -> Iterator[Growth]:
    searches = [search(rows) for rows, _ in SIZES]

    def callaghan(labels: Any) -> Callable[[], object]:
        return partial(buscarpy.calculate_h0, labels, 5 * len(labels))

    def run_of_negatives(labels: Any) -> Callable[[], object]:
        results = pd.DataFrame({"label": labels})
        return partial(NConsecutiveIrrelevant(100).stop, results, range(5 * len(labels)))

    peers = {"callaghan": ("buscarpy", callaghan), "negatives": ("ASReview", run_of_negatives)}
    for name in (stopper["name"] for stopper in listed["stoppers"]):
        if name == "audit":
            yield Growth("A `random` query with `audit`", [audited(rows) for rows, _ in SIZES])
            continue
        ours = [seconds(partial(searcher.should_stop, name)) for searcher, _ in searches]
        peer, ask = peers.get(name, ("", None))
        theirs = [seconds(ask(labels)) for _, labels in searches] if ask else []
        yield Growth(f"A verdict of `{name}`", ours, peer, theirs)


def timings() -> Iterator[Growth]:
    listed, firsts = harness.rarefind("list"), []
    with warnings.catch_warnings(action="ignore"):
        for later, first in queries(listed):
            yield later
            firsts.append(first)
    yield from firsts
    yield from verdicts(listed)
