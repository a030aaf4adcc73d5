"""A live project: a search that is kept in a file."""

import json
import operator
import pathlib
from collections.abc import Iterable, Mapping
from typing import Any, Literal, Self, SupportsIndex

import numpy as np
import pandas as pd

from . import _native, _spool, _strategies
from ._loop import answers, row_numbers
from ._model import Model
from ._native import Error
from ._strategies import Strategy
from ._wire import Path, count, encode, report

_WHOLE_NUMBERS = ("row", "rank", "duplicate_of")
_LABELS = ("label", "predicted")


class Project:
    """Opens a project, which the command line and the labelling page may use at the same time.

    Every label is on disk when its call returns. Decisions are made in the name of `reviewer`.
    """

    def __init__(self, path: Path, reviewer: str = "me") -> None:
        self._native = _native.Project(path)
        self.path = pathlib.Path(path).resolve()
        self.reviewer = reviewer

    @classmethod
    def create(
        cls,
        path: Path,
        data: Any,
        labels: str | None = None,
        *,
        goal: Literal["find", "learn"] = "find",
        classes: Iterable[Any] | None = None,
        target: str | None = None,
        lower_is_better: bool = False,
        strategy: Strategy = "auto",
        settings: Mapping[str, Any] | None = None,
        stop: str | Mapping[str, Any] | None = None,
        budget: int | None = None,
        seed: int = 0,
        describe: str | None = None,
        vectors: Any = None,
        embed: str | None = None,
        read: Mapping[str, Any] | None = None,
        double: bool = False,
        group_duplicates: bool = True,
        reviewer: str = "me",
    ) -> Self:
        """Makes a project, and never replaces a file.

        The parameters that are not listed here are those of `Searcher`.

        Parameters
        ----------
        labels
            The column of labels that are known already. A usual name is recognised.
        classes
            The classes, if there are several. To learn, they are otherwise found from the labels.
        target
            The column of a number to find the best of or to learn, or a name for a new one.
        lower_is_better
            Whether the lowest numbers are sought.
        stop
            The stopper whose verdict `status` gives.
        double
            Whether each record goes to two reviewers, blind.
        group_duplicates
            Whether the records of one publication are shown once.
        """
        if not isinstance(labels, str | None):
            raise TypeError("`labels` names a column; give an array of labels to `label`")
        options = {"goal": goal, "stop": stop, "budget": budget, "seed": seed, "double": double}
        options |= {"describe": describe, "group_duplicates": group_duplicates}
        choices = _choices(options, strategy, settings, embed)
        read = {**(read or {}), **({"label": labels} if labels else {})}
        if classes is not None:
            read["classes"] = [str(name) for name in classes]
        if target is not None:
            read["target"] = target
        if lower_is_better:
            read["lower_is_better"] = True
        with _spool.files(data, vectors, read) as (files, reading):
            report(_native.Project.create(path, files, reading, choices))
        return cls(path, reviewer)

    def configure(
        self,
        *,
        strategy: Strategy | None = None,
        settings: Mapping[str, Any] | None = None,
        stop: str | Mapping[str, Any] | None = None,
        describe: str | None = None,
    ) -> None:
        """Changes the choices that are given. Every decision stays."""
        choices = _choices({"stop": stop, "describe": describe}, strategy, settings, None)
        self._native.configure(self.reviewer, choices)

    def add_classes(self, *names: Any) -> None:
        """Adds classes to a project of several. Every decision stays."""
        self._native.add_classes(self.reviewer, [str(name) for name in names])

    def _target(self) -> str:
        return str(json.loads(self._native.target()))

    def _holds_vectors(self) -> bool:
        """Whether it was made of a `.npy` file, whose records have no field but their number."""
        first = json.loads(self._native.record(self.reviewer, 0))
        return [field["name"] for field in first["fields"]] == ["index"]

    def add(self, data: Any, *, vectors: Any = None, read: Mapping[str, Any] | None = None) -> None:
        """Appends records, whose rows follow the project's own."""
        with _spool.files(data, vectors, read, self._holds_vectors()) as (files, reading):
            report(json.loads(self._native.add(files, reading))["notes"])

    def next(self, n: int = 1) -> pd.DataFrame:
        """The records to look at now, as text and indexed by row, with the model's `probability`.

        Several classes and a number have `predicted` in its place. The records stay the same until
        something is labelled.
        """
        records = json.loads(self._native.next(self.reviewer, count("n", n)))
        index = pd.Index([record["row"] for record in records], dtype=np.int64, name="row")
        proposals = [record["proposal"] or {} for record in records]
        frame = pd.DataFrame(list(map(_fields, records)), index)
        if (target := self._target()) != "binary":
            guesses = [proposal.get("predicted") for proposal in proposals]
            frame = frame.rename(columns={"predicted": "predicted_input"})
            return frame.assign(predicted=np.array(guesses, float if target == "value" else object))
        chances = [proposal.get("probability") for proposal in proposals]
        frame = frame.rename(columns={"probability": "probability_input"})
        return frame.assign(probability=np.array(chances, float))

    def label(
        self, rows: SupportsIndex | Iterable[SupportsIndex], labels: Any, note: str | None = None
    ) -> None:
        """Records yes or no as `Searcher.tell` takes them, classes by name, or numbers.

        None skips a record. A later decision replaces an earlier.
        """
        if self._target() != "binary":
            self._native.label_as(self.reviewer, _spelt(rows, labels), note)
            return
        numbers, codes = answers(rows, labels)
        numbers = [_row(row) for row in numbers]
        self._native.label(self.reviewer, list(zip(numbers, codes, strict=True)), note)

    def undo(self, n: int = 1) -> list[int]:
        """Takes back the reviewer's last `n` decisions, and returns their rows, newest first."""
        return [one["row"] for one in json.loads(self._native.undo(self.reviewer, count("n", n)))]

    def doubtful_pairs(self) -> pd.DataFrame:
        """The `row` and `other` of each pair that may be one work, and their `differences`."""
        pairs = json.loads(self._native.doubtful_pairs())
        lines = [(*pair["rows"], ", ".join(pair["differences"])) for pair in pairs]
        frame = pd.DataFrame(lines, columns=["row", "other", "differences"])
        return frame.astype({"row": np.int64, "other": np.int64})

    def merge(self, row: SupportsIndex, other: SupportsIndex) -> int:
        """Groups two records as one work, and returns the row that is shown for both."""
        return int(self._native.merge(self.reviewer, _row(row), _row(other)))

    def separate(self, row: SupportsIndex, other: SupportsIndex | None = None) -> None:
        """Shows a hidden duplicate as a record of its own, or says that `other` is another work."""
        self._native.separate(self.reviewer, _row(row), None if other is None else _row(other))

    def release(self) -> int:
        """Gives back the records that the reviewer holds, and returns how many there were."""
        return int(self._native.release(self.reviewer))

    def invite(self, name: str, address: str = "http://127.0.0.1:7273") -> str:
        """Returns a reviewer's new personal link to the page that is served at `address`.

        Any earlier link of theirs stops working.
        """
        return str(json.loads(self._native.invite(name, address))["url"])

    def revoke(self, name: str) -> None:
        """Ends a reviewer's link, and gives back the records that they hold."""
        self._native.revoke(name)

    def rename(self, name: str, to: str, *, merge: bool = False) -> None:
        """Renames a reviewer. With `merge`, `to` may be another, and the two become one."""
        self._native.rename(name, to, merge)

    def _warn_of_unblinding(self) -> None:
        if blinded := int(self._native.blinded(self.reviewer)):
            report([f"this shows what others said of records that you have yet to see ({blinded})"])

    def status(self) -> dict[str, Any]:
        """The progress, and whether one may stop: what `rarefind status --json` prints."""
        status: dict[str, Any] = json.loads(self._native.status())
        return status

    def to_frame(self) -> pd.DataFrame:
        """Every record with its `label`, `score`, `rank` and so on, as `export` writes them."""
        self._warn_of_unblinding()
        own, added = self._native.table()
        taken = {name for name, _ in added}
        columns = {
            f"{name}_input" if name in taken else name: _column(cells, is_number)
            for name, is_number, cells in own
        }
        target = self._target()
        whole = _WHOLE_NUMBERS + (_LABELS if target == "binary" else ())
        numbers = (*whole, "score", *(_LABELS if target == "value" else ()))
        for name, cells in added:
            column = _column(cells, name in numbers)
            columns[name] = column.astype("Int64") if name in whole else column
        return pd.DataFrame(columns).astype({"row": np.int64}).set_index("row")

    def export(self, path: Path) -> None:
        """Writes every record with its decision, as .csv, .tsv, .xlsx, .parquet, .ris or .bib."""
        self._warn_of_unblinding()
        if unscored := json.loads(self._native.export(path))["unscored"]:
            report([f"the export has no scores: {unscored}"])

    def predict(
        self, data: Any, *, vectors: Any = None, read: Mapping[str, Any] | None = None
    ) -> pd.DataFrame:
        """The `score`, the `rank` and the `predicted` label of new records. It adds none of them.

        The result has the index of a pandas frame or series.
        """
        with _spool.files(data, vectors, read, self._holds_vectors()) as (files, reading):
            found = json.loads(self._native.predict(files, reading))
        index = data.index if isinstance(data, pd.DataFrame | pd.Series) else None
        return pd.DataFrame(found, index, columns=["score", "rank", "predicted"])

    def model(self) -> Model:
        """The model as it is now, which scores new records without the project."""
        return Model(self._native.model())

    def save_model(self, path: Path) -> None:
        """Writes the file that `load_model` and `rarefind predict` read."""
        self.model().save(path)

    def __repr__(self) -> str:
        return f"Project({str(self.path)!r}, reviewer={self.reviewer!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        return Project, (str(self.path), self.reviewer)

    # Pickles name the class by its public place.
    __module__ = "rarefind"


