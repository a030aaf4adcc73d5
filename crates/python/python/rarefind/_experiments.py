"""`simulate` and `run`."""

import pathlib
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from . import _labels, _native, _strategies, _tables
from ._loop import row_numbers
from ._native import Error
from ._results import Results
from ._strategies import Learner, Scorer, Strategy
from ._wire import Path, count, encode, report

if TYPE_CHECKING:
    from distributed import Client


def simulate(
    data: Any,
    labels: Any = None,
    *,
    goal: Literal["find", "learn"] = "find",
    strategy: Strategy | Sequence[Strategy] = "auto",
    learner: Learner | None = None,
    scorer: Scorer | None = None,
    settings: Mapping[str, Any] | None = None,
    budget: int | str | None = None,
    repeats: int = 1,
    seed: int = 0,
    batch: int = 1,
    start: Iterable[int] | None = None,
    start_with: tuple[int, int] | None = None,
    sample: tuple[int, int] | None = None,
    test: Any = None,
    holdout: float | None = None,
    stop: str | Mapping[str, Any] | None = None,
    describe: str | None = None,
    vectors: Any = None,
    embed: str | None = None,
    read: Mapping[str, Any] | None = None,
    threads: int | None = None,
) -> Results:
    """Tries strategies on labelled data, with its labels as the expert.

    The parameters that are not listed here are those of `Searcher`.

    Parameters
    ----------
    labels
        A label for each row, or the name of their column. A usual name is recognised.
    strategy
        One strategy, or a list to compare. A dictionary may have a `name`.
    budget
        The most queries, as 100, "10%" of the pool or "2P" for twice its positives. By default
        `find` goes on until it has every positive, and `learn` makes 100.
    repeats
        The number of runs, each with its own sample and starting rows.
    batch
        The number of rows asked for between two fits.
    start
        The rows whose labels are known at first.
    start_with
        So many positives and negatives to start from: (1, 1) for `find` and (5, 5) for `learn`.
    sample
        So many positives and negatives to search, in place of the whole pool.
    test
        Where the classifier is measured: `(data, labels)`, or a frame or a file with its labels.
    holdout
        Without `test`, the share that `learn` holds out to measure on: 0.3 by default.
    stop
        A stopper that ends each run.
    threads
        All cores by default. It never changes a result.
    """
    reader, learner = _strategies.split_pipeline(learner)
    several: Any = strategy if isinstance(strategy, list | tuple) else [strategy]
    recipes = [_strategies.recipe(one, goal, settings, learner, scorer) for one in several]
    names = [recipe.name for recipe in recipes]
    if not names or len(set(names)) < len(names):
        raise Error(f"the strategies need a `name` each, but have {names}")
    hooks = [hook for recipe in recipes for hook in recipe.hooks]
    if sample is not None and any(hook.kind == "scorer" for hook in hooks):
        raise Error("`sample` numbers the rows anew, and so cannot go with a Python scorer")
    if start is not None and start_with is not None:
        raise Error("give either `start` or `start_with`")

    paths = _tables.files(data)
    test_rows = 0
    if test is not None:
        data, labels, test_rows = _with_test(data, labels, test)
    if reader is not None:
        data, labels = _strategies.transformed(reader, data, labels, test_rows)
    if isinstance(labels, str):
        read, labels = {**(read or {}), "label": labels}, None
    codes = None if labels is None else _labels.codes(labels)
    scaled = any(recipe.asks_for_scale() for recipe in recipes)
    table = _tables.table(data, vectors=vectors, read=read, scaled=scaled, labels=codes)
    if paths:
        test_rows = sum(table.file_rows[len(paths) :])
    for recipe in recipes:
        recipe.bind(len(table))

    protocol: dict[str, Any] = {"goal": goal, "budget": budget, "repeats": repeats, "seed": seed}
    protocol |= {
        "batch": batch,
        "sample": _counts("sample", sample),
        "holdout": holdout,
        "stop": stop,
    }
    protocol["start"] = _counts("start_with", start_with) if start is None else row_numbers(start)
    options = {
        "name": pathlib.Path(paths[0]).name.partition(".")[0] if paths else "data",
        "protocol": protocol,
        "strategies": [recipe.plain() for recipe in recipes],
        "test_rows": test_rows,
        "describe": describe,
        "embed": embed,
    }
    codes = _tables.own_labels(table) if codes is None else codes
    results = _native.simulate(table, codes, encode(options), _threads(threads))
    report(results.notes)
    if failures := results.failures():
        raise next((hook.error for hook in hooks if hook.error), Error(failures[0]))
    return Results(results)


def _with_test(data: Any, labels: Any, test: Any) -> tuple[Any, Any, int]:
    """The pool and then the test data. The rows of a file are counted when it is read."""
    if isinstance(labels, str | None) == isinstance(test, tuple):
        raise Error("`test` is `(data, labels)` if `labels` is an array, and else the data alone")
    if isinstance(test, tuple):
        test, more = test[0], _labels.codes(test[1])
        _tables.check_length(more, _rows(test))
        labels = _labels.floats(np.concatenate([_labels.codes(labels), more]))
    return _tables.joined(data, test), labels, 0 if _tables.files(test) else _rows(test)


def _rows(data: Any) -> int:
    return int(data.shape[0]) if hasattr(data, "shape") else len(data)


def _counts(name: str, pair: tuple[int, int] | None) -> dict[str, int] | None:
    if pair is None:
        return None
    if np.shape(pair) != (2,):
        raise Error(f"`{name}` is a pair (positives, negatives), not {pair!r}")
    return {"positives": count(name, pair[0]), "negatives": count(name, pair[1])}


def _threads(threads: int | None) -> int:
    return 0 if threads in (None, -1) else min(count("threads", threads or 0, 1), 1024)


def run(
    config: Path,
    out: Path | None = None,
    *,
    data_dir: Path | None = None,
    settings: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    scheduler: "str | Client | None" = None,
    threads: int | None = None,
) -> Results:
    """Runs an experiment file: data sets × strategies × repeats.

    Parameters
    ----------
    out
        The folder for every query, the summary and a report. The same call resumes it. Without
        it, nothing is written.
    data_dir
        The folder of the data files, if not the config's own.
    settings
        Overrides at dotted keys, such as `{"repeats": 10}`.
    overwrite
        Starts afresh, even if `out` holds other results.
    scheduler
        A Dask client or a scheduler's address, whose workers make the runs. It needs `out`.
    threads
        All cores by default. It never changes a result.
    """
    options = {"config": config, "out": out, "overwrite": overwrite, "data_dir": data_dir}
    encoded = encode(options | {"settings": settings or {}})
    if scheduler is None:
        results = _native.run(encoded, None, _threads(threads))
    elif out is None:
        raise Error("a run on a cluster needs `out`, the folder that collects its results")
    else:
        from ._dask import Workers

        with Workers(scheduler) as workers:
            results = _native.run(encoded, workers, _threads(threads))
    report(results.notes)
    report(f"failed: {failure}" for failure in results.failures())
    return Results(results)
