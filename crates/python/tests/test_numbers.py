"""Numbers, fingerprints and times keep their meaning on the way in and out."""

import datetime
import uuid

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import rarefind

ROWS = 1200
RANDOM = np.random.default_rng(0)
Y = (np.arange(ROWS) % 40 == 20).astype(int)
STEPS = np.where(Y, RANDOM.integers(900, 1000, ROWS), RANDOM.integers(0, 800, ROWS))
HARD = {
    "milliseconds": np.where(np.arange(ROWS) < 5, 0, 1_767_225_600_000 + STEPS),
    "code": np.where((np.arange(ROWS) < 300) & (Y == 0), 999_999_999, STEPS / 100),
    "e-values": 10.0 ** -(50 + STEPS / 5),
    "huge": 10.0 ** (50 + STEPS / 5),
}


def recall(data, labels):
    queries = rarefind.simulate(data, labels, budget=60, seed=1).queries
    return queries["label"].sum() / (Y.sum() - 1)


@pytest.mark.parametrize("name", HARD)
@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array, pd.DataFrame, pl.DataFrame])
def test_hard_numbers_are_learnt_from(name, convert):
    assert recall(convert(np.c_[np.arange(ROWS) % 7, HARD[name]]), Y) > 0.8


@pytest.mark.parametrize("convert", [np.asarray, sparse.csr_array, pd.DataFrame])
@pytest.mark.parametrize("name", ["milliseconds", "e-values"])
def test_a_project_learns_from_them(tmp_path, name, convert):
    values = np.c_[np.arange(ROWS) % 7, HARD[name]]
    project = rarefind.Project.create(tmp_path / "p.rarefind", convert(values))
    project.label(range(10, 210), Y[10:210])
    ranks = project.predict(convert(values[600:]))["rank"].to_numpy()
    assert np.median(ranks[Y[600:] == 1]) < 20


@pytest.mark.parametrize("scores", [1 + 1e-12 * STEPS, HARD["e-values"], HARD["huge"]])
def test_a_scorer_s_tiny_differences_count(scores):
    X = RANDOM.normal(size=(ROWS, 2))
    searcher = rarefind.Searcher(X, strategy="greedy", scorer=lambda step: scores[step.rows])
    searcher.tell([0, 1], [1, 0])
    assert scores[searcher.ask(5)].tolist() == sorted(scores[2:], reverse=True)[:5]


def test_a_very_wide_sparse_matrix_is_as_its_used_columns_are(pool):
    X = sparse.csr_array(pool[0])
    wide = sparse.csr_array((X.data, X.indices * 2**27, X.indptr), shape=(len(pool[1]), 2**30))
    found = [rarefind.simulate(one, pool[1], budget=10).queries["row"] for one in (X, wide)]
    assert found[0].equals(found[1])


def test_a_pool_with_nothing_to_learn_from_is_refused(tmp_path):
    frame = pd.DataFrame({"id": list("abc")})
    with pytest.raises(rarefind.Error, match=r"nothing to learn from.*`id`"):
        rarefind.Searcher(frame)
    with pytest.raises(rarefind.Error, match="nothing to learn from"):
        rarefind.Project.create(tmp_path / "p.rarefind", frame)
    assert not list(tmp_path.iterdir())


def test_a_frame_s_gaps_in_vectors_are_those_of_its_file(tmp_path, pool):
    vectors = pool[0].tolist()
    vectors[0][0], vectors[9] = None, None
    frame = pd.DataFrame({"v": vectors, "label": pool[1]})
    frame.to_parquet(tmp_path / "pool.parquet")
    forms = (frame, tmp_path / "pool.parquet", pd.read_parquet(tmp_path / "pool.parquet"))
    found = [rarefind.simulate(one, budget=20).queries["row"].tolist() for one in forms]
    assert found[0] == found[1] == found[2]


def test_predictions_keep_the_frame_s_index(tmp_path, pool):
    frame = pd.DataFrame(pool[0], index=[f"r{n}" for n in range(600)]).add_prefix("x")
    project = rarefind.Project.create(tmp_path / "p.rarefind", frame)
    project.label(range(100), pool[1][:100])
    assert project.predict(frame[::-7]).index.equals(frame[::-7].index)


@pytest.mark.parametrize("order", ["big", "little"])
def test_packed_and_unpacked_fingerprints_meet(tmp_path, pool, fingerprints, order):
    packed = np.packbits(fingerprints, axis=1, bitorder=order)
    for name, data, read in (("a", fingerprints, None), ("b", packed, {"uint8": "bits"})):
        project = rarefind.Project.create(tmp_path / f"{name}.rarefind", data, read=read)
        project.label(range(100), pool[1][:100])
        expected = project.predict(fingerprints[300:])
        assert project.predict(packed[300:], read={"uint8": "bits"}).equals(expected)
        assert project.predict(packed[300:]).equals(expected)


def test_parquet_s_types_come_out_of_an_export(tmp_path):
    pa = pytest.importorskip("pyarrow")
    pq = pytest.importorskip("pyarrow.parquet")
    paid = [datetime.datetime(2024, month, 1, 6, 30, tzinfo=datetime.UTC) for month in (1, 7)]
    table = pa.table({
        "x": [1.0, 2.0],
        "id": pa.array([uuid.UUID(int=n).bytes for n in (1, 2**127)], pa.uuid()),
        "account_id": [2**62 + 1, 7],
        "paid": pa.array(paid, pa.timestamp("us", "Europe/Berlin")),
        "fixed": pa.array(paid, pa.timestamp("ms", "+02:00")),
        "naive": pa.array([datetime.datetime(9999, 12, 31, 23, 59, 59), None]),
        "opens": [datetime.time(6, 30), datetime.time(0, 0, 0, 1)],
        "closes": pa.array([datetime.time(18, 30), None], pa.time32("ms")),
        "took": [datetime.timedelta(hours=36), datetime.timedelta(seconds=-1)],
        "day": [datetime.date(9999, 12, 31), datetime.date(1, 1, 1)],
        "urgent": [True, None],
        "fp": [b"\x00\x01", b"\xff\x00"],
    })  # fmt: skip
    pq.write_table(table, tmp_path / "in.parquet")
    project = rarefind.Project.create(tmp_path / "p.rarefind", tmp_path / "in.parquet")
    project.export(tmp_path / "out.parquet")
    assert pq.read_table(tmp_path / "out.parquet", columns=table.column_names).equals(table)
    assert pl.read_parquet(tmp_path / "out.parquet").schema["paid"].time_zone == "Europe/Berlin"
    assert project.to_frame()["fixed"][0] == "2024-01-01 08:30:00+02:00"


def test_a_frame_s_long_identifiers_keep_every_digit(tmp_path):
    frame = pd.DataFrame({"card_id": [2**62 + 1, 2**62 + 2], "x": [0.5, 1.5]})
    project = rarefind.Project.create(tmp_path / "p.rarefind", frame)
    assert project.to_frame()["card_id"].tolist() == [str(n) for n in frame["card_id"]]
