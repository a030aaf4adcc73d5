"""A number that stands for a Python object's settings and code.

A result folder is resumed only by the same strategies. Where an object cannot be told from
another, it gets a number that no other has, and so the folder is refused.
"""

import hashlib
import io
import pathlib
import pickle
import secrets
import sys
import sysconfig
from types import CodeType, FunctionType, ModuleType
from typing import Any

_INSTALLED = tuple(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib"))


def fingerprint(target: object) -> int:
    described = io.BytesIO()
    try:
        _Describer(described).dump(target)
    except (pickle.PickleError, TypeError, AttributeError, ValueError, OSError, RecursionError):
        return secrets.randbits(62)
    return int.from_bytes(hashlib.sha256(described.getvalue()).digest()[:8]) >> 2


class _Describer(pickle.Pickler):
    """A pickle only names a function or a class. This writes out those that the user wrote."""

    def __init__(self, file: io.BytesIO) -> None:
        super().__init__(file, protocol=5)
        # Otherwise the bytes depend on which equal strings happen to be one object.
        self.fast = True
        self._met: set[object] = set()

    def persistent_id(self, obj: Any) -> Any:
        if isinstance(obj, ModuleType):
            file = None if _is_installed(obj.__name__) else getattr(obj, "__file__", None)
            return obj.__name__, file and pathlib.Path(file).read_bytes()
        if isinstance(obj, staticmethod | classmethod):
            return (obj.__func__,)
        if isinstance(obj, property):
            return (obj.fget,)
        if isinstance(obj, set | frozenset):
            return sorted(map(repr, obj))
        if isinstance(obj, CodeType):
            return obj.co_code, obj.co_consts, obj.co_names
        if not isinstance(obj, FunctionType | type):
            return None
        if obj in self._met or _is_installed(obj.__module__):
            return obj.__module__, obj.__qualname__
        self._met.add(obj)
        if isinstance(obj, type):
            members = [pair for pair in vars(obj).items() if _is_written(*pair)]
            return obj.__qualname__, obj.__bases__, members
        used = [obj.__globals__[name] for name in _names(obj.__code__) if name in obj.__globals__]
        enclosed = [cell.cell_contents for cell in obj.__closure__ or ()]
        return obj.__code__, obj.__defaults__, obj.__kwdefaults__, enclosed, used


def _is_written(name: str, member: object) -> bool:
    """Whether a member of a class is its author's, and not Python's or scikit-learn's."""
    if isinstance(member, FunctionType | staticmethod | classmethod | property):
        return True
    return not name.startswith(("__", "_abc_", "_sklearn_")) and not hasattr(member, "__get__")


def _names(code: CodeType) -> list[str]:
    inner = (one for one in code.co_consts if isinstance(one, CodeType))
    return [*code.co_names, *(name for one in inner for name in _names(one))]


def _is_installed(module: str) -> bool:
    file = getattr(sys.modules.get(module), "__file__", None)
    is_library = module in sys.builtin_module_names or (file or "").startswith(_INSTALLED)
    return module != "__main__" and is_library
