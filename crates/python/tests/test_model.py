"""New records, scored by a searcher and by a model that has left it."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_matrix
from sklearn.base import clone, is_classifier
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import get_scorer
from sklearn.pipeline import make_pipeline
from sklearn.utils.validation import check_is_fitted

import rarefind

KNOWN = 120
NEW = slice(500, 507)


def taught(data, y, **options):
    searcher = rarefind.Searcher(data, **options)
    searcher.tell(range(KNOWN), y[:KNOWN])
    return searcher


@pytest.fixture
def forms(pool, texts, fingerprints):
    X, y = pool
    times = np.column_stack([X, 1.7e9 + 30 * y + np.arange(600) % 20])
    frame = pd.DataFrame(times).add_prefix("v")
    frame["site"] = np.where(y, "North", np.array(["South", "East"])[np.arange(600) % 2])
    frame["notes"] = texts
    return {
        "array": (X, {}),
        "times": (times, {}),
        "sparse": (csr_matrix(np.where(times > 0.5, times, 0)), {}),
        "bits": (fingerprints, {}),
        "packed": (np.packbits(fingerprints, axis=1), {"read": {"uint8": "bits"}}),
        "texts": (texts, {}),
        "frame": (frame, {}),
    }


@pytest.mark.parametrize("goal", ["find", "learn"])
@pytest.mark.parametrize("form", ["array", "times", "sparse", "bits", "packed", "texts", "frame"])
def test_a_few_records_score_as_they_did_in_the_pool(form, goal, forms, pool, tmp_path):
    data, options = forms[form]
    searcher = taught(data, pool[1], goal=goal, **options)
    chances = searcher.predict_proba(data[NEW])
    assert chances == pytest.approx(searcher.predict_proba()[NEW], abs=1e-3)
    assert (searcher.predict(data[NEW]) == searcher.predict()[NEW]).all()

    model = searcher.model()
    for copy in (model, pickle.loads(pickle.dumps(model)), pickle.loads(pickle.dumps(searcher))):
        assert copy.predict_proba(data[NEW]) == pytest.approx(chances, abs=1e-3)
    model.save(tmp_path / "model")
    read = {"uint8": "bits-little"} if form == "packed" else None
    loaded = rarefind.load_model(tmp_path / "model")
    assert (loaded.predict_proba(data[NEW], read=read) == chances).all()


def test_a_model_is_a_fitted_estimator(pool):
    X, y = pool
    model = taught(X, y, goal="learn").model()
    check_is_fitted(model)
    assert is_classifier(model) and clone(model) is model and model.classes_.tolist() == [0, 1]
    assert get_scorer("roc_auc")(model, X[KNOWN:], y[KNOWN:]) > 0.95
    assert make_pipeline(model).fit(X, y).score(X, y) == (model.predict(X) == y).mean()
    with pytest.raises(rarefind.Error, match="has 5 columns, and the model 6"):
        model.predict(X[:, :5])


def test_a_python_learner_predicts_but_is_not_saved(pool, texts):
    X, y = pool
    pipeline = make_pipeline(TfidfVectorizer(), LogisticRegression())
    for data, learner in [(X, LogisticRegression()), (texts, pipeline)]:
        searcher = taught(data, y, learner=learner, strategy="greedy")
        expected = searcher.predict_proba()[NEW]
        assert searcher.predict_proba(data[NEW]) == pytest.approx(expected, abs=1e-4)
        with pytest.raises(rarefind.Error, match="cannot be saved"):
            searcher.model()


def test_a_projects_model_scores_as_the_project_does(frame, tmp_path, caplog):
    known = frame.assign(label=frame["label"].where(frame.index < KNOWN))
    project = rarefind.Project.create(tmp_path / "p", known[:500])
    project.save_model(tmp_path / "model")
    model = rarefind.load_model(tmp_path / "model")
    assert model.kept_rows == KNOWN and f"keeps {KNOWN} rows" in caplog.text

    new = frame[500:].drop(columns="label")
    expected = project.predict(new)["score"].to_numpy(np.float32)
    assert (model.predict_proba(new[new.columns[::-1]])[:, 1] == expected).all()
    assert (model.predict_proba(new.to_numpy())[:, 1] == expected).all()


def test_classes_and_numbers_come_back_as_they_were_told(pool, tmp_path):
    X = pool[0]
    trees = np.array(["ash", "elm", "oak"])[X[:, :3].argmax(axis=1)]
    cases = [
        (trees, {"goal": "learn", "classes": ["ash", "elm", "oak"]}),
        (X[:, :3].argmax(axis=1) + 5, {"goal": "learn", "classes": [5, 6, 7]}),
        (X[:, 0] - 9.0, {"target": True, "lower_is_better": True}),
    ]
    for y, options in cases:
        searcher = taught(X, y, **options)
        searcher.model().save(tmp_path / "model")
        model = rarefind.load_model(tmp_path / "model")
        assert (model.predict(X[NEW]) == searcher.predict(X[NEW])).all()
        assert model.score(X[KNOWN:], y[KNOWN:]) > 0.8
