"""Scoring a file of new records with a saved model, beside a pickled scikit-learn pipeline.

Both sides load the model, read a CSV file and write it with its scores. Ours is a new process each
time, and scikit-learn's has made its imports.
"""

import pickle
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import pandas as pd
import pools
from harness import Timing, rarefind, seconds
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.svm import LinearSVC

THREADS = 2
LABELS = 1000
POOL = 100_000
TRIES = 3


def texts(records: pd.DataFrame) -> Any:
    return records["title"] + " " + records["abstract"]


def make_model(folder: Path, pool: pd.DataFrame, *options: str) -> None:
    pool.assign(label=pool["label"][:LABELS].astype(str)).to_csv(folder / "pool.csv", index=False)
    rarefind("init", folder / "project", folder / "pool.csv", *options, threads=THREADS)
    rarefind("model", folder / "project", folder / "model", threads=THREADS)


def our_seconds(folder: Path, source: str) -> float:
    arguments = "predict", folder / source, folder / "new.csv", "--out", folder / "ours.csv"
    return seconds(lambda: rarefind(*arguments, threads=THREADS), TRIES)


def of_text(folder: Path) -> Iterator[Timing]:
    pool = pools.abstracts(POOL)
    make_model(folder, pool)
    vectorizer = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True, min_df=2)
    rows = vectorizer.fit_transform(texts(pool))
    svm = LinearSVC().fit(rows[:LABELS], pool["label"][:LABELS])
    (folder / "pickle").write_bytes(pickle.dumps((vectorizer, svm)))

    def theirs() -> None:
        vectorizer, svm = pickle.loads((folder / "pickle").read_bytes())
        new = pd.read_csv(folder / "new.csv")
        scores = svm.decision_function(vectorizer.transform(texts(new)))
        new.assign(score=scores).to_csv(folder / "theirs.csv", index=False)

    for count in (1000, POOL):
        pool.tail(count).drop(columns="label").to_csv(folder / "new.csv", index=False)
        peer = seconds(theirs, 1, THREADS)
        for source in ("model", "project"):
            work = f"`predict` by a {source} of {POOL:,} abstracts, {count:,} new ones"
            yield Timing(work, "scikit-learn", peer, our_seconds(folder, source))


def of_table(folder: Path) -> Iterator[Timing]:
    pool = pools.as_frame(*pools.shifted(POOL, 20, 0.05))
    make_model(folder, pool[:10_000], "--goal=learn")
    new = pool.drop(columns="label")
    new.to_csv(folder / "new.csv", index=False)
    forest = RandomForestClassifier(n_jobs=THREADS).fit(new[:LABELS], pool["label"][:LABELS])
    (folder / "pickle").write_bytes(pickle.dumps(forest))

    def theirs() -> None:
        new = pd.read_csv(folder / "new.csv")
        scores = pickle.loads((folder / "pickle").read_bytes()).predict_proba(new)[:, 1]
        new.assign(score=scores).to_csv(folder / "theirs.csv", index=False)

    work = f"`predict` by a classifier of a table, {POOL:,} new records"
    peer = seconds(theirs, TRIES, THREADS)
    yield Timing(work, "scikit-learn's random forest", peer, our_seconds(folder, "model"))


def timings() -> Iterator[Timing]:
    for job in (of_text, of_table):
        with tempfile.TemporaryDirectory() as folder:
            yield from job(Path(folder))
