"""`run` and `verify`: experiments from a file or a dictionary."""

import os
import pathlib
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from . import _native, _strategies
from ._native import Error
from ._own_parts import OwnParts, python_object
from ._results import Results
from ._strategies import Learner
from ._wire import Path, encode, report, thread_count

if TYPE_CHECKING:
    from distributed import Client

Config = Path | Mapping[str, Any]


def run(
    config: Config,
    out: Path | None = None,
    *,
    strategies: Mapping[str, Any] | None = None,
    learner: Learner | None = None,
    data_dir: Path | None = None,
    settings: Mapping[str, Any] | None = None,
    overwrite: bool = False,
    scheduler: "str | Client | None" = None,
    threads: int | None = None,
) -> Results:
    """Runs an experiment: data sets × strategies × repeats.

    Parameters
    ----------
    config
        A `.toml` file, or a dictionary of what such a file holds. There a learner, a scorer, an
        arm or a whole strategy may be a Python object, as in `simulate`.
    out
        The folder for every query, the summary and a report. The same call resumes it. Without
        it, nothing is written.
    strategies
        More strategies by name, besides those of the config.
    learner
        One learner for every strategy, or "auto" for the model of that strategy.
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
    own = OwnParts(is_lasting=True)
    options = _plain_options(own, config, strategies, learner)
    options |= {"out": out, "overwrite": overwrite, "data_dir": data_dir}
    encoded = encode(options | {"settings": settings or {}})
    if scheduler is None:
        results = _native.run(encoded, None, thread_count(threads))
    elif out is None:
        raise Error("a run on a cluster needs `out`, the folder that collects its results")
    else:
        from ._dask import Workers

        with Workers(scheduler, own.hooks) as workers:
            results = _native.run(encoded, workers, thread_count(threads))
    report(results.notes)
    report(f"failed: {failure}" for failure in results.failures())
    return Results(results)


def verify(
    folder: Path,
    config: Config = "",
    *,
    strategies: Mapping[str, Any] | None = None,
    learner: Learner | None = None,
    data_dir: Path | None = None,
) -> int:
    """Runs a result folder again, and returns the number of runs, which all came out the same.

    A folder holds no Python object. If it was made with some, give the `config`, `strategies` and
    `learner` that `run` was given.
    """
    own = OwnParts(is_lasting=True)
    _plain_options(own, config, strategies, learner)
    return _native.verify(folder, data_dir)


def _plain_options(
    own: OwnParts, config: Any, strategies: Mapping[str, Any] | None, learner: Any
) -> dict[str, Any]:
    if isinstance(config, Mapping):
        shared = _shared_learner(config) if learner is None else learner
        config = _plain_section(own, {"title": "Experiment", **config}, shared)
        if "dataset" in config:
            config["dataset"] = [_plain_section(own, one, shared) for one in _datasets(config)]
    elif not isinstance(config, str | os.PathLike):
        raise TypeError(f"a config is a .toml file or a dictionary, not {config!r}")
    elif learner is None and strategies and config:
        shared = _shared_learner(_strategies.named_table(pathlib.Path(config))[1])
    else:
        shared = learner
    return {
        "config": config,
        "strategies": _plain_strategies(own, strategies or {}, shared),
        "learner": own.shared_learner(learner),
    }


def _datasets(config: Mapping[str, Any]) -> list[Mapping[str, Any]]:
    listed = config.get("dataset", [])
    datasets = list(listed) if isinstance(listed, list | tuple) else [listed]
    for one in datasets:
        if not isinstance(one, Mapping):
            raise Error(f'a data set is a dictionary, such as {{"path": "pool.csv"}}, not {one!r}')
    return datasets


def _shared_learner(config: Mapping[str, Any]) -> Any:
    """The one that a config gives all its strategies, which scikit-activeml's then ask with.

    Where the data sets differ in it, no object from Python can stand for it.
    """
    learners = [one.get("learner", config.get("learner")) for one in _datasets(config)]
    if any(one is not learners[0] for one in learners):
        return "several"
    return next(iter(learners), None)


def _plain_section(own: OwnParts, section: Mapping[str, Any], shared: Any) -> dict[str, Any]:
    """The top of a config, or one of its data sets."""
    plain = {key.replace("_", "-"): value for key, value in section.items()}
    if "strategy" in plain:
        plain["strategy"] = _plain_strategies(own, plain["strategy"], shared)
    plain["learner"] = own.shared_learner(plain.get("learner"))
    return plain


def _plain_strategies(own: OwnParts, strategies: Any, shared_learner: Any) -> dict[str, Any]:
    if not isinstance(strategies, Mapping):
        raise Error('the strategies are a dictionary by name, such as {"greedy": {}}')
    plain = {}
    for name, strategy in strategies.items():
        table = _strategies.named_table(strategy)[1]
        if name == "auto" and python_object(table.get("learner")) is not None:
            table.setdefault("base", "auto")
        plain[name] = own.strategy(_strategies.completed(table), shared_learner)
    return plain
