"""A user's estimator, function or query strategy, as the native components call them."""

import inspect
import secrets
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, ClassVar, TypeAlias
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from . import _arrays
from ._arrays import Array, Parts
from ._native import Error

Kind: TypeAlias = tuple[str, int]
"""The kind of target, `binary`, `classes` or `value`, and its number of classes."""

_FEW_LABELS = 10
"""So many of each class satisfy the neighbours and folds that estimators ask for by default."""
_VALUES_AT_ONCE = 1 << 22
_LABEL_TYPES: dict[str, type[Any]] = {"binary": np.bool_, "classes": np.intp, "value": np.float32}

_live: "WeakValueDictionary[int, Hook]" = WeakValueDictionary()
_reviving = threading.Lock()


@dataclass(frozen=True)
class Step:
    """What a scoring function is given. It returns a score for each of `rows`; the highest wins.

    Several classes are numbered from 0. With `lower_is_better`, every number here is negated.
    """

    rows: NDArray[np.intp]
    """The rows that may be asked about, ascending."""
    decision: NDArray[np.float32]
    """For each of `rows`: above 0 for a positive, the likeliest class's lead, or the number."""
    probability: NDArray[np.float32]
    """That each of `rows` is positive. Several classes have a column each, and a number NaN."""
    labelled: NDArray[np.intp]
    """The rows that have a label, oldest first."""
    labels: Array
    """For each of `labelled`: whether it is positive, its class, or its number."""
    asked: int
    """The number of queries so far."""
    budget: int | None
    """The number of queries allowed in all, if it is known."""
    random: np.random.Generator
    """Seeded by the search's seed and this step."""
    _features: Callable[[], Any] | None = field(default=None, repr=False, compare=False)

    @property
    def features(self) -> Any:
        """Every row as the model sees it: an array, or a CSR matrix. Do not write to it."""
        return self._features and self._features()


