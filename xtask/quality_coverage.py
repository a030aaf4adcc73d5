"""How often a project's interval of quality holds the truth, on tables with known labels.

Usage: quality_coverage.py PROGRAM SEEDS FILE.csv.gz...

The last column of a file is its label. One named `value` is a number.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import accuracy_score, matthews_corrcoef, root_mean_squared_error

POOL = 2000
BATCH = 10
LOOKS = (50, 100, 150)
MEASURES = {"mcc": matthews_corrcoef, "accuracy": accuracy_score, "rmse": root_mean_squared_error}


def run(program: str, table: pd.DataFrame, seed: int, folder: Path) -> list[dict[str, Any]]:
    def rarefind(*arguments: object) -> Any:
        command = [program, *map(str, arguments), "--json"]
        return json.loads(
            subprocess.run(command, cwd=folder, check=True, capture_output=True).stdout
        )

    name = table.columns[-1]
    table = table.sample(frac=1, random_state=seed, ignore_index=True)
    pool = table[:POOL]
    is_known = pool.index < 2 if name == "value" else ~pool[name].duplicated()
    known = pool[name].astype(object).where(is_known)
    pool.assign(**{name: known}).to_csv(folder / "pool.csv", index=False)
    options = ["--target", name] if name == "value" else []
    rarefind("init", "p", "pool.csv", "--goal", "learn", "--seed", seed, *options)

    looks = []
    for labels in range(BATCH, LOOKS[-1] + 1, BATCH):
        rows = [record["row"] for record in rarefind("next", "p", "-n", BATCH)]
        pd.DataFrame({"row": rows, "label": pool[name][rows]}).to_csv(folder / "b.csv", index=False)
        rarefind("label", "p", "--from", "b.csv")
        if labels in LOOKS:
            quality = rarefind("status", "p")["quality"]
            rarefind("export", "p", "out.csv")
            predicted = pd.read_csv(folder / "out.csv")
            truth, measure = pool[name], MEASURES[quality["measure"]]
            is_open = predicted["label"].isna()
            truths = {
                "pool": measure(truth, predicted["predicted"]),
                "unlabelled": measure(truth[is_open], predicted["predicted"][is_open]),
            }
            looks.append({"labels": labels, **quality, **truths})
    return looks


def main(program: str, seeds: str, *files: str) -> None:
    looks = []
    for file in files:
        table = pd.read_csv(file)
        for seed in range(int(seeds)):
            with tempfile.TemporaryDirectory() as folder:
                found = run(str(Path(program).resolve()), table, seed, Path(folder))
            looks += [{"file": Path(file).name, **look} for look in found]
    frame = pd.DataFrame(looks).drop(columns="curve")
    for truth in ("pool", "unlabelled"):
        frame[f"holds {truth}"] = frame[truth].between(frame["low"], frame["high"])
    for keys in (["measure", "file"], ["measure", "labels"], ["measure"]):
        print(np.round(frame.groupby(keys).mean(numeric_only=True), 2).to_string(), end="\n\n")


if __name__ == "__main__":
    main(*sys.argv[1:])
