"""The one way that inner loops are compiled, and kept between runs."""

import ctypes
import hashlib
import pickle
import re
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cache
from importlib.util import resolve_name
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import caching
from numba.core.ccallback import CFunc
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable)

# Reordering sums lets loops vectorise. NaN and infinity keep their meaning.
# Sum a short array in a loop of its own: one that also stores is vectorised or not by where its
# arrays lie in memory, so its last bit can differ between runs.
_OPTIONS: dict[str, Any] = {
    "error_model": "numpy",
    # Slower to compile. But without it the process that compiles calls other machine code than one
    # that loads the cache, so a first run's last bits differ, and a search can end elsewhere.
    "forceinline": True,
    "fastmath": {"reassoc", "contract", "arcp", "nsz"},
}
UPDATE = ctypes.CFUNCTYPE(None, *4 * [ctypes.POINTER(ctypes.c_double)])
_POINTERS: dict[tuple[Callable, str], Any] = {}
# Far quicker than parsing, and a false match only adds a file to the digest.
_IMPORT = re.compile(r"^[ \t]*(?:from +([\w.]+) +)?import +(\([^)]*\)|.*)", re.MULTILINE)


def compiled(function: Function, **options: Any) -> Function:
    """Compile on first call. Cache beside the source, else per user, else not at all.

    Machine code has the functions and constants of other files built in, yet numba watches only
    the function's own file. It files the code under the function's name, so the name gets a
    digest of all the source that the function can reach.
    """
    function.__qualname__ += f"_{_source_digest(function.__module__)}"
    dispatcher: Any = numba.njit(function, **_OPTIONS | options)
    with suppress(RuntimeError):  # There is nowhere to write.
        dispatcher._cache = _CheckedCache(function)
    return cast(Function, dispatcher)


def compiled_in_order(function: Function) -> Function:
    """For a recursion, whose sum is written so that only its last step waits for the one before."""
    return compiled(function, fastmath={"contract"})


def inlined(function: Function) -> Function:
    """Plain Python where Python calls it, and built into any compiled code that does."""
    return cast(Function, register_jitable(**_OPTIONS)(function))


class _CheckedCache(caching.FunctionCache):
    """numba's cache, but what cannot be read or saved is compiled again and raises nothing."""

    def __init__(self, function: Callable) -> None:
        super().__init__(function)
        stamp = self._impl.locator.get_source_stamp()
        self._cache_file = _CheckedFiles(self.cache_path, self._impl.filename_base, stamp)

    def save_overload(self, signature: Any, code: Any) -> None:
        with suppress(OSError):
            super().save_overload(signature, code)


class _CheckedFiles(caching.IndexDataCacheFile):
    """Damaged machine code may load, then crash or compute nonsense, so each has a checksum."""

    def save(self, key: Any, code: Any) -> None:
        # With its key, since two processes that save at once can mix up numba's index.
        content = self._dump((key, code))
        super().save(key, (hashlib.sha256(content).digest(), content))

    def load(self, key: Any) -> Any:
        with suppress(Exception):  # Unpickling damaged bytes can raise anything.
            checksum, content = super().load(key)
            if hashlib.sha256(content).digest() == checksum:
                saved_key, code = pickle.loads(content)
                return code if saved_key == key else None
        return None

    def _load_index(self) -> dict[Any, str]:
        with suppress(Exception):
            return dict(super()._load_index())
        return {}


@cache
def _source_digest(module: str) -> str:
    """Of a module and all that it imports from its own package, directly or not."""
    package = module.partition(".")[0]
    folders = getattr(sys.modules.get(package), "__path__", None)
    sources: dict[str, bytes] = {}
    waiting = [module] if folders else []
    while folders and waiting:
        name = waiting.pop()
        if name not in sources and name.partition(".")[0] == package:
            sources[name], imports = _read_module(name, folders[0])
            waiting += imports
    return hashlib.sha256(b"\0".join(sources[name] for name in sorted(sources))).hexdigest()[:12]


@cache
def _read_module(name: str, package_folder: str) -> tuple[bytes, list[str]]:
    """The source, empty if `name` is no module, and each imported name that may be a module."""
    stem = Path(package_folder, *name.split(".")[1:])
    is_package = stem.is_dir()
    path = stem / "__init__.py" if is_package else stem.with_suffix(".py")
    source = path.read_bytes() if path.is_file() else b""
    imports = []
    for origin, listed in _IMPORT.findall(source.decode()):
        names = re.findall(r"\w[\w.]*", listed)
        if origin:
            origin = resolve_name(origin, name if is_package else name.rpartition(".")[0])
            names = [origin, *(f"{origin}.{each}" for each in names)]
        imports += names
    return source, imports


def pointer_to(
    function: Callable[..., None], *layouts: Mapping[str, int], cache: bool = True
) -> Any:
    """A function of four pointers to floats, compiled so that compiled code can be given it.

    Each argument has its floats as the attributes that its layout names and counts, if any.
    """
    if (key := (function, repr(layouts))) not in _POINTERS:
        function.__qualname__ = f"{function.__name__}_{_source_digest(function.__module__)}"
        signature = (tuple(map(_pointer_type, layouts)), numba.void)
        callback: Any = CFunc(function, signature, {}, dict(_OPTIONS))
        with suppress(RuntimeError):
            callback._cache = _CheckedCache(function) if cache else callback._cache
        callback.compile()
        _POINTERS[key] = callback
    return UPDATE(_POINTERS[key].address)


def _pointer_type(layout: Mapping[str, int]) -> Any:
    fields = [(name, float, (size,) if size > 1 else ()) for name, size in layout.items()]
    if not fields:
        return numba.types.CPointer(numba.float64)
    return numba.from_dtype(np.dtype(fields, align=True))
