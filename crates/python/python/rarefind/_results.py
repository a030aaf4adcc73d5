"""What `simulate` and `run` give."""

import base64
import html
import json
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from . import _native, _targets

_PARTS = ("estimates", "runs", "tables", "figures", "learners", "labels", "seconds")
_KEYS = ["dataset", "strategy", "repeat"]


class Results:
    """The outcome as data frames. A notebook shows its main measures and draws its curves."""

    # Pickles name the class by its public place.
    __module__ = "rarefind"

    _classes: Sequence[Any] = ()
    """The user's own objects for the classes, which the native module only has the names of."""

    def __init__(self, native: _native.Results, classes: Sequence[Any] = ()) -> None:
        self._classes = classes
        self._native = native
        self._parts: dict[str, Any] = {}
        self.failures: list[str] = native.failures()
        """Why runs or data sets of an experiment failed. The others are complete."""

    def _part(self, name: str) -> Any:
        if name not in self._parts:
            if not hasattr(self, "_native"):
                # An earlier version pickled it without this part.
                return []
            self._parts[name] = json.loads(getattr(self._native, name)())
        return self._parts[name]

    def _runs(self) -> Iterator[tuple[dict[str, Any], list[str], dict[str, Any]]]:
        for dataset, strategy, (arms, runs) in self._part("runs"):
            for run in runs:
                yield dict(zip(_KEYS, (dataset, strategy, run["repeat"]), strict=True)), arms, run

    def _by_step(self, lengths: list[int], step: str) -> pd.DataFrame:
        """The keys of each run, repeated for each of its steps, which are counted from 1."""
        keys = pd.DataFrame([keys for keys, _, _ in self._runs()], columns=_KEYS)
        frame = keys.take(np.repeat(np.arange(len(keys)), lengths))
        return frame.assign(**{step: frame.groupby(level=0).cumcount() + 1}).reset_index(drop=True)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each data set and strategy: its `learner`, and each mean with its error."""
        learners = {(dataset, name): one for dataset, name, one in self._part("learners")}
        rows = []
        for dataset, strategy, estimates in self._part("estimates"):
            rows.append(row := {"dataset": dataset, "strategy": strategy})
            row["learner"] = learners.get((dataset, strategy))
            for measure, estimate in estimates.items():
                row |= {measure: estimate["mean"], f"{measure}_se": estimate["se"]}
        return pd.DataFrame(rows)

    @cached_property
    def runs(self) -> pd.DataFrame:
        """A row for each run: its `seed`, its `start` rows and its measures."""
        return pd.DataFrame(
            keys | {"seed": run["seed"], "start": run["start"]} | run["metrics"]
            for keys, _, run in self._runs()
        )

    @cached_property
    def queries(self) -> pd.DataFrame:
        """A row for each `query` of each run: its `row`, `label`, `arm`, and `found` so far."""
        lengths: list[int] = []
        rows: list[int] = []
        hits: list[int] = []
        arms: list[Any] = []
        for _, names, run in self._runs():
            hits += [len(rows) + query - 1 for query in run["found_at"]]
            rows += run["queries"]
            lengths.append(len(run["queries"]))
            places = run.get("arms", [0] * lengths[-1])
            arms += [None if place is None else names[place] for place in places]
        labels = np.zeros(len(rows), np.int64)
        labels[hits] = 1
        frame = self._by_step(lengths, "query").assign(row=rows, label=labels, arm=arms)
        run_of_query = np.repeat(np.arange(len(lengths)), lengths)
        frame["found"] = frame.groupby(run_of_query)["label"].cumsum()
        return frame.assign(label=self._labels(frame))

    def _labels(self, queries: pd.DataFrame) -> Any:
        """The column `label`, with classes and numbers for the data sets that have those."""
        if not self._part("labels"):
            return queries["label"]
        labels = queries["label"].to_numpy(object)
        for dataset, names, codes in self._part("labels"):
            if names:
                target = (
                    _targets.Classes(self._classes) if self._classes else _targets.of_names(names)
                )
                codes = target.decoded(np.array(codes, np.intp))
            labels[queries["dataset"] == dataset] = codes
        return pd.Series(labels).infer_objects()

    @cached_property
    def seconds(self) -> pd.DataFrame:
        """For each data set, the time of its `features` and `queries`, and in `run` its `read`."""
        return pd.DataFrame({"dataset": name} | one for name, one in self._part("seconds"))

    @cached_property
    def curves(self) -> pd.DataFrame:
        """A row for each `batch` of each run whose model was measured: `mcc`, `rmse` and so on."""
        curves = [pd.DataFrame(run.get("curves", {})) for _, _, run in self._runs()]
        steps = self._by_step([len(one) for one in curves], "batch")
        measured = [one for one in curves if len(one)]
        return steps.join(pd.concat(measured, ignore_index=True)) if measured else steps

    @property
    def figures(self) -> list[str]:
        """The curves of recall or the model's quality, each as the text of an SVG file."""
        return [figure for figures in self._part("figures") for figure in figures]

    def _tables(self) -> Iterator[tuple[str, pd.DataFrame]]:
        learners = (learner for _, _, learner in self._part("learners"))
        for table in self._part("tables"):
            cells = {name: [cell or "-" for cell in row] for name, row in table["rows"]}
            frame = pd.DataFrame.from_dict(cells, "index", columns=table["headings"])
            own = [next(learners, "-") for _ in cells]
            if len(own) > 1:
                frame.insert(0, "learner", own)
            yield table["caption"], frame

    def __repr__(self) -> str:
        return "\n\n".join(f"{caption}\n{table.to_string()}" for caption, table in self._tables())

    def _repr_html_(self) -> str:
        pieces = []
        for (caption, table), figures in zip(self._tables(), self._part("figures"), strict=True):
            pieces += [f"<p>{html.escape(caption)}</p>", table.to_html()]
            # As an image, a figure keeps its styles from the rest of the notebook.
            for figure in figures:
                source = "data:image/svg+xml;base64," + base64.b64encode(figure.encode()).decode()
                pieces.append(f'<img alt="The curves of the strategies" src="{source}">')
        return "\n".join(pieces)

    def __getstate__(self) -> dict[str, Any]:
        parts = {name: self._part(name) for name in _PARTS}
        return {"_parts": parts, "failures": self.failures, "_classes": self._classes}
