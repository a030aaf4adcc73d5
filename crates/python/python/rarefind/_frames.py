"""The columns of a pandas or Polars frame, in the forms that the native module reads."""

import sys
from dataclasses import dataclass, field
from numbers import Number
from typing import Any

import numpy as np
import pandas as pd

from . import _arrays
from ._arrays import Array
from ._native import Error, Matrix


def is_polars(data: object) -> bool:
    return "polars" in sys.modules and isinstance(data, sys.modules["polars"].DataFrame)


def is_frame(data: object) -> bool:
    return isinstance(data, pd.DataFrame) or is_polars(data)


def strings(cells: Any) -> list[str]:
    """A missing cell is empty, and a list is joined as in a literature export."""
    return [cell if type(cell) is str else _spell(cell) for cell in cells]


def _spell(cell: Any) -> str:
    if isinstance(cell, list | tuple | np.ndarray):
        return "; ".join(strings(cell))
    if isinstance(cell, bytes):
        return cell.hex()
    return "" if pd.isna(cell) else str(cell)


@dataclass
class Columns:
    cells: list[tuple[str, list[str] | Array]] = field(default_factory=list)
    coded: list[str] = field(default_factory=list)
    """The columns whose type says that their numbers stand for categories."""
    vectors: list[Matrix] = field(default_factory=list)
    """The columns with an embedding or a fingerprint in each cell."""
    packed: list[Array] = field(default_factory=list)
    """Those whose cells are bytes, with eight bits in an order that they do not say."""

    def add(self, name: str, cells: Any) -> None:
        """Adds a column whose type does not say what it holds."""
        first: Any = next((cell for cell in cells if not _is_missing(cell)), None)
        if isinstance(first, bytes):
            rows = _filled(name, cells, bytes(len(first)))
            self.packed.append(np.frombuffer(b"".join(rows), np.uint8).reshape(len(rows), -1))
        elif _is_vector(first):
            self.vectors.append(_vectors(_filled(name, cells, [False] * len(first))))
        else:
            self.cells.append((name, strings(cells)))

    def add_numbers(self, name: str, values: Array, series: Any) -> None:
        """Whole numbers that `float64` would round, such as long identifiers, keep every digit."""
        is_float = "float" in str(series.dtype).lower()
        if not is_float and np.nanmax(np.abs(values), initial=0) >= 2**53:
            self.cells.append((name, strings(series.to_list())))
        else:
            self.cells.append((name, np.require(values, np.float64, ["C", "A"])))


def _is_missing(cell: Any) -> bool:
    return cell is None or cell is pd.NA or (isinstance(cell, float) and cell != cell)


def _is_vector(cell: Any) -> bool:
    if not isinstance(cell, list | tuple | np.ndarray) or len(cell) < 2:
        return False
    return isinstance(next((one for one in cell if one is not None), 0), Number | np.bool_)


def _filled(name: str, cells: Any, zeros: Any) -> list[Any]:
    """A record with no vector gets zeros, as in a file."""
    rows = [zeros if _is_missing(cell) else cell for cell in cells]
    if any(not hasattr(row, "__len__") or len(row) != len(zeros) for row in rows):
        raise Error(f"the column `{name}` must have a vector of the same length in every row")
    return rows


def _vectors(rows: Any) -> Matrix:
    """A missing bit is 0, and a missing number is the mean of its column, as in a file."""
    values = np.asarray(rows)
    if values.dtype == object:
        values = np.where(pd.isna(values), np.nan, values).astype(np.float64)
    if values.dtype.kind == "f" and (missing := np.isnan(values)).any():
        values = np.where(missing, 0, values)
        if np.isin(values, (0, 1)).all():
            return _arrays.matrix(values.astype(np.uint8))
        means = values.sum(axis=0, dtype=np.float64) / np.maximum((~missing).sum(axis=0), 1)
        values = np.where(missing, means, values)
    return _arrays.matrix(values)


def columns(frame: Any) -> Columns:
    found = Columns()
    if is_polars(frame):
        for series in frame.get_columns():
            if series.dtype.is_numeric() or series.dtype.to_python() is bool:
                found.add_numbers(series.name, series.cast(float).to_numpy(), series)
            elif series.dtype == sys.modules["polars"].Array and not series.has_nulls():
                found.vectors.append(_vectors(series.to_numpy()))
            else:
                found.add(series.name, series.to_list())
        return found
    for label, series in frame.items():
        name = str(label)
        if (
            isinstance(series.dtype, pd.CategoricalDtype)
            and series.cat.categories.dtype.kind in "iuf"
        ):
            found.coded.append(name)
        if series.dtype.kind in "biuf":
            found.add_numbers(name, series.to_numpy(np.float64, na_value=np.nan), series)
        else:
            found.add(name, series.tolist())
    return found
