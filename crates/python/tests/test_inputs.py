import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import sparse

import rarefind


def queries(data, labels=None, **options):
    options = {"strategy": "greedy", "budget": 25, "seed": 1} | options
    return rarefind.simulate(data, labels, **options).queries["row"].tolist()


@pytest.mark.parametrize(
    "convert",
    [
        np.asfortranarray,
        np.ndarray.tolist,
        np.ma.masked_invalid,
        lambda X: X.astype(np.float64),
        lambda X: X.astype(">f4"),
        lambda X: X.astype(object),
        lambda X: np.repeat(X, 2, axis=1)[:, ::2],
        sparse.csr_matrix,
        sparse.coo_array,
        sparse.csc_array,
        pd.DataFrame,
        lambda X: pd.DataFrame(X, index=range(600, 0, -1)).astype("Float32"),
        pl.DataFrame,
    ],
)
def test_every_form_of_a_matrix_gives_the_same_queries(pool, convert):
    assert queries(convert(pool[0]), pool[1]) == queries(*pool)


@pytest.mark.parametrize(
    "convert",
    [
        lambda y: y.astype(bool),
        lambda y: 2.0 * y - 1,
        lambda y: ["yes" if label else "no" for label in y],
        lambda y: pd.Series(y, dtype="Int8"),
        lambda y: pd.Series(y == 1, dtype="boolean"),
        pl.Series,
    ],
)
def test_every_form_of_labels_gives_the_same_queries(pool, convert):
    assert queries(pool[0], convert(pool[1])) == queries(*pool)


@pytest.mark.parametrize("convert", [tuple, np.array, pd.Series, pl.Series])
def test_every_form_of_strings_gives_the_same_queries(pool, texts, convert):
    assert queries(convert(texts), pool[1]) == queries(texts, pool[1])


@pytest.mark.parametrize("missing", [None, np.nan, pd.NA])
def test_missing_labels_and_texts(pool, texts, missing):
    searcher = rarefind.Searcher([missing, *texts[:3]], [1, missing, "no", missing])
    assert searcher.history()[["row", "label"]].values.tolist() == [[0, 1], [2, 0]]


def messy(rows):
    random = np.random.default_rng(rows)
    y = (random.random(rows) < 0.05).astype(int)
    frame = {
        "position": np.arange(rows),
        "size": (random.normal(size=rows) + y).round(3),
        "customer_id": random.permutation(rows) + 1000,
        "gappy": np.where(random.random(rows) < 0.1, np.nan, random.normal(size=rows) + y),
        "flag": random.integers(0, 2, rows),
        "copy": 7 * y,
        "reason": np.where(y, np.nan, random.integers(1, 9, rows)),
        "city": random.choice(["Oslo", "Lima", "Pune"], rows),
        "day": pd.Timestamp("2024-01-01") + pd.to_timedelta(random.integers(0, 300, rows), "D"),
        "stamp": 1_700_000_000 + random.integers(0, 50, rows) + 20 * y,
        "label": y,
    }
    return pd.DataFrame(frame)


@pytest.mark.parametrize("rows", [500, 5000])
def test_a_frame_is_read_as_its_file_is(tmp_path, rows):
    frame = messy(rows)
    before = frame.copy()
    frame.to_csv(tmp_path / "pool.csv", index=False)
    expected = queries(tmp_path / "pool.csv")
    assert queries(frame) == queries(frame, "label") == queries(pl.from_pandas(frame)) == expected
    assert queries(frame.drop(columns="label"), frame["label"]) == expected
    assert queries(frame, frame["label"]) == expected
    assert queries(frame.drop(columns=["position", "customer_id", "copy", "reason"])) == expected
    pd.testing.assert_frame_equal(frame, before)


def test_a_label_column_is_neither_learnt_from_nor_told_unasked(caplog):
    frame = messy(300)[["size", "gappy", "label"]]
    searcher = rarefind.Searcher(frame, strategy="greedy")
    assert searcher.history().empty and "`label`" in caplog.text
    searcher.tell(range(300), frame["label"])
    assert "label" not in set(searcher.explain(0)["name"])
    assert len(rarefind.Searcher(frame, "label").history()) == 300


