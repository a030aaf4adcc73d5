"""Sentence embeddings with all-MiniLM-L6-v2 on one thread, beside ONNX Runtime.

The physical limit is the encoder's matrix products alone, at the best rate that NumPy's BLAS
reaches in single precision on one core.
"""

import json
import os
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np
import onnxruntime
import pandas as pd
from harness import Timing, data_file, rarefind, seconds
from huggingface_hub import hf_hub_download, snapshot_download
from tokenizers import Tokenizer, Truncation

MODEL = "sentence-transformers/all-MiniLM-L6-v2"
ONNX_MODEL = "Xenova/all-MiniLM-L6-v2"
MOST_TOKENS = 256


def tokens(path: Path, model: Path) -> Iterator[Any]:
    settings = Tokenizer.from_file(str(model / "tokenizer.json"))
    settings.padding, settings.truncation = None, Truncation(max_length=MOST_TOKENS)
    tokenizer = settings.compile()
    records = pd.read_csv(path).fillna("")
    for text in records["title"] + " " + records["abstract"]:
        yield np.array([tokenizer.encode(text).ids], dtype=np.int64)


def theirs(path: Path, model: Path, weights: str) -> None:
    """One text at a time, so that none is padded."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = options.inter_op_num_threads = 1
    session = onnxruntime.InferenceSession(weights, options)
    for ids in tokens(path, model):
        inputs = {"input_ids": ids, "attention_mask": 1 + 0 * ids, "token_type_ids": 0 * ids}
        session.run(None, inputs)[0].mean(axis=1)


def operations(path: Path, model: Path) -> float:
    """The multiplications and additions of the linear layers and of attention."""
    config = json.loads((model / "config.json").read_text())
    width, inner = config["hidden_size"], config["intermediate_size"]
    counts = (ids.size for ids in tokens(path, model))
    products = sum(count * width * (4 * width + 2 * inner + 2 * count) for count in counts)
    return float(2 * products * config["num_hidden_layers"])


def peak_rate() -> float:
    size = 2304
    square, out = np.ones((2, size, size), np.float32)
    other = square.copy()
    return 2 * size**3 / seconds(lambda: np.matmul(square, other, out), tries=10)


def ours(path: Path, model: Path) -> None:
    with tempfile.TemporaryDirectory() as empty, patch.dict(os.environ, RAREFIND_CACHE=empty):
        rarefind("simulate", path, "--embed", model, "--budget=1")


def timings() -> Iterator[Timing]:
    if path := data_file("text/cohen-urinary-incontinence.csv.gz"):
        model = Path(snapshot_download(MODEL, allow_patterns=["*.json", "model.safetensors"]))
        weights = hf_hub_download(ONNX_MODEL, "onnx/model.onnx")
        peer, took = (
            seconds(lambda: theirs(path, model, weights)),
            seconds(lambda: ours(path, model)),
        )
        yield Timing("Embedding 327 abstracts with all-MiniLM-L6-v2", "ONNX Runtime", peer, took)
        count, peak = operations(path, model), peak_rate()
        work = f"The same, at {count / took / 1e9:.0f} GFLOP/s"
        yield Timing(work, f"The core's peak, {peak / 1e9:.0f} GFLOP/s", count / peak, took)
