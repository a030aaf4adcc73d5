"""`auto` on several classes and on numbers, beside scikit-activeml and scikit-learn.

Both sides get the same pool, test rows and starting rows. It prints the errors, and yields the
time of a query against the peer that was the more accurate.
"""

import warnings
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import pandas as pd
from harness import Timing, data_file, rarefind
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import GreedySamplingTarget, GreedySamplingX, UncertaintySampling
from skactiveml.regressor import SklearnRegressor
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

CLASSES = ["letter", "penbased", "segment", "vehicle", "splice", "led7digit"]
VALUES = ["ccpp", "concrete", "airfoil"]
REPEATS = 3
MOST_POOL_ROWS = 4000


@dataclass(frozen=True)
class Split:
    """One repeat, as arrays for the peers and as `pool.csv` and `test.csv` for rarefind."""

    pool: Any
    labels: Any
    test: Any
    test_labels: Any
    start: list[int]
    seed: int


# What a method ends with, and its seconds for each query.
Outcome = tuple[float, float]


def splits(path: Path, has_classes: bool) -> Iterator[Split]:
    frame = pd.read_csv(path)
    frame = frame.rename(columns={frame.columns[-1]: "label"})
    features = frame.drop(columns="label")
    numbers = features.select_dtypes("number").columns
    features[numbers] = (features[numbers] - features[numbers].mean()) / features[numbers].std()
    rows = pd.get_dummies(features).fillna(0).to_numpy(float)
    labels = (pd.factorize(frame.label)[0] if has_classes else frame.label.to_numpy()).astype(float)
    for seed in range(REPEATS):
        order = np.random.default_rng(seed).permutation(len(frame))
        test, pool = np.split(order, [int(0.3 * len(frame))])
        pool = pool[:MOST_POOL_ROWS]
        frame.iloc[pool].to_csv("pool.csv", index=False)
        frame.iloc[test].to_csv("test.csv", index=False)
        start = np.unique(labels[pool], return_index=True)[1] if has_classes else range(5)
        yield Split(rows[pool], labels[pool], rows[test], labels[test], list(map(int, start)), seed)


def query_by_query(split: Split, queries: int, pick: Callable[[Any], Any]) -> tuple[Any, float]:
    """Which rows are known in the end, and the seconds for each query."""
    known = np.full(len(split.labels), np.nan)
    known[split.start] = split.labels[split.start]
    began = perf_counter()
    for _ in range(queries):
        row = pick(known)
        known[row] = split.labels[row]
    return ~np.isnan(known), (perf_counter() - began) / queries


def margin_sampling(split: Split, model: Any) -> Outcome:
    classifier = SklearnClassifier(model, classes=np.unique(split.labels), random_state=split.seed)
    strategy = UncertaintySampling(method="margin_sampling", random_state=split.seed)
    known, took = query_by_query(split, 200, lambda y: strategy.query(split.pool, y, classifier))
    guesses = model.fit(split.pool[known], split.labels[known]).predict(split.test)
    return float(np.mean(guesses != split.test_labels)), took


def forest_after(split: Split, sampling: str) -> Outcome:
    forest = RandomForestRegressor(random_state=split.seed)
    regressor = SklearnRegressor(forest, random_state=split.seed)
    dice = np.random.default_rng(split.seed)
    picks: dict[str, Callable[[Any], Any]] = {
        "random": lambda y: dice.choice(np.flatnonzero(np.isnan(y))),
        "GSx": lambda y: GreedySamplingX(random_state=0).query(split.pool, y),
        "GSi": lambda y: GreedySamplingTarget(random_state=0).query(split.pool, y, regressor),
    }
    known, took = query_by_query(split, 100, picks[sampling])
    guesses = forest.fit(split.pool[known], split.labels[known]).predict(split.test)
    return float(np.sqrt(np.mean((guesses - split.test_labels) ** 2))), took


def greedy_forest(split: Split) -> Outcome:
    def pick(known: Any) -> Any:
        has_label = ~np.isnan(known)
        forest = RandomForestRegressor(random_state=split.seed)
        guesses = forest.fit(split.pool[has_label], known[has_label]).predict(split.pool)
        return np.argmax(np.where(has_label, -np.inf, guesses))

    top = round(len(split.labels) / 100)
    known, took = query_by_query(split, 3 * top, pick)
    threshold = np.sort(split.labels)[-top]
    found = split.labels[known]
    tied = min(np.sum(found == threshold), top - np.sum(split.labels > threshold))
    return float(np.sum(found > threshold) + tied) / top, took


def ours(split: Split, queries: int, measure: str, *options: str) -> Outcome:
    """The time is that of a second run, which measures no model on the way."""
    start = ",".join(map(str, split.start))
    line = ["simulate", "pool.csv", f"--start={start}", f"--budget={queries}", *options]
    result = rarefind(*line, "--timings", *(["--test=test.csv"] if "learn" in options else []))
    value = result["metrics"][measure]["mean"]
    if "learn" in options:
        Path("few.csv").write_text("".join(Path("test.csv").read_text().splitlines(True)[:9]))
        result = rarefind(*line, "--timings", "--test=few.csv")
    return (1 - value if measure == "accuracy" else value), result["seconds"]["queries"] / queries


def compare(work: str, outcomes: list[dict[str, Outcome]], timed: str = "") -> Timing:
    means = {name: np.mean([one[name] for one in outcomes], axis=0) for name in outcomes[0]}
    own = means.pop("auto")
    best = min(means, key=lambda name: means[name][0])
    shown = ", ".join(f"{name} {mean[0]:.4g}" for name, mean in means.items())
    print(f"{work}: auto {own[0]:.4g}; {shown}; ratio {own[0] / means[best][0]:.2f}", flush=True)
    return Timing(f"A query, {work}", timed or best, means[timed or best][1], own[1])


def classes(path: Path) -> Timing:
    outcomes = [
        {
            "auto": ours(split, 200, "accuracy", "--goal", "learn"),
            "logistic regression": margin_sampling(split, LogisticRegression()),
            "random forest": margin_sampling(split, RandomForestClassifier(random_state=0)),
        }
        for split in splits(path, has_classes=True)
    ]
    return compare(f"error on {path.name}", outcomes)


def values(path: Path) -> list[Timing]:
    learning, finding = [], []
    for split in splits(path, has_classes=False):
        own = ours(split, 100, "rmse", "--target=label", "--goal", "learn")
        samplings = {name: forest_after(split, name) for name in ("random", "GSx", "GSi")}
        learning.append({"auto": own, **samplings})
        own = ours(split, 3 * round(len(split.labels) / 100), "top_found", "--target=label")
        finding.append({"auto": own, "greedy forest": greedy_forest(split)})
    return [
        compare(f"RMSE on {path.name}", learning, timed="GSi"),
        compare(f"best 1% of {path.name}", finding),
    ]


def timings() -> list[Timing]:
    warnings.simplefilter("ignore")
    rows = []
    with threadpool_limits(1):
        for name in CLASSES:
            if path := data_file(f"classes/{name}.csv.gz"):
                rows.append(classes(path))
        for name in VALUES:
            if path := data_file(f"values/{name}.csv.gz"):
                rows += values(path)
    return rows
