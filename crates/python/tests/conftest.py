import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster

ON_TOPIC = ["vaccine", "trial", "placebo", "randomised", "antibody", "efficacy"]
OTHERS = ["soil", "river", "bridge", "galaxy", "market", "poetry", "engine", "glacier", "tariff"]


@pytest.fixture(scope="session")
def pool():
    """600 rows, of which 30 are positive and lie apart. Nothing may write to them."""
    random = np.random.default_rng(0)
    y = np.zeros(600, np.int64)
    y[random.choice(600, 30, replace=False)] = 1
    X = (random.normal(size=(600, 6)) + 1.5 * y[:, None]).astype(np.float32)
    X.flags.writeable = y.flags.writeable = False
    return X, y


@pytest.fixture
def frame(pool):
    return pd.DataFrame(pool[0]).add_prefix("x").assign(label=pool[1])


@pytest.fixture(scope="session")
def start(pool):
    """A positive and a negative of `pool` and `texts`."""
    return [int(pool[1].argmax()), int(pool[1].argmin())]


@pytest.fixture(scope="session")
def fingerprints(pool):
    """The positives share a scaffold of 20 bits."""
    bits = np.random.default_rng(2).random((600, 520)) < 0.05
    bits[pool[1] == 1, :20] = True
    return bits


@pytest.fixture(scope="session")
def texts(pool):
    random = np.random.default_rng(1)
    return [
        " ".join([*random.choice(OTHERS, 10), *random.choice(ON_TOPIC if label else OTHERS, 4)])
        for label in pool[1]
    ]


@pytest.fixture(scope="module")
def cluster():
    options = {"host": "127.0.0.1", "dashboard_address": None, "silence_logs": 50}
    # With no dashboard, the scheduler still opens a port for its health checks.
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    options["worker_dashboard_address"] = None
    with LocalCluster(n_workers=2, threads_per_worker=1, **options) as made, Client(made) as client:
        yield client


@pytest.fixture
def client(cluster):
    """Of a real scheduler with two worker processes, also after a test has killed one."""
    cluster.wait_for_workers(2)
    return cluster
