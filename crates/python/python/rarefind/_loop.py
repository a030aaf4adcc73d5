"""What the searchers on one machine and on many share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, SupportsIndex

import numpy as np
import pandas as pd

from . import _labels
from ._native import Error
from ._wire import count

Expert = Callable[[int], Any]


class Loop(ABC):
    @abstractmethod
    def ask(self, n: int = 1) -> list[int]: ...

    @property
    @abstractmethod
    def pending(self) -> list[int]: ...

    @abstractmethod
    def history(self) -> pd.DataFrame: ...

    @abstractmethod
    def _tell_one(self, row: int, code: int) -> None: ...

    @abstractmethod
    def _tell_many(self, rows: list[int], codes: list[int]) -> None: ...

    def tell(self, rows: SupportsIndex | Iterable[SupportsIndex], labels: Any) -> None:
        """Takes the label of one row, or those of several.

        A label is True or 1, False or 0, or None to skip the row. A row that was not asked about
        counts as prior knowledge. One label can stand for all of `rows`. If a row or a label is at
        fault, none is taken.
        """
        if type(rows) is int or isinstance(rows, np.integer):
            return self._tell_one(int(rows), _labels.code(labels))
        return self._tell_many(*answers(rows, labels))

    def _search(
        self, expert: Expert, budget: int | None, batch: int, stops: Callable[[], bool]
    ) -> pd.DataFrame:
        left = float("inf") if budget is None else count("budget", budget)
        batch = count("batch", batch, 1)
        # An exception may have cut the last call short, between a query and its answer.
        waiting = self.pending
        while left > 0 and not stops():
            size = int(min(batch, left))
            rows, waiting = waiting[:size] or self.ask(size), waiting[size:]
            if not rows:
                break
            for told, row in enumerate(rows):
                # The stopper looks after every label, as in a simulation and a project.
                if told > 0 and stops():
                    return self.history()
                self._tell_one(row, _labels.code(expert(row)))
            left -= len(rows)
        return self.history()


def answers(rows: Any, labels: Any) -> tuple[list[int], list[int]]:
    """One row or several, and the code of each one's label."""
    numbers = row_numbers(rows if isinstance(rows, Iterable) else [rows])
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        return numbers, [_labels.code(labels)] * len(numbers)
    codes = _labels.few_codes(labels) if len(numbers) <= 32 else _labels.codes(labels).tolist()
    if len(codes) != len(numbers):
        raise Error(f"there are {len(codes)} labels for {len(numbers)} rows")
    return numbers, codes


def row_numbers(rows: Any) -> list[int]:
    if type(rows) is list and all(type(row) is int for row in rows):
        return rows
    numbers = np.asarray(rows if hasattr(rows, "__len__") else list(rows))
    if numbers.ndim != 1 or (numbers.size and numbers.dtype.kind not in "iu"):
        raise TypeError("rows are whole numbers; `numpy.flatnonzero` gives those of a mask")
    listed: list[int] = numbers.tolist()
    return listed
