import copy
import pickle
from pathlib import Path

import numpy as np
import pytest
from sklearn.svm import LinearSVC

import rarefind


def started(pool, start, **options):
    searcher = rarefind.Searcher(pool[0], **options)
    searcher.tell(start, [True, False])
    return searcher


def test_greedy_asks_what_scikit_learn_ranks_first(pool, start):
    X, y = pool
    settings = {"features.scale": "none", "learner.tolerance": 1e-6}
    searcher = started(pool, start, strategy="greedy", settings=settings)
    known = list(start)
    for _ in range(20):
        scores = LinearSVC(tol=1e-8).fit(X[known], y[known]).decision_function(X)
        np.testing.assert_allclose(searcher.decision_function(), scores, atol=1e-3)
        scores[known] = -np.inf
        assert searcher.ask() == [scores.argmax()]
        known.append(scores.argmax())
        searcher.tell(known[-1], y[known[-1]])


def test_an_expert_finds_most_positives(pool, start):
    history = started(pool, start).search(pool[1].__getitem__, 45, batch=4)
    assert history["asked"].tolist() == [False] * 2 + [True] * 45
    assert history["label"].tolist() == pool[1][history["row"]].tolist()
    assert history["label"].sum() >= 24


def test_a_search_goes_on_after_the_expert_fails(pool, start):
    answered = []

    def tired(row):
        if len(answered) == 5:
            raise KeyboardInterrupt
        answered.append(row)
        return pool[1][row]

    searcher = started(pool, start, strategy="ucb")
    with pytest.raises(KeyboardInterrupt):
        searcher.search(tired, 12, batch=4)
    assert len(searcher.pending) == 3
    unbroken = started(pool, start, strategy="ucb").search(pool[1].__getitem__, 12, batch=4)
    assert searcher.search(pool[1].__getitem__, 7, batch=4).equals(unbroken)


def test_a_stopper_ends_a_search(pool, start):
    searcher = started(pool, start, strategy="greedy")
    assert not searcher.should_stop()
    history = searcher.search(pool[1].__getitem__, stop="hypergeometric")
    assert searcher.should_stop().stop and len(history) < 600
    assert history["label"].sum() >= 29


@pytest.mark.parametrize("stop", ["hypergeometric", {"use": "audit", "after": 20}])
def test_a_searcher_draws_the_random_rows_that_a_simulation_does(pool, start, stop):
    rows, labels = pool
    results = rarefind.simulate(rows, labels, strategy="greedy", start=start, stop=stop, batch=7)
    searcher = started(pool, start, strategy="greedy", seed=int(results.runs["seed"][0]))
    history = searcher.search(labels.__getitem__, stop=stop, batch=7)
    asked = history[history["asked"]]
    assert asked["row"].tolist() == results.queries["row"].tolist() and searcher.pending == []
    assert asked["arm"].isna().any()


def test_a_loop_of_ones_own_gets_random_rows_too_and_so_does_its_pickle(pool, start):
    searcher = started(pool, start, strategy="greedy")
    while not searcher.should_stop():
        searcher = pickle.loads(pickle.dumps(searcher))
        rows = searcher.ask(20)
        searcher.tell(rows, pool[1][rows])
    assert len(searcher.history()) < 600


def test_the_budget_the_candidates_and_the_pool_run_out(pool, start):
    assert len(started(pool, start, budget=3).ask(10)) == 3
    searcher = started(pool, start, candidates=range(100, 104))
    assert sorted(searcher.ask(10)) == [100, 101, 102, 103] and searcher.ask() == []


def test_skip_withdraw_and_undo(pool, start):
    searcher = started(pool, start, strategy="greedy")
    [first] = searcher.ask()
    searcher.withdraw(first)
    assert searcher.ask() == [first]
    searcher.tell(first, None)
    assert searcher.history()["label"].isna().tolist() == [False, False, True]
    assert searcher.ask() != [first]
    assert searcher.undo() == first and searcher.pending == [first]


def test_predictions_are_shaped_as_in_scikit_learn(pool):
    searcher = rarefind.Searcher(*pool, strategy="greedy")
    chances = searcher.predict_proba()
    assert chances.shape == (600, 2) and np.allclose(chances.sum(axis=1), 1)
    assert (searcher.predict() == chances.argmax(axis=1)).all()
    assert (searcher.predict() == pool[1]).mean() > 0.97


def test_a_description_starts_a_search_of_text(pool, texts):
    searcher = rarefind.Searcher(texts, describe="vaccine trial")
    [row] = searcher.ask()
    assert pool[1][row] and searcher.history().empty and searcher.undo() is None
    assert len(searcher.predict()) == 600
    assert searcher.explain(row)["name"].str.contains("vaccin|trial").any()


@pytest.mark.parametrize(
    ("rows", "labels", "error", "message"),
    [
        (600, 1, rarefind.Error, "no row 600"),
        (-1, 1, rarefind.Error, "no row -1"),
        (5, 2, rarefind.Error, "no label"),
        (5, 0.5, rarefind.Error, "no label"),
        (5, "perhaps", rarefind.Error, "no label"),
        (5, [1, 0], rarefind.Error, "no label"),
        (5.0, 1, TypeError, "whole number"),
        ([True, False], 1, TypeError, "mask"),
        ([5, 6], [1], rarefind.Error, "1 labels for 2 rows"),
        ([5, 600], [1, 1], rarefind.Error, "no row 600"),
        ([5, 5], [1, 1], rarefind.Error, "already"),
        ([5, 6], [0, -1], rarefind.Error, "both -1 and 0"),
    ],
)
def test_a_faulty_answer_changes_nothing(pool, rows, labels, error, message):
    searcher = rarefind.Searcher(pool[0], strategy="greedy")
    with pytest.raises(error, match=message):
        searcher.tell(rows, labels)
    assert searcher.history().empty


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"strategy": "gredy"}, "greedy"),
        ({"goal": "seek"}, "find"),
        ({"budget": -1}, "budget"),
        ({"seed": -1}, "seed"),
        ({"strategy": "ucb", "settings": {"scorer.alfa": 1}}, "alpha"),
        ({"candidates": [600]}, "600"),
        ({"describe": "words"}, "text"),
        ({"vectors": np.ones((2, 2))}, "2 vectors for 600"),
    ],
)
def test_a_faulty_option_is_named(pool, options, message):
    with pytest.raises(rarefind.Error, match=message):
        rarefind.Searcher(pool[0], **options)


@pytest.mark.parametrize("strategy", ["auto", "ucb", "a2l-ucb1"])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda one: pickle.loads(pickle.dumps(one))])
def test_a_copy_goes_on_exactly_as_the_original(pool, start, strategy, clone):
    searcher = started(pool, start, strategy=strategy, seed=3, candidates=range(500))
    searcher.search(pool[1].__getitem__, 10)
    searcher.ask(2)
    twin = clone(searcher)
    assert twin.search(pool[1].__getitem__, 10).equals(searcher.search(pool[1].__getitem__, 10))


def test_a_pickle_of_the_first_format_still_opens():
    """Never make this file anew: users have others like it."""
    searcher = pickle.loads(Path(__file__).with_name("searcher-format-1.pickle").read_bytes())
    assert searcher.history()[["row", "label"]].values.tolist() == [[0, 1], [1, 0], [2, 1]]
    assert searcher.pending == [4] and searcher.predict().tolist() == [1, 0, 1, 0, 1, 0]
