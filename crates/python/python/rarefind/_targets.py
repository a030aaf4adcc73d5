"""What a label is: yes or no, one of several classes, or a number.

A label crosses to the native module as a code: 1 or 0, its class's place, or the number itself,
and NaN for none.
"""

import math
from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from . import _labels
from ._arrays import Array
from ._native import Error, parse_label

_MOST_CLASSES = 1000
_LARGEST_NUMBER = 1e30


class Target:
    """Yes or no."""

    kind = "binary"

    def native(self) -> Any:
        return self.kind

    def plain(self) -> tuple[Any, ...]:
        """What `from_plain` takes, which every later version can unpickle."""
        return (self.kind,)

    def code(self, label: Any) -> float:
        code = _labels.code(label)
        return math.nan if code == _labels.NONE else code

    def codes(self, labels: Any) -> Array:
        return _labels.floats(_labels.codes(labels))

    def few_codes(self, labels: Any) -> list[float]:
        """As `codes`, whose set-up would cost more than a query on a small pool."""
        return [math.nan if code == _labels.NONE else code for code in _labels.few_codes(labels)]

    def column(self, codes: Any) -> Any:
        """Codes as a column of labels, some of which may be missing."""
        return _labels.column(np.nan_to_num(np.asarray(codes, float), nan=_labels.NONE))

    def reading(self, column: str) -> dict[str, Any]:
        """How to read a column of its codes."""
        return {"label": column}


class _ByValue(Target):
    """A target whose labels each have a meaning of their own, whatever the others are."""

    def codes(self, labels: Any) -> Array:
        places, distinct = pd.factorize(_labels.flat(labels))
        # A missing label has the place -1.
        return np.array([*map(self.code, distinct.tolist()), math.nan], np.float64)[places]

    def few_codes(self, labels: Any) -> list[float]:
        return [self.code(label) for label in labels]


class OneClass(_ByValue):
    """One class against the rest. `True` and `False` still say whether a row is of it."""

    def __init__(self, positive: Any) -> None:
        self.positive = positive

    def plain(self) -> tuple[Any, ...]:
        return "one-class", self.positive

    def code(self, label: Any) -> float:
        if _is_missing(label):
            return math.nan
        key, sought = _key(label), _key(self.positive)
        if _is_bool(label) and not _is_bool(self.positive):
            return float(label)
        if isinstance(sought, str) and not isinstance(label, str):
            return super().code(label)
        return float(key == sought)


class Classes(_ByValue):
    kind = "classes"

    def __init__(self, classes: Iterable[Any]) -> None:
        if isinstance(classes, str) or not isinstance(classes, Iterable):
            raise Error(f"`classes` is a list of the classes, not {classes!r}")
        self.classes = [one.item() if isinstance(one, np.generic) else one for one in classes]
        self._places = {_key(one): place for place, one in enumerate(self.classes)}
        if len(self._places) < len(self.classes):
            raise Error("`classes` has a class twice; letter case does not part them")
        if not 2 <= len(self.classes) <= _MOST_CLASSES:
            raise Error(f"there must be 2 to {_MOST_CLASSES} classes, not {len(self.classes)}")

    def native(self) -> Any:
        return {self.kind: {"count": len(self.classes)}}

    def plain(self) -> tuple[Any, ...]:
        return self.kind, self.classes

    def code(self, label: Any) -> float:
        if (place := self._places.get(_key(label))) is not None:
            return place
        if _is_missing(label):
            return math.nan
        known = ", ".join(map(repr, self.classes[:20]))
        raise Error(f"{label!r} is not among the classes {known}; name them all in `classes`")

    def column(self, codes: Any) -> Any:
        places = np.nan_to_num(np.asarray(codes, float), nan=-1).astype(np.intp)
        return pd.Categorical.from_codes(places, pd.Index(self.classes))

    def decoded(self, places: Any) -> Array:
        is_uniform = len({type(one) for one in self.classes}) == 1
        return np.asarray(np.array(self.classes, None if is_uniform else object)[places])

    def reading(self, column: str) -> dict[str, Any]:
        return {"label": column, "classes": list(range(len(self.classes)))}


class Number(_ByValue):
    kind = "value"

    def __init__(self, lower_is_better: bool) -> None:
        self.lower_is_better = bool(lower_is_better)

    def native(self) -> Any:
        return {self.kind: {"lower-is-better": self.lower_is_better}}

    def plain(self) -> tuple[Any, ...]:
        return self.kind, self.lower_is_better

    def code(self, label: Any) -> float:
        if _is_missing(label):
            return math.nan
        try:
            number = float(label)
        except (TypeError, ValueError):
            raise Error(f"{label!r} is no number, and the target is one") from None
        if abs(number) > _LARGEST_NUMBER:
            raise Error(f"{label!r} is not a number within ±{_LARGEST_NUMBER}")
        return number

    def codes(self, labels: Any) -> Array:
        values = _labels.flat(labels)
        if values.dtype.kind in "iuf" and not (np.abs(values, dtype=float) > _LARGEST_NUMBER).any():
            return values.astype(np.float64)
        return super().codes(values)

    def column(self, codes: Any) -> Any:
        return np.asarray(codes, np.float64)

    def reading(self, column: str) -> dict[str, Any]:
        return {"target": column}


def from_plain(kind: str, *details: Any) -> Target:
    kinds = {"binary": Target, "one-class": OneClass, "classes": Classes, "value": Number}
    target: Target = kinds[kind](*details)
    return target


def of_names(names: list[str]) -> Classes:
    """The classes of a column that was read. Whole numbers are numbers again."""
    keys = [_key(name) for name in names]
    if all(isinstance(key, float) and key.is_integer() for key in keys):
        return Classes(map(int, keys))
    return Classes(names)


def to_learn(labels: Any) -> Target:
    """Yes or no if the labels say that, and else their classes."""
    distinct = [one for one in pd.unique(_labels.flat(labels)).tolist() if not _is_missing(one)]
    by_key = {_key(one): one for one in reversed(distinct)}
    words = {parse_label(key) for key in by_key if isinstance(key, str) and len(key) > 1}
    # A stray word among yes and no is a slip, and is reported as one.
    if len(by_key) < 2 or {True, False} <= words or all(map(_is_yes_or_no, distinct)):
        return Target()
    if any(isinstance(key, float) and not key.is_integer() for key in by_key):
        raise Error("the labels are measurements, and no classes; give them as `target`")
    return Classes(by_key[key] for key in sorted(by_key, key=lambda key: (str(type(key)), key)))


def _is_yes_or_no(label: Any) -> bool:
    return parse_label(label) is not None if isinstance(label, str) else label in (1, 0, -1)


def _is_bool(label: Any) -> bool:
    return isinstance(label, bool | np.bool_)


def _is_missing(label: Any) -> bool:
    if isinstance(label, str):
        return label.strip().lower() in ("", "skip")
    return label is None or label is pd.NA or (isinstance(label, Real) and label != label)


def _key(label: Any) -> Any:
    """Letter case and the spelling of a number do not part classes, as in a file."""
    if not isinstance(label, str):
        return float(label) if isinstance(label, Real | np.bool_) else str(label).lower()
    try:
        number = float(label)
    except ValueError:
        number = math.nan
    return number if math.isfinite(number) else label.strip().lower()
