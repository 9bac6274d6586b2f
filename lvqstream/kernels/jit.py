"""How the kernels are compiled.

They are serial and release the GIL, so callers choose the threads. They allocate nothing, which
lets Numba's reference counting be switched off.
"""

import functools
import pickle
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

import numba
import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

P = ParamSpec("P")
R = TypeVar("R")

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function that Python calls, and keep its machine code on disk."""
    try:
        compiled = numba.njit(cache=True, **_OPTIONS)(function)
    except RuntimeError:  # neither the package nor the home folder is writable
        compiled = numba.njit(**_OPTIONS)(function)

    @functools.wraps(function)
    def run(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return compiled(*args, **kwargs)
        except (EOFError, pickle.UnpicklingError):  # a power cut emptied the cache
            compiled.recompile()
            return compiled(*args, **kwargs)

    return run


def step(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function that only kernels call, into its callers."""
    only_inlined: dict[str, Any] = {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    compiled = numba.njit(forceinline=True, **only_inlined, **_OPTIONS)(function)
    return cast(Callable[P, R], compiled)


def as_input(array: ArrayLike, dtype: DTypeLike) -> NDArray[Any]:
    """A contiguous read-only view, since every other layout or flag would compile again."""
    view = np.ascontiguousarray(array, dtype).view()
    view.setflags(write=False)
    return view
