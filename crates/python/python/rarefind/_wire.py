"""Options on their way to the native module, and notes on their way back."""

import json
import logging
import operator
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, SupportsIndex, TypeAlias

from ._native import Error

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


def report(notes: Iterable[str]) -> None:
    """Says what the command line would on standard error."""
    for note in notes:
        logging.getLogger("rarefind").warning("note: %s", _STEERS_TERMINAL.sub(" ", note))
