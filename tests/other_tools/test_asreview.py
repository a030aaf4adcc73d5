"""ASReview itself opens what `rarefind export` writes, and rarefind what ASReview writes."""

import json
import os
import subprocess

import pandas as pd
import pytest
from asreview.data.loader import load_records
from asreview.data.ris import RISReader, RISWriter
from asreview.data.tabular import CSVWriter, ExcelWriter

TITLES = [
    "Nests of barn owls in the churches of Łódź",
    'Bats, moths and "night" lights on rural roads',
    "Eels in the drains of the northern fens",
    "Newts in garden ponds after a dry summer",
    "Nests of barn owls in the churches of Łódź",
]
ABSTRACTS = [f"We counted what lived there. {title}." for title in TITLES]
# The last record is a duplicate of the first, and so has its label.
LABELS = [1, 0, None, 1, 1]
COMMON = {"Authors": "Roe, A.", "DOI": [f"10.5555/{n}" for n in (0, 1, 2, 3, 0)]}
TABLES = {
    "plain": {"title": TITLES, "abstract": ABSTRACTS},
    "other headings": {"Document Title": TITLES, "Abstract Text": ABSTRACTS},
    "older labels": {"title": TITLES, "abstract": ABSTRACTS, "Included": ["E", "I", "", "", ""]},
    "from ASReview": {
        "title": TITLES,
        "abstract": ABSTRACTS,
        "group_id": range(5),
        "asreview_label": [0, 1, None, None, None],
    },
    "odd years": {"Title": TITLES, "Abstract": ABSTRACTS, "Year": ["2019", "in press"] * 2 + [""]},
}


def rarefind(*arguments):
    command = [os.environ["RAREFIND_BIN"], *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def screened(folder, table):
    pd.DataFrame(table | COMMON).to_csv(folder / "search.csv", index=False)
    project = folder / "review.rarefind"
    rarefind("init", project, folder / "search.csv")
    for row, label in [(0, "yes"), (1, "no"), (3, "yes")]:
        rarefind("label", project, row, label)
    return project


@pytest.mark.parametrize("table", TABLES)
def test_asreview_opens_each_export(tmp_path, table):
    project = screened(tmp_path, TABLES[table])
    for extension in ["csv", "tsv", "xlsx", "ris"]:
        rarefind("export", project, export := tmp_path / f"out.{extension}")
        records = load_records(str(export), dataset_id="out")
        assert [record.title for record in records] == TITLES, extension
        assert [record.abstract for record in records] == ABSTRACTS, extension
        assert [record.included for record in records] == LABELS, extension


@pytest.mark.parametrize("writer", [CSVWriter, ExcelWriter, RISWriter])
def test_decisions_that_asreview_adds_to_an_export_are_the_labels(tmp_path, writer):
    is_ris = writer is RISWriter
    export = tmp_path / ("out.ris" if is_ris else "out.csv")
    rarefind("export", screened(tmp_path, TABLES["plain"]), export)
    frame = RISReader.read_data(str(export)) if is_ris else pd.read_csv(export)
    frame["asreview_label"] = [0, 0, 0, 1, 0]
    writer.write_data(frame, back := tmp_path / f"back{writer.write_format}")
    found = json.loads(rarefind("inspect", back, "--json"))
    assert (found["positives"], found["negatives"]) == (1, 4)