class Hook:
    """A strategy is plain data, and so it names a Python object by a key."""

    kind: ClassVar[str]
    component: ClassVar[str] = "python"

    def __init__(self, target: Any, key: int | None = None) -> None:
        self.target = target
        # A pickle keeps the key, which must then be free in any other process too.
        self.key = key or secrets.randbits(62)
        self.error: Exception | None = None
        """A simulation lists a failed run and goes on. This is what to raise at its end."""
        self.rows: int | None = None
        """The number of the user's rows. A description is one more, which they never see."""
        _live[self.key] = self

    def plain(self) -> tuple[str, int, Any]:
        """What `revive` takes."""
        return self.kind, self.key, self.target

    def check(self, kind: str) -> None:
        """Refuses a kind of target that it cannot take."""

    @contextmanager
    def watched(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.error = error
            raise


def find(key: int) -> Hook:
    if (hook := _live.get(key)) is None:
        raise Error("it stands for a Python object, which only a Python program can give")
    return hook


def revive(kind: str, key: int, target: Any) -> Hook:
    kinds = {one.kind: one for one in (Estimator, Function, Query)}
    with _reviving:
        return _live.get(key) or kinds[kind](target, key)


def _rows(buffer: bytearray) -> Array:
    return np.frombuffer(buffer, np.uint32).astype(np.intp)


def _seeded_clone(model: Any, seed: int) -> Any:
    from sklearn.base import clone

    model = clone(model, safe=False)
    if hasattr(model, "get_params"):
        unset = [key for key, value in model.get_params().items() if value is None]
        seeds = [key for key in unset if key.rpartition("__")[2] == "random_state"]
        model.set_params(**dict.fromkeys(seeds, seed % 2**32))
    return model


class Function(Hook):
    kind = "scorer"

    def respond(
        self,
        arrays: list[bytearray],
        target: Kind,
        progress: tuple[int, int | None, int],
        matrix: Any,
        memory: dict[str, Any],
        predictions: tuple[bytearray, bytearray],
    ) -> Array:
        """The score of each open row."""

        def features() -> Any:
            if "features" not in memory:
                memory["features"] = _arrays.for_classifier(matrix.parts())
            return memory["features"]

        rows, labelled = _rows(arrays[0]), _rows(arrays[1])
        labels = np.frombuffer(arrays[2], np.float32).astype(_LABEL_TYPES[target[0]])
        if self.rows is not None:
            own = labelled < self.rows
            labelled, labels = labelled[own], labels[own]
        decision, chances = (np.frombuffer(one, np.float32) for one in predictions)
        probability = chances.reshape(-1, target[1]) if target[0] == "classes" else chances
        asked, budget, seed = progress
        random = np.random.default_rng(seed)
        step = Step(rows, decision, probability, labelled, labels, asked, budget, random, features)
        with self.watched():
            scores = np.asarray(self.target(step), np.float64)
            if scores.shape != rows.shape:
                raise Error(f"the scorer gave scores of shape {scores.shape} for {len(rows)} rows")
        return np.ascontiguousarray(scores)


class Query(Hook):
    """Its target is a strategy of scikit-activeml, the arguments of its `query`, and an estimator
    for any model that those leave out."""

    kind = "query"
    component = "scikit-activeml"

    @staticmethod
    def missing_models(strategy: Any, arguments: dict[str, Any]) -> list[str]:
        parameters = inspect.signature(strategy.query).parameters
        models = ("clf", "reg", "ensemble", "estimator", "discriminator")
        return [name for name in models if name in parameters and name not in arguments]

    def respond(
        self,
        arrays: list[bytearray],
        target: Kind,
        progress: tuple[int, int | None, int],
        matrix: Any,
        memory: dict[str, Any],
        wanted: tuple[bytearray, int],
    ) -> list[int]:
        """The rows of a batch. The strategy sees no test row, and keeps its state for a run."""
        open_rows, labelled = _rows(arrays[0]), _rows(arrays[1])
        pool = np.union1d(_rows(wanted[0]), labelled)
        y = np.full(len(pool), np.nan)
        y[np.searchsorted(pool, labelled)] = np.frombuffer(arrays[2], np.float32)
        with self.watched():
            if not np.array_equal(memory.get("pool", ()), pool):
                rows = _arrays.for_classifier(matrix.parts())[pool]
                memory["X"] = rows.toarray() if _arrays.is_sparse(rows) else rows
                memory["query"] = self._begin(target[1], progress[2])
                memory["pool"] = pool
            query, arguments = memory["query"]
            candidates = np.searchsorted(pool, open_rows)
            if len(candidates) + len(labelled) < len(pool):
                arguments = arguments | {"candidates": candidates}
            chosen: list[int] = pool[
                query(memory["X"], y, batch_size=wanted[1], **arguments)
            ].tolist()
        return chosen

    def _begin(self, classes: int, seed: int) -> tuple[Any, dict[str, Any]]:
        from skactiveml.base import SkactivemlClassifier, SkactivemlRegressor
        from skactiveml.classifier import SklearnClassifier
        from skactiveml.regressor import SklearnRegressor

        strategy, given, learner = self.target
        arguments = given | dict.fromkeys(self.missing_models(strategy, given), learner)
        for name, model in arguments.items():
            if not hasattr(model, "fit"):
                continue
            if not isinstance(model, SkactivemlClassifier | SkactivemlRegressor):
                known = np.arange(classes)
                model = (
                    SklearnClassifier(model, classes=known) if classes else SklearnRegressor(model)
                )
            arguments[name] = _seeded_clone(model, seed)
        return _seeded_clone(strategy, seed).query, arguments


class Estimator(Hook):
    kind = "learner"

    def check(self, kind: str) -> None:
        from sklearn.base import is_classifier, is_regressor

        if not hasattr(self.target, "__sklearn_tags__"):
            return
        if kind == "value" and is_classifier(self.target):
            raise TypeError(f"a number needs a regressor, and {self.target!r} is a classifier")
        if kind != "value" and is_regressor(self.target):
            raise TypeError(
                f"classes need a classifier, and {self.target!r} is a regressor; "
                "give numbers as `target`"
            )

    def fit(
        self, parts: Parts, labels: bytearray, target: Kind, seed: int
    ) -> Callable[[Parts], Array]:
        """Returns what gives some rows' decision values, or the chances of several classes."""
        kind, count = target
        told = np.frombuffer(labels, np.float32)
        seen, places, sizes = np.unique(told, return_inverse=True, return_counts=True)
        with self.watched():
            self.check(kind)
            if len(seen) < 2:
                same = _uninformed(seen, target)
                return lambda rows: np.tile(same, rows[1])
            rows = _arrays.for_classifier(parts)
            if kind == "value":
                model = self._patiently_fitted(rows, told.astype(float), len(told), seed)
            else:
                model = self._patiently_fitted(rows, places, sizes.min(), seed)

        def predict(block: Any) -> Array:
            if kind != "classes":
                return (
                    np.ravel(model.predict(block)) if kind == "value" else _decisions(model, block)
                )
            chances = np.zeros((block.shape[0], count))
            chances[:, seen.astype(np.intp)] = _chances(model, block, len(seen))
            return chances.ravel()

        return lambda rows: self._in_blocks(predict, _arrays.for_classifier(rows))

    def _patiently_fitted(self, rows: Any, labels: Array, fewest: int, seed: int) -> Any:
        """An estimator that refuses so few labels is given each several times."""
        try:
            return self._fitted(rows, labels, seed)
        except ValueError as error:
            if fewest >= _FEW_LABELS:
                raise
            repeated = np.tile(np.arange(len(labels)), -(-_FEW_LABELS // fewest))
            try:
                return self._fitted(rows[repeated], labels[repeated], seed)
            except ValueError:
                raise error from None

    def _fitted(self, rows: Any, labels: Array, seed: int) -> Any:
        model = _seeded_clone(self.target, seed)
        model.fit(self._suited(rows), labels)
        # Nearest neighbours find out only now that there are too few.
        methods = ("predict_proba", "decision_function", "predict")
        method = next((name for name in methods if hasattr(model, name)), "predict")
        getattr(model, method)(self._suited(rows[:1]))
        return model

    def _suited(self, rows: Any) -> Any:
        from sklearn.utils import get_tags

        if not _arrays.is_sparse(rows):
            return rows
        has_tags = hasattr(self.target, "__sklearn_tags__")
        return rows if has_tags and get_tags(self.target).input_tags.sparse else rows.toarray()

    def _in_blocks(self, predict: Callable[[Any], Array], rows: Any) -> Array:
        stays_sparse = _arrays.is_sparse(self._suited(rows[:1]))
        at_once = rows.shape[0] if stays_sparse else _VALUES_AT_ONCE // rows.shape[1] + 1
        blocks = (rows[at : at + at_once] for at in range(0, rows.shape[0], at_once))
        with self.watched():
            values = [predict(self._suited(block)) for block in blocks]
            return np.concatenate(values, dtype=np.float32)


def _uninformed(seen: Array, target: Kind) -> Array:
    """What is said of every row while the labels, if there are any, are all the same."""
    kind, count = target
    if kind == "classes":
        chances = np.arange(count) == seen[0] if len(seen) else np.full(count, 1 / count)
        return np.asarray(chances, np.float32)
    if not len(seen):
        return np.zeros(1, np.float32)
    return seen if kind == "value" else 2 * seen - 1


def _decisions(model: Any, rows: Any) -> Array:
    if hasattr(model, "predict_proba"):
        # The loop takes logistic(2 f) for the probability, which gives the model's own back.
        chances = np.asarray(model.predict_proba(rows), np.float64)
        logs = np.log(np.maximum(chances, np.finfo(np.float32).tiny))
        # Label propagation gives NaN for a row that is far from every label.
        return np.asarray(np.nan_to_num((logs[:, 1] - logs[:, 0]) / 2))
    if hasattr(model, "decision_function"):
        return np.asarray(model.decision_function(rows)).ravel()
    return np.where(np.ravel(model.predict(rows)), 1.0, -1.0)


def _chances(model: Any, rows: Any, classes: int) -> Array:
    if hasattr(model, "predict_proba"):
        return np.asarray(np.nan_to_num(model.predict_proba(rows), nan=1 / classes))
    if not hasattr(model, "decision_function"):
        return np.asarray(np.ravel(model.predict(rows))[:, None] == np.arange(classes))
    from scipy.special import softmax

    decisions = np.asarray(model.decision_function(rows))
    if decisions.ndim == 1:
        decisions = np.column_stack([-decisions, decisions])
    return np.asarray(softmax(decisions, axis=1))
