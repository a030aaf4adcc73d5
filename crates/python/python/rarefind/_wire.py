"""Options on their way to the native module, and notes on their way back."""

import json
import logging
import operator
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, SupportsIndex, TypeAlias

from ._native import Error
from ._wording import reworded

Path: TypeAlias = str | os.PathLike[str]

_STEERS_TERMINAL = re.compile(r"[\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u202a-\u202e\u2066-\u2069]")
"""A note quotes headings and cells, which may hold controls or changes of direction."""


def encode(options: object) -> str:
    """JSON that is also valid as a config: a key whose value is `None` is left out."""
    return json.dumps(_plain(options), allow_nan=False)


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _plain(one) for key, one in value.items() if one is not None}
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, list | tuple | range):
        return [_plain(one) for one in value]
    return value.tolist() if hasattr(value, "tolist") else value


def count(name: str, value: SupportsIndex, least: int = 0) -> int:
    number = operator.index(value)
    if number < least:
        raise Error(f"`{name}` must be at least {least}, not {number}")
    return number


def count_or_share(name: str, value: SupportsIndex | str, rows: int, least: int = 0) -> int:
    """A count, or a share of some rows such as "1%", rounded as in a simulation."""
    if not isinstance(value, str):
        return count(name, value, least)
    if not (share := re.fullmatch(r"(\d+\.?\d*|\.\d+) ?%", value)) or float(share[1]) == 0:
        raise Error(f'`{name}` is a count, or a share of the pool such as "1%", not {value!r}')
    return max(int(float(share[1]) * rows / 100 + 0.5), 1)


def thread_count(threads: int | None) -> int:
    """0 for all cores."""
    return 0 if threads in (None, -1) else min(count("threads", threads or 0, 1), 1024)


def report(notes: Iterable[str]) -> None:
    """Says what the command line would on standard error."""
    for note in notes:
        logging.getLogger("rarefind").warning("note: %s", _STEERS_TERMINAL.sub(" ", reworded(note)))
