import json
import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression

import rarefind


@pytest.fixture
def papers(texts):
    titles = [f"=Study {row}, “{text[:20]}”" for row, text in enumerate(texts)]
    return pd.DataFrame({"title": titles, "abstract": texts, "pages": np.arange(600) % 7 + 0.5})


def test_a_review_from_start_to_export(tmp_path, pool, start, papers):
    y, path = pool[1], tmp_path / "review.rarefind"
    project = rarefind.Project.create(path, papers, group_duplicates=False, reviewer="first")
    project.label(start, [True, False], note="known")
    for _ in range(4):
        batch = project.next(5)
        assert batch.equals(project.next(5))
        assert batch["title"].tolist() == papers["title"][batch.index].tolist()
        project.label(batch.index, y[batch.index])
    assert project.undo() == [batch.index[-1]]

    line = [sys.executable, "-m", "rarefind", "status", path, "--json"]
    status = json.loads(subprocess.run(line, capture_output=True).stdout)
    assert status == pickle.loads(pickle.dumps(project)).status()
    assert status["positives"] + status["negatives"] == 21 and status["positives"] >= 10

    table = project.to_frame()
    assert table[list(papers)].reset_index(drop=True).astype(papers.dtypes).equals(papers)
    known = table["label"].dropna()
    assert known.tolist() == y[known.index].tolist() and table["note"][start[0]] == "known"
    project.export(tmp_path / "out.parquet")
    assert pd.read_parquet(tmp_path / "out.parquet")["rank"].tolist() == table["rank"].tolist()


@pytest.mark.parametrize("form", ["array", "sparse", "bits", "strings", "polars", "vectors"])
def test_every_form_of_data_is_stored_added_and_predicted(
    tmp_path, pool, texts, fingerprints, form
):
    X, y = pool
    data = {
        "array": X,
        "sparse": sparse.csr_matrix(np.maximum(X, 0)),
        "bits": fingerprints,
        "strings": ["", *texts[1:400], "", *texts[401:]],
        "polars": pl.DataFrame(X),
        "vectors": pd.DataFrame({"name": [f"n{row}" for row in range(600)], "v": list(X)}),
    }[form]
    project = rarefind.Project.create(tmp_path / "p", data[:400], strategy="greedy")
    project.label(range(400), y[:400])
    scores = project.predict(data[400:])["score"]
    assert len(scores) == 200 and ((scores > 0.5) == y[400:]).mean() > 0.97
    project.add(data[400:])
    assert project.status()["rows"] == 600 and y[project.next(3).index].all()


def test_a_column_of_labels_is_prior_knowledge(tmp_path, papers):
    papers["mine"] = [1, 0, 0, *[None] * 597]
    status = rarefind.Project.create(tmp_path / "p", papers, "mine").status()
    assert (status["positives"], status["negatives"]) == (1, 2)


def test_choices_can_be_changed(tmp_path, pool):
    project = rarefind.Project.create(tmp_path / "p", pool[0], strategy="greedy")
    project.configure(strategy={"name": "bold", "base": "ucb"}, settings={"scorer.alpha": 2})
    assert project.status()["strategy"] == "bold"


def test_faults_change_nothing(tmp_path, pool):
    project = rarefind.Project.create(tmp_path / "p", pool[0])
    for rows in [5, 600], [5, -1]:
        with pytest.raises(rarefind.Error, match=str(rows[1])):
            project.label(rows, True)
    with pytest.raises(rarefind.Error):
        rarefind.Project.create(tmp_path / "p", pool[0][:5])
    with pytest.raises(rarefind.Error, match="without Python"):
        project.configure(strategy={"learner": LogisticRegression(), "scorer": "greedy"})
    assert (project.status()["rows"], project.status()["positives"]) == (600, 0)


def test_reviewers_are_invited_merged_and_warned_of_unblinding(tmp_path, papers, caplog):
    path = tmp_path / "review.rarefind"
    first = rarefind.Project.create(path, papers, double=True, reviewer="first")
    second = rarefind.Project(path, "second")
    assert first.invite("second", "https://lab.test").startswith("https://lab.test/?token=")
    second.label(3, True, note="alone")
    assert first.to_frame().loc[3, ["decision_second", "note_second"]].tolist() == ["yes", "alone"]
    assert "yet to see (1)" in caplog.text

    second.next(2)
    assert second.release() == 2
    first.revoke("second")
    with pytest.raises(rarefind.Error, match="merge"):
        first.rename("second", "me")
    first.rename("second", "third")
    assert second.undo() == [3]


def test_doubtful_pairs_are_merged_or_told_apart(tmp_path):
    titles = ["Moss growth on slate roofs in wet valleys", "Lichen cover on dry stone walls"] * 2
    works = pd.DataFrame({"title": titles, "authors": "Hart A", "year": [2018, 2018, 2019, 2019]})
    project = rarefind.Project.create(tmp_path / "p.rarefind", works)
    assert project.doubtful_pairs().to_numpy().tolist() == [[0, 2, "year"], [1, 3, "year"]]
    assert project.merge(0, 2) == 0
    project.separate(1, 3)
    assert project.doubtful_pairs().empty
    assert project.status()["duplicates"] == 1
    project.separate(2)
    assert project.status()["duplicates"] == 0
    with pytest.raises(rarefind.Error, match="no row -1"):
        project.merge(0, -1)
