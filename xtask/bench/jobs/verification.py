"""`greedy` and `ucb` beside the same loop in scikit-learn and NumPy. Times are for one query."""

import tempfile
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pools
from harness import Timing, data_file, rarefind, seconds
from sklearn.datasets import load_svmlight_file
from sklearn.preprocessing import minmax_scale
from sklearn.svm import LinearSVC

PEER = "scikit-learn and NumPy"


def search(rows: Any, labels: Any, start: list[int], budget: int, alpha: float) -> None:
    """The loop of Chou and Lin, written as the paper states it."""
    known = list(start)
    for _ in range(budget):
        model = LinearSVC(C=1.0).fit(rows[known], labels[known])
        scores = rows @ model.coef_[0].astype(rows.dtype)
        if alpha:
            inverse = np.linalg.inv(rows[known].T @ rows[known] + np.eye(rows.shape[1]))
            scores += alpha * np.sqrt(
                np.einsum("ij,ij->i", rows @ inverse.astype(rows.dtype), rows)
            )
        scores[known] = -np.inf
        known.append(int(scores.argmax()))


def compare(
    work: str, ours: list[object], rows: Any, labels: Any, strategy: str, budget: int, repeats: int
) -> Timing:
    start = [int(labels.argmax()), int(labels.argmin())]
    alpha = 0.2 if strategy == "ucb" else 0.0
    theirs = seconds(lambda: search(rows, labels, start, budget, alpha), tries=min(repeats, 5))
    options = ["--strategy", strategy, "--budget", budget, "--repeats", repeats, "--timings"]
    if repeats == 1:
        options += ["--start", ",".join(map(str, start))]
    result = rarefind("simulate", *ours, *options)
    queries = sum(len(run["queries"]) for run in result["runs"])
    each = result["seconds"]["queries"] / queries
    return Timing(f"A `{strategy}` query, {work}", PEER, theirs / budget, each)


def spambase(path: Path) -> Iterator[Timing]:
    sparse, signs = load_svmlight_file(path)
    random = np.random.default_rng(1)
    positives = random.choice(np.flatnonzero(signs > 0), 51, replace=False)
    negatives = random.choice(np.flatnonzero(signs < 0), 1001, replace=False)
    sample = np.concatenate([positives, negatives])
    rows, labels = minmax_scale(sparse.toarray(), (-1, 1))[sample], signs[sample] > 0
    for strategy in ("greedy", "ucb"):
        ours: list[object] = [path, "--sample", "50,1000"]
        yield compare("spambase sample, 1052 × 57, T = 100", ours, rows, labels, strategy, 100, 200)


def generated() -> Iterator[Timing]:
    """The shape of the KDD Cup 2008 pool."""
    rows, labels = pools.shifted(102_294, 117, 623 / 102_294)
    rows = minmax_scale(rows, (-1, 1)).astype(np.float32)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "pool.csv"
        pools.as_frame(rows, labels).to_csv(path, index=False)
        for strategy in ("greedy", "ucb"):
            work = "generated 102,294 × 117, T = 1243"
            yield compare(work, [path], rows, labels, strategy, 1243, 1)


def hiv(path: Path) -> Iterator[Timing]:
    rows, signs = load_svmlight_file(path, dtype=np.float32)
    rows.indices, rows.indptr = rows.indices.astype(np.int32), rows.indptr.astype(np.int32)
    yield compare("hiv, 41,906 × 2048 sparse, T = 1000", [path], rows, signs > 0, "greedy", 1000, 1)


def timings() -> Iterator[Timing]:
    warnings.filterwarnings("ignore", "Liblinear failed to converge")
    if path := data_file("paper/spambase.libsvm.gz"):
        yield from spambase(path)
    yield from generated()
    if path := data_file("molecules/hiv.libsvm.gz"):
        yield from hiv(path)
