"""The scorers for learning beside scikit-activeml's, on splice. Times are for one query.

Both sides refit, choose a row and then classify the whole pool, as a learning curve needs. The
peer is timed on a few steps spread over our run, with the labels that it had then.
"""

import warnings
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from harness import Timing, data_file, rarefind, seconds
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import CoreSet, QueryByCommittee, TypiClust, UncertaintySampling
from sklearn.datasets import load_svmlight_file
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.preprocessing import minmax_scale
from sklearn.svm import SVC

STEPS, REPEATS, TIMED_STEPS = 300, 3, 12
C, GAMMA = 1.0, 0.01
FIXED_SVM = f"{{ use = 'rbf-svm', c = {C}, gamma = {GAMMA} }}"

Ask = Callable[[Any, Any], object]
"""Chooses a row, given the labels so far and a classifier that is fitted to them."""


class MarginSVC(SVC):
    """Takes probabilities from the margin as we do, which spares the peer five more fits."""

    def predict_proba(self, X: Any) -> Any:  # The peer passes it by this name.
        positive = 1 / (1 + np.exp(-2 * self.decision_function(X)))
        return np.column_stack([1 - positive, positive])


def compare(
    work: str, path: Path, rows: Any, labels: Any, ours: tuple[str, str], learner: Any, ask: Ask
) -> Timing:
    options = ["--strategy", ours[0], "--set", f"learner={ours[1]}", "--holdout", 0, "--timings"]
    options += ["--goal", "learn", "--budget", STEPS, "--repeats", REPEATS]
    result = rarefind("simulate", path, *options)
    order = result["runs"][0]["start"] + result["runs"][0]["queries"]
    counts = np.linspace(len(order) - STEPS, len(order), TIMED_STEPS).astype(int)

    def steps() -> None:
        for count in counts:
            known = np.full(len(rows), np.nan)
            known[order[:count]] = labels[order[:count]]
            fitted = SklearnClassifier(learner, classes=[0, 1], random_state=0).fit(rows, known)
            ask(known, fitted)
            fitted.predict_proba(rows)

    each = result["seconds"]["queries"] / (STEPS * REPEATS)
    return Timing(f"{work}, splice", "scikit-activeml", seconds(steps, 2) / TIMED_STEPS, each)


def timings() -> Iterator[Timing]:
    if not (path := data_file("paper/splice.libsvm.gz")):
        return
    warnings.filterwarnings("ignore", "Using the fractional value max_samples")
    sparse, signs = load_svmlight_file(path)
    rows, labels = minmax_scale(sparse.toarray(), (-1, 1)), (signs > 0).astype(float)
    density = rbf_kernel(rows).mean(axis=1)
    svm = MarginSVC(C=C, gamma=GAMMA, class_weight="balanced")

    def uncertain(known: Any, fitted: Any, weights: Any = None) -> object:
        scorer = UncertaintySampling(random_state=0)
        return scorer.query(rows, known, fitted, fit_clf=False, utility_weight=weights)

    def committee(known: Any, _: Any) -> object:
        bag = BaggingClassifier(svm, 10, max_samples=0.632, bootstrap=False, random_state=0)
        ensemble = SklearnClassifier(bag, classes=[0, 1], random_state=0)
        return QueryByCommittee(random_state=0).query(rows, known, ensemble)

    scorers: dict[str, Ask] = {
        "uncertainty": uncertain,
        "committee": committee,
        "density-weighted": lambda known, fitted: uncertain(known, fitted, density),
        "core-set": lambda known, _: CoreSet(random_state=0).query(rows, known),
        "typiclust": lambda known, _: TypiClust(random_state=0, k=20).query(rows, known),
    }
    for name, ask in scorers.items():
        work = f"A query of `{name}` with a fixed RBF SVM"
        yield compare(work, path, rows, labels, (name, FIXED_SVM), svm, ask)
    others = {
        "`logistic`": ("logistic", LogisticRegression()),
        "`logistic` by `newton`": ("{ use = 'logistic', solver = 'newton' }", LogisticRegression()),
        "`random-forest`": ("random-forest", RandomForestClassifier()),
    }
    for name, (ours, learner) in others.items():
        work = f"An `uncertainty` query with {name}"
        yield compare(work, path, rows, labels, ("uncertainty", ours), learner, uncertain)
