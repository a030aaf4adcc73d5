"""Reading each format, on two threads: 10,000 and 100,000 records, or a tenth of that in xlsx.

Our side is `rarefind inspect`, a whole process that also recognises the columns and groups
duplicates. The peer's is one call, after its imports, which only parses.
"""

import gzip
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import asreview
import numpy as np
import pandas as pd
import polars as pl
import pools
import rispy
from Bio import Medline
from harness import Growth, Timing, alone, best_seconds, grown, rarefind
from scipy.io import arff
from sklearn.datasets import dump_svmlight_file, load_svmlight_file

THREADS = 2
COLUMNS = 117
# What opens a record, the tags of its title, abstract and authors, and what ends it.
TAGS = {
    "MEDLINE": ("PMID- {}", "TI  - ", "AB  - ", "FAU - ", ""),
    "Web of Science": ("PT J", "TI ", "AB ", "AU ", "ER\n"),
    "EndNote": ("%0 Journal Article", "%T ", "%X ", "%A ", ""),
}


def compare(what: str, path: Path, peers: dict[str, Callable[[Any], object]]) -> Iterator[Timing]:
    ours = best_seconds(partial(rarefind, "inspect", path, threads=THREADS))
    for peer, read in peers.items():
        yield Timing(what, peer, best_seconds(partial(read, path), THREADS), ours)
    if not peers:
        yield alone(what, ours)
    path.unlink()


def numbers(folder: Path, rows: int) -> Iterator[Timing]:
    values, labels = pools.shifted(rows, COLUMNS, 0.01)
    values, path = values.astype(float).round(5), folder / "pool"
    frame = pools.as_frame(values, labels)
    table = pl.from_pandas(frame)

    table.write_csv(path)
    yield from compare("Numbers, CSV", path, {"pandas": pd.read_csv, "Polars": pl.read_csv})
    (packed := folder / "pool.csv.gz").write_bytes(gzip.compress(table.write_csv().encode(), 1))
    yield from compare("Numbers, gzipped CSV", packed, {"Polars": pl.read_csv})
    table.write_ndjson(path)
    peers = {"pandas": partial(pd.read_json, lines=True), "Polars": pl.read_ndjson}
    yield from compare("Numbers, JSON Lines", path, peers)
    frame.to_parquet(path)
    peers = {"pandas": pd.read_parquet, "Polars": pl.read_parquet}
    yield from compare("Numbers, Parquet", path, peers)
    frame.head(rows // 10).to_excel(book := folder / "pool.xlsx", index=False)
    yield from compare("Numbers, xlsx", book, {"pandas": pd.read_excel})
    dump_svmlight_file(values, labels, str(path), zero_based=False)
    yield from compare("Numbers, LIBSVM", path, {"scikit-learn": load_svmlight_file})
    heading = "".join(f"@attribute x{column} numeric\n" for column in range(COLUMNS))
    heading = f"@relation pool\n{heading}@attribute label {{0,1}}\n@data\n"
    path.write_text(heading + table.write_csv(include_header=False))
    yield from compare("Numbers, ARFF", path, {"SciPy": arff.loadarff})
    np.save(array := folder / "pool.npy", values.astype(np.float32))
    yield from compare("Numbers, `.npy`", array, {"NumPy": np.load})


def tagged(entries: list[dict[str, Any]], dialect: str) -> str:
    start, title, summary, author, end = TAGS[dialect]

    def record(number: int, entry: dict[str, Any]) -> str:
        lines = [start.format(number), title + entry["title"], summary + entry["abstract"]]
        return "\n".join([*lines, *(author + name for name in entry["authors"]), end])

    return "\n".join(record(*numbered) for numbered in enumerate(entries, 1))


def read_medline(path: Path) -> object:
    with path.open() as file:
        return list(Medline.parse(file))


def literature(folder: Path, rows: int) -> Iterator[Timing]:
    entries = pools.references(rows)
    (path := folder / "search.ris").write_text(rispy.dumps(entries))
    yield from compare("Abstracts, RIS", path, {"rispy": rispy.load})
    path.write_text(tagged(entries, "MEDLINE"))
    yield from compare("Abstracts, MEDLINE", path, {"Biopython": read_medline})
    path.write_text("FN Search\nVR 1.0\n" + tagged(entries, "Web of Science"))
    read = partial(rispy.load, implementation=rispy.WokParser)
    yield from compare("Abstracts, Web of Science", path, {"rispy": read})
    path.write_text(tagged(entries, "EndNote"))
    yield from compare("Abstracts, EndNote", path, {})
    pools.as_table(entries).to_csv(path := folder / "search.csv", index=False)
    peers = {"ASReview": asreview.load_dataset, "pandas": pd.read_csv, "Polars": pl.read_csv}
    yield from compare("Abstracts, CSV", path, peers | {"One read of the file": Path.read_bytes})


def timings() -> Iterator[Growth]:
    with tempfile.TemporaryDirectory() as name:
        for files in numbers, literature:
            yield from grown(files(Path(name), 10_000), files(Path(name), 100_000))
