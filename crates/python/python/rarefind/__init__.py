"""Chooses what an expert checks next, to find the most positives or to learn the best classifier.

`Searcher` asks for labels and is told them. `simulate` tries strategies on labelled data, and `run`
runs an experiment. `Project` keeps a search in a file, and `ShardedSearcher` searches a pool
that is spread over a Dask cluster.
"""

from importlib import import_module
from typing import TYPE_CHECKING

from ._native import VERSION, Error, load_plugin

__version__ = VERSION
__all__ = [
    "Error",
    "Model",
    "Project",
    "Results",
    "Searcher",
    "ShardedSearcher",
    "Step",
    "Verdict",
    "load_model",
    "load_plugin",
    "run",
    "simulate",
    "verify",
]

if TYPE_CHECKING:
    from ._experiments import simulate
    from ._hooks import Step
    from ._model import Model, load_model
    from ._project import Project
    from ._results import Results
    from ._run import run, verify
    from ._searcher import Searcher, Verdict
    from ._sharded import ShardedSearcher
else:
    # The `rarefind` command passes through here, and must not wait for NumPy and pandas to load.
    _HOMES = {
        "Model": "_model",
        "Project": "_project",
        "Results": "_results",
        "Searcher": "_searcher",
        "ShardedSearcher": "_sharded",
        "Step": "_hooks",
        "Verdict": "_searcher",
        "load_model": "_model",
        "run": "_run",
        "simulate": "_experiments",
        "verify": "_run",
    }

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module 'rarefind' has no attribute {name!r}")
        return getattr(import_module(f".{_HOMES[name]}", __name__), name)

    def __dir__():
        return __all__
