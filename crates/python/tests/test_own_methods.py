"""Python's learners, scorers and query strategies in a comparison."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from skactiveml.classifier import SklearnClassifier
from skactiveml.pool import (
    Badge,
    CoreSet,
    GreedySamplingTarget,
    ProbCover,
    QueryByCommittee,
    UncertaintySampling,
)
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from test_experiments import command

import rarefind


def config(weight=1.0):
    def far_out(step):
        return step.probability + weight * np.linalg.norm(step.features[step.rows], axis=1)

    return {
        "goal": "learn",
        "budget": 4,
        "repeats": 3,
        "dataset": [{"generator": "two-clusters", "sample": {"positives": 20, "negatives": 80}}],
        "strategy": {
            "random": {},
            "mine": far_out,
            "bayes": GaussianNB(),
            "theirs": UncertaintySampling(),
            "bandit": {"arms": ["greedy", far_out, CoreSet()], "policy": "ucb1", "reward": "hit"},
        },
    }


def test_they_are_tested_reported_resumed_and_verified(tmp_path):
    results = rarefind.run(config(), tmp_path)
    assert not results.failures and len(results.runs) == 15
    assert set(results.queries.query("strategy == 'bandit'")["arm"]) == {
        "greedy",
        "far_out",
        "CoreSet",
    }
    learners = results.summary.set_index("strategy")["learner"]
    assert learners[["random", "bayes", "theirs"]].tolist() == [
        "linear-svm",
        "GaussianNB",
        "LogisticRegression",
    ]
    assert "GaussianNB" in repr(results) and "GaussianNB" in (tmp_path / "report.html").read_text()
    assert ",mine,bayes," in (tmp_path / "tests.csv").read_text()
    again = (
        "import sys, rarefind, test_own_methods as it; rarefind.run(it.config(), sys.argv[1]);"
        "assert rarefind.verify(sys.argv[1], it.config()) == 15"
    )
    subprocess.run([sys.executable, "-c", again, tmp_path], cwd=Path(__file__).parent, check=True)
    with pytest.raises(rarefind.Error, match=r"another config.*`overwrite=True`"):
        rarefind.run(config(weight=2.0), tmp_path)


def test_a_query_strategy_asks_what_it_does_in_its_own_loop(pool, start):
    X, truth = pool
    y = np.full(600, np.nan)
    y[start] = truth[start]
    searcher = rarefind.Searcher(X, y, goal="learn", scorer=UncertaintySampling())
    clf = SklearnClassifier(LogisticRegression(), classes=[0, 1])
    for _ in range(4):
        rows = UncertaintySampling().query(X, y, clf, batch_size=3)
        assert searcher.ask(3) == rows.tolist()
        searcher.tell(rows, truth[rows])
        y[rows] = truth[rows]


def test_query_strategies_take_any_target(pool):
    X = pool[0][:120]
    options = {"goal": "learn", "budget": 4, "batch": 2}
    given = {"name": "given", "scorer": {"use": UncertaintySampling(), "clf": GaussianNB()}}
    several = [Badge(), ProbCover(), QueryByCommittee(), given]
    results = rarefind.simulate(X, X[:, :3].argmax(axis=1), strategy=several, **options)
    assert len(results.queries) == 16 and results.summary["learner"][3] == "GaussianNB"
    results = rarefind.simulate(X, target=X[:, 0], strategy=GreedySamplingTarget(), **options)
    assert results.summary["learner"].tolist() == ["RandomForestRegressor"]
    with pytest.raises(rarefind.Error, match="needs a model from Python"):
        rarefind.simulate(*pool, scorer=Badge(), learner="knn")


@pytest.mark.parametrize("learner", ["auto", "logistic", GaussianNB()])
def test_one_learner_gives_the_same_model_for_the_same_labels(tmp_path, frame, learner):
    """With the whole pool labelled, the strategies differ in nothing but the order."""
    frame[:100].to_csv(tmp_path / "pool.csv", index=False)
    names = ["auto", "random", "uncertainty", "a2l-ucb1"]
    protocol = {"goal": "learn", "budget": 100, "batch": 100, "start": "none"}
    results = rarefind.simulate(tmp_path / "pool.csv", strategy=names, learner=learner, **protocol)
    experiment = protocol | {"dataset": {"path": tmp_path / "pool.csv"}}
    ran = rarefind.run(experiment, strategies={name: {} for name in names}, learner=learner)
    assert ran.summary["learner"].nunique() == 1
    assert ran.summary["learner"].equals(results.summary["learner"])
    if isinstance(learner, str):
        line = [f"--strategy={name}" for name in names] + [
            "--goal=learn",
            "--budget=2",
            "--json",
            "--start=none",
        ]
        answer = json.loads(
            command("simulate", tmp_path / "pool.csv", "--learner", learner, *line).stdout
        )
        assert [one["learner"] for one in answer["strategies"]] == ran.summary["learner"].tolist()
    if learner != "auto":
        assert np.ptp([*ran.summary["roc_auc"], *results.summary["roc_auc"]]) < 1e-6


def test_a_folder_is_refused_once_a_class_of_ones_own_changes(tmp_path):
    def run(smoothing):
        class Mine(GaussianNB):
            SMOOTHING = smoothing

            @staticmethod
            def describe():
                return "mine"

        experiment = {"budget": 2, "dataset": {"generator": "two-clusters"}}
        return rarefind.run(experiment, tmp_path, strategies={"mine": Mine()})

    assert run(1).runs.equals(run(1).runs)
    with pytest.raises(rarefind.Error, match="another config"):
        run(2)


def test_a_query_strategy_never_asks_with_another_learner_than_is_named(tmp_path):
    (tmp_path / "trial.toml").write_text('[[dataset]]\ngenerator = "triangles"\nlearner = "knn"')
    with pytest.raises(rarefind.Error, match="needs a model from Python"):
        rarefind.run(tmp_path / "trial.toml", strategies={"theirs": Badge()})
