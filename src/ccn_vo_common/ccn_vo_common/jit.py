"""How every kernel is compiled and cached."""

import functools
import hashlib
import inspect
import logging
import pickle
from collections.abc import Callable, Iterator
from pathlib import Path
from types import CodeType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numba.extending import is_jitted

Function = TypeVar("Function", bound=Callable[..., Any])

# Sums may be reordered so that they vectorise; NaN and infinity keep their meaning.
_FAST_MATH = {"reassoc", "contract", "arcp", "nsz", "afn"}


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk. Kernels release the GIL and start no threads of their own."""
    dispatcher = numba.njit(nogil=True, fastmath=_FAST_MATH, error_model="numpy")(function)
    if is_jitted(dispatcher):  # Not so under NUMBA_DISABLE_JIT.
        cast(Any, dispatcher)._cache = _Cache(function)
        _source(inspect.getfile(function))
    return cast(Function, dispatcher)


def inner(function: Function) -> Function:
    """A step of a kernel, inlined into it. It cannot allocate, which spares it numba's slow reference counting."""
    options: dict[str, Any] = {
        "fastmath": _FAST_MATH,
        "error_model": "numpy",
        "forceinline": True,
        "_nrt": False,
        "no_cfunc_wrapper": True,
    }
    _source(inspect.getfile(function))
    return cast(Function, numba.njit(**options)(function))


class _Cache(FunctionCache):
    """numba watches only a kernel's own file, yet compiles in the kernels and constants that it takes from others."""

    def _index_key(self, signature: Any, codegen: Any) -> tuple[Any, ...]:
        options = sorted(_FAST_MATH), vars(numba.config)["BOUNDSCHECK"]
        return *super()._index_key(signature, codegen), repr(options), _fingerprint(self._py_func)

    def load_overload(self, signature: Any, context: Any) -> Any:
        overload = super().load_overload(signature, context)
        if overload is None:
            _announce_compiling()
        return overload


@functools.cache
def _announce_compiling() -> None:
    logging.getLogger(__name__).warning("Compiling kernels. This takes up to a minute, and only the first time.")


@functools.cache
def _source(file: str) -> bytes:
    """First asked for at import, so it stays the code that runs even if the file then changes."""
    return Path(file).read_bytes()


@functools.cache
def _fingerprint(function: Any) -> bytes:
    """A hash of the function's file, of the constants it names and, in turn, of the kernels it calls."""
    names = sorted(set(_names(function.__code__)))
    modules = [value for name in names if inspect.ismodule(value := function.__globals__.get(name))]
    digest = hashlib.sha256(_source(inspect.getfile(function)))
    for scope in (function.__globals__, *map(vars, modules)):
        for value in (scope[name] for name in names if name in scope):
            if is_jitted(value) and value.py_func is not function:
                digest.update(_fingerprint(value.py_func))
            elif isinstance(value, int | float | tuple | np.generic | np.ndarray):
                digest.update(pickle.dumps(value))
    return digest.digest()


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