def _choices(
    options: dict[str, Any],
    strategy: Strategy | None,
    settings: Mapping[str, Any] | None,
    embed: str | None,
) -> str:
    table = None
    if strategy is not None:
        recipe = _strategies.recipe(strategy, options.get("goal", "find"))
        if recipe.hooks:
            raise Error("a project must open without Python, and so takes no Python component")
        options = options | {"strategy": recipe.name}
        table = None if recipe.table == {"base": recipe.name} else recipe.table
    return encode(
        {"options": options, "strategy": table, "settings": settings or {}, "embed": embed}
    )


def _row(row: SupportsIndex) -> int:
    number = operator.index(row)
    if not 0 <= number < 2**32:
        raise Error(f"there is no row {number}")
    return number


def _spelt(rows: Any, labels: Any) -> list[tuple[int, str | None]]:
    """Each row with its class or number as text, or with None if it is skipped."""
    numbers = row_numbers(rows if isinstance(rows, Iterable) else [rows])
    is_one = isinstance(labels, str) or not isinstance(labels, Iterable)
    listed = [labels] * len(numbers) if is_one else list(labels)
    if len(listed) != len(numbers):
        raise Error(f"there are {len(listed)} labels for {len(numbers)} rows")
    texts = [None if pd.isna(label) else str(label) for label in listed]
    return [(_row(row), text) for row, text in zip(numbers, texts, strict=True)]


def _fields(record: dict[str, Any]) -> dict[str, str]:
    named = {name: record[name] for name in ("title", "abstract", "doi", "image") if record[name]}
    return named | {field["name"]: field["value"] for field in record["fields"]}


def _column(cells: list[str], is_number: bool) -> "pd.Series[Any]":
    """Numbers stay text if any has a unit or a decimal comma."""
    column = pd.Series([cell or None for cell in cells], dtype=object)
    if is_number:
        numbers = pd.to_numeric(column, errors="coerce")
        return numbers if numbers.count() == column.count() else column
    return column
