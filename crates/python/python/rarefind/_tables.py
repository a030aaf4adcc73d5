"""Whatever a user holds records in, as a native table."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from . import _arrays, _frames
from ._arrays import Array
from ._native import Error, Table
from ._targets import Target
from ._wire import encode, report
from ._wording import reworded

_GIVEN = "the given labels"


def files(data: object) -> list[Any] | None:
    """The files that `data` names. Strings in a list are texts, and so only paths count there."""
    if isinstance(data, str | os.PathLike):
        return [data]
    if isinstance(data, list | tuple) and data and all(isinstance(it, os.PathLike) for it in data):
        return list(data)
    return None


def texts(data: Any) -> list[str] | None:
    """The strings of a list, a series or an array with one dimension."""
    if not isinstance(data, list | tuple):
        if len(getattr(data, "shape", ())) != 1 or _arrays.is_sparse(data):
            return None
        data = np.asarray(data, dtype=object)
    if not any(isinstance(cell, str) for cell in data):
        return None
    cells = _frames.strings(data)
    if all(map(os.path.isfile, cells)):
        raise Error("strings in a list are texts, but these name files; give each as a `Path`")
    return cells


def read_options(data: Any, read: Mapping[str, Any] | None) -> dict[str, Any]:
    options = {key.replace("_", "-"): value for key, value in (read or {}).items()}
    # A frame's booleans are read as 0 and 1.
    if _frames.is_frame(data) and isinstance(options.get("positive"), bool | np.bool_):
        options["positive"] = int(options["positive"])
    return options


def table(
    data: Any,
    *,
    vectors: Any = None,
    read: Mapping[str, Any] | None = None,
    scaled: bool = False,
    labels: tuple[Target, Array] | None = None,
    finds_classes: bool = False,
) -> Table:
    """With the target and the codes of `labels`, a frame's column that repeats them is left out."""
    options = read_options(data, read)
    uint8 = options.get("uint8")
    if paths := files(data):
        groups = bool(options.pop("group-duplicates", False))
        built = Table.of_files(paths, encode(options), finds_classes, groups)
    elif _frames.is_frame(data):
        built = _of_frame(data, options, labels, finds_classes)
    elif options.keys() - {"uint8"}:
        raise Error("only a data frame or a file has columns to name, or takes `read`")
    elif (cells := texts(data)) is not None:
        built = Table(len(cells), texts=[("text", "abstract", cells)])
    else:
        matrix = _arrays.matrix(data, uint8 if vectors is None else None, is_table=True)
        built = Table.of_matrix(matrix, scaled)
    report(built.notes)
    if vectors is not None:
        built = built.with_vectors(_arrays.matrix(vectors, uint8))
    built.require_something_to_learn()
    return built


def _of_frame(
    frame: Any, options: dict[str, Any], labels: tuple[Target, Array] | None, finds_classes: bool
) -> Table:
    if 0 in frame.shape:
        raise Error(f"the data frame is empty: it has the shape {frame.shape}")
    found = _frames.columns(frame)
    if labels is not None and found.cells and "label" not in options:
        target, codes = labels
        check_length(codes, len(frame))
        found.cells.append((_GIVEN, codes))
        options = options | target.reading(_GIVEN)
    built = Table(len(frame))
    if found.cells:
        built = Table.of_frame(found.cells, found.coded, encode(options), finds_classes)
    packed = [_arrays.matrix(rows, options.get("uint8", "bits")) for rows in found.packed]
    for vectors in found.vectors + packed:
        built = built.with_vectors(vectors)
    return built


def check_length(labels: Array, rows: int) -> None:
    if len(labels) != rows:
        raise Error(f"there are {len(labels)} labels for {rows} records")


def own_labels(table: Table) -> Array:
    """The codes of the column that was named or recognised as the labels."""
    if table.why_unlabelled or table.label_column is None:
        raise Error(f"give `labels`: {reworded(table.why_unlabelled or 'the data has none')}")
    return np.frombuffer(table.labels(), np.float64)


def joined(top: Any, bottom: Any) -> Any:
    """The records of one and then those of another, of the same kind."""
    if (first := files(top)) and (second := files(bottom)):
        return [*map(Path, first + second)]
    if _frames.is_frame(top):
        if type(top) is not type(bottom) or set(top.columns) != set(bottom.columns):
            raise Error("the test data must be a frame with the same columns")
        return (
            top.vstack(bottom[top.columns]) if _frames.is_polars(top) else pd.concat([top, bottom])
        )
    if (cells := texts(top)) is not None:
        return cells + _frames.strings(bottom)
    if _arrays.is_sparse(top):
        from scipy.sparse import vstack

        return vstack([top, bottom], format="csr")
    return np.concatenate([top, bottom])


def to_plain(table: Table) -> dict[str, Any]:
    """The table in built-in types only, which every later version can unpickle."""
    rows, numbers, categories, texts, vectors = table.columns()
    return {
        "rows": rows,
        "numbers": numbers and (numbers[0], numbers[1].parts()),
        "categories": categories,
        "texts": texts,
        "vectors": [matrix.parts() for matrix in vectors],
    }


def from_plain(plain: Mapping[str, Any]) -> Table:
    numbers, categories = plain["numbers"], plain["categories"]
    return Table(
        plain["rows"],
        numbers and (numbers[0], _arrays.from_parts(numbers[1])),
        [(name, levels, np.frombuffer(codes, np.uint32)) for name, levels, codes in categories],
        plain["texts"],
        [_arrays.from_parts(parts) for parts in plain["vectors"]],
    )
