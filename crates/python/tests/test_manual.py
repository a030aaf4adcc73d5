"""The manual's Python, and its commands for a cluster. `tests/manual` runs the rest of it."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from dask_jobqueue.slurm import SLURMJob

ROOT = Path(__file__).parents[3]
PAGES = [*ROOT.glob("*.md"), *sorted(ROOT.glob("docs/*.md"))]


def found(pattern):
    """The matches on each page that has any."""
    pages = ((page.name, re.findall(pattern, page.read_text("utf-8"))) for page in PAGES)
    return [pytest.param(matches, id=name) for name, matches in pages if matches]


@pytest.fixture
def localised(tmp_path, monkeypatch, client, frame, fingerprints):
    """Writes the files that the manual names, and gives what points its text at them."""
    monkeypatch.chdir(tmp_path)
    Path("trial.toml").write_text('budget = 5\n[[dataset]]\npath = "pool.csv"')
    for folder in ("data", "library"):
        Path(folder).mkdir()
    frame.to_csv("data/pool.csv", index=False)
    packed = [row.tobytes() for row in np.packbits(fingerprints, axis=1)]
    pd.DataFrame({"fingerprint": packed, "smiles": "C"}).to_parquet("library/all.parquet")
    return lambda text: text.replace("/shared", str(tmp_path)).replace(
        "tcp://127.0.0.1:8786", client.scheduler.address
    )


@pytest.fixture
def slurm(monkeypatch, client):
    """Checks the options of the jobs, and has the test's own workers in place of them."""

    def cluster(**options):
        assert "#SBATCH" in SLURMJob(client.scheduler.address, **options).job_script()
        return client.cluster

    monkeypatch.setattr("dask_jobqueue.SLURMCluster", cluster)
    monkeypatch.setattr(client.cluster, "scale", lambda *, jobs: None)
    monkeypatch.setattr(client.cluster, "close", lambda: None)


@pytest.mark.parametrize("blocks", found(r"(?s)```python\n(.*?)```"))
def test_a_page_runs_from_top_to_bottom(blocks, localised, slurm, pool):
    names = {"X": pool[0], "labels": pool[1][:10]}
    exec(localised("\n".join(blocks)), names)
    if "client" in names:
        names["client"].close()


@pytest.mark.parametrize("lines", found(r"(?m)^\$ (rarefind run .*--scheduler.*)"))
def test_a_command_for_a_cluster_runs(lines, localised):
    for line in lines:
        subprocess.run([sys.executable, "-m", *shlex.split(localised(line))], check=True)
        assert list(Path().glob("results/*/report.html"))
