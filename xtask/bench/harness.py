"""What every benchmark needs: the program, the data and a clock."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from threadpoolctl import threadpool_limits


@dataclass(frozen=True)
class Timing:
    """One piece of work, as each side did it in the same run."""

    work: str
    peer: str
    peer_seconds: float
    our_seconds: float


@dataclass(frozen=True)
class Growth:
    """One piece of work on a small input and on a large one. Some work has no peer."""

    work: str
    our_seconds: Sequence[float]
    peer: str = ""
    peer_seconds: Sequence[float] = ()


def data_file(name: str) -> Path | None:
    """A public data set, such as `paper/splice.libsvm.gz`, if the user has it."""
    path = Path(os.environ["RAREFIND_DATA"]) / name
    if not path.exists():
        print(f"left out: there is no {path}")
        return None
    return path


def rarefind(*arguments: object, threads: int = 1) -> Any:
    """Runs one command and returns its JSON."""
    command = [os.environ["RAREFIND_BIN"], *map(str, arguments), "--json", f"--threads={threads}"]
    done = subprocess.run(command, check=False, capture_output=True)
    if done.returncode:
        raise RuntimeError(done.stderr.decode())
    return json.loads(done.stdout)


def seconds(work: Callable[[], object], tries: int = 1, threads: int = 1) -> float:
    """The shortest wall time of `work`, with the peers' thread pools limited."""
    times = []
    with threadpool_limits(threads):
        for _ in range(tries):
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
    return min(times)


def best_seconds(work: Callable[[], object], threads: int = 1) -> float:
    """The same, with more tries for short work, which a library's first use may have slowed."""
    first = seconds(work, 1, threads)
    return min(first, seconds(work, 4, threads)) if first < 1 else first


def grown(small: Iterable[Timing], large: Iterable[Timing]) -> Iterator[Growth]:
    """Pairs the timings of the same work on two inputs."""
    for first, second in zip(list(small), large, strict=True):
        theirs = (first.peer_seconds, second.peer_seconds) if first.peer else ()
        yield Growth(first.work, (first.our_seconds, second.our_seconds), first.peer, theirs)


def alone(work: str, our_seconds: float) -> Timing:
    """Work that no peer does, for `grown` to pair."""
    return Timing(work, "", 0.0, our_seconds)
