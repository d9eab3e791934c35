"""How every numba kernel is compiled: serial, without the GIL, and cached in the user's cache folder.

The cache tracks only a kernel's own file, so kernels that call each other share a module.
Never use `parallel=True`: it aborts the process when two threads call it.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

from engine.paths import cache_folder

Function = TypeVar("Function", bound=Callable[..., Any])

# Enough freedom to vectorise sums, while infinities and NaN keep their meaning.
_FAST_MATH = {"reassoc", "contract", "nsz", "arcp"}


def _compile(function: Function, **options: object) -> Function:
    numba.config.CACHE_DIR = numba.config.CACHE_DIR or str(cache_folder() / "kernels")
    compiler = numba.njit(nogil=True, fastmath=_FAST_MATH, error_model="numpy", **options)
    return cast(Function, compiler(function))


def kernel(function: Function) -> Function:
    """Compile `function` on its first call."""
    return _compile(function, cache=True)


def lean_kernel(function: Function) -> Function:
    """A kernel that allocates nothing, and so need not count references to its arrays in inner loops."""
    return _compile(function, cache=True, _nrt=False)


def lean_inline(function: Function) -> Function:
    """Compile a helper into the lean kernels that call it."""
    return _compile(function, forceinline=True, _nrt=False)


def inline(function: Function) -> Function:
    """Compile a helper into the kernels that call it."""
    return _compile(function, forceinline=True)
