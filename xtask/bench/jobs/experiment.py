"""The commands on experiments, with 100 and with 1000 repeats of four strategies, on two threads.

Running a finished experiment again only reads its runs and writes its report. The peer for that
has the queries in memory, and draws one figure of mean recall with neither tests nor a page. The
commands that read no data stand beside a program that does nothing.
"""

import io
import os
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pools
from harness import Growth, Timing, alone, best_seconds, grown, rarefind, seconds
from matplotlib.figure import Figure

STRATEGIES = ["random", "greedy", "ucb", "rtg"]
BUDGET = 100

run = partial(rarefind, threads=2)


def plot(labels: Any, queries: Any) -> None:
    axes = Figure().subplots()
    for name, runs in zip(STRATEGIES, queries, strict=True):
        recall = labels[runs].cumsum(axis=1) / labels.sum()
        mean, error = recall.mean(axis=0), recall.std(axis=0) / np.sqrt(len(runs))
        axes.plot(mean, label=name)
        axes.fill_between(range(BUDGET), mean - error, mean + error)
    axes.legend().figure.savefig(io.BytesIO(), format="svg")


def experiment(repeats: int) -> Iterator[Timing]:
    values, labels = pools.shifted(1000, 50, 0.05)
    with tempfile.TemporaryDirectory() as name:
        pool, config, out = (Path(name, file) for file in ("pool.csv", "trial.toml", "results"))
        pools.as_frame(values, labels).to_csv(pool, index=False)
        tables = "".join(f"[strategy.{it}]\nbase = '{it}'\n" for it in STRATEGIES)
        config.write_text(
            f"budget = {BUDGET}\nrepeats = {repeats}\n[[dataset]]\npath = 'pool.csv'\n{tables}"
        )
        options = [f"--budget={BUDGET}", f"--repeats={repeats}"]
        queries: list[Any] = []

        def simulate() -> None:
            for strategy in STRATEGIES:
                runs = run("simulate", pool, "--strategy", strategy, *options)["runs"]
                queries.append([it["queries"] for it in runs])

        yield alone("`simulate`, which keeps nothing", seconds(simulate))
        again = partial(run, "run", config, "--out", out)
        yield alone("`run`, with its folder and report", seconds(again))
        theirs = best_seconds(partial(plot, labels, queries))
        yield Timing("The report", "Matplotlib, one figure", theirs, best_seconds(again))
        yield alone("`verify`", seconds(partial(run, "verify", out)))


def starting(*command: object) -> float:
    words = list(map(str, command))
    return seconds(partial(subprocess.run, words, check=True, capture_output=True), tries=20)


def timings() -> Iterator[Growth | Timing]:
    yield from grown(experiment(100), experiment(1000))
    program, nothing = os.environ["RAREFIND_BIN"], starting("true")
    with tempfile.TemporaryDirectory() as folder:
        for command in ["--version"], ["list"], ["completions", "bash"], ["man", folder]:
            yield Timing(f"`{command[0]}`", "`true`", nothing, starting(program, *command))
