"""Joins public tables, reviews and screens into mixed pools, and measures `auto` on them.

Usage: mixed_pools.py DATA [find|learn|molecules]…, where DATA holds the folders `tabular`, `text`
and `molecules`. It needs pandas, and `rarefind` on the path or in RAREFIND_BIN. A mixed pool and
its parts have the same rows in the same order, so their runs start from the same labels.
"""

import gzip
import json
import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd

# The first four pairs of a table and a review were used to choose the settings.
PAIRS = [
    ("wilt", "kitchenham-2010"),
    ("mammography", "cohen-calcium-channel-blockers"),
    ("yeast-me2", "cohen-adhd"),
    ("bank-campaign", "bannach-brown-2019"),
    ("annthyroid", "se-games"),
    ("pendigits", "clef-cd009185"),
    ("wine-quality-low", "clef-cd011134"),
    ("waveform", "van-der-waal-2022"),
]
POSITIVES, NEGATIVES = 80, 1520
COMMENTED = 0.02


@dataclass(frozen=True)
class Trial:
    """A file of `joins`, those of its parts that carry signal, and how a search is judged."""

    mixed: str
    parts: list[str]
    measure: str
    options: str


TRIALS = [
    Trial("table-comment", ["table"], "recall", "--budget 100 --repeats 60"),
    Trial("table-prose", ["table"], "recall", "--budget 100 --repeats 60"),
    Trial("review-numbers", ["review"], "recall", "--budget 10% --repeats 30"),
    Trial("review-numbers", ["review"], "loss", "--repeats 6"),
    Trial("both", ["both-table", "both-review"], "recall", "--budget 60 --repeats 30"),
]
LEARNING = "--goal learn --budget 100 --repeats 20"


def drawn(pool: pd.DataFrame, labels: pd.Series, rng: np.random.Generator) -> pd.DataFrame:
    """A different record of `pool` for each of `labels`, with that label, without the column."""
    rows = np.zeros(len(labels), int)
    for label in (0, 1):
        wanted = (labels == label).to_numpy()
        rows[wanted] = rng.choice(np.flatnonzero(pool.label == label), wanted.sum(), replace=False)
    return pool.iloc[rows].drop(columns="label").reset_index(drop=True)


def unrelated(pool: pd.DataFrame, count: int, rng: np.random.Generator) -> pd.DataFrame:
    """Records of `pool` whatever their labels."""
    rows = rng.choice(len(pool), count, replace=count > len(pool))
    return pool.iloc[rows].drop(columns="label").reset_index(drop=True)


def shuffled_labels(pools: list[pd.DataFrame], rng: np.random.Generator) -> pd.Series:
    """As many labels of each class as every pool can supply, up to the limits."""
    counts = [
        min(most, *((pool.label == label).sum() for pool in pools))
        for label, most in enumerate([NEGATIVES, POSITIVES])
    ]
    return pd.Series(rng.permutation(np.repeat([0, 1], counts)), name="label")


def joins(table: pd.DataFrame, review: pd.DataFrame) -> dict[str, list[pd.DataFrame | pd.Series]]:
    """The columns of each file that is made of a table and a review."""
    rng = np.random.default_rng(0)
    labels = shuffled_labels([table], rng)
    numbers = drawn(table, labels, rng)
    prose = unrelated(review, len(labels), rng)
    comment = prose.title.where(rng.random(len(labels)) < COMMENTED).rename("comment")
    shared = shuffled_labels([table, review], rng)
    both = [drawn(table, shared, rng), drawn(review, shared, rng)]
    return {
        "table": [numbers, labels],
        "table-comment": [numbers, comment, labels],
        "table-prose": [numbers, prose.abstract.rename("description"), labels],
        "review": [review],
        "review-numbers": [unrelated(table, len(review), rng), review],
        "both-table": [both[0], shared],
        "both-review": [both[1], shared],
        "both": [*both, shared],
    }


def fingerprints(path: Path) -> np.ndarray:
    """The rows of a LIBSVM file of 2048 bits, packed."""
    with gzip.open(path, "rt") as file:
        lines = file.readlines()
    bits = np.zeros((len(lines), 2048), bool)
    for row, line in zip(bits, lines, strict=True):
        row[[int(cell.split(":")[0]) - 1 for cell in line.split()[1:]]] = True
    return np.packbits(bits, axis=1)


@cache
def simulate(file: Path, measure: str, options: str, vectors: Path | None = None) -> float:
    command = [os.environ.get("RAREFIND_BIN", "rarefind"), "simulate", str(file), "--json"]
    command += ["--seed", "1", *options.split(), *(["--vectors", str(vectors)] if vectors else [])]
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout
    return float(json.loads(printed)["metrics"][measure]["mean"])


def write_joins(data: Path, out: Path) -> None:
    for table_name, review_name in PAIRS:
        table = pd.read_csv(data / f"tabular/{table_name}.csv.gz")
        review = pd.read_csv(data / f"text/{review_name}.csv.gz")[["title", "abstract", "label"]]
        for name, columns in joins(table, review).items():
            pd.concat(columns, axis=1).to_csv(out / f"{table_name}-{name}.csv", index=False)


def compare(folder: Path, trial: Trial) -> None:
    """Prints the measure of each mixed pool beside that of its better part, and the means."""

    def of(pair: str, name: str) -> float:
        return simulate(folder / f"{pair}-{name}.csv", trial.measure, trial.options)

    names = [table_name for table_name, _ in PAIRS]
    results = pd.DataFrame(index=names)
    results["alone"] = [max(of(pair, part) for part in trial.parts) for pair in names]
    results["mixed"] = [of(pair, trial.mixed) for pair in names]
    halves = results.groupby(np.repeat(["chosen on", "confirmed on"], len(PAIRS) // 2)).mean()
    results = pd.concat([results, halves])
    results["ratio"] = results.mixed / results.alone
    print(f"\n{trial.mixed}: {trial.measure}\n{results.round(3)}", flush=True)


def compare_screens(data: Path, folder: Path) -> None:
    for screen in ("hiv", "muv-846"):
        vectors, labels = folder / f"{screen}.npy", folder / f"{screen}.csv"
        smiles = data / f"molecules/{screen}.smiles.csv.gz"
        np.save(vectors, fingerprints(data / f"molecules/{screen}.libsvm.gz"))
        pd.read_csv(smiles).label.to_csv(labels, index=False)
        options = "--budget 1000 --repeats 6 --uint8 bits"
        alone, mixed = (simulate(file, "found", options, vectors) for file in (labels, smiles))
        print(f"\n{screen}: {alone} actives, and {mixed} with SMILES", flush=True)


def main(data: Path, wanted: list[str]) -> None:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_joins(data, folder)
        for trial in TRIALS:
            if "find" in wanted:
                compare(folder, trial)
            if "learn" in wanted and trial.measure == "recall":
                compare(folder, Trial(trial.mixed, trial.parts, "mcc", LEARNING))
        if "molecules" in wanted:
            compare_screens(data, folder)


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or ["find", "learn", "molecules"])
