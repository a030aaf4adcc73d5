"""Data in memory as temporary files, which is how a project takes its records."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from . import _arrays, _frames, _native, _tables
from ._native import Error, Table
from ._wire import encode


@contextmanager
def files(
    data: Any, vectors: Any, read: Mapping[str, Any] | None, as_vectors: bool | None = None
) -> Iterator[tuple[list[Any], str]]:
    """The files, and how to read them. `as_vectors` says whether an array is a table, if known."""
    options = _tables.read_options(data, read)
    paths = _tables.files(data)
    is_packed = options.get("uint8") in _arrays.PACKED
    if vectors is None and not paths and is_packed and not _frames.is_frame(data):
        vectors, found = data, _frames.Columns()
    else:
        found = _frames.Columns() if paths else _columns(data, options, as_vectors)
    if vectors is not None:
        array = vectors if _arrays.is_sparse(vectors) else np.asarray(vectors)
        if is_packed and array.dtype == np.uint8:
            found.packed.append(array)
        else:
            found.vectors.append(_arrays.matrix(vectors))
    if len(found.vectors + found.packed) > 1:
        raise Error("a project takes only one vector for each record")
    with tempfile.TemporaryDirectory(prefix="rarefind-", ignore_cleanup_errors=True) as folder:
        if found.cells:
            paths = [Path(folder, "data.parquet")]
            _native.spool_columns(paths[0], found.cells)
        path = Path(folder, "vectors.npy")
        if found.vectors:
            _native.spool_vectors(path, found.vectors[0])
        elif found.packed:
            # They stay packed, so that the project can find the order of their bits.
            np.save(path, found.packed[0])
            options.setdefault("uint8", "bits")
        if path.exists():
            options |= {"vectors": path} if paths else {}
            paths = paths or [path]
        yield paths or [], encode(options)


def _columns(data: Any, options: dict[str, Any], as_vectors: bool | None) -> _frames.Columns:
    """It adds to `options` what the types of the data say."""
    options.setdefault("decimal", "point")
    if _frames.is_frame(data):
        found = _frames.columns(data)
        kinds = {name: "category" for name in found.coded if name != options.get("label", "label")}
        options["kinds"] = kinds | options.get("kinds", {})
        return found
    options["no-label"] = True
    if (cells := _tables.texts(data)) is not None:
        options["kinds"] = {"text": "text"}
        return _frames.Columns([("text", cells)])
    matrix = _arrays.matrix(data, is_table=True)
    if _arrays.is_sparse(data):
        return _frames.Columns([("features", _pairs(data))])
    if as_vectors is None:
        as_vectors = bool(Table.of_matrix(matrix, False).columns()[4])
    if as_vectors:
        return _frames.Columns(vectors=[_arrays.matrix(data)])
    columns = np.array(np.ma.filled(np.ma.asarray(data, np.float64), np.nan).T, order="C")
    return _frames.Columns([(f"x{place + 1}", column) for place, column in enumerate(columns)])


def _pairs(data: Any) -> list[str]:
    """Each row as the `index:value` pairs of a LIBSVM line."""
    rows = data.tocsr(copy=True)
    rows.sum_duplicates()
    values = rows.data if rows.dtype.kind == "f" else rows.data.astype(np.int64)
    indices = (rows.indices.astype(np.int64) + 1).tolist()
    spelt = (value.removesuffix(".0") for value in values.astype(str).tolist())
    pairs = [f"{index}:{value}" for index, value in zip(indices, spelt, strict=True)]
    return [" ".join(pairs[start:end]) for start, end in pairwise(rows.indptr.tolist())]
