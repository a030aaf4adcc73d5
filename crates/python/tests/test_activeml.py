import pickle

import numpy as np
import pytest
from scipy.sparse import csr_array
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import RandomSampling, SubSamplingWrapper
from skactiveml.utils import MISSING_LABEL, call_func
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import matthews_corrcoef

import rarefind
from rarefind.activeml import QueryStrategy


def known(truth, start):
    y = np.full(len(truth), MISSING_LABEL)
    y[start] = truth[start]
    return y


def their_loop(strategy, X, truth, start, cycles, batch_size=1):
    """The cycle of scikit-activeml's tutorials, which hands each strategy what it takes."""
    clf = SklearnClassifier(LogisticRegression(), classes=[0, 1])
    y, asked = known(truth, start), []
    for _ in range(cycles):
        rows = call_func(strategy.query, X=X, y=y, clf=clf, batch_size=batch_size)
        y[rows] = truth[rows]
        asked += rows.tolist()
    return asked, matthews_corrcoef(truth, clf.fit(X, y).predict(X))


def test_it_asks_what_a_searcher_does(pool, start):
    strategy = clone(QueryStrategy("ucb", goal="find", random_state=0))
    asked, _ = their_loop(strategy, *pool, start, 6, batch_size=3)
    searcher = rarefind.Searcher(pool[0], known(pool[1], start), strategy="ucb")
    assert searcher.search(pool[1].__getitem__, 18, batch=3)["row"][2:].tolist() == asked
    assert strategy.searcher_.history()["asked"].sum() == 15


def test_it_teaches_their_classifier_better_than_random_sampling(pool, start):
    _, ours = their_loop(QueryStrategy(random_state=0), *pool, start, 30)
    _, chance = their_loop(RandomSampling(random_state=0), *pool, start, 30)
    assert ours > max(chance, 0.7)


def test_it_works_inside_their_wrapper(pool, start):
    inner = QueryStrategy("greedy", random_state=0)
    wrapper = SubSamplingWrapper(inner, max_candidates=200, random_state=0)
    y = known(pool[1], start)
    rows, utilities = wrapper.query(pool[0], y, batch_size=4, return_utilities=True)
    assert len(set(rows) - set(start)) == 4
    assert np.nanargmax(utilities, axis=1).tolist() == rows.tolist()


def test_candidates_are_indices_or_rows(pool, start):
    (X, truth), strategy = pool, QueryStrategy("greedy", settings={"features.scale": "none"})
    y, candidates = known(truth, start), np.arange(300, 400)
    rows, utilities = strategy.query(X, y, candidates, batch_size=2, return_utilities=True)
    assert np.flatnonzero(~np.isnan(utilities[1])).tolist() == sorted({*candidates} - {rows[0]})
    places, utilities = strategy.query(X, y, X[candidates], batch_size=2, return_utilities=True)
    assert (candidates[places] == rows).all() and utilities.shape == (2, 100)


def test_it_follows_changes_to_what_it_was_given(pool, start):
    X, y = pool[0].copy(), known(pool[1], start)
    strategy = QueryStrategy("greedy")
    first = strategy.query(X, y)
    assert strategy.query(X, y) == first
    y[start] = 1 - y[start]
    assert strategy.query(X, y) == QueryStrategy("greedy").query(X, y) != first
    X[:] = X[::-1].copy()
    assert strategy.query(X, y) == QueryStrategy("greedy").query(X, y)


def test_finding_another_class_needs_a_positive(pool, start):
    y = np.full(600, "none", "<U4")
    y[start] = ["ill", "well"]
    with pytest.raises(rarefind.Error, match="positive"):
        QueryStrategy(goal="find", missing_label="none").query(pool[0], y)
    found = QueryStrategy("greedy", positive="ill", missing_label="none").query(pool[0], y)
    assert found == QueryStrategy("greedy").query(pool[0], known(pool[1], start))


def test_it_takes_sparse_rows(pool, start):
    X, y = csr_array(pool[0]), known(pool[1], start)
    options = {"strategy": "greedy", "settings": {"features.scale": "none"}}
    expected = QueryStrategy(**options).query(pool[0], y, batch_size=3)
    strategy = QueryStrategy(**options)
    assert strategy.query(X, y, batch_size=3).tolist() == expected.tolist()
    first = strategy.searcher_
    strategy.query(X.tocoo(), y)
    assert strategy.searcher_ is first
    assert strategy.query(X, y, X[expected[::-1]]).tolist() == [2]


@pytest.mark.parametrize("is_number", [False, True])
def test_it_learns_several_classes_or_a_number(pool, is_number):
    X = pool[0]
    truth = X[:, 0] if is_number else X[:, :3].argmax(axis=1)
    y, strategy = known(truth, np.arange(12)), QueryStrategy(target=is_number, random_state=0)
    for _ in range(15):
        rows = strategy.query(X, y, batch_size=3)
        y[rows] = truth[rows]
    assert strategy.searcher_.history()["asked"].sum() == 42
    assert (abs(strategy.searcher_.predict() - truth) < 0.3).mean() > 0.8


def test_its_pickle_asks_what_the_original_would(pool, start):
    X, y = pool[0], known(pool[1], start)
    strategy = QueryStrategy("a2l-exp3", budget=1000, random_state=12345)
    for _ in range(8):
        twin = pickle.loads(pickle.dumps(strategy))
        rows = strategy.query(X, y, batch_size=2)
        assert twin.query(X, y, batch_size=2).tolist() == rows.tolist()
        assert twin.searcher_.history().equals(strategy.searcher_.history())
        y[rows] = pool[1][rows]
