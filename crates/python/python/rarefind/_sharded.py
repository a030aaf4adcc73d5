"""The ask/tell loop on a pool that stays on the workers of a Dask cluster."""

import glob
import heapq
import os
import uuid
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from . import _arrays, _dask, _labels, _shards, _strategies
from ._arrays import Array
from ._loop import Expert, Loop, row_numbers
from ._native import Error, Fitter
from ._strategies import Strategy
from ._wire import Path, count, count_or_share, encode

if TYPE_CHECKING:
    from distributed import Client

_PICKLE_FORMAT = 1


class ShardedSearcher(Loop):
    """A `Searcher` for a pool of Parquet files that no one machine can hold.

    Each file is read by one worker and stays there. For a query, the model goes out and each file's
    best rows come back. Rows are counted from 0 through the files, in the order of `paths`.

    Parameters
    ----------
    files
        A list of files, or a folder or a pattern, whose files are taken in the order of their
        names. The workers must see them at the same paths.
    columns
        The name of a column of fingerprints (bytes) or vectors (lists), or a list of the names of
        numeric columns.
    client
        The Dask client, if not the current one.
    strategy
        `greedy`, `ucb`, or a file or dictionary that is based on one of them.
    settings
        Overrides at dotted keys, such as `{"scorer.alpha": 0.4}`.
    seed
        Decides ties.
    """

    # Pickles name the class by its public place.
    __module__ = "rarefind"

    def __init__(
        self,
        files: Path | Sequence[Path],
        columns: str | Sequence[str],
        *,
        client: "Client | None" = None,
        strategy: Strategy = "greedy",
        settings: Mapping[str, Any] | None = None,
        seed: int = 0,
    ) -> None:
        recipe = encode(_strategies.recipe(strategy, "find", settings).plain())
        names = columns if isinstance(columns, str) else tuple(columns)
        if not names:
            raise Error("`columns` must name what to learn from")
        self._start(_paths(files), names, recipe, count("seed", seed), client)

    def _start(
        self, paths: list[str], columns: str | tuple[str, ...], recipe: str, seed: int, client: Any
    ) -> None:
        self.paths = paths
        """The files, in the order in which their rows are counted."""
        self._columns, self._recipe, self._seed = columns, recipe, seed
        self._fitter = Fitter(recipe, seed)
        self._client: Any = client or _dask.current_client()
        self._plans = self._plan()
        self._pool_rows = len(self)
        self._firsts = np.array([plan.first for plan in self._plans])
        self._shards = self._client.map(_shards.Shard, self._plans, pure=False)
        self._client.gather(self._client.map(bool, self._shards))

        self._rows: list[int] = []
        """Those that were asked about or told. The fitter knows each by its place here."""
        self._places: dict[int, int] = {}
        self._values = bytearray()
        self._meet({})

    def _plan(self) -> list[_shards.Plan]:
        sources = [_shards.Source(path, self._columns) for path in self.paths]
        surveys = self._client.gather(self._client.map(_shards.survey, sources, pure=False))
        self._sizes = [survey.rows for survey in surveys]
        filled = [pair for pair in zip(sources, surveys, strict=True) if pair[1].rows]
        if not filled:
            raise Error("the files have no rows")
        for source, survey in filled:
            if survey.form != filled[0][1].form:
                raise Error(f"{source.path} has other vectors than {filled[0][0].path}")
        ranges = [survey.ranges for _, survey in filled if survey.ranges is not None]
        whole = _shards.ranges(np.vstack(ranges)) if ranges else None
        firsts = np.cumsum([0] + [survey.rows for _, survey in filled]).tolist()
        return [
            _shards.Plan(source, self._recipe, first, replace(survey, ranges=whole))
            for (source, survey), first in zip(filled, firsts, strict=False)
        ]

    def __len__(self) -> int:
        return sum(self._sizes)

    def __repr__(self) -> str:
        return f"<ShardedSearcher of {len(self)} rows in {len(self.paths)} files>"

    def _by_shard(self, rows: Iterable[int]) -> list[Array]:
        ascending = np.unique(np.fromiter(rows, np.int64))
        return np.split(ascending, np.searchsorted(ascending, self._firsts[1:]))

    def _held(self, rows: Iterable[int]) -> Iterator[tuple[int, Array]]:
        """Each shard that has some of the rows, with those."""
        return ((place, own) for place, own in enumerate(self._by_shard(rows)) if len(own))

    def _on_shards(
        self, work: Callable[..., list[Any]], requests: Mapping[int, object], **shared: object
    ) -> list[Any]:
        """All that `work` finds in some shards, each with its own request."""
        # Each call is a group of its own. Once a group with few inputs has grown, Dask runs it on
        # any idle worker, which would then load the others' shards too.
        group = f"{work.__name__}-{uuid.uuid4().hex}"
        shards = [self._shards[place] for place in requests]
        keys = [(group, place) for place in requests]
        tasks = self._client.map(work, shards, list(requests.values()), key=keys, **shared)
        return [one for found in self._client.gather(tasks) for one in found]

    def _check(self, row: int) -> int:
        if not 0 <= row < len(self):
            raise Error(f"there is no row {row}: the pool has {len(self)} rows, counted from 0")
        return row

    def _meet(self, values: Mapping[int, bytes]) -> None:
        """Gives the fitter these further rows."""
        for row, own in values.items():
            self._places[row] = len(self._rows)
            self._rows.append(row)
            self._values += own
        width, bits = self._plans[0].survey.form
        parts = "bits" if bits else "dense", len(self._rows), bits or width, [self._values[:]]
        self._fitter.grow(_arrays.from_parts(parts))

    def ask(self, n: int | str = 1) -> list[int]:
        """The next `n` rows, or "1%" of the pool. They stay pending until they are told."""
        if (n := min(count_or_share("n", n, len(self)), len(self) - len(self._rows))) == 0:
            return []
        weights, bias = self._fitter.fit()
        model = np.array(weights, np.float32), bias
        requests = [
            _shards.Request(*model, n, self._seed, own) for own in self._by_shard(self._rows)
        ]
        labelled = None
        if self._fitter.shares_rows:
            rows = _shards.Labelled(self._fitter.labelled())
            labelled = self._client.submit(_shards.hold, rows, pure=False)
        answers = self._on_shards(_shards.best, dict(enumerate(requests)), labelled=labelled)
        best = heapq.nlargest(n, answers)
        self._meet({row: values for _, _, row, values in best})
        for score, _, row, _ in best:
            self._fitter.hold(self._places[row], score)
        return [row for _, _, row, _ in best]

    @property
    def pending(self) -> list[int]:
        """The rows that were asked about and wait for a label."""
        return [self._rows[place] for place, _ in self._fitter.pending()]

    def _fetch(self, rows: Iterable[int]) -> dict[int, bytes]:
        held = list(self._held(rows))
        values = self._on_shards(_shards.values_of, dict(held))
        return dict(zip((row for _, own in held for row in own.tolist()), values, strict=True))

    def _tell_one(self, row: int, code: float) -> None:
        self._tell_many([row], [code])

    def _tell_many(self, rows: list[int], codes: list[float]) -> None:
        seen: set[int] = set()
        for row in map(self._check, rows):
            if row in seen or (row in self._places and self._fitter.is_labelled(self._places[row])):
                raise Error(f"row {row} already has a label")
            seen.add(row)
        if new := seen.difference(self._places):
            self._meet(self._fetch(new))
        for row, code in zip(rows, codes, strict=True):
            self._fitter.tell(self._places[row], code)

    def _answers(self) -> list[tuple[int, int, float | None]]:
        """Each row with 1, 0 or -1 for a skip, and its score if it was asked about."""
        history = self._fitter.history()
        return [(self._rows[place], _labels.whole(code), score) for place, code, score in history]

    def search(self, expert: Expert, budget: int | str, *, batch: int | str = 1) -> pd.DataFrame:
        """Has `expert(row)` label `budget` more rows, and returns the `history`."""
        return self._search(expert, budget, batch, lambda: False)

    def history(self) -> pd.DataFrame:
        """Every answer, oldest first: its `row`, `label` and `score`, and if it was `asked`."""
        answers = self._answers()
        rows, codes, scores = zip(*answers, strict=True) if answers else ((), (), ())
        return pd.DataFrame(
            {
                "row": np.array(rows, np.int64),
                "label": _labels.column(codes),
                "asked": np.array([score is not None for score in scores], bool),
                "score": np.array(scores, float),
            }
        )

    def records(self, rows: Iterable[int], columns: Sequence[str] | None = None) -> pd.DataFrame:
        """Some rows as they are in the files, such as the SMILES of a batch, indexed by row."""
        numbers = list(map(self._check, row_numbers(rows)))
        if not numbers:
            return pd.DataFrame(columns=list(columns or ()))
        plans = [(self._plans[place], own) for place, own in self._held(numbers)]
        tasks = [
            self._client.submit(
                _shards.records, plan.source.path, own - plan.first, columns, pure=False
            )
            for plan, own in plans
        ]
        frame: pd.DataFrame = pd.concat(self._client.gather(tasks))
        return frame.set_axis(pd.Index(np.unique(numbers), name="row")).loc[numbers]

    def __getstate__(self) -> dict[str, Any]:
        return {
            "format": _PICKLE_FORMAT,
            "start": (self.paths, self._columns, self._recipe, self._seed),
            "sizes": self._sizes,
            "answers": self._answers(),
            "pending": [(self._rows[place], score) for place, score in self._fitter.pending()],
            "fits": self._fitter.fits(),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        """The files are read again, by the workers of the current Dask client."""
        if state["format"] > _PICKLE_FORMAT:
            raise Error("a later version of rarefind pickled this searcher")
        paths, columns, recipe, seed = state["start"]
        self._start(paths, columns, recipe, seed, None)
        if self._sizes != state["sizes"]:
            raise Error("the files have changed since this searcher was pickled")
        self._meet(self._fetch(row for row, *_ in state["answers"] + state["pending"]))
        fits, labels = set(state["fits"]), 0
        if labels in fits:
            self._fitter.fit()
        for row, code, score in state["answers"]:
            if score is not None:
                self._fitter.hold(self._places[row], score)
            self._fitter.tell(self._places[row], np.nan if code == _labels.NONE else code)
            labels += code != _labels.NONE
            if labels in fits:
                self._fitter.fit()
        for row, score in state["pending"]:
            self._fitter.hold(self._places[row], score)


def _paths(files: Path | Sequence[Path]) -> list[str]:
    if not isinstance(files, str | os.PathLike):
        found = [os.fspath(path) for path in files]
    elif os.path.isfile(files):
        found = [os.fspath(files)]
    elif os.path.isdir(files):
        found = sorted(glob.glob(os.path.join(glob.escape(os.fspath(files)), "*.parquet")))
    else:
        found = sorted(glob.glob(os.fspath(files)))
    if not found:
        raise FileNotFoundError(f"there are no Parquet files at {files}")
    return [os.path.abspath(path) for path in found]
