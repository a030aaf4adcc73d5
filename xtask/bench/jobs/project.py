"""Every command on a project of 2,000 and of 100,000 records, a tenth of them decided on.

Each command is a new process on two threads, which opens the project afresh and waits for the disk.
ASReview's side is the calls that its server makes for the same step, after its imports. It searches
only titles, authors and keywords, and it has no projects of tables.
"""

import itertools
import tempfile
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import asreview
import harness
import pandas as pd
import pools
from asreview.data.search import fuzzy_find
from asreview.models.models import get_ai_config
from asreview.webapp._tasks import run_model
from harness import Growth, Timing, alone, best_seconds, grown, seconds

import rarefind

THREADS = 2
BATCHES = 10
SIZES = 2000, 100_000
TRIES = 5

run = partial(harness.rarefind, threads=THREADS)


def write_pool(folder: Path, pool: pd.DataFrame) -> Path:
    """Only the first two records come with their labels."""
    pool.assign(label=pool["label"][:2].astype(str)).to_csv(folder / "pool.csv", index=False)
    return folder / "pool.csv"


def screen(project: Path, labels: Any, batches: int, size: int) -> float:
    """Labels what the strategy proposes, and returns the time that reading the last batch took."""
    for _ in range(batches):
        rows = [it["row"] for it in run("next", project, "-n", size)]
        labels[rows].to_csv(sheet := project.with_name("batch.csv"), index_label="row")
        took = seconds(partial(run, "label", project, "--from", sheet))
    return took


def our_times(folder: Path, pool: pd.DataFrame, word: str) -> dict[str, float]:
    project, labels, more = folder / "ours", pool["label"], folder / "more.csv"
    source, hundredth = write_pool(folder, pool), len(pool) // 100
    pool.tail(hundredth).drop(columns="label").to_csv(more, index=False)
    times: dict[str, float] = {}
    names = itertools.count()

    def timed(work: str, command: str, *arguments: object) -> Any:
        answers = []
        took = seconds(lambda: answers.append(run(command, project, *arguments)))
        times[work] = min(took, times.get(work, took))
        return answers[0]

    timed("`init`", "init", source)
    times["`label --from`, a hundredth of the pool"] = screen(project, labels, BATCHES, hundredth)
    for _ in range(TRIES):
        row = timed("`next`, with a refit", "next")[0]["row"]
        timed("`label`", "label", row, labels[row])
        timed("`undo`", "undo")
        timed("`next --out`, 100 records", "next", "-n100", "--out", folder / f"{next(names)}.xlsx")
        timed("`release`", "release")
        timed("`show`", "show", row)
        timed("`search`", "search", word)
        timed("`status`", "status")
        timed("`methods`", "methods")
        timed("`set`", "set", "--title", next(names))
        timed("`export` as `.csv`", "export", folder / f"{next(names)}.csv")
        timed("`predict`, a hundredth more", "predict", more)

    opened = rarefind.Project(project)

    def step() -> None:
        opened.label(row := opened.next().index[0], labels[row])

    step()
    times["`next` and `label` in Python"] = seconds(step, TRIES)
    times["`to_frame` in Python"] = best_seconds(opened.to_frame)
    if timed("`add`, a hundredth more", "add", more)["duplicates"]:
        timed("`separate`", "separate", len(pool))
    return times


def their_times(folder: Path, labels: Any, word: str) -> dict[str, float]:
    path, shown = folder / "theirs", []

    def create() -> None:
        with asreview.Project.create(path) as project:
            project.add_dataset(folder / "pool.csv")
            project.add_review()
            project.update_review(model_name="elas_u4", model=get_ai_config("elas_u4")["value"])
            project.label_priors()
            # It builds the features only now, where `init` does so at once.
            run_model(project)

    def propose(project: Any) -> None:
        run_model(project)
        shown.append(int(project.db.query_top_ranked()["record_id"].iloc[0]))

    def export(project: Any) -> None:
        results = project.db.get_results_table().set_index("record_id").add_prefix("asreview_")
        project.db.get_unlabeled()
        project.read_input_data().join(results).to_csv(folder / "theirs.csv")

    def status(project: Any) -> object:
        tables = [project.db.get_results_table(priors=priors) for priors in (True, False)]
        return tables, len(project.db.input)

    steps: dict[str, Callable[[Any], object]] = {
        "`next`, with a refit": propose,
        "`label`": lambda it: it.db.label_record(shown[-1], int(labels[shown[-1]])),
        "`show`": lambda it: it.db.input.get_records(shown[-1]),
        "`search`": lambda it: fuzzy_find(it.db.input[["title", "authors", "keywords"]], word),
        "`status`": status,
        "`export` as `.csv`": export,
    }

    def opening(step: Callable[[Any], object]) -> None:
        with asreview.Project(path) as project:
            step(project)

    times = {"`init`": seconds(create, threads=THREADS)}
    with asreview.Project(path) as project:
        for row in range(2, len(labels) // 10):
            project.db.label_record(row, int(labels[row]))
    for _, (work, step) in itertools.product(range(2), steps.items()):
        took = seconds(partial(opening, step), threads=THREADS)
        times[work] = min(took, times.get(work, took))
    times["`undo`"] = seconds(partial(opening, lambda it: it.db.delete_result(shown.pop())), 2)
    return times | {
        "`next` and `label` in Python": times["`next`, with a refit"] + times["`label`"]
    }


def with_abstracts(rows: int) -> Iterator[Timing]:
    pool = pools.abstracts(rows)
    word = max(pool["title"][0].split(), key=len)
    with tempfile.TemporaryDirectory() as name:
        ours = our_times(Path(name), pool, word)
        theirs = their_times(Path(name), pool["label"], word)
    for work, took in ours.items():
        yield Timing(work, "ASReview", theirs[work], took) if work in theirs else alone(work, took)


def with_a_table(rows: int) -> Iterator[Timing]:
    with tempfile.TemporaryDirectory() as name:
        ours = our_times(Path(name), pools.spreadsheet(rows), "k7")
    # The other commands use no model, and cost what they do on abstracts.
    for work, took in ours.items():
        if work.startswith(("`init`", "`next`", "`export`", "`predict`", "`add`")):
            yield alone(f"{work}, on a table", took)


def timings() -> Iterator[Growth]:
    for project in with_abstracts, with_a_table:
        yield from grown(*map(project, SIZES))
