"""Writing 10,000 and 100,000 abstracts in each format, on two threads.

Our side is `rarefind export`, a whole process that also reads the project, ranks its records and
waits for the disk. The peers write from memory and do not wait. "One copy" reads the finished CSV
file, writes it again and waits for the disk.
"""

import os
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import polars as pl
import pools
import rispy
from harness import Growth, Timing, best_seconds, grown, rarefind

THREADS = 2


def copy(source: Path, path: Path) -> None:
    with path.open("wb") as file:
        file.write(source.read_bytes())
        file.flush()
        os.fsync(file.fileno())


def afresh(write: Callable[[Path], object], path: Path) -> None:
    path.unlink(missing_ok=True)
    write(path)


def exports(rows: int) -> Iterator[Timing]:
    entries = pools.references(rows)
    frame = pools.as_table(entries)
    table = pl.from_pandas(frame)
    with tempfile.TemporaryDirectory() as name:
        source, project = Path(name, "search.csv"), Path(name, "review")
        table.write_csv(source)
        rarefind("init", project, source, "--strategy=random", threads=THREADS)
        writers: dict[str, dict[str, Callable[[Path], object]]] = {
            "csv": {
                "pandas": partial(frame.to_csv, index=False),
                "Polars": table.write_csv,
                "One copy": partial(copy, source),
            },
            "parquet": {
                "pandas": frame.to_parquet,
                "Polars": partial(table.write_parquet, compression="snappy"),
            },
            "xlsx": {"pandas": partial(frame.to_excel, index=False)},
            "ris": {"rispy": lambda path: path.write_text(rispy.dumps(entries))},
        }
        export = partial(rarefind, "export", project, threads=THREADS)
        for ending, peers in writers.items():
            out = Path(name, f"out.{ending}")
            ours = best_seconds(partial(afresh, export, out))
            for peer, write in peers.items():
                theirs = best_seconds(partial(afresh, write, out), THREADS)
                yield Timing(f"`export` as `.{ending}`", peer, theirs, ours)


def timings() -> Iterator[Growth]:
    yield from grown(exports(10_000), exports(100_000))