def test_a_column_of_booleans_may_be_the_labels(pool):
    frame = pd.DataFrame(pool[0]).assign(ordinary=pool[1] == 0)
    assert queries(frame, "ordinary", read={"positive": False}) == queries(*pool)


def test_a_categorical_column_of_numbers_has_no_order():
    frame = pd.DataFrame({"ward": pd.Categorical(np.arange(90) % 3)})
    searcher = rarefind.Searcher(frame, np.arange(90) % 3 == 1, strategy="greedy")
    assert (searcher.predict() == (np.arange(90) % 3 == 1)).all()


def test_fingerprints_in_any_form_give_the_same_queries(pool, fingerprints):
    bits = fingerprints
    expected = queries(bits, pool[1])
    packed = [row.tobytes() for row in np.packbits(bits, axis=1, bitorder="little")]
    for form in (
        bits.astype(np.uint8),
        pd.DataFrame({"fp": packed}),
        pd.DataFrame({"fp": list(bits)}),
        pl.DataFrame({"fp": bits}),
    ):
        assert queries(form, pool[1]) == expected
    as_bytes = np.packbits(bits, axis=1, bitorder="little")
    assert queries(as_bytes, pool[1], read={"uint8": "bits"}) == expected
    assert pool[1][expected].mean() > 0.8


def test_an_unsorted_sparse_matrix_is_left_as_it_is(pool):
    X = sparse.csr_matrix(
        (pool[0][:, ::-1].ravel(), np.tile(range(5, -1, -1), 600), range(0, 3601, 6))
    )
    assert queries(X, pool[1]) == queries(*pool)
    assert X.indices[:6].tolist() == [5, 4, 3, 2, 1, 0]


@pytest.mark.parametrize(
    ("shape", "settings"), [((1 << 16, 64), {}), ((100, 8), {"features.scale": "none"})]
)
def test_a_float32_array_is_used_where_it_lies(shape, settings):
    X = np.random.default_rng(0).standard_normal(shape, np.float32)
    searcher = rarefind.Searcher(X, strategy="greedy", settings=settings)
    searcher.tell([0, 1], [1, 0])
    X[2] = X[0]
    decisions = searcher.decision_function()
    assert decisions[2] == decisions[0] > 0


def test_scaling_never_writes_to_the_input(pool):
    X = pool[0].copy()
    queries(X, pool[1], settings={"features.scale": "standard"})
    assert (pool[0] == X).all()


def test_a_pickle_holds_every_kind_of_column_as_it_was(pool, texts):
    frame = messy(600).assign(notes=texts)
    searcher = rarefind.Searcher(frame, vectors=pool[0], strategy="greedy")
    searcher.tell(range(100), frame["label"][:100])
    frame["size"] = 0.0
    twin = pickle.loads(pickle.dumps(searcher))
    assert (twin.decision_function() == searcher.decision_function()).all()
    assert twin.explain(5).equals(searcher.explain(5))


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (np.ones(5), "shape"),
        (np.ones((5, 2, 2)), "shape"),
        (np.ones((0, 2)), "empty"),
        (np.ones((5, 2), complex), "complex"),
        (np.array([["a", "b"]]), "data frame"),
        (np.array([["a", 1]], object), "data frame"),
        (np.array([[1, np.inf]]), "infinite"),
        (np.ones((5, 2)), "nothing to learn from"),
        (pd.DataFrame({"a": [1, np.inf]}), "inf"),
        (pd.DataFrame(), "empty"),
        (pd.DataFrame({"v": [[1, 2], [1, 2, 3]]}), "same length"),
        (pd.DataFrame({"v": [[1, 2], 3]}), "same length"),
        (None, "shape"),
        ([__file__], "name files"),
    ],
)
def test_faulty_data_is_refused(data, message):
    with pytest.raises(rarefind.Error, match=message):
        rarefind.Searcher(data)


def test_a_missing_file_is_the_usual_exception(tmp_path):
    with pytest.raises(FileNotFoundError, match="absent"):
        rarefind.Searcher(tmp_path / "absent.csv")
