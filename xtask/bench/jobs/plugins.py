"""The cost of loading: built-in components beside the same source in a library."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from pathlib import Path

import pools
from harness import Timing, rarefind

ROOT = Path(__file__).parents[3]
# These do the least work in a call, so the boundary is the largest share of their time.
SOURCES = [
    "crates/scorers/src/greedy.rs",
    "crates/policies/src/alternate.rs",
    "crates/rewards/src/hit.rs",
]
STRATEGIES = {
    "A query with the scorer": 'scorer = "greedy@"',
    "A query with scorers, policy and reward": (
        'arms = ["greedy@", "greedy@"]\npolicy = "alternate@"\nreward = "hit@"'
    ),
}
# Rows, columns, the budget and the repeats.
POOLS = [(1052, 57, 100, 100), (102_294, 117, 1243, 1)]
TRIES = 7


def build(folder: Path) -> Path:
    """Compiles the sources, under other names, against the libraries that the program has."""
    modules = (
        f"mod part_{place} {{ use rarefind_core::anyhow; {(ROOT / source).read_text()} }}"
        for place, source in enumerate(SOURCES)
    )
    (folder / "lib.rs").write_text("\n".join(modules).replace('" => struct', '-loaded" => struct'))
    built = Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release/deps"
    core = max(built.glob("librarefind_core-*.rlib"), key=lambda path: path.stat().st_mtime)
    options = ["--edition=2024", "--crate-type=cdylib", "-Copt-level=3", "-Awarnings"]
    options += [f"--extern=rarefind_core={core}", f"-Ldependency={built}"]
    subprocess.run(["rustc", "lib.rs", "-o", "twins.plugin", *options], cwd=folder, check=True)
    return folder / "twins.plugin"


def timings() -> Iterator[Timing]:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        library = build(folder)
        for rows, columns, budget, repeats in POOLS:
            pool = folder / "pool.csv"
            pools.as_frame(*pools.shifted(rows, columns, 0.05)).to_csv(pool, index=False)
            for work, strategy in STRATEGIES.items():
                times: dict[str, list[float]] = {"": [], "-loaded": []}
                searches = set()
                # The sides take turns, so that a slow spell of the machine falls on both.
                for suffix in [*times] * TRIES:
                    (folder / "twin.toml").write_text(strategy.replace("@", suffix))
                    options = ["--strategy", folder / "twin.toml", "--plugin", library, "--timings"]
                    options += ["--budget", budget, "--repeats", repeats]
                    result = rarefind("simulate", pool, *options)
                    times[suffix].append(result["seconds"]["queries"] / budget / repeats)
                    searches.add(json.dumps(result["runs"]))
                assert len(searches) == 1, "linked and loaded, the queries differ"
                linked, loaded = map(min, times.values())
                size = f"generated {rows:,} × {columns}"
                yield Timing(f"{work} from a plugin, {size}", "linked in", linked, loaded)
