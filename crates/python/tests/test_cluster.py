"""On a real scheduler with two worker processes, of which one is killed on the way."""

import json
import os
import pickle
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import psutil
import pytest
from test_own_methods import config as with_own_methods

import rarefind

CONFIG = """
budget = 20
repeats = 24
[[dataset]]
path = "pool.csv"
[[dataset]]
generator = { use = "digits", digit = 8 }
sample = { positives = 10, negatives = 200 }
[strategy.greedy]
[strategy.ucb]
scorer = { alpha = [0.2, 0.4] }
"""


def killer(client, address):
    """What kills a worker. Its nanny then starts another, which has none of its data."""
    [process] = client.run(os.getpid, workers=[address]).values()
    return psutil.Process(process).kill


@pytest.fixture
def config(tmp_path, frame):
    frame.to_csv(tmp_path / "pool.csv", index=False)
    (tmp_path / "trial.toml").write_text(CONFIG)
    return tmp_path / "trial.toml"


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file())
    return {str(path.relative_to(folder)): path.read_bytes() for path in files}


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.01)
    return found


def test_the_command_writes_the_folder_of_a_local_run_though_a_worker_dies(client, config):
    local, spread = config.parent / "local", config.parent / "spread"
    rarefind.run(config, local)
    # A worker whose thread is taken is sure to be killed with parts still to do.
    victim = next(iter(client.nthreads()))
    end_victim = killer(client, victim)
    client.run(
        lambda dask_worker: bool(dask_worker.executor.submit(time.sleep, 300)), workers=[victim]
    )
    line = ["run", config, "--out", spread, "--scheduler", client.scheduler.address, "--json"]
    with subprocess.Popen([sys.executable, "-m", "rarefind", *line], stdout=subprocess.PIPE) as run:
        try:
            wait_until(lambda: client.processing()[victim])
            wait_until((spread / "runs.jsonl").read_bytes)
            assert run.poll() is None
        finally:
            end_victim()
        assert len(json.loads(run.stdout.read())["datasets"]) == 2
    assert run.returncode == 0
    assert contents(spread) == contents(local)


@pytest.fixture
def heard(monkeypatch):
    """Every answer of the workers, as it comes."""
    from rarefind._dask import Workers

    answers, receive = [], Workers.receive

    def watched(self):
        if answer := receive(self):
            answers.append(json.loads(answer))
        return answer

    monkeypatch.setattr(Workers, "receive", watched)
    return answers


def made(answers):
    return sum(len(answer["runs"]) for answer in answers if answer["ends_part"])


def test_a_run_is_kept_before_its_part_ends(client, tmp_path):
    out, marks = tmp_path / "out", tmp_path / "marks"
    marks.mkdir()

    def waits_for_the_first_run(step):
        """Of a part's two runs, the second goes on only once some run is in the folder."""
        mark = marks / str(os.getpid())
        deadline = time.monotonic() + 30
        while mark.exists() and not (out / "runs.jsonl").read_bytes():
            if time.monotonic() > deadline:
                (marks / "late").touch()
                break
            time.sleep(0.01)
        mark.touch()
        return step.decision

    experiment = {"budget": 1, "repeats": 32, "dataset": {"generator": "two-clusters"}}
    rarefind.run(experiment, out, strategies={"slow": waits_for_the_first_run}, scheduler=client)
    assert not (marks / "late").exists()


def test_parts_shrink_as_workers_arrive(client, tmp_path, heard, monkeypatch):
    monkeypatch.setattr("rarefind._dask.Workers.threads", lambda self: 32 if heard else 0)
    experiment = {"budget": 1, "repeats": 64, "dataset": {"generator": "two-clusters"}}
    rarefind.run(experiment, tmp_path, strategies={"greedy": {}}, scheduler=client)
    sizes = [len(answer["runs"]) for answer in heard if answer["ends_part"]]
    assert sorted(sizes) == [1] * 60 + [4]


def test_the_workers_make_just_the_runs_that_are_missing(client, config, heard):
    out = config.parent / "out"
    settings = {"repeats": 2}
    whole = rarefind.run(config, out, settings=settings, scheduler=client)
    assert made(heard) == len(whole.runs) == 12
    lines = (out / "runs.jsonl").read_text().splitlines(keepends=True)
    (out / "runs.jsonl").write_text("".join(lines[1:]))
    resumed = rarefind.run(config, out, settings=settings, scheduler=client.scheduler.address)
    assert made(heard) == 13 and resumed.runs.equals(whole.runs)


def test_the_workers_run_methods_from_python(client, tmp_path, heard):
    rarefind.run(with_own_methods(), tmp_path / "local")
    rarefind.run(with_own_methods(), tmp_path / "spread", scheduler=client)
    assert made(heard) == 15 and contents(tmp_path / "spread") == contents(tmp_path / "local")


def test_a_worker_refuses_other_data(client, config, monkeypatch):
    from rarefind._dask import Workers

    def change_the_file(self):
        with (config.parent / "pool.csv").open("a") as file:
            file.write("0,0,0,0,0,0,1\n")
        return 2

    monkeypatch.setattr(Workers, "threads", change_the_file)
    with pytest.raises(rarefind.Error, match="another file on a worker"):
        rarefind.run(config, config.parent / "out", scheduler=client)


def test_a_malformed_address_is_refused(config):
    with pytest.raises(rarefind.Error, match="no scheduler's address"):
        rarefind.run(config, config.parent / "out", scheduler="127.0.0.1:port")


