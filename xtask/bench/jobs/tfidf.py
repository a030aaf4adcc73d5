"""Reading abstracts, building TF-IDF rows and querying them, beside pandas and scikit-learn."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pools
from harness import Timing, data_file, rarefind, seconds
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

THREADS = 2


def our_seconds(path: Path, *options: str) -> Any:
    return rarefind("simulate", path, *options, "--timings", threads=THREADS)["seconds"]


def featurising(name: str, path: Path, words: int, tries: int) -> tuple[Timing, Any]:
    """The timing, and scikit-learn's rows."""
    made = []

    def theirs() -> None:
        records = pd.read_csv(path).fillna("")
        vectorizer = TfidfVectorizer(ngram_range=(1, words), sublinear_tf=True, max_df=0.95)
        made.append(vectorizer.fit_transform(records["title"] + " " + records["abstract"]))

    def ours() -> float:
        options = ["--strategy=elas-u4", f"--set=features.words={words}", "--budget=1"]
        taken = our_seconds(path, *options)
        return float(taken["read"] + taken["features"])

    work = f"Reading and TF-IDF of {'words' if words == 1 else 'words and pairs'}, {name}"
    peer = seconds(theirs, tries, THREADS)
    return Timing(work, "pandas and scikit-learn", peer, min(ours() for _ in range(3))), made[0]


def querying(name: str, path: Path, rows: Any, known: int) -> Timing:
    """A refit and a choice. ASReview does that with this call of scikit-learn."""
    labels = pd.read_csv(path, usecols=["label"])["label"].to_numpy()
    counts = {1: known // 20, 0: known - known // 20}
    start = np.concatenate([np.flatnonzero(labels == y)[:count] for y, count in counts.items()])

    def theirs() -> None:
        svm = LinearSVC(C=0.11, class_weight={1: 18.1, 0: 0.0975})
        svm.fit(rows[start], labels[start]).decision_function(rows).argmax()

    options = [f"--start-with={counts[1]},{counts[0]}"]
    cold, more = (our_seconds(path, *options, f"--budget={n}")["queries"] for n in (1, 101))
    work = f"A query of `auto` at {known:,} labels, {name}"
    return Timing(
        work, "scikit-learn, as in ASReview", seconds(theirs, 1, THREADS), (more - cold) / 100
    )


def timings() -> Iterator[Timing]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "pool.csv"
        if packed := data_file("text/cohen-ace-inhibitors.csv.gz"):
            pd.read_csv(packed).to_csv(path, index=False)
            for words in (1, 2):
                yield featurising("cohen-ace-inhibitors, 2544 records", path, words, tries=3)[0]
        pools.write_abstracts(path, thousands=100)
        name = "100,000 generated abstracts"
        timing, rows = featurising(name, path, words=2, tries=1)
        yield timing
        for known in (1000, 10_000, 20_000):
            yield querying(name, path, rows, known)
