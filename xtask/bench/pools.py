"""Generated pools, which no strategy's settings were tuned on."""

import random
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd


def shifted(rows: int, columns: int, share: float) -> tuple[Any, Any]:
    """Normal columns, and labels whose positives lie 3 deviations away. The first two rows are a
    positive and a negative."""
    dice = np.random.default_rng(1)
    labels = dice.random(rows) < share
    labels[:2] = True, False
    values = dice.standard_normal((rows, columns), np.float32)
    values[labels] += 3 / np.sqrt(columns)
    return values, labels


def as_frame(values: Any, labels: Any) -> pd.DataFrame:
    return pd.DataFrame(values).add_prefix("x").assign(label=labels.astype(int))


def spreadsheet(rows: int) -> pd.DataFrame:
    """Twenty numbers, four categories and a date."""
    values, labels = shifted(rows, 20, 0.05)
    dice = np.random.default_rng(2)
    kinds = {f"c{n}": dice.choice([f"k{k}" for k in range(n)], rows) for n in (3, 8, 20, 40)}
    day = pd.Timestamp("2020-01-01") + pd.to_timedelta(dice.integers(0, 1500, rows), "D")
    return as_frame(values.astype(float).round(4), labels).assign(**kinds, day=day)


def write_abstracts(path: Path, thousands: int) -> None:
    """Titles of 12 words and abstracts of 200, drawn from 200,000 made-up words by Zipf's law.

    Every twelfth word is from one of 100 subjects, and the subject sets the chance of a positive.
    """
    dice = np.random.default_rng(1)
    ranks = np.arange(1, 200_001)
    letters = dice.integers(ord("a"), ord("z") + 1, (len(ranks), 12), dtype=np.uint8)
    letters[np.arange(12) >= 2 + (np.log(ranks) * 0.8).astype(int)[:, None]] = 0
    letters[:, -1] = ord(" ")
    shares = np.cumsum(ranks**-1.1)
    urn = np.searchsorted(shares, np.linspace(0, shares[-1], 1 << 23, endpoint=False))
    subjects = dice.integers(300, 20_000, (100, 200))
    with path.open("wb") as file:
        file.write(b"title,abstract,label\n")
        for _ in range(thousands):
            words = dice.choice(urn, (1000, 212))
            subject = dice.integers(0, 100, (1000, 1))
            words[:, ::12] = subjects[subject, dice.integers(0, 200, (1000, 18))]
            is_positive = dice.random((1000, 1)) < 0.7 / (1 + subject) ** 1.2
            text = letters[words]
            text[:, [11, -1], -1] = ord(",")
            ends = np.where(is_positive, list(b"1\n"), list(b"0\n")).astype(np.uint8)
            lines = np.hstack([text.reshape(1000, -1), ends])
            file.write(lines[lines != 0].tobytes())


def abstracts(rows: int) -> pd.DataFrame:
    """What `write_abstracts` writes, starting with a positive and a negative."""
    with tempfile.TemporaryDirectory() as folder:
        write_abstracts(path := Path(folder, "pool.csv"), rows // 1000)
        pool = pd.read_csv(path)
    first = [pool["label"].idxmax(), pool["label"].idxmin()]
    return pd.concat([pool.loc[first], pool.drop(first)], ignore_index=True)


def references(count: int) -> list[dict[str, Any]]:
    """Publications with the fields of a database's export, as rispy names them."""
    dice = random.Random(1)
    letters = "abcdefghilmnoprstu"
    words = ["".join(dice.choices(letters, k=dice.randint(2, 11))) for _ in range(9000)]
    return [
        {
            "type_of_reference": "JOUR",
            "title": " ".join(dice.choices(words, k=12)),
            "abstract": " ".join(dice.choices(words, k=200)),
            "authors": [f"{name.title()}, A." for name in dice.choices(words, k=5)],
            "keywords": dice.choices(words, k=10),
            "year": str(dice.randint(1990, 2025)),
            "doi": f"10.5555/{number}",
        }
        for number in range(count)
    ]


def as_table(entries: list[dict[str, Any]]) -> pd.DataFrame:
    """References with their lists joined."""
    frame = pd.DataFrame(entries)
    return frame.assign(**{name: frame[name].str.join("; ") for name in ("authors", "keywords")})
