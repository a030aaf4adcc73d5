"""A user's classifier or scoring function, as the native components named `python` call them."""

import secrets
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, ClassVar
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from . import _arrays
from ._arrays import Array, Parts
from ._native import Error

_FEW_LABELS = 10
"""So many of each class satisfy the neighbours and folds that classifiers ask for by default."""
_VALUES_AT_ONCE = 1 << 22

_live: "WeakValueDictionary[int, Hook]" = WeakValueDictionary()


@dataclass(frozen=True)
class Step:
    """What a scoring function is given. It returns a score for each of `rows`; the highest wins."""

    rows: NDArray[np.intp]
    """The rows that may be asked about, ascending."""
    decision: NDArray[np.float32]
    """The model's decision value for each of `rows`: above 0 for a positive."""
    probability: NDArray[np.float32]
    """The model's probability that each of `rows` is positive."""
    labelled: NDArray[np.intp]
    """The rows that have a label, oldest first."""
    labels: NDArray[np.bool_]
    """Whether each of `labelled` is positive."""
    asked: int
    """The number of queries so far."""
    budget: int | None
    """The number of queries allowed in all, if it is known."""
    random: np.random.Generator
    """Seeded by the search's seed and this step."""


class Hook:
    """A strategy is plain data, and so it names a Python object by a key."""

    kind: ClassVar[str]

    def __init__(self, target: Any, key: int | None = None) -> None:
        self.target = target
        # A pickle keeps the key, which must then be free in any other process too.
        self.key = key or secrets.randbits(62)
        self.error: Exception | None = None
        """A simulation lists a failed run and goes on. This is what to raise at its end."""
        _live[self.key] = self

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
    return _live.get(key) or {"learner": Classifier, "scorer": Function}[kind](target, key)


class Function(Hook):
    kind = "scorer"
    rows: int
    """The number of the user's rows. A description is one more, which they never see."""

    def score(self, arrays: list[bytearray], asked: int, budget: int | None, seed: int) -> Array:
        rows, labelled = (np.frombuffer(arrays[at], np.uint32).astype(np.intp) for at in (0, 3))
        decision, probability = (np.frombuffer(arrays[at], np.float32) for at in (1, 2))
        own = labelled < self.rows
        labels = np.frombuffer(arrays[4], np.bool_)[own]
        random = np.random.default_rng(seed)
        step = Step(rows, decision, probability, labelled[own], labels, asked, budget, random)
        with self.watched():
            scores = np.asarray(self.target(step), np.float64)
            if scores.shape != rows.shape:
                raise Error(f"the scorer gave scores of shape {scores.shape} for {len(rows)} rows")
        return np.ascontiguousarray(scores)


class Classifier(Hook):
    kind = "learner"

    def fit(self, parts: Parts, labels: bytearray, seed: int) -> Callable[[Parts], Array]:
        """Returns what gives the decision values of some rows."""
        classes = np.frombuffer(labels, np.uint8).astype(np.intp)
        rarer = np.bincount(classes, minlength=2).min()
        if rarer == 0:
            only = 2.0 * classes[0] - 1.0 if len(classes) else 0.0
            return lambda rows: np.full(rows[1], only, np.float32)
        with self.watched():
            rows = _arrays.for_classifier(parts)
            try:
                model = self._fitted(rows, classes, seed)
            except ValueError as error:
                if rarer >= _FEW_LABELS:
                    raise
                repeated = np.tile(np.arange(len(classes)), -(-_FEW_LABELS // rarer))
                try:
                    model = self._fitted(rows[repeated], classes[repeated], seed)
                except ValueError:
                    raise error from None
        return lambda rows: self._decide(model, _arrays.for_classifier(rows))

    def _fitted(self, rows: Any, classes: Array, seed: int) -> Any:
        from sklearn.base import clone

        model = clone(self.target, safe=False)
        if hasattr(model, "get_params"):
            unset = [key for key, value in model.get_params().items() if value is None]
            seeds = [key for key in unset if key.rpartition("__")[2] == "random_state"]
            model.set_params(**dict.fromkeys(seeds, seed % 2**32))
        model.fit(self._suited(rows), classes)
        # Nearest neighbours find out only now that there are too few.
        _decisions(model, self._suited(rows[:1]))
        return model

    def _suited(self, rows: Any) -> Any:
        from sklearn.utils import get_tags

        if not _arrays.is_sparse(rows):
            return rows
        has_tags = hasattr(self.target, "__sklearn_tags__")
        return rows if has_tags and get_tags(self.target).input_tags.sparse else rows.toarray()

    def _decide(self, model: Any, rows: Any) -> Array:
        stays_sparse = _arrays.is_sparse(self._suited(rows[:1]))
        at_once = rows.shape[0] if stays_sparse else _VALUES_AT_ONCE // rows.shape[1] + 1
        blocks = (rows[at : at + at_once] for at in range(0, rows.shape[0], at_once))
        with self.watched():
            values = [_decisions(model, self._suited(block)) for block in blocks]
            return np.concatenate(values, dtype=np.float32)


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
