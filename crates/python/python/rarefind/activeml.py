"""rarefind as a query strategy of scikit-activeml."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
from skactiveml.base import SingleAnnotatorPoolQueryStrategy
from skactiveml.utils import MISSING_LABEL, check_random_state, is_labeled

from . import _arrays, _labels, _tables, _targets
from ._arrays import Array
from ._native import Error
from ._searcher import Searcher
from ._strategies import Learner, Scorer, Strategy
from ._targets import Classes, Number, OneClass, Target

__all__ = ["QueryStrategy"]

_SPARSE_PARTS = ("indptr", "indices", "data")


class QueryStrategy(SingleAnnotatorPoolQueryStrategy):  # type: ignore[misc]
    """A pool strategy that brings its own model, and so `query` takes no `clf`.

    It keeps a `Searcher`, in `searcher_`, for as long as `X` stays the same and `y` only gains
    labels. Do not write to `X` meanwhile.

    The parameters that are not listed here are those of `Searcher`.

    Parameters
    ----------
    positive
        The class that is sought, against all others. Without it, `find` needs 0 and 1.
    classes
        The classes to learn. By default those of `y`, and a new one begins the search anew.
    target
        True if the labels are numbers.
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
        classes: Sequence[Any] | None = None,
        target: bool = False,
        lower_is_better: bool = False,
    ) -> None:
        super().__init__(missing_label=missing_label, random_state=random_state)
        self.strategy = strategy
        self.goal = goal
        self.learner = learner
        self.scorer = scorer
        self.settings = settings
        self.budget = budget
        self.positive = positive
        self.classes = classes
        self.target = target
        self.lower_is_better = lower_is_better

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle from before there were other targets has codes of -1 for no label."""
        if "classes" not in state:
            state = state | {"classes": None, "target": False, "lower_is_better": False}
            if "_codes_seen" in state:
                state["_codes_seen"] = _labels.floats(state["_codes_seen"])
                sought = state["positive"]
                state["_target_seen"] = (Target() if sought is None else OneClass(sought)).plain()
        super().__setstate__(state)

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
            checks = {"ensure_all_finite": False}
            if _arrays.is_sparse(candidates):
                candidates = candidates.toarray()
            # The library's checks take no sparse rows, and so they get an array of that shape.
            is_sparse = _arrays.is_sparse(X)
            dense = np.broadcast_to(0.0, X.shape) if is_sparse else X
            dense, y, candidates, batch_size, return_utilities = self._validate_data(
                dense, y, candidates, batch_size, return_utilities, check_X_dict=checks
            )
            X = X.tocsr() if is_sparse else dense
        target, codes = self._codes(y)
        offset = 0
        if candidates is not None and candidates.ndim == 2:
            offset, X = len(y), _tables.joined(X, candidates)
            codes = np.append(codes, np.full(candidates.shape[0], np.nan))
            candidates = np.arange(offset, X.shape[0])
        is_open = np.isnan(codes)
        if candidates is not None:
            if not is_open[candidates].all():
                raise Error("the candidates must not have labels")
            is_open = np.zeros(len(codes), bool)
            is_open[candidates] = True

        if not self._catch_up(X, target, codes, is_open):
            self._begin(X, target, codes, is_open)
        self._codes_seen, self._open = codes, is_open
        chosen = np.array(self.searcher_.ask(batch_size), np.intp) - offset
        if not return_utilities:
            return chosen
        utilities = np.tile(np.where(is_open[offset:], 0.0, np.nan), (len(chosen), 1))
        for place, row in enumerate(chosen):
            utilities[place, row], utilities[place + 1 :, row] = 1.0, np.nan
        return chosen, utilities

    def _codes(self, y: Array) -> tuple[Target, Array]:
        known = is_labeled(y, self.missing_label)
        if self.target:
            target: Target = Number(self.lower_is_better)
        elif self.positive is not None:
            target = OneClass(self.positive)
        elif self.classes is not None:
            target = Classes(self.classes)
        elif np.isin(y[known], (0, 1)).all():
            target = Target()
        elif self.goal != "learn":
            raise Error("the labels are not 0 and 1; say which class is sought with `positive`")
        elif len(seen := np.unique(y[known])) == 1:
            target = OneClass(seen[0])
        else:
            found = _targets.to_learn(seen)
            target = found if isinstance(found, Classes) else Classes(seen)
        codes = np.full(len(y), np.nan)
        codes[known] = target.codes(y[known])
        return target, codes

    def _begin(self, X: Any, target: Target, codes: Array, is_open: Array) -> None:
        self.searcher_ = Searcher(
            X,
            classes=target.classes if isinstance(target, Classes) else None,
            target=self.target,
            lower_is_better=self.lower_is_better,
            goal=self.goal,
            strategy=self.strategy,
            learner=self.learner,
            scorer=self.scorer,
            settings=self.settings,
            budget=self.budget,
            seed=int(check_random_state(self.random_state).randint(2**31 - 1)),
            candidates=np.flatnonzero(is_open | ~np.isnan(codes)),
        )
        known = np.flatnonzero(~np.isnan(codes))
        self.searcher_._tell_many(known.tolist(), codes[known].tolist())
        self._target_seen = target.plain()
        self._parameters = self.get_params(deep=False)
        self._pool, self._probe = X, _probe(X).copy()

    def _is_same_pool(self, X: Any) -> bool:
        """The pool is the caller's array, and so only the probe's copy shows a write to it."""
        return _same(_probe(X), self._probe) and (X is self._pool or _same(X, self._pool))

    def _catch_up(self, X: Any, target: Target, codes: Array, is_open: Array) -> bool:
        """Tells the searcher the new labels, unless anything else has changed."""
        if not hasattr(self, "searcher_") or not self._is_same_pool(X):
            return False
        if not all(_is_kept(getattr(self, name), old) for name, old in self._parameters.items()):
            return False
        was_known = ~np.isnan(self._codes_seen)
        is_same_labels = np.array_equal(codes[was_known], self._codes_seen[was_known])
        if target.plain() != self._target_seen or not is_same_labels:
            return False
        new = ~np.isnan(codes) & ~was_known
        if (is_open != self._open & ~new).any():
            return False
        self.searcher_._tell_many(np.flatnonzero(new).tolist(), codes[new].tolist())
        for row in self.searcher_.pending:
            self.searcher_.withdraw(row)
        return True


def _is_kept(now: Any, then: Any) -> bool:
    """A pickle keeps which objects are one and the same, but not which numbers are."""
    if isinstance(now, int | float | str) and isinstance(then, int | float | str):
        return now == then or (now != now and then != then)
    return now is then


def _probe(X: Any) -> Any:
    """A few rows, which show whether the array has been overwritten or scaled in place."""
    return X[:: X.shape[0] // 64 + 1]


def _same(one: Any, other: Any) -> bool:
    if type(one) is not type(other) or one.shape != other.shape:
        return False
    if isinstance(one, np.ndarray):
        return np.array_equal(one, other) or np.array_equal(one, other, equal_nan=True)
    return all(_same(getattr(one, part), getattr(other, part)) for part in _SPARSE_PARTS)