def library(kind):
    """3,000 rows with many duplicates, so that ties must be broken as on one machine."""
    random = np.random.default_rng(0)
    y = random.random(3000) < 0.03
    X = (random.normal(size=(3000, 12)) + y[:, None]).astype(np.float32)
    if kind == "numbers":
        frame = pd.DataFrame(X * np.arange(1, 13) + 5).add_prefix("x")
        frame = frame.assign(flag=X[:, 0] > 0, share=(X[:, 1] > 1.0) * 1.0, level=4)
        frame.loc[2500, "share"] = 0.5
    elif kind == "vectors":
        frame = pd.DataFrame({"v": list(X)})
    else:
        bits = random.random((3000, 600)) < 0.05 + 0.03 * y[:, None]
        frame = pd.DataFrame({"v": [row.tobytes() for row in np.packbits(bits, axis=1)]})
    rows = np.where(np.arange(3000) % 3 == 0, np.arange(3000) % 300, np.arange(3000))
    return frame.iloc[rows].reset_index(drop=True), y[rows]


def write_shards(folder, frame):
    named = frame.assign(name=[f"m{row}" for row in range(len(frame))])
    for number, (first, end) in enumerate([(0, 700), (700, 700), (700, 701), (701, 3000)]):
        named[first:end].to_parquet(folder / f"part-{number}.parquet", row_group_size=500)
    return "v" if "v" in frame else list(frame)


@pytest.mark.parametrize("strategy", ["greedy", "ucb"])
@pytest.mark.parametrize("kind", ["numbers", "vectors", "bits"])
def test_shards_give_the_rows_of_one_machine(client, tmp_path, kind, strategy):
    frame, y = library(kind)
    sharded = rarefind.ShardedSearcher(
        tmp_path, write_shards(tmp_path, frame), strategy=strategy, seed=5
    )
    local = rarefind.Searcher(frame, strategy=strategy, seed=5, read={"no_label": True})
    for searcher in sharded, local:
        searcher.search(lambda row: None, 2, batch=2)
        searcher.tell([y.argmax(), 700], y[[y.argmax(), 700]])
        searcher.search(y.__getitem__, 4)
        searcher.search(y.__getitem__, 90, batch=30)
    expected = local.history()[["row", "label", "asked", "score"]]
    pd.testing.assert_frame_equal(sharded.history(), expected, rtol=1e-6)


def test_shards_give_the_same_rows_after_a_worker_dies_and_after_a_pickle(client, tmp_path):
    frame, y = library("bits")
    sharded = rarefind.ShardedSearcher(tmp_path, write_shards(tmp_path, frame), strategy="ucb")
    local = rarefind.Searcher(frame, strategy="ucb")
    for searcher in sharded, local:
        searcher.search(y.__getitem__, 40, batch=10)
    [holder] = client.who_has(sharded._shards[-1:])[sharded._shards[-1].key]
    killer(client, holder)()
    assert sharded.ask(10) == local.ask(10)
    sharded = pickle.loads(pickle.dumps(sharded))
    found, expected = (one.search(y.__getitem__, 30, batch=10)["row"] for one in (sharded, local))
    assert found.equals(expected)
    assert sharded.records([2999, 3, 700], ["name"])["name"].tolist() == ["m2999", "m3", "m700"]


def test_a_few_shards_stay_on_their_workers(client, tmp_path):
    vectors = np.random.default_rng(0).normal(size=(2, 300, 4))
    for place, shard in enumerate(vectors):
        pd.DataFrame({"x": list(shard)}).to_parquet(tmp_path / f"{place}.parquet")
    searcher = rarefind.ShardedSearcher(tmp_path, "x", client=client, strategy="greedy")
    before = dict(client.who_has(searcher._shards))
    searcher.search(lambda row: row % 3 == 0, 150)
    assert dict(client.who_has(searcher._shards)) == before


def test_a_shard_makes_room_for_thousands_of_labels(client, tmp_path):
    X = np.random.default_rng(0).standard_normal((6000, 3), np.float32)
    frame = pd.DataFrame({"v": list(X)})
    frame.to_parquet(tmp_path / "all.parquet")
    sharded = rarefind.ShardedSearcher(tmp_path, "v", strategy="ucb")
    local = rarefind.Searcher(frame, strategy="ucb")
    for rows in range(10), range(10, 5000):
        for searcher in sharded, local:
            searcher.tell(rows, X[rows, 0] > 0.5)
        assert sharded.ask(5) == local.ask(5)


@pytest.mark.parametrize(
    ("cells", "options", "message"),
    [
        ([[1.0, 2.0], [np.nan, 1.0]], {}, "missing or infinite"),
        ([[1.0, 2.0], None], {}, "same length"),
        ([[1.0, 2.0, 3.0]], {}, "other vectors"),
        (["text"], {}, "not bytes or lists"),
        ([[1.0, 2.0]], {"columns": "w"}, "no column `w`"),
        ([[1.0, 2.0]], {"columns": ["v"]}, "must name numbers"),
        ([[1.0, 2.0]], {"strategy": "uncertainty"}, "`greedy` or `ucb`"),
    ],
)
def test_a_faulty_shard_is_refused(client, tmp_path, cells, options, message):
    pd.DataFrame({"v": [[0.0, 1.0]]}).to_parquet(tmp_path / "a.parquet")
    pd.DataFrame({"v": cells}).to_parquet(tmp_path / "b.parquet")
    with pytest.raises(rarefind.Error, match=message):
        rarefind.ShardedSearcher(tmp_path / "*.parquet", **{"columns": "v"} | options)
