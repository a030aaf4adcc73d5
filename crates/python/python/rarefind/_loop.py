"""What the searchers on one machine and on many share."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, SupportsIndex

import numpy as np
import pandas as pd

from . import _labels
from ._native import Error
from ._targets import Target
from ._wire import count_or_share

Expert = Callable[[int], Any]


class Loop(ABC):
    _target = Target()
    _pool_rows: int
    """The rows that may be asked about, of which a share such as "1%" is taken."""

    @abstractmethod
    def ask(self, n: int = 1) -> list[int]: ...

    @property
    @abstractmethod
    def pending(self) -> list[int]: ...

    @abstractmethod
    def history(self) -> pd.DataFrame: ...

    @abstractmethod
    def _tell_one(self, row: int, code: float) -> None: ...

    @abstractmethod
    def _tell_many(self, rows: list[int], codes: list[float]) -> None: ...

    def tell(self, rows: SupportsIndex | Iterable[SupportsIndex], labels: Any) -> None:
        """Takes the label of one row, or those of several.

        A label is True or 1, False or 0, a class or a number, or None to skip the row. A row that
        was not asked about counts as prior knowledge. One label can stand for all of `rows`. If a
        row or a label is at fault, none is taken.
        """
        if type(rows) is int or isinstance(rows, np.integer):
            return self._tell_one(int(rows), self._target.code(labels))
        return self._tell_many(*coded_answers(rows, labels, self._target))

    def _search(
        self, expert: Expert, budget: int | str | None, batch: int | str, stops: Callable[[], bool]
    ) -> pd.DataFrame:
        left = float("inf") if budget is None else count_or_share("budget", budget, self._pool_rows)
        batch = count_or_share("batch", batch, self._pool_rows, 1)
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
                self._tell_one(row, self._target.code(expert(row)))
            left -= len(rows)
        return self.history()


def coded_answers(rows: Any, labels: Any, target: Target) -> tuple[list[int], list[float]]:
    """One row or several, and the code of each one's label."""
    numbers = row_numbers(rows if isinstance(rows, Iterable) else [rows])
    if isinstance(labels, str) or not isinstance(labels, Iterable):
        return numbers, [target.code(labels)] * len(numbers)
    codes = target.few_codes(labels) if len(numbers) <= 32 else target.codes(labels).tolist()
    if len(codes) != len(numbers):
        raise Error(f"there are {len(codes)} labels for {len(numbers)} rows")
    return numbers, codes


def answers(rows: Any, labels: Any) -> tuple[list[int], list[int]]:
    """As `coded_answers` for yes or no, with 1, 0, and -1 for none."""
    numbers, codes = coded_answers(rows, labels, Target())
    return numbers, [_labels.whole(code) for code in codes]


def row_numbers(rows: Any) -> list[int]:
    if type(rows) is list and all(type(row) is int for row in rows):
        return rows
    numbers = np.asarray(rows if hasattr(rows, "__len__") else list(rows))
    if numbers.ndim != 1 or (numbers.size and numbers.dtype.kind not in "iu"):
        raise TypeError("rows are whole numbers; `numpy.flatnonzero` gives those of a mask")
    listed: list[int] = numbers.tolist()
    return listed
