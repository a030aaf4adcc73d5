"""rarefind as a query strategy of scikit-activeml."""

from collections.abc import Mapping
from typing import Any, Literal

import numpy as np
from skactiveml.base import SingleAnnotatorPoolQueryStrategy
from skactiveml.utils import MISSING_LABEL, check_random_state, is_labeled

from . import _labels
from ._arrays import Array
from ._native import Error
from ._searcher import Searcher
from ._strategies import Learner, Scorer, Strategy

__all__ = ["QueryStrategy"]


class QueryStrategy(SingleAnnotatorPoolQueryStrategy):  # type: ignore[misc]
    """A pool strategy for two classes that brings its own model, and so `query` takes no `clf`.

    It keeps a `Searcher`, in `searcher_`, for as long as `X` stays the same and `y` only gains
    labels. Do not write to `X` meanwhile.

    The parameters that are not listed here are those of `Searcher`.

    Parameters
    ----------
    positive
        The class that is sought, against all others. Without it the labels must be 0 and 1.
    missing_label
        The value that marks a row without a label.
    random_state
        Decides ties and every random choice.
    """

    _pool: Any
    _open: Array

    def __init__(
        self,
        strategy: Strategy = "auto",
        goal: Literal["find", "learn"] = "learn",
        learner: Learner | None = None,
        scorer: Scorer | None = None,
        settings: Mapping[str, Any] | None = None,
        budget: int | None = None,
        positive: Any = None,
        missing_label: Any = MISSING_LABEL,
        random_state: Any = None,
    ) -> None:
        super().__init__(missing_label=missing_label, random_state=random_state)
        self.strategy = strategy
        self.goal = goal
        self.learner = learner
        self.scorer = scorer
        self.settings = settings
        self.budget = budget
        self.positive = positive

    def query(
        self,
        X: Any,
        y: Any,
        candidates: Any = None,
        batch_size: int = 1,
        return_utilities: bool = False,
    ) -> Any:
        """The indices of the rows to label next, as `SingleAnnotatorPoolQueryStrategy` defines it.

        A strategy need not score every row, and so the utilities are 1 for the row that is chosen,
        0 for the other candidates, and NaN for the rest.
        """
        # The library's checks cost more than a query, and a plain next cycle has passed them once.
        is_plain = candidates is None and type(batch_size) is int and isinstance(y, np.ndarray)
        is_next = is_plain and hasattr(self, "_open") and X is self._pool
        is_next = is_next and y.shape == self._open.shape
        if not (is_next and 0 < batch_size < self._open.sum() // 2):
            checks = {"accept_sparse": "csr", "ensure_all_finite": False}
            X, y, candidates, batch_size, return_utilities = self._validate_data(
                X, y, candidates, batch_size, return_utilities, check_X_dict=checks
            )
        codes = self._codes(y)
        offset = 0
        if candidates is not None and candidates.ndim == 2:
            offset, X = len(y), np.vstack([X, candidates])
            codes = np.append(codes, np.full(len(candidates), _labels.NONE, np.int8))
            candidates = np.arange(offset, len(X))
        is_open = codes == _labels.NONE
        if candidates is not None:
            if not is_open[candidates].all():
                raise Error("the candidates must not have labels")
            is_open = np.zeros(len(codes), bool)
            is_open[candidates] = True

        if not self._catch_up(X, codes, is_open):
            self._begin(X, codes, is_open)
        self._codes_seen, self._open = codes, is_open
        chosen = np.array(self.searcher_.ask(batch_size), np.intp) - offset
        if not return_utilities:
            return chosen
        utilities = np.tile(np.where(is_open[offset:], 0.0, np.nan), (len(chosen), 1))
        for place, row in enumerate(chosen):
            utilities[place, row], utilities[place + 1 :, row] = 1.0, np.nan
        return chosen, utilities

    def _codes(self, y: Array) -> Array:
        known = is_labeled(y, self.missing_label)
        if self.positive is None and not np.isin(y[known], (0, 1)).all():
            raise Error("the labels are not 0 and 1; say which class is sought with `positive`")
        codes = np.full(len(y), _labels.NONE, np.int8)
        codes[known] = y[known] == (1 if self.positive is None else self.positive)
        return codes

    def _begin(self, X: Any, codes: Array, is_open: Array) -> None:
        self.searcher_ = Searcher(
            X,
            _labels.floats(codes),
            goal=self.goal,
            strategy=self.strategy,
            learner=self.learner,
            scorer=self.scorer,
            settings=self.settings,
            budget=self.budget,
            seed=int(check_random_state(self.random_state).randint(2**31 - 1)),
            candidates=np.flatnonzero(is_open | (codes != _labels.NONE)),
        )
        self._parameters = self.get_params(deep=False)
        self._pool, self._probe = X, _probe(X).copy()

    def _is_same_pool(self, X: Any) -> bool:
        """The pool is the caller's array, and so only the probe's copy shows a write to it."""
        return _same(_probe(X), self._probe) and (X is self._pool or _same(X, self._pool))

    def _catch_up(self, X: Any, codes: Array, is_open: Array) -> bool:
        """Tells the searcher the new labels, unless anything else has changed."""
        if not hasattr(self, "searcher_") or not self._is_same_pool(X):
            return False
        if any(getattr(self, name) is not value for name, value in self._parameters.items()):
            return False
        new = codes != self._codes_seen
        if (self._codes_seen[new] != _labels.NONE).any() or (is_open != self._open & ~new).any():
            return False
        self.searcher_.tell(np.flatnonzero(new), codes[new])
        for row in self.searcher_.pending:
            self.searcher_.withdraw(row)
        return True


def _probe(X: Any) -> Any:
    """A few rows, which show whether the array has been overwritten or scaled in place."""
    return X[:: X.shape[0] // 64 + 1]


def _same(one: Any, other: Any) -> bool:
    if type(one) is not type(other) or one.shape != other.shape:
        return False
    if isinstance(one, np.ndarray):
        return np.array_equal(one, other) or np.array_equal(one, other, equal_nan=True)
    return bool((one != other).nnz == 0)
