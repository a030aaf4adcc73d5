"""Several classes and numbers."""

import json
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression, PoissonRegressor, RidgeClassifier
from sklearn.neighbors import KNeighborsRegressor
from test_experiments import command

import rarefind

TREES = np.array(["ash", "elm", "oak", "yew"])
X, PLACES = make_blobs(300, 4, centers=4, cluster_std=2.5, random_state=0)
X = X.astype(np.float32)
KINDS = TREES[PLACES]
ONE_OF_EACH = np.unique(PLACES, return_index=True)[1].tolist()
HEIGHTS = np.exp(X[:, 0] / 6.0).astype(float) + X[:, 1] ** 2 / 20
FRAME = pd.DataFrame(X).add_prefix("x")


@pytest.mark.parametrize(
    ("labels", "options", "line"),
    [
        (KINDS, {"goal": "learn"}, "--goal learn --label y --classes ash,elm,oak,yew"),
        (KINDS, {"positive": "oak"}, "--label y --positive oak"),
        (HEIGHTS, {"target": True, "goal": "learn"}, "--goal learn --target y"),
        (
            HEIGHTS,
            {"target": True, "lower_is_better": True, "top": 9, "batch": "1%", "start_with": "2%"},
            "--target y --lower-is-better --top 9 --batch 1% --start-with 2%",
        ),
    ],
)
def test_simulate_gives_what_the_command_does(tmp_path, labels, options, line):
    frame = FRAME.assign(y=labels)
    frame.to_csv(tmp_path / "pool.csv", index=False)
    done = command("simulate", tmp_path / "pool.csv", *line.split(), "--budget", 12, "--json")
    expected = json.loads(done.stdout)
    for data, given in [(X, labels), (FRAME, labels), (frame, "y"), (tmp_path / "pool.csv", "y")]:
        results = rarefind.simulate(data, given, budget=12, **options)
        assert results.queries["row"].tolist() == expected["runs"][0]["queries"]
        truth = labels == "oak" if "positive" in options else labels
        assert results.queries["label"].tolist() == truth[results.queries["row"]].tolist()
        assert len(results.curves) == (12 if "goal" in options else 0)
    assert pickle.loads(pickle.dumps(results)).queries.equals(results.queries)


def test_a_searcher_learns_classes_and_so_does_its_pickle():
    searcher = rarefind.Searcher(X, goal="learn", classes=TREES)
    searcher.tell(ONE_OF_EACH, ["ash", "Elm", "oak", "yew"])
    history = searcher.search(KINDS.__getitem__, "10%", batch="1%")
    assert history["label"].tolist() == KINDS[history["row"]].tolist() and len(history) == 34
    assert set(history["prediction"].dropna()) <= set(TREES)
    assert (searcher.predict() == KINDS).mean() > 0.9
    assert (searcher.classes_[searcher.predict_proba().argmax(axis=1)] == searcher.predict()).all()
    twin = pickle.loads(pickle.dumps(searcher))
    assert twin.search(KINDS.__getitem__, 5).equals(searcher.search(KINDS.__getitem__, 5))


def test_classes_come_from_the_labels_and_keep_their_type():
    known = np.where(np.arange(300) < 40, 10 * PLACES, np.nan)
    for arguments in [(X, known), (FRAME.assign(y=known), "y")]:
        searcher = rarefind.Searcher(*arguments, goal="learn")
        assert searcher.classes_.tolist() == [0, 10, 20, 30]
        assert (searcher.predict() == 10 * PLACES).mean() > 0.9


def test_a_searcher_finds_one_class():
    found = [
        rarefind.Searcher(X, **options).search(labels.__getitem__, 20)
        for labels, options in [(KINDS, {"positive": "oak"}), (KINDS == "oak", {})]
    ]
    assert found[0].equals(found[1])


def test_a_searcher_finds_the_lowest_numbers():
    searcher = rarefind.Searcher(X, target=True, lower_is_better=True)
    searcher.tell(range(5), HEIGHTS[:5])
    searcher = pickle.loads(pickle.dumps(searcher))
    history = searcher.search(HEIGHTS.__getitem__, 40)
    assert history["label"].tolist() == HEIGHTS[history["row"]].tolist()
    assert np.isin(HEIGHTS.argsort()[:10], history["row"]).sum() >= 8
    assert np.corrcoef(searcher.predict(), HEIGHTS)[0, 1] > 0.5


