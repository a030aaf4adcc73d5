import json
import pickle
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import matthews_corrcoef

import rarefind


def command(*arguments):
    line = [sys.executable, "-m", "rarefind", *map(str, arguments)]
    return subprocess.run(line, capture_output=True, text=True)


def test_simulate_gives_what_the_command_does(tmp_path, pool, frame):
    frame.to_csv(tmp_path / "pool.csv", index=False)
    options = "--strategy ucb --budget 2P --repeats 3 --seed 4 --sample 10,200 --batch 2 --json"
    expected = json.loads(command("simulate", tmp_path / "pool.csv", *options.split()).stdout)
    results = rarefind.simulate(
        *pool, strategy="ucb", budget="2P", repeats=3, seed=4, sample=(10, 200), batch=2
    )
    by_run = results.queries.groupby("repeat")
    assert by_run["row"].agg(list).tolist() == [run["queries"] for run in expected["runs"]]
    assert results.runs["start"].tolist() == [run["start"] for run in expected["runs"]]
    recall = expected["metrics"]["recall"]
    assert results.summary.loc[0, ["recall", "recall_se"]].tolist() == [
        recall["mean"],
        recall["se"],
    ]
    assert (results.queries["label"] == pool[1][results.queries["row"]]).all()
    assert by_run["found"].last().tolist() == results.runs["found"].tolist()


def test_the_command_has_the_usual_exit_statuses_and_loads_no_numpy():
    assert command("simulate").returncode == 2
    assert command("simulate", "absent.csv").returncode == 1
    assert command("--version").stdout.strip() == f"rarefind {rarefind.__version__}"
    check = "import sys, rarefind.__main__; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


def test_strategies_are_compared_by_name_file_or_dictionary(tmp_path, pool):
    (tmp_path / "bold.toml").write_text('base = "ucb"\nscorer = { alpha = 2.0 }')
    same = {"name": "same", "base": "ucb", "scorer": {"alpha": 2.0}}
    results = rarefind.simulate(*pool, strategy=["ucb", tmp_path / "bold.toml", same], budget=20)
    rows = results.queries.groupby("strategy")["row"].agg(list)
    assert rows["bold"] == rows["same"] != rows["ucb"]
    with pytest.raises(rarefind.Error, match="name"):
        rarefind.simulate(*pool, strategy=["ucb", "ucb"])


def test_a_classifier_is_measured_on_the_test_data(tmp_path, pool, frame):
    X, y = pool
    options = {"goal": "learn", "strategy": "greedy", "budget": 15}
    options["settings"] = {"features.scale": "none"}
    results = rarefind.simulate(X[:400], y[:400], test=(X[400:], y[400:]), **options)
    searcher = rarefind.Searcher(X, strategy="greedy", settings=options["settings"])
    known = results.runs["start"][0] + results.queries["row"].tolist()
    searcher.tell(known, y[known])
    mcc = matthews_corrcoef(y[400:], searcher.predict()[400:])
    assert results.curves["mcc"].iloc[-1] == pytest.approx(mcc, abs=1e-6)
    assert results.curves["batch"].tolist() == list(range(1, 16))

    assert rarefind.simulate(frame[:400], test=frame[400:], **options).curves.equals(results.curves)
    frame[:400].to_csv(tmp_path / "data.csv", index=False)
    frame[400:].to_csv(tmp_path / "test.csv", index=False)
    from_files = rarefind.simulate(tmp_path / "data.csv", test=tmp_path / "test.csv", **options)
    assert from_files.curves.equals(results.curves)


def test_results_draw_themselves_and_keep_names_as_text(pool):
    hostile = {"name": "<script>", "base": "greedy"}
    results = rarefind.simulate(*pool, strategy=[hostile, "random"], budget=30, repeats=3)
    page = results._repr_html_()
    assert "<script>" not in page and "&lt;script&gt;" in page and "image/svg+xml" in page
    assert "random" in "".join(ElementTree.fromstring(results.figures[0]).itertext())
    twin = pickle.loads(pickle.dumps(results))
    assert repr(twin) == repr(results) and twin.queries.equals(results.queries)


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        (None, {}, "give `labels`"),
        (np.zeros(600), {}, "one class"),
        (np.ones(5), {}, "5 labels for 600"),
        (np.arange(600) % 3, {}, "2 is no label"),
        (np.arange(600) % 2, {"repeats": 0}, "repeats"),
        (np.arange(600) % 2, {"budget": "lots"}, "budget"),
        (np.arange(600) % 2, {"sample": 5}, "pair"),
    ],
)
def test_a_faulty_simulation_is_refused(pool, labels, options, message):
    with pytest.raises(rarefind.Error, match=message):
        rarefind.simulate(pool[0], labels, **options)


def test_run_writes_a_folder_that_the_command_verifies(tmp_path, frame):
    frame.to_csv(tmp_path / "pool.csv", index=False)
    config = tmp_path / "trial.toml"
    config.write_text('budget = 10\n[[dataset]]\npath = "pool.csv"\n[strategy.greedy]')
    results = rarefind.run(config, tmp_path / "out", settings={"repeats": 4})
    assert len(results.runs) == 4 and (tmp_path / "out/report.html").exists()
    assert command("verify", tmp_path / "out").returncode == 0
    assert rarefind.run(config, settings={"repeats": 4}).runs.equals(results.runs)
    with pytest.raises(rarefind.Error, match="another config"):
        rarefind.run(config, tmp_path / "out")


def test_duplicates_are_grouped_as_by_the_command(tmp_path, pool, texts):
    records = pd.DataFrame({"title": texts, "year": 2020, "label": pool[1]})
    records["doi"] = [f"10.1000/paper.{row}" for row in range(600)]
    pd.concat([records, records[:200]]).to_csv(tmp_path / "pool.csv", index=False)
    line = ["--group-duplicates", "--strategy=random", "--budget=100%", "--json"]
    expected = json.loads(command("simulate", tmp_path / "pool.csv", *line).stdout)["runs"][0]
    options = {"group_duplicates": True, "strategy": "random", "budget": "100%"}
    rows = rarefind.simulate(tmp_path / "pool.csv", **options).queries["row"].tolist()
    assert rows == expected["queries"] and len(rows) < 600
