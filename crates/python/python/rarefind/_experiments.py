"""`simulate`: strategies on labelled data."""

import pathlib
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal

import numpy as np

from . import _labels, _native, _strategies, _tables
from ._labelling import Labelling
from ._loop import row_numbers
from ._native import Error
from ._results import Results
from ._strategies import Learner, Recipe, Scorer, Strategy
from ._targets import Classes
from ._wire import count, encode, report, thread_count
from ._wording import reworded


def simulate(
    data: Any,
    labels: Any = None,
    *,
    goal: Literal["find", "learn"] = "find",
    classes: Iterable[Any] | None = None,
    positive: Any = None,
    target: Any = None,
    lower_is_better: bool = False,
    top: int | str | None = None,
    strategy: Strategy | Sequence[Strategy] = "auto",
    learner: Learner | None = None,
    scorer: Scorer | None = None,
    settings: Mapping[str, Any] | None = None,
    budget: int | str | None = None,
    repeats: int = 1,
    seed: int = 0,
    batch: int | str = 1,
    start: Iterable[int] | Mapping[str, Any] | Literal["none"] | None = None,
    start_with: tuple[int, int] | int | str | None = None,
    sample: tuple[int, int] | None = None,
    test: Any = None,
    holdout: float | None = None,
    stop: str | Mapping[str, Any] | None = None,
    describe: str | None = None,
    vectors: Any = None,
    embed: str | None = None,
    group_duplicates: bool = False,
    read: Mapping[str, Any] | None = None,
    threads: int | None = None,
) -> Results:
    """Tries strategies on labelled data, with its labels as the expert.

    The parameters that are not listed here are those of `Searcher`.

    Parameters
    ----------
    labels
        A label for each row, or the name of their column. A usual name is recognised.
    target
        In place of `labels`, a number for each row, or the name of their column.
    top
        How many of the best numbers `find` seeks, as 100 or "1%", which is the default.
    strategy
        One strategy, or a list to compare. A dictionary may have a `name`. A scorer or a learner
        alone is a strategy too.
    learner
        For every strategy, with the same features. "auto" is the model of that strategy.
    budget
        The most queries, as 100, "10%" of the pool or "2P" for twice its positives. By default
        `find` goes on until it has every positive, and `learn` makes 100.
    repeats
        The number of runs, each with its own sample and starting rows.
    batch
        The number of rows asked for between two fits, as 10 or "1%".
    start
        The rows whose labels are known at first, or `{"each": 2}` of every class.
    start_with
        So many positives and negatives to start from: (1, 1) for `find` and (5, 5) for `learn`.
        Or so many rows at random, as 20 or "1%".
    sample
        So many positives and negatives to search, in place of the whole pool.
    test
        Where the model is measured: `(data, labels)`, or a frame or a file with its labels.
    holdout
        Without `test`, the share that `learn` holds out to measure on: 0.3 by default.
    stop
        A stopper that ends each run.
    group_duplicates
        Asks about each group of duplicate records once. It is for files.
    threads
        All cores by default. It never changes a result.
    """
    reader, learner = _strategies.split_pipeline(learner)
    several: Any = strategy if isinstance(strategy, list | tuple) else [strategy]
    recipes = [
        _strategies.recipe(one, goal, settings, learner, scorer, is_compared=len(several) > 1)
        for one in several
    ]
    _check_recipes(recipes, sample)
    labelling = Labelling.of(
        labels,
        goal=goal,
        target=target,
        lower_is_better=lower_is_better,
        classes=classes,
        positive=positive,
        read=read,
    )
    protocol: dict[str, Any] = {
        "goal": goal,
        "budget": budget,
        "repeats": repeats,
        "seed": seed,
        "batch": batch,
        "top": top,
        "start": _start(start, start_with),
        "sample": _counts("sample", sample),
        "holdout": holdout,
        "stop": stop,
    }

    paths = _tables.files(data)
    if group_duplicates and not paths:
        raise Error("`group_duplicates` is for files; write the frame to one")
    test_rows = 0
    if test is not None:
        data, labelling.labels, test_rows = _with_test(data, labelling.labels, test)
    if reader is not None:
        data, labelling.labels = _strategies.transformed(reader, data, labelling.labels, test_rows)
    scaled = any(recipe.asks_for_scale() for recipe in recipes)
    if group_duplicates:
        labelling.read["group_duplicates"] = True
    if isinstance(labelling.labels, str | None):
        table, kind, codes = labelling.of_column(data, vectors, scaled)
    else:
        kind, codes = labelling.of_array()
        if positive is not None and 1 not in codes:
            raise Error(f"no label is {positive!r}, which is given as `positive`")
        table = _tables.table(
            data, vectors=vectors, read=labelling.read, scaled=scaled, labels=(kind, codes)
        )
    if paths:
        test_rows = sum(table.file_rows[len(paths) :])
    if isinstance(start_with, tuple | list) and kind.kind != "binary":
        raise Error(
            'a pair as `start_with` is for two classes; give a count, or `start={"each": 2}`'
        )
    for recipe in recipes:
        recipe.bind(len(table), kind)

    own_classes = kind.classes if isinstance(kind, Classes) else []
    options = {
        "name": pathlib.Path(paths[0]).name.partition(".")[0] if paths else "data",
        "target": kind.native(),
        "classes": list(map(str, own_classes)),
        "protocol": protocol,
        "strategies": [recipe.plain() for recipe in recipes],
        "test_rows": test_rows,
        "describe": describe,
        "embed": embed,
    }
    results = _native.simulate(table, codes, encode(options), thread_count(threads))
    report(results.notes)
    hooks = [hook for recipe in recipes for hook in recipe.hooks]
    if failures := results.failures():
        raise next((hook.error for hook in hooks if hook.error), Error(reworded(failures[0])))
    return Results(results, own_classes)


def _check_recipes(recipes: list[Recipe], sample: Any) -> None:
    names = [recipe.name for recipe in recipes]
    if not names or len(set(names)) < len(names):
        raise Error(f"the strategies need a `name` each, but have {names}")
    has_function = any(hook.kind == "scorer" for recipe in recipes for hook in recipe.hooks)
    if sample is not None and has_function:
        raise Error("`sample` numbers the rows anew, and so cannot go with a Python scorer")


def _with_test(data: Any, labels: Any, test: Any) -> tuple[Any, Any, int]:
    """The pool and then the test data. The rows of a file are counted when it is read."""
    if isinstance(labels, str | None) == isinstance(test, tuple):
        raise Error("`test` is `(data, labels)` if `labels` is an array, and else the data alone")
    if isinstance(test, tuple):
        test, more = test[0], _labels.flat(test[1])
        _tables.check_length(more, _rows(test))
        labels = np.concatenate([_labels.flat(labels), more], dtype=object)
    return _tables.joined(data, test), labels, 0 if _tables.files(test) else _rows(test)


def _rows(data: Any) -> int:
    return int(data.shape[0]) if hasattr(data, "shape") else len(data)


def _counts(name: str, pair: tuple[int, int] | None) -> dict[str, int] | None:
    if pair is None:
        return None
    if np.shape(pair) != (2,):
        raise Error(f"`{name}` is a pair (positives, negatives), not {pair!r}")
    return {"positives": count(name, pair[0]), "negatives": count(name, pair[1])}


def _start(rows: Any, drawn: Any) -> Any:
    if rows is not None and drawn is not None:
        raise Error("give either `start` or `start_with`")
    if rows is not None:
        return rows if isinstance(rows, str | Mapping) else row_numbers(rows)
    if isinstance(drawn, int | np.integer | str):
        return {"random": drawn}
    return _counts("start_with", drawn)