def test_a_classifier_and_a_function_take_several_classes():
    def least_margin(step):
        assert step.labels.tolist() == PLACES[step.labelled].tolist()
        assert np.array_equal(step.features, X)
        ordered = np.sort(step.probability)
        return ordered[:, -2] - ordered[:, -1]

    options = {"learner": LogisticRegression(), "scorer": least_margin}
    searcher = rarefind.Searcher(X, goal="learn", classes=TREES, **options)
    known = ONE_OF_EACH[1:]
    searcher.tell(known, KINDS[known])
    expected = LogisticRegression().fit(X[known], KINDS[known]).predict_proba(X)
    np.testing.assert_allclose(searcher.predict_proba()[:, 1:], expected, atol=1e-5)
    margins = np.diff(np.sort(expected)[:, -2:]).ravel()
    assert searcher.ask() == [margins.argmin()]
    ridge = rarefind.simulate(X, KINDS, goal="learn", learner=RidgeClassifier(), budget=10)
    assert ridge.summary["accuracy"][0] > 0.7


def test_a_regressor_is_given_the_numbers_as_they_were_told():
    known = np.where(np.arange(300) < 20, HEIGHTS, np.nan)
    searcher = rarefind.Searcher(X, target=known, lower_is_better=True, learner=PoissonRegressor())
    expected = PoissonRegressor().fit(X[:20], HEIGHTS[:20]).predict(X)
    np.testing.assert_allclose(searcher.predict(), expected, rtol=1e-3)
    assert searcher.ask() == [20 + expected[20:].argmin()]
    options = {"goal": "learn", "learner": KNeighborsRegressor(), "start_with": 2, "budget": 20}
    assert rarefind.simulate(X, target=HEIGHTS, **options).summary["r2"][0] > 0.3


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"labels": HEIGHTS, "goal": "learn"}, rarefind.Error, "`target`"),
        ({"labels": KINDS}, rarefind.Error, "`positive`"),
        ({"classes": TREES}, rarefind.Error, 'goal="learn"'),
        ({"labels": KINDS, "classes": TREES[:3], "goal": "learn"}, rarefind.Error, "'yew' is not"),
        ({"labels": ["yes", "no", "nope"] * 100, "goal": "learn"}, rarefind.Error, "nope"),
        ({"lower_is_better": True}, rarefind.Error, "needs a `target`"),
        ({"target": KINDS}, rarefind.Error, "no number"),
        ({"target": HEIGHTS * np.inf}, rarefind.Error, "within"),
        ({"target": True, "strategy": "margin"}, rarefind.Error, "the target is a number"),
        ({"target": True, "learner": LogisticRegression()}, TypeError, "regressor"),
        ({"budget": "lots"}, rarefind.Error, "`budget`"),
    ],
)
def test_a_faulty_target_is_refused(options, error, message):
    with pytest.raises(error, match=message):
        rarefind.Searcher(X, **options)


def test_a_fault_names_the_arguments_of_python():
    with pytest.raises(rarefind.Error, match='`goal="learn"`') as caught:
        rarefind.simulate(FRAME.assign(label=KINDS))
    assert "--" not in str(caught.value) and '"positive"' in str(caught.value)
    with pytest.raises(rarefind.Error, match='"kinds"') as caught:
        rarefind.Searcher(pd.DataFrame({"id": range(50)}))
    assert "--" not in str(caught.value)


@pytest.mark.parametrize("strategy", ["greedy", "a2l-ucb1"])
def test_a_corrected_label_is_as_if_it_had_been_right(pool, start, strategy):
    rows, y = pool
    searcher = rarefind.Searcher(rows, strategy=strategy)
    searcher.tell(start, y[start])
    [slip] = searcher.ask()
    searcher.tell(slip, not y[slip])
    before = searcher.search(y.__getitem__, 6)
    pending = searcher.ask(2)
    searcher.correct(slip, y[slip])
    after = searcher.history()
    assert after["label"].tolist() == y[before["row"]].tolist() and searcher.pending == pending
    assert after.drop(columns=["label", "reward"]).equals(before.drop(columns=["label", "reward"]))
    fresh = rarefind.Searcher(rows, strategy=strategy)
    fresh.tell(after["row"], after["label"])
    np.testing.assert_allclose(searcher.predict_proba(), fresh.predict_proba(), atol=1e-5)
    assert pickle.loads(pickle.dumps(searcher)).ask(3) == searcher.ask(3)
    with pytest.raises(rarefind.Error, match="no answer to correct"):
        searcher.correct(pending[0], 1)
