"""New records as the table that a fitted model reads."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from . import _arrays, _frames, _tables
from ._arrays import Array
from ._native import Error, Matrix, ModelReader, Table
from ._wire import encode


@dataclass
class Reading:
    """What a searcher did to its records that it must also do to new ones."""

    template: str | None = None
    """That of its table, once the table itself has lost it in a pickle."""
    uint8: str | None = None
    pipeline: Any = None
    """The fitted steps of a scikit-learn pipeline that turn records into an array."""

    @classmethod
    def of(cls, data: Any, read: Mapping[str, Any] | None, pipeline: Any) -> "Reading":
        uint8 = (read or {}).get("uint8")
        # Such an array was unpacked as it lay, where a file's order stays open.
        if uint8 == "bits" and not _tables.files(data):
            uint8 = "bits-little"
        return cls(None, uint8, pipeline)

    def table(
        self, reader: ModelReader, data: Any, vectors: Any, read: Mapping[str, Any] | None
    ) -> Table:
        if self.pipeline is not None:
            data = self.pipeline.transform(data)
            data = data.to_numpy() if _frames.is_frame(data) else data
        options = {"uint8": self.uint8} | _tables.read_options(data, read)
        if paths := _tables.files(data):
            if vectors is not None:
                raise Error("the vectors of a file are a .npy file: give `read={'vectors': PATH}`")
            return reader.of_files(paths, encode(options))
        given = [] if vectors is None else [_matrix(vectors)]
        if _frames.is_frame(data):
            found = _frames.columns(data)
        elif (cells := _tables.texts(data)) is not None:
            name = reader.headings[0] if len(reader.headings) == 1 else "abstract"
            found = _frames.Columns([(name, cells)])
        else:
            data = _canonical(data)
            return reader.of_array(_matrix(data), _exact(data), given, encode(options))
        given = [*found.vectors, *map(_matrix, found.packed), *given]
        if given and not reader.headings:
            return reader.of_array(given[0], None, given[1:], encode(options))
        return reader.of_frame(found.cells, given, encode({"decimal": "point"} | options))


def _canonical(data: Any) -> Any:
    if isinstance(data, np.ma.MaskedArray):
        return np.ma.filled(data.astype(np.float64), np.nan)
    if not _arrays.is_sparse(data):
        return np.asarray(data)
    rows = data.tocsr(copy=True)
    rows.sum_duplicates()
    return rows


def _matrix(data: Any) -> Matrix:
    """Bytes stay numbers, as their width says whether they are packed. Fingerprints of any type
    become bits, so that their order is compared with that of the pool's."""
    if isinstance(data, np.ndarray) and data.dtype.kind == "f" and data.ndim == 2:
        is_wide = data.shape[1] >= _arrays.FEWEST_PACKED
        if is_wide and ((data == 0) | (data == 1)).all():
            data = data.astype(bool)
    return _arrays.matrix(data)


def _exact(data: Any) -> Array | None:
    """The values that it stores, if single precision may lose some."""
    if np.can_cast(data.dtype, np.float32):
        return None
    return np.require(data.data if _arrays.is_sparse(data) else data, np.float64, ["C", "A"])
