"""NumPy and SciPy matrices as native ones, and back."""

import sys
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ._native import Error, Matrix

Array: TypeAlias = NDArray[Any]
Parts: TypeAlias = tuple[str, int, int, list[bytearray]]
"""A matrix in plain values: its layout, rows, columns and buffers."""

PACKED = ("bits", "bits-little", "bits-big")
"""The values of `uint8` that make each byte eight columns."""

_MIRRORED = np.packbits(np.unpackbits(np.arange(256, dtype=np.uint8)), bitorder="little")
FEWEST_PACKED = 512
"""Hashed fingerprints are at least this long. Fewer yes-or-no columns are a table."""
_TYPES: dict[str, list[type[Any]]] = {
    "dense": [np.float32],
    "bits": [np.uint64],
    "sparse": [np.uintp, np.uint32, np.float32],
}


def is_sparse(data: object) -> bool:
    return "scipy.sparse" in sys.modules and sys.modules["scipy.sparse"].issparse(data)


def matrix(data: Any, uint8: str | None = None, *, is_table: bool = False) -> Matrix:
    """It shares the values of a `float32` array in C order, and of a `float32` CSR matrix.

    A table's columns each have a unit of their own, and may be shifted to keep their precision.
    """
    if isinstance(data, np.ma.MaskedArray):
        data = np.ma.filled(data.astype(np.float64), np.nan)
    if not is_sparse(data):
        data = np.asarray(data)
    if data.ndim != 2:
        raise Error(f"expected a row for each record, but the array has the shape {data.shape}")
    if 0 in data.shape:
        raise Error(f"the array is empty: it has the shape {data.shape}")
    if data.dtype.kind not in "biufO":
        raise Error(f"the array holds {data.dtype}, not numbers; for a table, give a data frame")
    if uint8 not in (None, "numbers"):
        if uint8 not in PACKED or data.dtype != np.uint8 or is_sparse(data):
            raise Error(
                "`uint8` is `numbers`, or for an array from `numpy.packbits` `bits`, "
                "`bits-little` or `bits-big`"
            )
        return packed(_MIRRORED[data] if uint8 == "bits-big" else data, 8 * data.shape[1])
    needs_care = is_table and not np.can_cast(data.dtype, np.float32)
    if is_sparse(data):
        return _sparse(data.tocsr(), needs_care)
    is_whole = data.dtype.kind in "biu"
    if is_whole and data.shape[1] >= FEWEST_PACKED and data.min() >= 0 and data.max() <= 1:
        return packed(np.packbits(data, axis=1, bitorder="little"), data.shape[1])
    if needs_care:
        return Matrix.dense_columns(data.shape, _floats(data, np.float64))
    return Matrix.dense(data.shape, _floats(data))


def packed(rows: Array, bits: int) -> Matrix:
    """Fingerprints, from the bytes of each row with the lowest bit first."""
    if spare := -rows.shape[1] % 8:
        rows = np.pad(rows, ((0, 0), (0, spare)))
    words = np.require(np.ascontiguousarray(rows).view("<u8"), np.uint64, ["C", "A"])
    return Matrix.bits((len(rows), bits), words)


def _floats(values: Array, kind: type[Any] = np.float32) -> Array:
    try:
        with np.errstate(over="ignore"):
            return np.require(values, kind, ["C", "A"])
    except (TypeError, ValueError) as error:
        raise Error(f"the array holds more than numbers; give a data frame: {error}") from None


def _sparse(data: Any, needs_care: bool) -> Matrix:
    if not data.has_canonical_format:
        data = data.copy()
        data.sum_duplicates()
    columns = data.indices.view(np.uint32) if data.indices.dtype == np.int32 else data.indices
    columns = np.require(columns, np.uint32, ["C", "A"])
    starts = data.indptr.astype(np.uintp)
    if needs_care:
        return Matrix.sparse_columns(data.shape, starts, columns, _floats(data.data, np.float64))
    return Matrix.sparse(data.shape, starts, columns, _floats(data.data))


def _buffers(parts: Parts) -> list[Array]:
    return [np.frombuffer(one, kind) for one, kind in zip(parts[3], _TYPES[parts[0]], strict=True)]


def from_parts(parts: Parts) -> Matrix:
    layout, rows, columns, _ = parts
    built: Matrix = getattr(Matrix, layout)((rows, columns), *_buffers(parts))
    return built


def for_classifier(parts: Parts) -> Any:
    """An array, or a CSR matrix for sparse rows."""
    layout, rows, columns, _ = parts
    buffers = _buffers(parts)
    if layout == "dense":
        return buffers[0].reshape(rows, columns)
    if layout == "bits":
        bits = buffers[0].astype("<u8", copy=False).view(np.uint8).reshape(rows, -1)
        return np.unpackbits(bits, axis=1, count=columns, bitorder="little").astype(np.float32)
    from scipy.sparse import csr_matrix

    return csr_matrix(tuple(reversed(buffers)), shape=(rows, columns))
