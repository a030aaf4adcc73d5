"""Labels as people hold them, turned into codes: 1, 0, or -1 for none."""

from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ._arrays import Array
from ._native import Error, parse_label

NONE = -1
_USUAL: dict[object, int] = {1: 1, 0: 0, -1: 0}


def code(label: Any) -> int:
    if isinstance(label, str):
        if label.strip().lower() in ("", "skip"):
            return NONE
        if (meaning := parse_label(label)) is not None:
            return int(meaning)
    elif label is None or label is pd.NA:
        return NONE
    elif isinstance(label, int | np.generic | Real):
        if (known := _USUAL.get(label)) is not None:
            return known
        if label != label:
            return NONE
    raise Error(
        f"{label!r} is no label: give True or 1 for a positive, False or 0 for a negative, and "
        "None for neither. Of several classes, find one with `positive`, or learn them all with "
        '`goal="learn"` and `classes`. Give numbers as `target`'
    )


def flat(labels: Any) -> Array:
    # Without `object`, NumPy would spell out a list's NaN among its strings.
    values = np.asarray(labels, dtype=object if isinstance(labels, list | tuple) else None)
    if values.ndim != 1:
        raise Error(f"expected a label for each row, but the labels have the shape {values.shape}")
    return values


def codes(labels: Any) -> Array:
    values = flat(labels)
    if values.dtype == bool:
        return values.astype(np.int8)
    places, distinct = pd.factorize(values)
    _check_negatives(distinct.tolist())
    # A missing label has the place -1.
    return np.array([*map(code, distinct.tolist()), NONE], np.int8)[places]


def few_codes(labels: Any) -> list[int]:
    """As `codes`, whose set-up would cost more than a query on a small pool."""
    listed = labels.tolist() if isinstance(labels, np.ndarray) else list(labels)
    found = [code(label) for label in listed]
    _check_negatives(listed)
    return found


def _check_negatives(labels: list[Any]) -> None:
    """-1 is a negative in LIBSVM, but a missing label in scikit-learn."""
    if {-1, 0} <= set(labels):
        raise Error("the labels hold both -1 and 0; mark a row that has no label with None or NaN")


def whole(code: float) -> int:
    """The reverse of `floats`, for one label."""
    return NONE if code != code else int(code)


def floats(codes: Array) -> Array:
    """Codes as labels again: 1, 0 and NaN."""
    return np.where(codes == NONE, np.nan, codes).astype(np.float64)


def column(codes: Any) -> Any:
    """Codes as a column of 1, 0 and missing."""
    values = np.asarray(codes, np.int8)
    return pd.arrays.IntegerArray(values.astype(np.int64), values == NONE)
