"""Runs the benchmarks in `jobs`. Each has a function `timings` that yields the rows of a table."""

import contextlib
import importlib
import multiprocessing
import sys
import tempfile
from itertools import groupby
from pathlib import Path

from harness import Growth, Timing

HEADINGS = {
    Timing: ["Work", "Peer", "Peer's time", "rarefind", "Ratio"],
    Growth: ["Work", "Peer", "Small", "Ratio", "Large", "Ratio", "Growth"],
}


def duration(seconds: float) -> str:
    for unit, scale in (("s", 1.0), ("ms", 1e-3)):
        if seconds >= scale * 0.9995:
            return f"{seconds / scale:.3g} {unit}"
    return f"{seconds / 1e-6:.3g} µs"


def times(ratio: float) -> str:
    return f"{ratio:.{2 if ratio < 1.5 else 1 if ratio < 10 else 0}f}x"


def cells(row: Timing | Growth) -> list[str]:
    if isinstance(row, Timing):
        theirs, ours = row.peer_seconds, row.our_seconds
        return [row.work, row.peer, duration(theirs), duration(ours), times(theirs / ours)]
    small, large = row.our_seconds
    ratios = [
        times(theirs / ours) for theirs, ours in zip(row.peer_seconds, (small, large), strict=False)
    ]
    first, second = ratios or ["", ""]
    return [
        row.work,
        row.peer,
        duration(small),
        first,
        duration(large),
        second,
        times(large / small),
    ]


def print_row(cells: list[str]) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def run(name: str) -> None:
    # The peers leave caches in the working directory.
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        for kind, rows in groupby(importlib.import_module(f"jobs.{name}").timings(), type):
            print(f"\n{name}\n")
            print_row(HEADINGS[kind])
            print_row(["---", "---"] + ["--:"] * (len(HEADINGS[kind]) - 2))
            for row in rows:
                print_row(cells(row))


def main(names: list[str]) -> None:
    known = sorted(path.stem for path in (Path(__file__).parent / "jobs").glob("*.py"))
    if unknown := set(names) - set(known):
        sys.exit(f"no benchmark is named {', '.join(unknown)}; the choices are {', '.join(known)}")
    for name in names or known:
        # Thread pools and the allocator's state would carry over from one job to the next.
        job = multiprocessing.get_context("spawn").Process(target=run, args=[name])
        job.start()
        job.join()
        if job.exitcode:
            sys.exit(f"the benchmark {name} failed")


if __name__ == "__main__":
    main(sys.argv[1:])
