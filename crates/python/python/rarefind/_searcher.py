"""The ask/tell loop on one machine."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from . import _hooks, _strategies, _tables, _targets
from ._arrays import Array
from ._labelling import Labelling
from ._loop import Expert, Loop, row_numbers
from ._model import Model, Read, Scores
from ._native import Error, ModelReader, Session, Table
from ._new_records import Reading
from ._strategies import Learner, Recipe, Scorer, Strategy
from ._targets import Classes, Number, Target
from ._wire import count, count_or_share, encode, report

_PICKLE_FORMAT = 2
_CODES = {"positive": 1, "negative": 0, "skip": np.nan}


@dataclass(frozen=True)
class Verdict:
    """Whether a search may end. It is true if so."""

    stop: bool
    statistic: float | None
    """The rule's own figure, such as a p-value."""
    message: str

    def __bool__(self) -> bool:
        return self.stop


class Searcher(Loop):
    """Asks for the labels of rows, and is told them.

    Rows are counted from 0 by position, whatever index a data frame has.

    Parameters
    ----------
    data
        A NumPy array, a SciPy sparse matrix, a pandas or Polars frame, a list of strings, a file,
        or a list of `pathlib.Path`. Do not write to an array while a searcher uses it.
    labels
        What is known already: a label or None for each row, or the name of such a column.
    goal
        To find the most positives or the best numbers, or to learn the best model.
    classes
        The classes to learn, if there are several. By default those of `labels`.
    positive
        The class to find. Labels may then be classes, and all others count as negative.
    target
        Makes the label a number: the name of its column, a number or NaN for each row, or True
        if none is known yet.
    lower_is_better
        Seeks the lowest numbers.
    strategy
        A built-in name, a `.toml` file, or a dictionary of what such a file holds.
    learner
        In place of the strategy's: a scikit-learn estimator, or a component's name or dictionary.
    scorer
        In place of the strategy's: a function from a `Step` to scores, a strategy of
        scikit-activeml, or a name or dictionary.
    settings
        Overrides at dotted keys, such as `{"scorer.alpha": 0.4}`.
    budget
        The most queries to make, as 100 or "5%". Some strategies plan for it.
    seed
        Decides ties and every random choice.
    candidates
        The only rows to ask about. The others are still predicted.
    describe
        Words for what is sought, which start a search of text that has no labels.
    vectors
        An embedding or a fingerprint for each row, besides `data`.
    embed
        A sentence model's name or folder, to add embeddings of the text.
    read
        How to read a frame or a file, such as `{"kinds": {"zip": "category"}}`.
    """

    # Pickles name the class by its public place.
    __module__ = "rarefind"

    def __init__(
        self,
        data: Any,
        labels: Any = None,
        *,
        goal: Literal["find", "learn"] = "find",
        classes: Iterable[Any] | None = None,
        positive: Any = None,
        target: Any = None,
        lower_is_better: bool = False,
        strategy: Strategy = "auto",
        learner: Learner | None = None,
        scorer: Scorer | None = None,
        settings: Mapping[str, Any] | None = None,
        budget: int | str | None = None,
        seed: int = 0,
        candidates: Iterable[int] | None = None,
        describe: str | None = None,
        vectors: Any = None,
        embed: str | None = None,
        read: Mapping[str, Any] | None = None,
    ) -> None:
        reader, learner = _strategies.split_pipeline(learner)
        recipe = _strategies.recipe(strategy, goal, settings, learner, scorer)
        labelling = Labelling.of(
            labels,
            goal=goal,
            target=target,
            lower_is_better=lower_is_better,
            classes=classes,
            positive=positive,
            read=read,
        )
        if reader is not None:
            data, labelling.labels = _strategies.transformed(reader, data, labelling.labels)
        table, self._target, codes = _read(data, labelling, vectors, recipe.asks_for_scale())
        if describe is not None and self._target.kind != "binary":
            raise Error("`describe` stands for a positive, and so needs two classes")
        rows = _checked(candidates, len(table))
        if isinstance(budget, str):
            budget = count_or_share("budget", budget, len(table if rows is None else rows))
        options: dict[str, Any] = {"goal": goal, "budget": budget, "seed": seed}
        options |= {"describe": describe, "embed": embed}
        self._reading = Reading.of(data, read, reader)
        self._start(table, recipe, options, rows)
        if codes is not None:
            _tables.check_length(codes, len(table))
            known = np.flatnonzero(~np.isnan(codes))
            self._tell_many(known.tolist(), codes[known].tolist())

    def _start(
        self, table: Table, recipe: Recipe, options: dict[str, Any], candidates: Array | None
    ) -> None:
        recipe.bind(len(table), self._target)
        self._table, self._recipe, self._options = table, recipe, options
        self._candidates = candidates
        self._pool_rows = len(table if candidates is None else candidates)
        native = options | {"strategy": recipe.plain(), "target": self._target.native()}
        self._session = Session(table, encode(native), candidates)

    def ask(self, n: int | str = 1) -> list[int]:
        """The next `n` rows, or "1%" of the pool: fewer once the pool or the budget runs out.

        They stay pending, and are not proposed again, until they are told or withdrawn.
        """
        return self._session.ask(count_or_share("n", n, self._pool_rows))

    def _tell_one(self, row: int, code: float) -> None:
        self._session.tell(row, code)

    def _tell_many(self, rows: list[int], codes: list[float]) -> None:
        self._session.tell_many(rows, codes)

    def correct(self, row: int, label: Any) -> None:
        """Replaces the label that a row was told, or with None takes it away.

        The answer keeps its place in the history, and every other answer and pending row stays.
        """
        self._session.correct(row, self._target.code(label))

    def search(
        self,
        expert: Expert,
        budget: int | str | None = None,
        *,
        batch: int | str = 1,
        stop: str | Mapping[str, Any] | None = None,
    ) -> pd.DataFrame:
        """Has `expert(row)` label `budget` more rows, and returns the `history`.

        The model is refitted after each `batch`. It ends sooner if the stopper `stop` says so. If
        the expert raises an exception, the labels so far are kept, and the next call goes on.
        """
        history = self._search(expert, budget, batch, lambda: bool(stop and self.should_stop(stop)))
        if stop and self.should_stop(stop):
            for row in self.pending:
                self.withdraw(row)
        return history

    @property
    def pending(self) -> list[int]:
        """The rows that were asked about and wait for a label."""
        return self._session.pending()

    def withdraw(self, row: int) -> None:
        """Returns a pending row to the pool."""
        self._session.withdraw(row)

    def undo(self) -> int | None:
        """Takes back the last label and every query since, and returns its row."""
        return self._session.undo()

    def should_stop(self, stopper: str | Mapping[str, Any] = "hypergeometric") -> Verdict:
        """Asks a stopper, given by its name or as a dictionary with its parameters.

        If it needs rows drawn at random, as the default does near the end, `ask` gives those next.
        """
        return Verdict(*self._session.verdict(encode(stopper)))

    def history(self) -> pd.DataFrame:
        """Every answer, oldest first.

        The columns are `row`, `label` (missing for a skip), `asked` (false for prior
        knowledge), and of each query the `arm`, its `score`, the model's `prediction` at the time,
        and the `reward`. A row that a stopper drew at random has none of those four.
        """
        entries = json.loads(self._session.history())
        queries = [entry["query"] or {} for entry in entries]
        chosen = [query if query.get("arm_probability") else {} for query in queries]
        arms = pd.Index([arm["name"] for arm in self.strategy["arms"]])
        predictions: Any = np.array([query.get("prediction") for query in queries], float)
        if isinstance(self._target, Classes):
            predictions = self._target.column(predictions)
        return pd.DataFrame(
            {
                "row": np.array([entry["row"] for entry in entries], np.int64),
                "label": self._target.column([_code(entry["answer"]) for entry in entries]),
                "asked": np.array([bool(query) for query in queries], bool),
                "arm": pd.Categorical.from_codes([one.get("arm", -1) for one in chosen], arms),
                "score": np.array([query.get("score") for query in chosen], float),
                "prediction": predictions,
                "reward": np.array([entry["reward"] for entry in entries], float),
            }
        )

    @property
    def classes_(self) -> Array:
        """The classes, in the order of the columns of `predict_proba`."""
        if isinstance(self._target, Number):
            raise AttributeError("a number has no classes")
        if isinstance(self._target, Classes):
            return self._target.decoded(slice(None))
        return np.arange(2)

    def decision_function(
        self, X: Any = None, *, vectors: Any = None, read: Read = None
    ) -> NDArray[np.float32]:
        """For every row: above 0 for a positive, the likeliest class's lead, or the number."""
        if X is not None:
            return self._score_new(X, vectors, read).decisions()
        decisions = np.zeros(self._session.rows, np.float32)
        self._session.fill_decisions(decisions)
        is_negated = isinstance(self._target, Number) and self._target.lower_is_better
        return -decisions if is_negated else decisions

    def predict(self, X: Any = None, *, vectors: Any = None, read: Read = None) -> Array:
        """The model's label for every row: 1 or 0, a class, or a number.

        With `X`, this and the two methods beside it score new records in place of the pool.
        """
        if X is not None:
            return self._score_new(X, vectors, read).predictions()
        if isinstance(self._target, Classes):
            return self._target.decoded(self.predict_proba().argmax(axis=1))
        decisions = self.decision_function()
        return decisions if isinstance(self._target, Number) else (decisions > 0).astype(np.int64)

    def predict_proba(
        self, X: Any = None, *, vectors: Any = None, read: Read = None
    ) -> NDArray[np.float32]:
        """For every row, the probability of each of `classes_`."""
        if X is not None:
            return self._score_new(X, vectors, read).probabilities()
        if isinstance(self._target, Number):
            raise Error("a number has no probabilities; `predict` gives the number")
        if isinstance(self._target, Classes):
            chances = np.zeros((self._session.rows, len(self._target.classes)), np.float32)
            self._session.fill_class_probabilities(chances)
            return chances
        positive = np.zeros(self._session.rows, np.float32)
        self._session.fill_probabilities(positive)
        return np.column_stack([1 - positive, positive])

    def model(self) -> Model:
        """The model as it is now, which scores new records without the pool, and can be saved."""
        return Model(self._reader().detach(self._session), self._reading, self._class_values())

    def _score_new(self, data: Any, vectors: Any, read: Read) -> Scores:
        reader = self._reader()
        table = self._reading.table(reader, data, vectors, read)
        buffers = reader.score(self._session, table)
        return Scores(self._target.native(), self._class_values(), buffers)

    def _reader(self) -> ModelReader:
        if not (template := self._template()):
            raise Error(
                "this searcher does not know how its records were read, as one that rarefind 0.1 "
                "pickled does not; make a new one from the data and the labels of its `history`"
            )
        names = [str(value) for value in self._class_values()]
        embed = self._options.get("embed")
        return ModelReader(template, names, None if embed is None else str(embed))

    def _template(self) -> str:
        if self._reading.template is None:
            self._reading.template = self._table.template()
        return self._reading.template

    def _class_values(self) -> list[Any]:
        return list(self._target.classes) if isinstance(self._target, Classes) else []

    def explain(self, row: int, n: int = 10) -> pd.DataFrame:
        """The words or columns that weigh most for or against a row, if the model can tell."""
        return pd.DataFrame(self._session.explain(row, count("n", n)), columns=["name", "weight"])

    @property
    def strategy(self) -> dict[str, Any]:
        """The strategy that runs, with every default written out."""
        table: dict[str, Any] = json.loads(self._session.strategy())
        return table

    def __repr__(self) -> str:
        goal, rows = self._options["goal"], len(self._table)
        return f"<Searcher of {rows} rows: goal {goal}, strategy {self._recipe.name}>"

    def __getstate__(self) -> dict[str, Any]:
        return {
            "format": _PICKLE_FORMAT,
            "target": self._target.plain(),
            "reading": (self._template(), self._reading.uint8, self._reading.pipeline),
            "table": _tables.to_plain(self._table),
            "strategy": (self._recipe.name, self.strategy),
            "hooks": [hook.plain() for hook in self._recipe.hooks],
            "options": json.loads(encode(self._options)),
            "candidates": None if self._candidates is None else self._candidates.tobytes(),
            "session": self._session.state(),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        if state["format"] > _PICKLE_FORMAT:
            raise Error("a later version of rarefind pickled this searcher")
        hooks = [_hooks.revive(*hook) for hook in state["hooks"]]
        self._target = _targets.from_plain(*state.get("target", Target().plain()))
        self._reading = Reading(*state.get("reading", [""]))
        name, strategy = state["strategy"]
        candidates = state["candidates"]
        if candidates is not None:
            candidates = np.frombuffer(candidates, np.uint32)
        table = _tables.from_plain(state["table"])
        self._start(table, Recipe(name, strategy, {}, hooks), state["options"], candidates)
        self._session.resume(state["session"])


def _read(
    data: Any, labelling: Labelling, vectors: Any, scaled: bool
) -> tuple[Table, Target, Array | None]:
    """The table, the target, and the codes of the labels to start from."""
    if isinstance(labelling.labels, str):
        return labelling.of_column(data, vectors, scaled)
    table = _tables.table(data, vectors=vectors, read=labelling.read, scaled=scaled)
    if table.label_column is not None and "label" not in labelling.read:
        name = table.label_column
        report([
            f"`{name}` looks like the labels, and is not used; `labels={name!r}` starts from "
            f"them, and `read={{'no_label': True}}` makes it a column like any other"
        ])  # fmt: skip
    if labelling.labels is None:
        return table, labelling.target or Target(), None
    return table, *labelling.of_array()


def _code(answer: str | dict[str, float]) -> float:
    return _CODES[answer] if isinstance(answer, str) else next(iter(answer.values()))


def _checked(candidates: Iterable[int] | None, rows: int) -> Array | None:
    if candidates is None:
        return None
    numbers = np.array(row_numbers(candidates), np.int64)
    if len(strays := numbers[(numbers < 0) | (numbers >= rows)]):
        raise Error(f"the candidate {strays[0]} is not among the {rows} rows, counted from 0")
    return numbers.astype(np.uint32)
