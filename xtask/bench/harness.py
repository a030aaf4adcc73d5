"""What every benchmark needs: the program, the data and a clock."""

import json
import os
import subprocess
import time
from collections.abc import Callable, Sequence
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
    return json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)


def seconds(work: Callable[[], object], tries: int = 1, threads: int = 1) -> float:
    """The shortest wall time of `work`, with the peers' thread pools limited."""
    times = []
    with threadpool_limits(threads):
        for _ in range(tries):
            start = time.perf_counter()
            work()
            times.append(time.perf_counter() - start)
    return min(times)
