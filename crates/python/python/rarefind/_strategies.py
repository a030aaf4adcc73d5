"""A strategy from a name, a file or a dictionary, with a user's own learner or scorer in it."""

import os
import pathlib
import sys
import tomllib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol, TypeAlias

from numpy.typing import ArrayLike

from . import _frames, _tables
from ._hooks import Hook, Step
from ._native import Error
from ._own_parts import OwnParts, default_learner, is_query_strategy, name_of, python_object
from ._targets import Target
from ._wire import Path


class Estimator(Protocol):
    def fit(self, X: Any, y: Any, /) -> Any: ...


class QueryStrategy(Protocol):
    def query(self, *arguments: Any, **keywords: Any) -> Any: ...


Learner: TypeAlias = str | Mapping[str, Any] | Estimator
Scorer: TypeAlias = str | Mapping[str, Any] | Callable[[Step], ArrayLike] | QueryStrategy
Strategy: TypeAlias = Path | Learner | Scorer

_FOR_ANY_LEARNER = [
    {"goal": "learn", "target": "value", "base": "greedy-sampling"},
    {"goal": "learn", "base": "uncertainty"},
    {"goal": "find", "base": "greedy"},
]
"""The scorers of `auto` are made for its own learners, and so these stand in beside another."""


@dataclass
class Recipe:
    name: str
    table: dict[str, Any]
    settings: dict[str, Any]
    hooks: list[Hook] = field(default_factory=list)
    shared_learner: Any = None

    def plain(self) -> dict[str, Any]:
        plain = {"name": self.name, "table": self.table, "settings": self.settings}
        return plain | {"learner": self.shared_learner}

    def asks_for_scale(self) -> bool:
        """Whether the user wrote a scale, which then holds even where it costs a copy."""
        own = [self.table.get("features"), self.settings.get("features")]
        scales = [one.get("scale") for one in own if isinstance(one, Mapping)]
        return any(
            scale not in (None, "none") for scale in [*scales, self.settings.get("features.scale")]
        )

    def bind(self, rows: int, target: Target) -> None:
        for hook in self.hooks:
            hook.check(target.kind)
            hook.rows = rows


def recipe(
    strategy: Strategy,
    goal: str,
    settings: Mapping[str, Any] | None = None,
    learner: Learner | None = None,
    scorer: Scorer | None = None,
    *,
    is_compared: bool = False,
) -> Recipe:
    """In a comparison, `learner` comes with the same features for every strategy."""
    name, table = named_table(strategy)
    is_auto = isinstance(learner, str) and learner == "auto"
    parts: dict[str, Any] = {"learner": None if is_auto else learner, "scorer": scorer}
    parts = {kind: part for kind, part in parts.items() if part is not None}
    if parts and name == "auto":
        name = " + ".join(map(name_of, parts.values()))
    own = OwnParts()
    table = own.strategy(completed(table | parts, goal), learner)
    shared = own.shared_learner(learner) if is_auto or is_compared else None
    return Recipe(name, table, dict(settings or {}), own.hooks, shared)


def completed(table: dict[str, Any], goal: str | None = None) -> dict[str, Any]:
    """A table with the learner that its scorer implies, and the scorer that its learner does."""
    if "learner" not in table and (implied := default_learner(table)) is not None:
        table = table | {"learner": implied}
    if table.get("base") != "auto" or "learner" not in table:
        return table
    table = {key: value for key, value in table.items() if key != "base"}
    table["cases"] = [case for case in _FOR_ANY_LEARNER if goal in (None, case["goal"])]
    if isinstance(table["learner"], Mapping):
        table["learner"] = {"use": "linear-svm", **table["learner"]}
    features = table.get("features", {})
    if isinstance(features, Mapping) and features.get("use", "columns") == "columns":
        is_own = python_object(table["learner"]) is not None
        table["features"] = {"scale": "none" if is_own else "auto", **features}
    return table


def named_table(strategy: Any) -> tuple[str, dict[str, Any]]:
    if hasattr(strategy, "fit"):
        return name_of(strategy), {"base": "auto", "learner": strategy}
    if is_query_strategy(strategy) or callable(strategy):
        return name_of(strategy), {"base": "auto", "scorer": strategy}
    if isinstance(strategy, Mapping):
        table = dict(strategy)
        return table.pop("name", table.get("base", "custom")), table
    if isinstance(strategy, str) and not strategy.lower().endswith(".toml"):
        return strategy, {"base": strategy}
    if not isinstance(strategy, str | os.PathLike):
        raise TypeError(
            f"a strategy is a name, a .toml file, a dictionary, a learner or a scorer, "
            f"not {strategy!r}"
        )
    path = pathlib.Path(strategy)
    try:
        return path.stem, tomllib.loads(path.read_text("utf-8-sig"))
    except tomllib.TOMLDecodeError as error:
        raise Error(f"{path}: {error}") from None


def split_pipeline(learner: Any) -> tuple[Any, Any]:
    """The step of a pipeline that reads raw text or named columns, if any, and the rest.

    A learner is given rows of numbers. So that step is fitted once on the pool, with no labels, as
    rarefind's own features are.
    """
    pipeline = sys.modules.get("sklearn.pipeline")
    if pipeline is None or not isinstance(learner, pipeline.Pipeline) or len(learner) < 2:
        return None, learner
    from sklearn.base import clone
    from sklearn.compose import ColumnTransformer
    from sklearn.feature_extraction.text import CountVectorizer, HashingVectorizer

    if isinstance(learner[0], ColumnTransformer | CountVectorizer | HashingVectorizer):
        return clone(learner[0]), learner[1:]
    return None, learner


def transformed(reader: Any, data: Any, labels: Any, test_rows: int = 0) -> tuple[Any, Any]:
    """What the first step of a pipeline makes of the data, and the labels apart from it."""
    if _tables.files(data):
        raise Error("this pipeline reads strings or a data frame, and not a file")
    if not _frames.is_frame(data):
        data = _tables.texts(data) or data
    elif isinstance(labels, str):
        data, labels = data[[name for name in data.columns if name != labels]], data[labels]
    if test_rows:
        rows = reader.fit(data[:-test_rows]).transform(data)
    else:
        rows = reader.fit_transform(data)
    return rows.to_numpy() if _frames.is_frame(rows) else rows, labels
