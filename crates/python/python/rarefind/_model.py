"""A fitted model apart from its pool."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from . import _native
from ._arrays import Array
from ._native import Error
from ._new_records import Reading
from ._wire import Path, report

Read = Mapping[str, Any] | None


@dataclass(frozen=True)
class Scores:
    """What a model says of some records."""

    target: Any
    """As a config has it: `"binary"`, or a dictionary under `classes` or `value`."""
    classes: Sequence[Any]
    buffers: tuple[bytearray, bytearray]

    def decisions(self) -> NDArray[np.float32]:
        """Above 0 for a positive, the likeliest class's lead, or the number."""
        values = np.frombuffer(self.buffers[0], np.float32)
        is_negated = "value" in self.target and self.target["value"]["lower-is-better"]
        return -values if is_negated else values

    def probabilities(self) -> NDArray[np.float32]:
        if "value" in self.target:
            raise Error("a number has no probabilities; `predict` gives it")
        values = np.frombuffer(self.buffers[1], np.float32)
        if self.target == "binary":
            return np.column_stack([1 - values, values])
        return values.reshape(-1, self.target["classes"]["count"])

    def predictions(self) -> Array:
        if self.target == "binary":
            return (self.decisions() > 0).astype(np.int64)
        if "classes" in self.target:
            likeliest: Array = self.probabilities().argmax(axis=1)
            return np.take(np.asarray(self.classes), likeliest)
        return self.decisions()


class Model:
    """Scores new records as the searcher or the project that it came from did.

    `Searcher.model`, `Project.model` and `load_model` give one. It is a scikit-learn classifier or
    regressor that is fitted for good: like a `FrozenEstimator`, it ignores `fit` and is its own
    clone.

    Its methods take records in any form that a `Searcher` does. The columns of a frame or a file go
    by name, and those of an array by order. `vectors` and `read` are as for a `Searcher`.
    """

    # Pickles name the class by its public place.
    __module__ = "rarefind"

    def __init__(
        self,
        native: _native.Model,
        reading: Reading | None = None,
        classes: Sequence[Any] | None = None,
    ) -> None:
        self._native = native
        self._reader = native.reader()
        self._reading = reading or Reading()
        self._target = json.loads(native.target())
        self._classes = _as_values(self._reader.classes) if classes is None else list(classes)

    def _scores(self, data: Any, vectors: Any, read: Read) -> Scores:
        table = self._reading.table(self._reader, data, vectors, read)
        return Scores(self._target, self._classes, self._native.score(table))

    def predict(self, X: Any, *, vectors: Any = None, read: Read = None) -> Array:
        """For each record 1 or 0, its likeliest class, or its number."""
        return self._scores(X, vectors, read).predictions()

    def predict_proba(self, X: Any, *, vectors: Any = None, read: Read = None) -> Array:
        """For each record, the probability of each of `classes_`."""
        return self._scores(X, vectors, read).probabilities()

    def decision_function(self, X: Any, *, vectors: Any = None, read: Read = None) -> Array:
        """For each record a value that is above 0 for a positive, or one for each class."""
        scores = self._scores(X, vectors, read)
        return scores.probabilities() if "classes" in self._target else scores.decisions()

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The accuracy, or for a number R², by scikit-learn."""
        from sklearn.metrics import accuracy_score, r2_score

        measure = r2_score if self._is_number() else accuracy_score
        return float(measure(y, self.predict(X), sample_weight=sample_weight))

    def save(self, path: Path) -> None:
        """Writes the file that `load_model` and `rarefind predict` read."""
        self._native.save(path)
        report(self._native.notes())

    @property
    def kept_rows(self) -> int:
        """How many rows of features of labelled records it holds, to compare new ones with."""
        return self._native.kept_rows

    @property
    def columns(self) -> list[str]:
        """The headings of the columns that it reads."""
        return self._reader.headings

    @property
    def classes_(self) -> Array:
        """The classes, in the order of `predict_proba`. A model of a number has none."""
        if self._is_number():
            raise AttributeError("a model of a number has no classes")
        return np.asarray([0, 1] if self._target == "binary" else self._classes)

    def _is_number(self) -> bool:
        return "value" in self._target

    def fit(self, X: Any = None, y: Any = None) -> Self:
        """Does nothing."""
        return self

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {}

    def set_params(self, **params: Any) -> Self:
        if params:
            raise Error(f"a fitted model has no parameter `{next(iter(params))}` to set")
        return self

    def __sklearn_clone__(self) -> Self:
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, RegressorTags, Tags, TargetTags

        is_number = self._is_number()
        return Tags(
            estimator_type="regressor" if is_number else "classifier",
            target_tags=TargetTags(required=False),
            classifier_tags=None if is_number else ClassifierTags(),
            regressor_tags=RegressorTags() if is_number else None,
            input_tags=InputTags(sparse=True, allow_nan=True, string=True, categorical=True),
        )

    def __repr__(self) -> str:
        what = "a number" if self._is_number() else f"{len(self.classes_)} classes"
        return f"<Model of {what}>"

    def __getstate__(self) -> dict[str, Any]:
        content = self._native.to_bytes()
        return {"file": content, "uint8": self._reading.uint8, "classes": self._classes}

    def __setstate__(self, state: dict[str, Any]) -> None:
        native = _native.Model.from_bytes(state["file"])
        Model.__init__(self, native, Reading(uint8=state["uint8"]), state["classes"])


def load_model(path: Path) -> Model:
    """Reads a file from `rarefind model` or `Model.save`. Unlike a pickle, it can run no code."""
    return Model(_native.Model.open(path))


def _as_values(names: list[str]) -> list[Any]:
    """Classes that are all whole numbers are compared with numbers."""
    try:
        numbers = [int(name) for name in names]
    except ValueError:
        return list(names)
    return numbers if [str(number) for number in numbers] == names else list(names)
