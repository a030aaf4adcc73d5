"""Grouping the duplicates of gold standards, beside BibDedupe: the time, and then the errors.

Each side reads the same CSV file on one thread. Ours is the whole of `rarefind inspect`.
"""

import contextlib
import io
import os
from collections.abc import Hashable, Iterator, Sequence
from pathlib import Path

import pandas as pd
from bib_dedupe.bib_dedupe import block, cluster, match, prep
from harness import Timing, best_seconds, data_file, rarefind, seconds

SETS = os.environ.get("RAREFIND_GOLD_STANDARDS", "haematology respiratory digital-work").split()


def read(path: Path) -> pd.DataFrame:
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def their_groups(path: Path) -> list[int]:
    records = read(path)
    records["ID"] = records.index.astype(str)
    records["ENTRYTYPE"] = "article"
    with contextlib.redirect_stdout(io.StringIO()):
        found = cluster(match(block(prep(records, cpu=1), cpu=1), cpu=1))
    groups = list(range(len(records)))
    for members in found:
        for member in members:
            groups[int(member)] = int(members[0])
    return groups


def our_groups(path: Path) -> tuple[list[int], list[list[int]]]:
    """The group of each record, and the doubtful pairs."""
    project, export = path.with_suffix(".rarefind"), path.with_suffix(".out.csv")
    rarefind("init", project, path)
    rarefind("export", project, export)
    groups = [int(shown or row) for row, shown in enumerate(read(export)["duplicate_of_row"])]
    return groups, [pair["rows"] for pair in rarefind("duplicates", project)["pairs"]]


def errors(works: Sequence[Hashable], groups: Sequence[int]) -> str:
    """The share of duplicates found, and how many works are in a group with another."""
    pieces = len(set(zip(works, groups, strict=True)))
    found = (len(works) - pieces) / (len(works) - len(set(works)))
    return f"{found:.1%}, {pieces - len(set(groups))}"


def measure(name: str, gold: pd.DataFrame) -> tuple[Timing, str]:
    """The timing, and a row of the table of errors."""
    path, works = Path(f"{name}.csv"), list(gold["work"])
    gold.drop(columns="work").to_csv(path, index=False)
    theirs: list[int] = []
    peer_seconds = seconds(lambda: theirs.extend(their_groups(path)))
    our_seconds = best_seconds(lambda: rarefind("inspect", path))
    ours, doubtful = our_groups(path)
    right = sum(works[row] == works[other] for row, other in doubtful)
    cells = [name, errors(works, ours), f"{len(doubtful)}, {right}", errors(works, theirs)]
    timing = Timing(f"{name}, {len(works):,} records", "BibDedupe", peer_seconds, our_seconds)
    return timing, f"| {' | '.join(cells)} |"


def timings() -> Iterator[Timing]:
    rows = []
    for name in SETS:
        if source := data_file(f"duplicates/{name}.csv.gz"):
            timing, row = measure(name, read(source))
            rows.append(row)
            yield timing
    print("\n| Set | rarefind: found, lost | Doubtful, of one work | BibDedupe: found, lost |")
    print("| --- | --: | --: | --: |", *rows, sep="\n")
