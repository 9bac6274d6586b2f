"""How the kernels are compiled.

They are serial and release the GIL, so callers choose the threads. They allocate nothing, which
lets Numba's reference counting be switched off.
"""

import pickle
from collections.abc import Callable
from typing import Any, ParamSpec, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache
from numpy.typing import ArrayLike, DTypeLike, NDArray

P = ParamSpec("P")
R = TypeVar("R")

_OPTIONS: dict[str, Any] = {"nogil": True, "error_model": "numpy", "_nrt": False}


class _CodeOnly:
    """Numba's target context, without the `refresh` that imports its whole compiler and SciPy.

    That takes longer than all the rest of a short run, and loading these kernels needs none of it.
    """

    def __init__(self, context: Any) -> None:
        self._context = context

    def __getattr__(self, name: str) -> Any:
        return getattr(self._context, name)

    def refresh(self) -> None:
        pass


class _Cache(FunctionCache):
    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            return super().load_overload(sig, _CodeOnly(target_context))
        except (EOFError, pickle.UnpicklingError):  # a power cut emptied the files
            self.flush()
            return None


def kernel(function: Callable[P, R]) -> Callable[P, R]:
    """Compile a function that Python calls, and keep its machine code on disk."""
    try:
        compiled = numba.njit(cache=True, **_OPTIONS)(function)
        compiled._cache = _Cache(function)
    except RuntimeError:  # neither the package nor the home folder is writable
        compiled = numba.njit(**_OPTIONS)(function)
    return cast(Callable[P, R], compiled)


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
